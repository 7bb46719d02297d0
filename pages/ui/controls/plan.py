"""The controls of the Plan page, but for the serving plan. Panel sizes need no study."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from palate.errors import InputError
from palate.findings.subject import Subject
from palate.insights.next_panel import report as next_panel
from palate.insights.next_panel.power import driver_power, segment_power
from palate.kinds.findings import why_not
from palate.planning.difference import difference_plan
from palate.planning.panel_size import panel_size, spread_of
from palate.planning.servings import MOST_CONSUMERS
from palate.progress import Progress
from palate.reports.lab_sheets import answer_workbook, difference_sheet
from palate.stats.discrimination import PROTOCOLS
from palate.storage.project import PlanRequest
from ui import findings, show
from ui.findings import Frame
from ui.state import guard, jobs
from ui.state.registry import cached, current

TAB, SIMULATION = "plan_tab", "chances"
AMOUNTS = "plan_amounts"
"""Where the workspace holds the prototypes' amounts until their serving plan is made."""
FIRST_SPREAD = 2.0
SPREAD = (
    "The standard deviation of one person's difference between two products. On a nine-point scale it is "
    "often 2 to 2.5."
)
OTHER_KIND = (
    "This is for a panel in which each person rates both products on a scale, unlike the open study. Choices, ranks "
    "and one product for each person need more people."
)
QUESTIONS = {"The drivers": driver_power, "The segments": segment_power}
AIMS = {False: "That they differ", True: "That they are similar enough"}


def field(
    widget: Callable[..., Any], label: str, name: str, first: object, *arguments: Any, **options: Any
) -> Any:
    """A widget whose value the workspace keeps, so that it outlasts a refresh."""
    kept, key = current().kept.setdefault("plan", {}), f"plan_{name}"
    st.session_state.setdefault(key, kept.get(name, first))
    kept[name] = widget(label, *arguments, key=key, **options)
    return kept[name]


def people() -> None:
    frame, own = Frame(0.28), _own_spread()
    with frame.side:
        difference = field(
            st.number_input, "Difference to show, in points", "difference", 0.5, 0.01, step=0.1
        )
        if own and field(st.toggle, f"Use this study's spread, {own:.2f}", "own", True, help=SPREAD):
            spread = own
        else:
            spread = field(st.number_input, "Spread", "spread", FIRST_SPREAD, 0.01, step=0.1, help=SPREAD)
        power = field(st.number_input, "Chance of showing it (%)", "power", 80, 50, 99, step=5)
        tasted = None
        if field(st.checkbox, "Each tastes only some products", "some", False):
            left, right = st.columns(2)
            tasted = (
                field(left.number_input, "Tastes", "tastes", 5, 2),
                field(right.number_input, "Out of", "of", 10, 2),
            )
    try:
        size = panel_size(difference, spread, power / 100, tasted=tasted)
        frame.draw(cached(next_panel.people_needed, size))
        _pass_on(min(size.consumers, MOST_CONSUMERS), frame)
        if current().project and not own:
            with frame.top:
                show.warning(OTHER_KIND)
    except InputError as error:
        with frame.picture:
            show.error(str(error))


def _pass_on(people: int, frame: Frame) -> None:
    """Hand the size to the serving plan. A plan that is kept has its codes on cups, and changes only at a click."""
    workspace = current()
    if workspace.plan is None and workspace.kept.get("plan_people", people) != people:
        start_from(consumers=people)
    workspace.kept["plan_people"] = people

    def serve() -> None:
        start_from(consumers=people)
        st.session_state[TAB] = "Serving plan"

    frame.side.button(f"Make a serving plan for {people:,}", on_click=serve, icon=":material/arrow_forward:")


def _own_spread() -> float | None:
    """None without a study in which people compared products on a scale."""
    if current().project is None:
        return None
    subject = guard.subject_without_fit()
    study, aspect = subject.study, subject.aspect
    if aspect and not study.ranked and study.coded(aspect).sitting_sizes.max() > 1:
        with suppress(InputError):
            return cached(spread_of, study, aspect)
    return None


