"""The rarer corrections: lines, marks and words, scales, and how ids and levels are spelt."""

from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from palate.reading.corrections import CONTROLS, NONE, Role, split_scale
from palate.reading.roles.answers import MOST_COMPARED_LEVELS
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.reading.table.worded_scales import NINE_POINTS
from palate.study.study import Study, is_factor
from ui.importing.controls import WIDTH, Controls

TITLE = "More corrections: lines, gaps, words, scales, weights and labels"
DUPLICATES = {"average": "Average them", "first": "Keep the first", "last": "Keep the last"}
REPEATED_IDS = {"same": "The same people", "different": "Other people"}
NAMES = {"keep": "Keep them", "replace": "Replace them by codes"}
PAIRS = {"accept": "Use them", "reject": "Do not use them"}
LANGUAGES = {"en": "English", "fr": "French", "es": "Spanish", "de": "German"}
END_WIDTH = WIDTH // 2 - 8  # two, and the gap between them, are as wide as one control
ANSWER_ROLES = (Role.RATING, Role.JAR, Role.TRAIT, Role.BEST, Role.DESCRIPTOR, Role.DEMOGRAPHIC)


def is_named(reading: Reading, table: str) -> bool:
    """Whether a message sends the user to a control that is only here."""
    notes = [note for note in (reading.refusal, *reading.notes) if note and note.table == table]
    return any(
        control.label in (CONTROLS["scale"], CONTROLS["language"])
        for note in notes
        for control in note.controls
    )


def draw(controls: Controls, reading: Reading) -> None:
    plan, study, ratings = reading.plans.get(controls.table), reading.study, controls.table == "ratings"
    answers = _answers(plan) if plan else []
    with st.container(horizontal=True):
        controls.lines("skip_line")
        controls.lines("keep_line")
        controls.several("missing", answers, accept_new_options=True, placeholder="Choose or type")
        if ratings and (grids := reading.grids.get("ratings")) and len(grids[0].sheets) > 1:
            controls.several("skip_sheet", grids[0].sheets)
        if plan and plan.layout in ("preference", "winner-loser"):
            controls.several("no_preference", answers)
        if plan and plan.having(Role.COMMENT):
            controls.one("language", LANGUAGES)
        if controls.table in reading.matches:
            controls.one("pairs", PAIRS)
    controls.pair("word", {text: text for text in answers}, "Stands for", numeric=True)
    if ratings and plan:
        _ratings(controls, plan, study)
    if study:
        _labels(controls, reading, study)
    if study and (levels := _levels(study, controls.table)):
        controls.pair("rename_level", levels, "Becomes the level")


def _ratings(controls: Controls, plan: TablePlan, study: Study | None) -> None:
    aspects = [column.name for column in plan.having(Role.RATING)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if study:
            given = [] if study.weights is None else list(study.weights.columns)
            numbers = [*given, *study.consumers.select_dtypes("number").columns, NONE]
            controls.one("weight", {name: name for name in numbers}, next(iter(given), None))
        controls.one("duplicates", DUPLICATES)
        controls.one("repeated_ids", REPEATED_IDS)
        controls.one("names", NAMES)
    if aspects and not (study and study.ranked):
        _scale(controls, aspects, study.scales if study else {})
    typed = [label for column in plan.having(Role.PRODUCT)[:1] for label in column.labels]
    joined = study and len(plan.having(Role.PRODUCT)) > 1
    products = study.ratings["product"].unique() if study and joined else typed
    controls.pair("rename_product", {product: product for product in products}, "Becomes the product")
    controls.widget("keep_spellings", st.checkbox, bool(controls.value("keep_spellings")))


def _labels(controls: Controls, reading: Reading, study: Study) -> None:
    """A label is kept under the name that the file has, so that it can be changed again."""
    typed = {new: old for old, new in reading.corrections.label.items()}
    answers = [*study.aspects, *study.jar, *study.cata, *study.intensities]
    names = [*answers, *study.consumers.columns, *study.description.columns, *study.products.index]
    controls.pair("label", {typed.get(name, name): name for name in names}, "Is to be called")


def _scale(controls: Controls, aspects: list[str], scales: Mapping[str, Sequence[float]]) -> None:
    def caption(aspect: str) -> str:
        return (
            "{1:g} to {2:g}: {0}".format(aspect, *scales[aspect])
            if aspect in scales
            else f"Not stated: {aspect}"
        )

    lowest, highest = scales.get(aspects[0], NINE_POINTS)
    with st.form(controls.key("scale"), border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            aspect = st.selectbox(CONTROLS["scale"], aspects, format_func=caption, width=WIDTH)
            low = st.number_input("Lowest", value=float(lowest), step=1.0, format="%g", width=END_WIDTH)
            high = st.number_input("Highest", value=float(highest), step=1.0, format="%g", width=END_WIDTH)
            applied = st.form_submit_button("Apply", key="apply_scale")
        if applied and low >= high:
            st.error("The lowest value must be below the highest.")
        elif applied:
            others = [text for text in controls.value("scale") or [] if split_scale(text)[0] != aspect]
            controls.work.change({"scale": [*others, f"{aspect}={low:g}-{high:g}"]})
            st.rerun()


def _answers(plan: TablePlan) -> list[str]:
    """The texts of the columns that have few, words before numbers."""
    columns = [column for column, role in plan.roles.items() if role in ANSWER_ROLES]
    texts = {
        text for column in columns if len(column.labels) <= MOST_COMPARED_LEVELS for text in column.labels
    }
    return sorted(texts, key=lambda text: (text[0].isdigit(), len(text) if text[0].isdigit() else 0, text))


def _levels(study: Study, table: str) -> dict[str, str]:
    """The levels of the categories that this table can hold, as a correction names them and as a person does."""
    frames: dict[str, list[pd.DataFrame]] = {
        "consumers": [study.consumers],
        "ratings": [study.consumers, study.products],
    }
    return {
        f"{name}:{level}": f"{name}: {level}"
        for frame in frames.get(table, [study.products])
        for name, column in frame.items()
        if is_factor(column)
        for each in sorted(column.dropna().unique())[:MOST_COMPARED_LEVELS]
        for level in [f"{each:g}" if isinstance(each, float) else each]
    }
