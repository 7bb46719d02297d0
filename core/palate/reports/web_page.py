"""The report as one HTML file. It carries its own charting library, and may not reach the network."""

from html import escape

import pandas as pd
from plotly.offline import get_plotlyjs

from palate.charts.style import CONFIG
from palate.findings.finding import Finding
from palate.reports.description import Report, as_text, flat, printable

MOST_ROWS = 500
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)
STYLE = """
body { font: 16px/1.5 system-ui, Arial, sans-serif; color: #26202A; margin: 0; overflow-wrap: anywhere }
header { background: #8A2B52; color: white; padding: 2.5rem 0 2rem }
header > *, main { max-width: 60rem; margin: 0 auto; padding: 0 1.5rem }
h1 { font-size: 2.1rem; line-height: 1.2; padding-bottom: .5rem }
h2 { font-size: 1.3rem; line-height: 1.3; margin: .2rem 0 .8rem }
section { padding: 2rem 0; border-bottom: 1px solid #E6DFDD; break-inside: avoid }
.topic { color: #8A2B52; font-size: .8rem; font-weight: 700; letter-spacing: .06em; text-transform: uppercase }
.note { color: #6B646F; font-size: .875rem }
dl { display: grid; grid-template-columns: 11rem 1fr; gap: .6rem 1rem }
dt { font-weight: 600 } dd { margin: 0 }
.brief dl { grid-template-columns: 13rem 1fr; row-gap: 1.1rem }
.brief dd:first-of-type { font-size: 1.15rem; font-weight: 600 }
.brief ul { color: #6B646F; font-size: .9rem; font-weight: 400; margin: .2rem 0 0; padding-left: 1.1rem }
.grade { background: #F3E3EA; border-radius: 1rem; color: #8A2B52; font-size: .8rem; padding: .1rem .6rem }
summary { color: #8A2B52; cursor: pointer; margin: .4rem 0 }
.scroll { max-height: 28rem; overflow: auto }
table { border-collapse: collapse; font-size: .875rem; width: 100%; overflow-wrap: normal }
th, td { border-bottom: 1px solid #E6DFDD; padding: .35rem .6rem; text-align: left; vertical-align: top }
th { background: #F7F3F1; position: sticky; top: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums }
@media print { .scroll { max-height: none } details:not([open]) { display: none } }
"""


def to_html(report: Report) -> bytes:
    parts = [
        _in_brief(report) if len(report.in_brief) > 1 else "",
        *(_section(section, number) for number, section in enumerate(report.sections)),
        f"<section><h2>Worth knowing</h2>{_list(list(report.cautions))}</section>" if report.cautions else "",
        f"<section><h2>Data and methods</h2>{_pairs(report.about | {'Methods': report.methods})}</section>",
    ]
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(report.title)}</title><style>{STYLE}</style><script>{get_plotlyjs()}</script></head>\n"
        f"<body><header><h1>{_text(report.title)}</h1><p>{_text(report.subtitle)}</p></header>\n"
        f"<main>{''.join(parts)}</main></body></html>"
    ).encode()


def _text(text: object) -> str:
    return escape(printable(text))


def _pairs(pairs: dict[str, str]) -> str:
    items = (f"<dt>{_text(label)}</dt><dd>{_text(said)}</dd>" for label, said in pairs.items())
    return f"<dl>{''.join(items)}</dl>"


def _in_brief(report: Report) -> str:
    items = (
        f"<dt>{_text(line.question)}{f'<br><span class=grade>{_text(line.trust)}</span>' if line.trust else ''}</dt>"
        f"<dd>{_text(line.sentence)}{_list(list(line.points))}</dd>"
        for line in report.in_brief
    )
    return (
        f'<section class="brief"><h2>In brief</h2><dl>{"".join(items)}</dl>'
        f'<p class="note">{_text(report.grades)}</p></section>\n'
    )


def _list(sentences: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{_text(sentence)}</li>' for sentence in sentences)}</ul>" if sentences else ""


def _section(section: Finding, number: int) -> str:
    tables = [
        _table(name, flat(table), unfolded=place == 0 and section.sketch is None and len(table) <= 12)
        for place, (name, table) in enumerate(section.tables.items())
    ]
    chart = ""
    if section.figure:
        figure = section.figure().update_layout(template="plotly_white", font_family="system-ui, Arial")
        chart = figure.to_html(
            config=CONFIG, include_plotlyjs=False, full_html=False, div_id=f"chart{number}"
        )
    return (
        f'<section><div class="topic">{_text(section.topic)}</div><h2>{_text(section.finding)}</h2>'
        f"{_list(list(section.points))}{chart}{''.join(tables)}"
        f'<p class="note">{_text(" ".join(section.notes))}</p></section>\n'
    )


def _table(name: str, table: pd.DataFrame, unfolded: bool) -> str:
    kinds = [(' class="number"' if kind.kind in "iuf" else "") for kind in table.dtypes]

    def row(tag: str, cells: list[str]) -> str:
        items = (f"<{tag}{kind}>{_text(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(items)}</tr>"

    rows = "".join(row("td", cells) for cells in as_text(table.head(MOST_ROWS)))
    part = ""
    if len(table) > MOST_ROWS:
        part = f" (the first {MOST_ROWS} of {len(table):,} rows; the workbook has them all)"
    return (
        f"<details{' open' if unfolded else ''}><summary>Table: {_text(name)}{part}</summary>"
        f'<div class="scroll"><table>{row("th", list(table.columns))}{rows}</table></div></details>'
    )
