"""How many people next time, and who tastes what?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import named_rows, short, whiskers
from palate.charts.style import ACCENT, GREY, colour, faded, styled
from palate.errors import counted
from palate.findings.finding import Finding
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights.drivers.graded import graded_drivers
from palate.insights.launch.recipe.report import recipe_of
from palate.insights.launch.variables import changeable, set_by_design
from palate.insights.next_panel.power import PEOPLE, PROBABILITY, PRODUCTS, Power
from palate.insights.next_panel.prototypes import Prototypes, next_prototypes
from palate.memo import once
from palate.planning.panel_size import PanelSize
from palate.planning.servings import FOLLOWED, MET, PLACED, ServingPlan
from palate.stats.significance import HIGH, LOW
from palate.study.design import designed_factors

TALLIES = {PLACED: "Position", MET: "Others in its session", FOLLOWED: "The product just before it"}
OTHER_DIFFERENCES = np.array([0.5, 0.75, 1, 1.5, 2])
MAKEABLE = "Prototypes are targets drawn from the ratings. Whether each can be made is for you to judge."
ENOUGH = 80
MOST_ROWS = 30
PERCENT = {"range": [0, 104], "tickvals": [0, 20, 40, 60, 80, 100]}
TARGET = {"line_dash": "dot", "line_color": GREY, "line_width": 1}


def people_needed(size: PanelSize) -> Finding:
    differences = size.difference * OTHER_DIFFERENCES
    people = [replace(size, difference=difference).consumers for difference in differences]
    return Finding(
        "How many people",
        size.finding,
        notes=[size.note],
        figure=partial(power_chart, size),
        tables={"People by difference": pd.DataFrame({"Difference": differences, "People": people})},
    )


def who_tastes_what(plan: ServingPlan, tally: str = PLACED) -> Finding:
    recipes = {} if plan.amounts is None else {"Recipes": plan.amounts}
    return Finding(
        "Serving plan",
        plan.finding,
        notes=["Each cell counts servings. In an exactly balanced plan they are all the same."],
        figure=partial(tally_chart, plan.tallies[tally], TALLIES[tally]),
        tables={"Balance": plan.balance},
        cautions=plan.warnings,
        details={"Codes": plan.codes, **recipes, "Servings": plan.servings},
    )


def power_to_settle(power: Power) -> Finding:
    return Finding(
        "What it could settle",
        _power_sentence(power.table, power.premise, power.aim),
        notes=[
            f"Each point is {power.trials} simulated panels with this study's noise, judged as Palate judges a real "
            f"one. Each person tastes {power.tastings} products, and new products vary as the tasted ones do."
        ],
        figure=partial(settling_chart, power),
        tables={"Power": power.table.round()},
        cautions=power.cautions,
    )


@once
def prototypes_of(subject: Subject) -> Prototypes:
    recipe, graded = recipe_of(subject), graded_drivers(subject.analysis)
    return next_prototypes(recipe, graded, changeable(subject.study, subject.aspect))


def tasted_amounts(subject: Subject) -> pd.DataFrame:
    """By product, what the experimenter set: the designed factors, or the parts of a mixture."""
    study = subject.study
    names = [*designed_factors(study), *set_by_design(study, changeable(study, subject.aspect))]
    return study.description[list(dict.fromkeys(names))]


def prototype_amounts(subject: Subject) -> pd.DataFrame:
    """By prototype, its levels. What it leaves alone of the design is as in the product that it starts from."""
    found = prototypes_of(subject)
    levels, tasted = found.levels.T, tasted_amounts(subject)
    like = [found.base if name in found.new else name for name in levels.index]
    return levels.assign(
        **{name: tasted[name][like].to_numpy() for name in tasted.columns if name not in levels}
    )


def what_to_taste(subject: Subject) -> Finding:
    found = prototypes_of(subject)
    tables = {
        "Next prototypes": found.reasons.to_frame(),
        "Prototypes' levels": found.levels.T.rename_axis("Product").dropna(how="all"),
    }
    sentence = _prototypes_sentence(found.new, found.base, found.control)
    return Finding("What to taste next", sentence, found.points, [MAKEABLE], tables=tables)


def _about(percent: float) -> str:
    return (
        "over 90%" if percent > 92.5 else "under 10%" if percent < 7.5 else f"about {5 * round(percent / 5)}%"
    )


def _size(row: pd.Series) -> str:
    return f"{row[PEOPLE]:,.0f} people and {row[PRODUCTS]:.0f} products"


def _power_sentence(table: pd.DataFrame, premise: str, aim: str) -> str:
    now = table.iloc[0]
    opening = f"{premise}, {_size(now)} have a chance of {_about(now[PROBABILITY])} to {aim}"
    if now[PROBABILITY] >= ENOUGH:
        return f"{opening}. A larger panel is not needed for that."
    enough = table[table[PROBABILITY] >= ENOUGH]
    best = enough.iloc[0] if len(enough) else table.iloc[int(table[PROBABILITY].argmax())]
    if best[PROBABILITY] <= now[HIGH] and not len(enough):
        return f"{opening}. No panel up to {_size(table.iloc[-1])} would clearly do better."
    return f"{opening}. With {_size(best)} it is {'' if len(enough) else 'still only '}{_about(best[PROBABILITY])}."


def _prototypes_sentence(new: list[str], base: str, control: str) -> str:
    if not new:
        return (
            f"This panel points to no new prototype. Keep {named(control)} as the control, and test products "
            "that differ more widely."
        )
    return (
        f"Taste {counted(len(new), 'prototype')} next, beside {f'{named(base)}, and ' * (base != control)}"
        f"{named(control)} as the control: {'; '.join(new)}."
    )


def power_chart(size: PanelSize) -> go.Figure:
    needed = size.consumers
    people = np.unique(np.linspace(2, max(2.5 * needed, 20), 120).astype(int))
    hover = "%{x:,} people: %{y:.0f}%<extra></extra>"
    figure = go.Figure(
        go.Scatter(x=people, y=100 * size.probability(people), mode="lines", hovertemplate=hover)
    )
    figure.add_scatter(
        x=[needed],
        y=[100 * size.probability(needed)],
        mode="markers+text",
        marker={"color": ACCENT, "size": 12},
        text=f"<b>{needed:,} people</b>",
        textposition="bottom right",
        hovertemplate=hover,
    )
    figure.add_hline(100 * size.power, **TARGET)
    up = PERCENT | {"title": "Chance of showing it (%)"}
    return styled(figure, 380, showlegend=False, xaxis={"title": "People", "rangemode": "tozero"}, yaxis=up)


def settling_chart(power: Power) -> go.Figure:
    """A line for each number of products, set a little apart so that their whiskers show."""
    figure, table = go.Figure(), power.table
    for index, (products, rows) in enumerate(table.groupby(PRODUCTS)):
        figure.add_scatter(
            x=rows[PEOPLE] + index * 0.008 * table[PEOPLE].max(),
            y=rows[PROBABILITY],
            mode="lines+markers",
            name=f"{products} products",
            line_color=colour(index),
            error_y=whiskers(
                rows[PROBABILITY], rows[LOW], rows[HIGH], color=faded(colour(index), 0.5), width=0
            ),
            hovertemplate="%{y:.0f}%",
        )
    figure.add_hline(ENOUGH, **TARGET)
    across = {"title": "People", "tickvals": table[PEOPLE].unique()}
    return styled(
        figure, 380, showlegend=True, xaxis=across, yaxis=PERCENT | {"title": f"Chance to {power.aim} (%)"}
    )


def tally_chart(tally: pd.DataFrame, across: str) -> go.Figure:
    """Counts by product. An even plan is one shade."""
    shown = tally.iloc[:MOST_ROWS, :MOST_ROWS]
    cells = go.Heatmap(
        z=shown.to_numpy(float),
        zmin=0,
        colorscale=[[0, "#F1F6FA"], [1, "#8CC0E0"]],
        showscale=False,
        text=shown.map(lambda count: "" if np.isnan(count) else f"{count:.0f}").to_numpy(),
        texttemplate="%{text}",
        textfont={"color": "#1B2B38", "size": 12 if len(shown) <= MOST_ROWS / 2 else 9},
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    part = f", for the first {len(shown)} of {len(tally)} products" if len(shown) < len(tally) else ""
    columns = {"tickvals": list(range(shown.shape[1])), "ticktext": list(map(short, shown.columns))}
    lines = {"showgrid": False, "zeroline": False}
    return styled(
        go.Figure(cells),
        min(620, 110 + 28 * len(shown)),
        xaxis=columns | lines | {"title": across + part},
        yaxis=named_rows(list(shown.index)) | lines,
        margin_t=10,
    )
