"""The findings of the Profiles page that have controls, and the choice of a factor or of bands."""

import numpy as np
import pandas as pd
import streamlit as st

from palate.errors import InputError
from palate.findings.subject import Subject
from palate.insights.deciles.bands import Bands, suggest_bands, typed_cuts
from palate.insights.deciles.report import decile_scores
from palate.insights.drivers.report import attribute_scatter, drivers_of, drivers_of_liking, plottable
from palate.insights.liking import liking
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.cuts import SUPERVISED
from ui import show
from ui.findings import Frame
from ui.state import guard
from ui.state.registry import cached

PARTS = {"Deciles": 10, "Quartiles": 4}
NONE, TYPED = "(none)", "Type the cuts"
METHODS = {
    "Equal numbers (EFI)": "efi",
    "Equal widths (EWI)": "ewi",
    "Finer where crowded (CUM)": "cum",
    "By liking (CAIM)": "caim",
    "By liking (Ameva)": "ameva",
}
Cuts = tuple[float, ...] | None


def deciles(subject: Subject) -> None:
    frame = Frame(0.25)
    with frame.side:
        factor, cuts = choose(subject.analysis, "Factor", "deciles")
        cached(decile_scores, subject, factor, cuts, 10)  # without a factor, there is nothing more to choose
        parts = PARTS[
            st.radio("Score in", list(PARTS), horizontal=True, key="parts", persist_state="session")
        ]
        others = guard.side_by_side(subject.analysis, "decile_aspects")[1:]
    frame.draw(cached(decile_scores, subject, factor, cuts, parts))
    for other in others:
        found = cached(decile_scores, guard.project().subject(other), factor, cuts, parts)
        with frame.picture:
            show.heading(f"{other.aspect}: {found.finding}")
            if found.figure:
                show.chart(cached(found.figure), found.topic, other.aspect)


def drivers(subject: Subject) -> None:
    finding, choices = cached(drivers_of_liking, subject), plottable(drivers_of(subject))
    frame = Frame(0.45 if choices else 0)
    frame.draw(finding)
    if choices:
        with frame.side:
            found = cached(attribute_scatter, subject, show.pick("Scatter plot of", choices, "response"))
            if found.figure:
                show.chart(cached(found.figure), f"scatter of {found.topic}")
            show.caption(*found.points)


def choose(analysis: Fitted, label: str, key: str, optional: bool = False) -> tuple[str | None, Cuts]:
    study = analysis.study
    described = study.description.dropna(axis=1, how="all")
    factors = sorted(study.factors, key=lambda name: not 1 < described[name].nunique() < len(described))
    names = list(dict.fromkeys([*factors, *described.columns]))
    if not names:
        return None, None
    about = "A factor, such as breed, or a measurement to cut into bands."
    factor = show.pick(label, ([NONE] if optional else []) + names, key, help=about)
    if optional and factor == NONE:
        return None, None
    return factor, None if factor in study.factors else _cuts(analysis, described[factor], key)


def _cuts(analysis: Fitted, values: pd.Series, key: str) -> Cuts:
    about = (
        "Bands by liking look for the thresholds that part a group's liked products from its disliked ones."
    )
    way = show.pick("Bands", [*METHODS, TYPED], f"{key}_method", help=about)
    if way == TYPED:
        typed = st.text_input(
            "Cuts",
            key=f"{key}_typed_{values.name}",
            placeholder=f"from {values.min():.3g} to {values.max():.3g}",
            help="One or more numbers, with spaces between them.",
            persist_state="session",
        )
        try:
            return typed_cuts(typed, values)
        except InputError as error:
            show.error(str(error))
            return None
    method, group, labels = METHODS[way], WHOLE_MARKET, 3
    if method not in SUPERVISED:
        labels = st.slider("How many bands", 2, 9, 3, key=f"{key}_labels", persist_state="session")
    elif analysis.n_segments > 1 and analysis.groups_are_real:
        group = show.pick("Whose liking", [*analysis.names, WHOLE_MARKET], f"{key}_group")
    bands = cached(_suggested, analysis, str(values.name), method, labels, group)
    if not bands.trusted:
        show.warning(f"{bands.finding} Bands with equal numbers are shown instead.")
        return None
    if method in SUPERVISED:
        show.info(bands.finding)
    return bands.cuts


def _suggested(analysis: Fitted, name: str, method: str, labels: int, group: str) -> Bands:
    members = np.asarray((analysis.membership.astype("str") == group) | (group == WHOLE_MARKET))
    means = liking(analysis.study, analysis.aspect, members).means
    return suggest_bands(analysis.study.description[name], means, method, labels, analysis.settings.seed)
