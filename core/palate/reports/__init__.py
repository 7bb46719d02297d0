"""One description of a report, and its three forms: HTML, Excel and PowerPoint.

The names below load on first use, so that writing a CSV file does not wait for the charting libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from palate.reports.assembly import describe
    from palate.reports.deck import to_pptx
    from palate.reports.description import Report
    from palate.reports.forms import FORMATS
    from palate.reports.web_page import to_html
    from palate.reports.workbook import to_xlsx

__all__ = ["FORMATS", "Report", "describe", "to_html", "to_pptx", "to_xlsx"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'palate.reports' has no attribute {name!r}")
    return getattr(import_module(f"palate.reports.{'assembly' if name == 'describe' else 'forms'}"), name)
