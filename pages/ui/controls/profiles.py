"""The tabs of the Profiles page."""

import pandas as pd
import streamlit as st

from palate.analysis import Analysis
from palate.charts.demographics import demographics_chart
from palate.charts.penalties import answers_chart
from palate.charts.profiles import deciles_chart, drivers_chart, response_chart
from palate.insights.cautions import across_blocks
from palate.insights.drivers.deciles import HEADINGS, deciles
from palate.insights.drivers.descriptors import NOTE, drivers, numbers, response_curves
from palate.insights.drivers.penalties import Effects, lifts, penalties
from palate.insights.tastes.demographics import who_is_in
from palate.insights.tastes.portraits import portraits
from ui import show
from ui.controls import bands
from ui.state import guard
from ui.state.workspace import cached

PARTS = {"Deciles": 10, "Quartiles": 4}


def decile_scores(main: Analysis) -> None:
    if main.study.description.columns.empty:
        show.info(
            "Decile charts sort products by a factor, such as breed or recipe. Add a products table that has "
            "one."
        )
        show.link("data", "Add it on the Data page")
        return
    top = st.container()
    picture, controls = st.columns([3, 1], gap="medium")
    with controls:
        factor, cuts = bands.choose(main, "Factor", "deciles")
        parts = PARTS[
            st.radio("Score in", list(PARTS), horizontal=True, key="parts", persist_state="session")
        ]
        analyses = guard.side_by_side(main, "decile_aspects")
    scores = [cached(deciles, analysis, factor, cuts, parts) for analysis in analyses]
    with top:
        show.finding(scores[0].finding)
    for column, analysis, own in zip(picture.columns(len(analyses)), analyses, scores, strict=True):
        with column:
            if len(analyses) > 1:
                show.heading(analysis.aspect)
            show.chart(deciles_chart(own), f"deciles {analysis.aspect}")
    show.caption(
        f"Each group orders all the products. Its best {'tenth' if parts == 10 else 'quarter'} scores {parts} "
        f"and its worst 1, so the average is {scores[0].middle:g}. Whiskers are 95% intervals.",
        across_blocks(main),
    )
    tables = {
        analysis.aspect: own.table[list(HEADINGS)] for analysis, own in zip(analyses, scores, strict=True)
    }
    table = pd.concat(tables, names=["Aspect", None]).droplevel(1)
    show.table(table.rename(columns=HEADINGS), "deciles", decimals=1)


def drivers_of_liking(analysis: Analysis) -> None:
    found = cached(drivers, analysis)
    show.finding(found.finding)
    if found.table.empty:
        show.link("data", "Descriptors are added on the Data page")
        return
    effects, curve = st.columns(2, gap="large")
    with effects:
        show.chart(drivers_chart(found, analysis.names), "drivers")
    with curve:
        choices = list(dict.fromkeys([*found.table["Descriptor"], *cached(numbers, analysis).columns]))
        descriptor = show.pick("Response curve for", choices, "response")
        curves = cached(response_curves, analysis, descriptor)
        show.chart(response_chart(curves, descriptor, analysis.names), "response curve")
        show.download(curves, "response curve")
    show.caption(NOTE)
    show.table(found.table.dropna(axis=1, how="all"), "drivers")


def in_brief(analysis: Analysis) -> None:
    described = cached(
        portraits, analysis, cached(drivers, analysis), cached(who_is_in, analysis.study, analysis.membership)
    )
    for start in range(0, len(described), 2):
        for number, column in zip(
            range(start, len(described)), st.columns(min(2, len(described))), strict=False
        ):
            with column.container(border=True):
                show.heading(described[number].name)
                show.sentence(described[number].description)
                show.table(described[number].products, f"best and worst {number + 1}")
    show.caption(
        "Each table holds the group's best and worst products. The best and worst rank are a 95% interval."
    )


def who_they_are(analysis: Analysis) -> None:
    who = cached(who_is_in, analysis.study, analysis.membership)
    show.finding(who.finding)
    if analysis.study.consumers.columns.empty:
        show.link("data", "Add a consumers table on the Data page")
    elif analysis.n_segments == 1:
        show.link("segments", "Ask for working groups on the Segments page")
    elif not who.table.empty:
        show.chart(demographics_chart(who), "demographics")
        show.table(who.table, "demographics")
        show.caption(
            "The tests are corrected for their number: the risk that anything here stands out by chance "
            "is 5%."
        )


def just_about_right(analysis: Analysis) -> None:
    _answers(cached(penalties, analysis.study, analysis.aspect, analysis.membership), "penalties")


def ticked_terms(analysis: Analysis) -> None:
    _answers(cached(lifts, analysis.study, analysis.aspect, analysis.membership), "lifts")


def _answers(effects: Effects, name: str) -> None:
    show.finding(effects.finding)
    show.chart(answers_chart(effects), name)
    show.caption(effects.note)
    show.table(effects.table, name)
