"""Sheets for the lab to print or fill in: serving plans, their answers, and feedback for assessors."""

from collections.abc import Iterable
from html import escape

import numpy as np
import pandas as pd

from palate.insights.panel.experts import FEEDBACK, ExpertCheck, feedback
from palate.planning.difference import DifferencePlan
from palate.planning.servings import Plan
from palate.reports.description import as_text, flat, printable
from palate.reports.workbook import plain_sheet
from palate.stats.discrimination import PROTOCOLS

STYLE = """
body { font: 11pt/1.4 system-ui, Arial, sans-serif; color: black; background: white; margin: 1.5rem }
section + section { break-before: page; margin-top: 2rem }
h1 { font-size: 15pt; margin: 0 } h2 { font-size: 12pt }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { border: 1px solid #777; padding: .35rem .7rem; text-align: left }
th { background: #EEE } tr { break-inside: avoid }
.orders td + td { font-weight: 700; padding: .35rem 1.6rem .35rem .4rem }
"""


def answer_workbook(plan: Plan) -> bytes:
    """A row for each serving, in the clean form. Once `liking` is filled in, it is a ratings file."""
    return plain_sheet([list(plan.servings.columns), *plan.servings.to_numpy(object).tolist()])


def serving_sheet(plan: Plan) -> bytes:
    """A web page to print: the kitchen's key and recipes, then each session's orders, in codes alone."""
    key = _table(["Session", "Product", "Code", "Servings"], plan.codes.to_numpy(object))
    if plan.amounts is not None:
        key += f"<h2>Recipes</h2>{_recipes(plan.amounts, plan.codes)}"
    parts = [f"<h1>Key to the codes</h1><p>{_text(plan.finding)} Keep this page from the tasters.</p>{key}"]
    for session, servings in plan.servings.groupby("session"):
        orders = servings.pivot(index="consumer", columns="position", values="code")
        parts.append(
            f"<h1>Serving order, session {session}</h1><p>Serve from left to right, and give out the rows from "
            f'the top.</p><div class="orders">{_orders(orders)}</div>'
        )
    return _page("Serving sheet", parts)


def difference_workbook(plan: DifferencePlan) -> bytes:
    """A row for each taster. Once `answer` is filled in, `palate difference` reads it."""
    return plain_sheet([list(plan.servings.columns), *plan.servings.to_numpy(object).tolist()])


def difference_sheet(plan: DifferencePlan) -> bytes:
    """A web page to print: the kitchen's key, then the orders, in codes alone."""
    orders, key = (
        plan.servings.drop(columns=["test", "key"]).assign(answer=""),
        _table(plan.codes.columns, plan.codes.to_numpy(object)),
    )
    return _page(
        "Serving sheet",
        [
            f"<h1>Key to the codes</h1><p>{_text(plan.finding)} Keep this page from the tasters.</p>{key}",
            f"<h1>Serving order</h1><p>Serve from left to right. {_text(PROTOCOLS[plan.test].task)}</p>"
            f'<div class="orders">{_table(orders.columns.str.capitalize(), orders.to_numpy(object))}</div>',
        ],
    )


def feedback_sheets(check: ExpertCheck) -> bytes:
    """A web page to print, with a sheet for each assessor that names no other."""
    parts = []
    for expert in check.experts.index.sort_values():
        table = flat(check.details.loc[expert].filter(FEEDBACK).rename_axis("Attribute"))
        parts.append(
            "<h1>Feedback for assessor "
            f"{_text(expert)}</h1>{''.join(f'<p>{_text(line)}</p>' for line in feedback(check, str(expert)))}"
            f"{_table(table.columns, as_text(table))}"
        )
    return _page("Assessor feedback", parts)


def _page(title: str, parts: Iterable[str]) -> bytes:
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{STYLE}</style></head><body>{''.join(f'<section>{part}</section>' for part in parts)}</body></html>"
    ).encode()


def _recipes(amounts: pd.DataFrame, codes: pd.DataFrame) -> str:
    def amount(value: object) -> object:
        if isinstance(value, float):
            return "" if np.isnan(value) else np.format_float_positional(value, 5, fractional=False, trim="-")
        return value

    coded = codes.groupby("product")["code"].agg(lambda each: ", ".join(map(str, each.unique())))
    rows = ([name, coded.get(name, ""), *map(amount, recipe)] for name, *recipe in amounts.itertuples())
    return _table(["Product", "Code", *amounts.columns], rows)


def _orders(orders: pd.DataFrame) -> str:
    return _table(["Consumer", *orders.columns], orders.reset_index().to_numpy(object))


def _text(text: object) -> str:
    return escape(printable(text))


def _table(headings: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    def row(tag: str, cells: Iterable[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>\n"

    return f"<table><thead>{row('th', headings)}</thead>{''.join(row('td', cells) for cells in rows)}</table>"
