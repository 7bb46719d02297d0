"""Sheets for the lab to print or fill in: serving plans, their answers, and feedback for assessors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.ballots.store import Serving
from palate.insights.panel.experts import FEEDBACK, ExpertCheck
from palate.insights.panel.report import feedback
from palate.planning.difference import DifferencePlan
from palate.planning.servings import ServingPlan
from palate.reports.description import as_text, flat
from palate.reports.web_page import render
from palate.reports.workbook import plain_sheet
from palate.stats.discrimination import PROTOCOLS


@dataclass(frozen=True, eq=False)
class _Sheet:
    """One printed page. `tables` are by subheading, which may be empty; those of `orders` have room to write in."""

    heading: str
    paragraphs: list[str]
    tables: dict[str, pd.DataFrame]
    orders: bool = False


def answer_workbook(plan: ServingPlan | DifferencePlan) -> bytes:
    """A row for each serving or taster. Once its answers are filled in, Palate reads it back."""
    return plain_sheet([list(plan.servings.columns), *plan.servings.to_numpy(object).tolist()])


def serving_sheet(plan: ServingPlan) -> bytes:
    """A web page to print: the kitchen's key and recipes, then each session's orders, in codes alone."""
    tables = {"": plan.codes.set_axis(["Session", "Product", "Code", "Servings"], axis=1)}
    if plan.amounts is not None:
        tables["Recipes"] = _recipes(plan.amounts, plan.codes)
    return _orders(_key(plan.finding, tables), plan.servings, "consumer")


def kitchen_sheet(title: str, servings: list[Serving]) -> bytes:
    """The same for a tasting, by seat."""
    table = pd.DataFrame(servings)
    codes = table.groupby(["session", "product", "code"]).size().reset_index(name="servings")
    return _orders(_key(f"{title}.", {"": codes.rename(columns=str.capitalize)}), table, "seat")


def _orders(key: _Sheet, table: pd.DataFrame, person: str) -> bytes:
    sheets = [key]
    for session, servings in table.groupby("session"):
        orders = servings.pivot(index=person, columns="position", values="code").reset_index(
            names=person.capitalize()
        )
        how = "Serve from left to right, and give out the rows from the top."
        sheets.append(_Sheet(f"Serving order, session {session}", [how], {"": orders}, orders=True))
    return render("lab_sheets.html", title="Serving sheet", sheets=sheets)


def difference_sheet(plan: DifferencePlan) -> bytes:
    """A web page to print: the kitchen's key, then the orders, in codes alone."""
    orders = plan.servings.drop(columns=["test", "key"]).assign(answer="").rename(columns=str.capitalize)
    how = f"Serve from left to right. {PROTOCOLS[plan.test].task}"
    sheets = [_key(plan.finding, {"": plan.codes}), _Sheet("Serving order", [how], {"": orders}, orders=True)]
    return render("lab_sheets.html", title="Serving sheet", sheets=sheets)


def feedback_sheets(check: ExpertCheck) -> bytes:
    """A web page to print, with a sheet for each assessor that names no other."""
    sheets = []
    for expert in check.experts.index.sort_values():
        table = flat(check.details.loc[expert].filter(FEEDBACK).rename_axis("Attribute"))
        lines = feedback(check.experts, check.traits, check.details, str(expert))
        cells = pd.DataFrame(as_text(table), columns=table.columns)
        sheets.append(_Sheet(f"Feedback for assessor {expert}", lines, {"": cells}))
    return render("lab_sheets.html", title="Assessor feedback", sheets=sheets)


def _key(finding: str, tables: dict[str, pd.DataFrame]) -> _Sheet:
    return _Sheet("Key to the codes", [f"{finding} Keep this page from the tasters."], tables)


def _recipes(amounts: pd.DataFrame, codes: pd.DataFrame) -> pd.DataFrame:
    def amount(value: object) -> object:
        if isinstance(value, float):
            return "" if np.isnan(value) else np.format_float_positional(value, 5, fractional=False, trim="-")
        return value

    coded = codes.groupby("product")["code"].agg(lambda each: ", ".join(map(str, each.unique())))
    rows = ([name, coded.get(name, ""), *map(amount, recipe)] for name, *recipe in amounts.itertuples())
    return pd.DataFrame(rows, columns=["Product", "Code", *amounts.columns])
