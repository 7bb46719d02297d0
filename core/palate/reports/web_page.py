"""The report as one HTML file. It carries its own charting library, and may not reach the network."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from palate.charts.style import CONFIG
from palate.findings.finding import Finding
from palate.reports.description import Report, as_text, flat, printable

MOST_ROWS, UNFOLDED_ROWS = 500, 12


def render(template: str, **values: object) -> bytes:
    """Fill a template of this folder. Every text is escaped, unless it is `Markup`."""
    environment = Environment(
        loader=PackageLoader("palate.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values).encode()


def to_html(report: Report) -> bytes:
    """The page that `web_page.html` lays out."""
    return render(
        "web_page.html",
        report=report,
        plotly=Markup(get_plotlyjs()),
        chart=_chart,
        flat=flat,
        as_text=as_text,
        most_rows=MOST_ROWS,
        unfolded_rows=UNFOLDED_ROWS,
    )


def _chart(section: Finding, number: int) -> Markup:
    if not section.figure:
        return Markup()
    figure = section.figure().update_layout(template="plotly_white", font_family="system-ui, Arial")
    return Markup(
        figure.to_html(config=CONFIG, include_plotlyjs=False, full_html=False, div_id=f"chart{number}")
    )
