"""One description of a report, and its three forms: HTML, Excel and PowerPoint."""

from collections.abc import Callable

from palate.reports.assembly import describe
from palate.reports.deck import to_pptx
from palate.reports.description import Report
from palate.reports.web_page import to_html
from palate.reports.workbook import to_xlsx

__all__ = ["FORMATS", "Report", "describe", "to_html", "to_pptx", "to_xlsx"]
FORMATS: dict[str, Callable[[Report], bytes]] = {"html": to_html, "xlsx": to_xlsx, "pptx": to_pptx}
