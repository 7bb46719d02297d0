"""The controls for products that nobody has tasted."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from palate.errors import InputError
from palate.findings.finding import Lacking
from palate.findings.subject import Subject, Untasted
from palate.insights.launch.what_if import report as predictions
from palate.insights.launch.what_if.outlook import Outlook, adjustable, first_change
from palate.insights.tastes.preference_map.chart import map_chart, with_new_products
from palate.kinds.reader import read_products
from palate.reading.files.grid import Source
from ui import events, show
from ui.findings import Frame
from ui.state import guard
from ui.state.registry import cached, current

SIDE = 0.27
TOGETHER = (
    "Other attributes move as they usually do with these, and a mixture keeps its total. Changing one alone may "
    "describe a product that cannot be made."
)


def prototypes(subject: Subject) -> None:
    frame = Frame(SIDE)
    with frame.side:
        _rivals(subject)
    frame.draw(cached(predictions.untasted_prototypes, subject))
    _on_the_map(subject, predictions.prototypes_outlook)


def changed_product(subject: Subject) -> None:
    known, trial, frame = _descriptors(subject), subject.untasted.trial, Frame(SIDE)
    first, first_moving = first_change(subject.study, subject.aspect)
    with frame.side:
        ours = subject.study.ours
        _start_at("base", trial.base if trial.base in ours else first)
        base = show.pick("Start from", ours, "base")
        _start_at("moving", [each for each in trial.moving or [first_moving] if each in known])
        moving = st.multiselect("What to change", known.columns, key="moving")
        earlier = trial.numbers | trial.levels if base == trial.base else {}
        values = {name: _control(known[name], base, earlier.get(name)) for name in moving}
        _start_at("together", trial.together)
        together = st.checkbox("Let the others follow", key="together", help=TOGETHER)
        _rivals(subject)
    changes = {name: value for name, value in values.items() if value != known.loc[base, name]}
    fields: dict[str, Any] = {
        "base": base,
        "moving": tuple(moving),
        "numbers": {name: value for name, value in changes.items() if not isinstance(value, str)},
        "levels": {name: value for name, value in changes.items() if isinstance(value, str)},
        "together": together,
    }
    # A mere visit is no change to the study.
    if trial.base or (base, moving, together, changes) != (first, [first_moving], True, {}):
        _keep(**fields)
    subject = replace(subject, untasted=Untasted(replace(trial, **fields)))
    found = cached(predictions.changed_product, subject)
    frame.draw(found if changes else replace(found, points=["Move a slider to see how it would fare."]))
    _on_the_map(subject, predictions.change_outlook)


def _start_at(key: str, kept: object) -> None:
    """A widget's value in a tab that has not drawn it yet."""
    st.session_state.setdefault(key, kept)


def _keep(**changes: Any) -> None:
    current().update(lambda project: replace(project, what_if=replace(project.what_if, **changes)))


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
    known, frame = _descriptors(subject), Frame(SIDE)
    with frame.side:
        upload = st.file_uploader(
            "Candidates", help="A row for each product, with columns named as the study's."
        )
        show.download(known.head(3).reset_index(), "candidates template", "Download a template")
        _rivals(subject)
    if upload is not None:
        with frame.top:
            subject = _take_candidates(subject, Source(upload.name, upload.getvalue()))
    try:
        frame.draw(cached(predictions.candidates, subject))
    except Lacking as lack:
        with frame.picture:
            show.info(str(lack))
        return
    _on_the_map(subject, predictions.candidates_outlook)


def _take_candidates(subject: Subject, source: Source) -> Subject:
    """They replace the study's candidates only once they have been ranked."""
    try:
        read = cached(_read, source.name, source.data)
        taken = replace(subject, untasted=Untasted(subject.untasted.trial, read))
        cached(predictions.candidates_outlook, taken)
    except InputError as error:
        kept = guard.project().candidates is not None
        show.error(f"{error} The earlier candidates are kept, and shown below." if kept else str(error))
        return subject
    current().update(lambda project: replace(project, candidates=read))
    return taken


def _read(name: str, data: bytes) -> pd.DataFrame:
    return read_products(Source(name, data))


def _descriptors(subject: Subject) -> pd.DataFrame:
    try:
        return adjustable(subject.analysis)
    except InputError as error:
        raise Lacking(str(error), "data") from error


def _rivals(subject: Subject) -> None:
    about = "First choices are counted against these. With none, they are the leader, the control and competitors."
    shown = predictions.rivals_of(subject)
    _start_at(key := f"rivals_{shown}", list(shown))

    def keep(rivals: list[str]) -> None:
        _keep(rivals=tuple(rivals))

    events.watch(st.multiselect, "Rivals", list(subject.study.products.index), key=key, help=about, take=keep)


def _on_the_map(subject: Subject, outlook_of: Callable[[Subject], Outlook]) -> None:
    fold = st.expander("On the map", key=f"map_{outlook_of.__name__}", on_change="rerun")
    if fold.open:
        places, moved = cached(outlook_of, subject).places, outlook_of is predictions.change_outlook
        with fold:
            show.chart(
                with_new_products(map_chart(subject.analysis, height=420), places, moved), "place on the map"
            )
