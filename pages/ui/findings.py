"""Findings on a page: the sentence, then the picture, then the tables."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from palate.errors import InputError
from palate.findings.finding import Finding, Lacking
from palate.findings.subject import Subject
from palate.kinds.findings import places_of, why_not
from palate.kinds.places import Place
from ui import events, menu, show
from ui.curves.work import curve_work
from ui.state import guard
from ui.state.registry import cached, current

Drawer = Callable[[Subject], object]
MOST_TABS, MORE = 5, "More"
WHOSE = "whose_method"
"""The key of the sentence under the page's header, which a finding's notes need not repeat."""


class Frame:
    """The room for one finding. Controls or a second chart go in `side`, which takes that share of the width."""

    def __init__(self, side: float = 0) -> None:
        self.top = st.container()
        self.picture, self.side = st.columns([1 - side, side], gap="medium") if side else [st.container()] * 2

    def draw(self, finding: Finding, **chart: Any) -> Any:
        """Gives what was selected on the chart."""
        with self.top:
            head(finding)
        return self.show(finding, **chart)

    def show(self, finding: Finding, **chart: Any) -> Any:
        """The same without its sentences."""
        event, notes = None, [note for note in finding.notes if note != st.session_state.get(WHOSE)]
        with self.picture:
            if finding.figure:
                event = show.chart(cached(finding.figure), finding.topic, **chart)
                show.caption(*notes)
        tables(finding)
        if not finding.figure:
            show.caption(*notes)
        return event


def head(finding: Finding) -> None:
    show.finding(finding.finding)
    for caution in finding.cautions:
        show.warning(caution)
    if finding.points:
        show.bullets(finding.points)


def tables(finding: Finding) -> None:
    for name, table in finding.tables.items():
        if len(table):
            if len(finding.tables) > 1:
                show.heading(name)
            show.table(table, name)
    for name, table in finding.details.items():
        with st.expander(show.text(name)):
            show.table(table, name)


def draw(describe: Callable[[Subject], Finding], subject: Subject) -> None:
    Frame().draw(cached(describe, subject))


def placed(place: Place, subject: Subject) -> None:
    """A finding with the controls that its place asks for."""
    picked = []
    controlled = place.pick or place.tolerance
    with st.container(horizontal=True, vertical_alignment="bottom") if controlled else nullcontext():
        if place.pick and (options := list(place.pick[1](subject))):
            label = place.pick[0]
            picked.append(
                show.pick(label, options, f"pick_{label}", width=380) if options[1:] else options[0]
            )
        if place.tolerance:
            st.session_state["tolerance"] = current().choices.tolerance
            events.watch(
                st.number_input,
                "Tolerance, in points",
                min_value=0.01,
                value=None,
                step=0.25,
                key="tolerance",
                width=200,
                help=f"{place.tolerance} Settle it before you look.",
                take=lambda points: current().choose(tolerance=points),
            )
        if place.curves and st.button(
            "Classify these curves by the interval kernel", icon=":material/ssid_chart:"
        ):
            curve_work().open_table(place.curves(subject.study, *picked))
            show.go_to("curves")
    Frame().draw(cached(place.describe, subject, *picked))


def tabs(
    page: str, subject: Subject, own: Mapping[str, Drawer] | None = None, first: Sequence[str] = ()
) -> None:
    """A tab for each finding that is placed on the page. Beyond `MOST_TABS`, the last ones fold into one.

    Args:
        own: draws those with controls, and any further tabs.
        first: those that lead, where the study has them.
    """
    drawers: dict[str, Drawer] = {each.tab: partial(placed, each) for each in places_of(subject, page)}
    drawers |= own or {}
    names, key = list(dict.fromkeys([*(name for name in first if name in drawers), *drawers])), f"{page}_tab"
    folded = names[MOST_TABS - 1 :] if len(names) > MOST_TABS else []
    if st.session_state.get(key) in folded:
        st.session_state[f"{key}_more"], st.session_state[key] = st.session_state[key], MORE
    shown = [name for name in names if name not in folded] + [MORE] * bool(folded)
    for tab, name in zip(st.tabs(shown, key=key, on_change="rerun"), shown, strict=True):
        if tab.open:
            with tab:
                chosen = show.pick("Show", folded, f"{key}_more", width=280) if name == MORE else name
                attempt(drawers[chosen], subject)


def attempt(drawer: Drawer, subject: Subject) -> None:
    """Draw, or say what is lacking and where to give it."""
    try:
        drawer(subject)
    except Lacking as lack:
        show.info(str(lack))
        if lack.page:
            show.link(lack.page, f"Go to the {menu.title(lack.page)} page")


def reason_against(page: str) -> str | None:
    """Why a page has nothing for the open study. Where exclusions leave no study, the page itself says so."""
    try:
        return why_not(page, guard.subject_without_fit()) if current().project else None
    except InputError:
        return None


def applies(page: str) -> bool:
    """Where a page has nothing for a study of this kind, it says why instead."""
    if reason := reason_against(page):
        st.header(menu.title(page), anchor=False)
        show.info(reason)
        show.link("overview", "See this study's result on the Overview")
    return not reason
