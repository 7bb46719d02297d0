"""The controls for products that nobody has tasted."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from palate.analysis import Analysis
from palate.charts.launch import outlook_chart
from palate.charts.preference_map import SURFACE, map_chart, with_new_products
from palate.errors import InputError
from palate.findings.finding import Lacking
from palate.findings.subject import Subject
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.what_if import Outlook, adjustable, changed, rank_candidates, what_if
from palate.reading import Source, read_products
from ui import events, show
from ui.state import guard
from ui.state.workspace import cached, current


def changed_product(subject: Subject) -> None:
    analysis = subject.analysis
    known = _descriptors(analysis)
    top = st.container()
    picture, controls = st.columns([3, 1], gap="medium")
    with controls:
        trial, favourites = guard.project().what_if, _favourites(analysis)
        first = next((each for each in known.index if each not in favourites), known.index[0])
        _start_at("base", trial.base if trial.base in known.index else first)
        base = show.pick("Start from", known.index, "base")
        _start_at("moving", [each for each in trial.moving or known.columns[:1] if each in known])
        moving = st.multiselect("Descriptors to change", known.columns, key="moving")
        earlier = trial.numbers | trial.levels if base == trial.base else {}
        values = {name: _control(known[name], base, earlier.get(name)) for name in moving}
        _start_at("together", trial.together)
        together = st.checkbox(
            "Let the others follow",
            key="together",
            help=(
                "Other descriptors move as they usually do with these. Changing one alone may describe a "
                "product that cannot be made."
            ),
        )
        rivals = _rivals(analysis)
    changes = tuple((name, value) for name, value in values.items() if value != known.loc[base, name])
    as_suggested = (base, moving, together, changes) == (first, [known.columns[0]], True, ())
    if trial.base or not as_suggested:  # a mere visit is no change to the study
        _keep(
            base=base,
            moving=tuple(moving),
            numbers={name: value for name, value in changes if not isinstance(value, str)},
            levels={name: value for name, value in changes if isinstance(value, str)},
            together=together,
        )
    with picture:
        if not rivals:
            show.info("Choose at least one rival.")
            return
        outlook = cached(_what_if, analysis, base, changes, together, rivals)
        with top:
            show.finding(
                outlook.finding if changes else "Move a descriptor to see how this product would fare."
            )
            if reason := outlook.extrapolation.iloc[-1]:
                show.warning(f"This is an extrapolation: {reason}. Taste it before you rely on it.")
        draw_outlook(analysis, outlook, moved=True)


def _start_at(key: str, kept: object) -> None:
    """A widget's value in a tab that has not drawn it yet."""
    st.session_state.setdefault(key, kept)


def _keep(**changes: Any) -> None:
    current().update(lambda project: replace(project, what_if=replace(project.what_if, **changes)))


def _what_if(
    analysis: Analysis,
    base: str,
    changes: tuple[tuple[str, float | str], ...],
    together: bool,
    rivals: tuple[str, ...],
) -> Outlook:
    return what_if(
        cached(Plausible.of, analysis), base, changed(analysis, base, dict(changes), together), rivals
    )


def _control(values: pd.Series, base: str, earlier: float | str | None) -> float | str:
    label, key, own = show.text(values.name), f"move_{base}_{values.name}", values[base]
    if not pd.api.types.is_numeric_dtype(values):
        levels = sorted(values.dropna().unique())
        _start_at(key, next(each for each in (earlier, own, levels[0]) if each in levels))
        return str(st.selectbox(label, levels, key=key))
    span = float(values.max() - values.min())
    step = 10 ** np.floor(np.log10(span / 50))
    low, high = values.min() - span / 4, values.max() + span / 4
    low = max(low, 0) if values.min() >= 0 else low
    start = float(values.mean() if pd.isna(own) else own)
    ends = (float(np.floor(low / step) * step), float(np.ceil(high / step) * step))
    _start_at(key, earlier if isinstance(earlier, float) and ends[0] <= earlier <= ends[1] else start)
    return st.slider(label, *ends, step=float(step), format=f"%.{max(0, -int(np.log10(step)))}f", key=key)


def candidates(subject: Subject) -> None:
    analysis = subject.analysis
    known = _descriptors(analysis)
    top = st.container()
    picture, controls = st.columns([3, 1], gap="medium")
    with controls:
        upload = st.file_uploader(
            "Candidates", help="A row for each product, with the same descriptors as the study's."
        )
        show.download(known.head(3).reset_index(), "candidates template", "Download a template")
        rivals = _rivals(analysis)
    with picture:
        if upload is not None:
            _take_candidates(analysis, Source(upload.name, upload.getvalue()), rivals)
        try:
            if (untasted := guard.project().candidates) is None:
                show.info(
                    "Upload a table of products that nobody has tasted, and Palate ranks them from their "
                    "descriptors."
                )
                return
            outlook = cached(rank_candidates, cached(Plausible.of, analysis), untasted, rivals)
        except InputError as error:
            show.error(str(error))
            return
        with top:
            show.finding(outlook.finding)
        draw_outlook(analysis, outlook, moved=False)


def _take_candidates(analysis: Analysis, source: Source, rivals: tuple[str, ...]) -> None:
    """They replace the study's candidates only once they have been ranked."""
    try:
        read = cached(_read, source.name, source.data)
        cached(rank_candidates, cached(Plausible.of, analysis), read, rivals)
    except InputError as error:
        kept = guard.project().candidates is not None
        show.error(f"{error} The earlier candidates are kept, and shown below." if kept else str(error))
        return
    current().update(lambda project: replace(project, candidates=read))


def _read(name: str, data: bytes) -> pd.DataFrame:
    return read_products(Source(name, data))


def _descriptors(analysis: Analysis) -> pd.DataFrame:
    try:
        return adjustable(analysis)
    except InputError as error:
        raise Lacking(str(error), "data") from error


def _favourites(analysis: Analysis) -> list[str]:
    ids, tasted = analysis.study.products.index, analysis.ratings.tasted
    return list(dict.fromkeys(ids[tasted][analysis.suite.segment_scores[:, tasted].argmax(axis=1)]))


def _rivals(analysis: Analysis) -> tuple[str, ...]:
    ids, favourites = analysis.study.products.index, _favourites(analysis)
    about = (
        "The share of first choices is measured against these. At first they are each segment's favourite."
    )
    chosen, key = guard.project().what_if.rivals, f"rivals_{favourites}"
    _start_at(key, favourites if chosen is None else [each for each in chosen if each in ids])

    def keep(rivals: list[str]) -> None:
        _keep(rivals=tuple(rivals))

    return tuple(events.watch(st.multiselect, "Rivals", list(ids), key=key, help=about, take=keep))


def draw_outlook(analysis: Analysis, outlook: Outlook, moved: bool, shaded: bool = False) -> None:
    ranks, place = st.columns(2)
    with ranks:
        show.chart(outlook_chart(outlook, analysis.names, int(analysis.ratings.tasted.sum())), "ranks")
    with place:
        show.chart(
            with_new_products(
                map_chart(analysis, layers=[SURFACE] * shaded, height=340), outlook.places, moved
            ),
            "place on the map",
        )
    show.caption("First choice is the share of people who would pick it over all the rivals.", *outlook.notes)
    show.table(outlook.table, "outlook", decimals=0)
