"""The forms of a report, by the ending of their files."""

from collections.abc import Callable

from palate.reports.deck import to_pptx
from palate.reports.description import Report
from palate.reports.web_page import to_html
from palate.reports.workbook import to_xlsx

FORMATS: dict[str, Callable[[Report], bytes]] = {"html": to_html, "xlsx": to_xlsx, "pptx": to_pptx}