def _has_tastes() -> bool:
    """A small test has nothing to launch, and so nothing to plan from. The tab then says why."""
    if reason := why_not("launch", guard.subject_without_fit()):
        show.info(reason)
    return not reason


def prototypes() -> None:
    if _has_tastes():
        findings.attempt(_prototypes, guard.subject())


def _prototypes(subject: Subject) -> None:
    findings.draw(next_panel.what_to_taste, subject)
    found = cached(next_panel.prototypes_of, subject)
    if len(names := list(found.reasons.index)) > 1 and found.new:
        st.button("Make a serving plan for these", type="primary", on_click=_serve, args=(names, subject))


def start_from(**values: object) -> None:
    """Set some of the page's fields."""
    current().kept.setdefault("plan", {}).update(values)
    for name in values:
        st.session_state.pop(f"plan_{name}", None)


def _serve(names: list[str], subject: Subject) -> None:
    current().kept[AMOUNTS] = next_panel.prototype_amounts(subject)
    start_from(
        products="\n".join(names),
        each=None,
        sessions=1,
        consumers=current().kept.get("plan_people", PlanRequest().consumers),
    )
    st.session_state[TAB] = "Serving plan"


def power() -> None:
    if not _has_tastes():
        return
    analysis, frame = guard.analysis(), Frame(0.28)
    with frame.side:
        question = field(
            st.radio, "What should the next panel settle?", "question", "The drivers", list(QUESTIONS)
        )
    results = current().kept.setdefault(SIMULATION, {})
    busy = jobs.running(SIMULATION)  # read first, or the work could end unseen before its result is
    if question in results and results[question][0] is analysis:
        frame.draw(cached(next_panel.power_to_settle, results[question][1]))
        return

    def simulate(progress: Progress) -> None:
        results[question] = (analysis, QUESTIONS[question](analysis, progress))

    with frame.picture:
        if jobs.watch(SIMULATION):
            return
        if busy:
            st.rerun()
        show.sentence(
            "Would more people help, or more products? Palate simulates larger panels that behave like this one, "
            "and counts how often they settle the question. It can take a minute."
        )
        st.button("Simulate larger panels", type="primary", on_click=jobs.start, args=(SIMULATION, simulate))


def draw() -> None:
    frame = Frame(0.3)
    with frame.side:
        test = field(
            st.selectbox,
            "Test",
            "test",
            "triangle",
            PROTOCOLS,
            format_func=lambda name: PROTOCOLS[name].title,
        )
        similarity = field(st.radio, "To show", "similarity", False, AIMS, format_func=AIMS.__getitem__)
        share = field(st.number_input, "People who tell them apart (%)", "share", 30, 5, 95, step=5)
        seed = field(
            st.number_input, "Set of codes", "codes", 0, 0, help="The same number gives the same sheet again."
        )
    plan = cached(difference_plan, test, share, similarity, seed)
    with frame.top:
        show.finding(plan.finding)
    with frame.picture:
        with st.container(horizontal=True):
            sheet, workbook = partial(difference_sheet, plan), partial(answer_workbook, plan)
            st.download_button(
                "Serving sheet to print",
                sheet,
                f"{test}-sheet.html",
                on_click="ignore",
                icon=":material/print:",
            )
            st.download_button(
                "Workbook for the answers",
                workbook,
                f"{test}-answers.xlsx",
                on_click="ignore",
                icon=":material/table:",
            )
        show.caption("Type each taster's answer into the workbook, and open it on the Difference page.")
        show.table(plan.servings.drop(columns=["test", "answer"]), "difference servings", height=300)


def planned_limit() -> float | None:
    """That of a test of similarity, if one was planned."""
    planned = current().kept.get("plan", {})
    return float(planned["share"]) if planned.get("similarity") else None
