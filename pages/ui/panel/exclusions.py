"""Leaving experts, traits, products and consumers out of the analysis, and taking that back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from palate.errors import InputError
from palate.storage import Project
from palate.study.exclusions import Exclusions, demographic_levels
from palate.study.study import Study
from ui import show
from ui.state import fitting, jobs
from ui.state.registry import cached

MOST_CHIPS = 100
SEARCHED: dict[str, Any] = {"filter_mode": "contains", "select_all": False, "wrap": True}


def remaining(project: Project) -> Study:
    """Say what is left out, with a way to undo it, and give the rest of the study."""
    study, exclusions = project.study, project.settings.exclusions
    if exclusions != Exclusions():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(show.text(" ".join(exclusions.describe(most=6))), width="stretch")
            st.button("Undo all", icon=":material/undo:", on_click=_refit, args=(project, Exclusions()))
    jobs.watch(fitting.ANALYSIS)
    try:
        return project.kept
    except InputError as error:  # a saved study may hold exclusions that this page would have refused
        show.error(f"{error} Until then, this page checks the whole study.")
        return study


def offer(project: Project, kind: str, ids: Sequence[str], what: str) -> None:
    """A button that adds `ids` to the field `kind` of the exclusions."""
    if ids and st.button(show.text(f"Leave out {what} and refit"), icon=":material/block:"):
        now = project.settings.exclusions
        more: dict[str, Any] = {kind: (*getattr(now, kind), *ids)}
        _try(project, replace(now, **more))


def form(project: Project) -> None:
    study, now = project.study, project.settings.exclusions
    show.caption(
        "Your data stay as they are: what you leave out is saved with the study and stated in reports.",
        "To put something back, remove it from its box and apply.",
    )
    with st.form("exclusions", border=False):
        left, right = st.columns(2, gap="large")
        with left:
            experts = _pick("Experts", list(study.experts["expert"].unique()), now.experts)
            traits = _pick("Attributes", list(study.description.columns), now.traits)
            products = _pick("Products", study.products.index.tolist(), now.products)
        with right:
            consumers = _pick("Consumers", study.consumers.index.tolist(), now.consumers)
            only = _only(study, now.only)
        applied = st.form_submit_button("Apply and refit", type="primary")
    if applied:
        _try(project, Exclusions(experts, traits, products, consumers, only))


def _pick(title: str, ids: list[str], chosen: tuple[str, ...]) -> tuple[str, ...]:
    """A long list of exclusions stands or goes as one, since thousands of chips would freeze the browser."""
    bulk = set(chosen) if len(chosen) > MOST_CHIPS else set()
    options = [name for name in ids if name not in bulk]
    picked = st.multiselect(
        f"{title} to leave out",
        options,
        [] if bulk else [name for name in chosen if name in options],
        placeholder="Choose or type" if options else "The study has none",
        disabled=not options,
        **SEARCHED,
    )
    stay_out = bulk and st.checkbox(
        f"Go on leaving out the {len(bulk):,} {title.lower()} chosen before", True
    )
    return (*(chosen if stay_out else ()), *picked)


def _only(study: Study, chosen: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    sizes = cached(demographic_levels, study)
    now = [(column, level) for column, levels in chosen.items() for level in levels]
    picked = st.multiselect(
        "Keep only consumers with",
        list(dict.fromkeys([*sizes, *now])),
        now,
        lambda pair: ": ".join(pair) + (f" ({sizes[pair]:,})" if pair in sizes else ""),
        placeholder="Everyone" if sizes else "The study has no demographics",
        disabled=not (sizes or now),
        **SEARCHED,
    )
    if sizes:
        show.caption("Two countries keep the people of both. A country and a sex keep those who match both.")
    return {column: tuple(level for other, level in picked if other == column) for column, _ in picked}


def _try(project: Project, exclusions: Exclusions) -> None:
    try:
        exclusions.require_judgments(project.study, project.aspect)
    except InputError as error:
        show.error(f"{error} Nothing was changed.")
        return
    _refit(project, exclusions)
    st.rerun()


def _refit(project: Project, exclusions: Exclusions) -> None:
    """The aspect in view first, then the others that had results, so that no page is left out of date."""
    study = project.study
    aspects = [study.aspect(project.aspect), *(name for name in study.aspects if name in project.analyses)]
    fitting.fit(list(dict.fromkeys(aspects)), replace(project.settings, exclusions=exclusions))
