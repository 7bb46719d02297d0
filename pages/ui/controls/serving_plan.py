"""The Serving plan tab. A plan is saved with the open study, or by itself where there is none."""

from functools import partial

import pandas as pd
import streamlit as st

from palate.errors import InputError
from palate.insights.next_panel import report as next_panel
from palate.planning.servings import MOST_CONSUMERS, MOST_SERVINGS, typed_products
from palate.progress import Progress, silent
from palate.reports.lab_sheets import answer_workbook, serving_sheet
from palate.storage.project import KeptPlan, PlanRequest
from ui import show
from ui.controls.plan import AMOUNTS, field
from ui.findings import Frame
from ui.state import guard
from ui.state.registry import cached, current

PER_SESSION = (
    "Fewer than all gives an incomplete plan. All of them in each of several sessions repeats the tasting."
)
PRODUCTS = "Their number, or their names: one on each line, or with commas between."
ANSWERS = "Type each rating under liking, then drop the file on Ratings, on the Data page."
KEPT = "This plan is kept with its codes. Changing a field makes a new plan with other codes."


def draw() -> None:
    frame, workspace = Frame(0.28), current()
    with frame.side:
        request = _request(workspace.plan.request if workspace.plan else PlanRequest())
    with frame.picture:
        try:
            kept = _plan(request)
        except InputError as error:
            show.error(str(error))
            return
        tally = st.radio(
            "Count each product by",
            list(next_panel.TALLIES),
            format_func=next_panel.TALLIES.__getitem__,
            horizontal=True,
        )
    frame.draw(cached(next_panel.who_tastes_what, kept.plan, tally))
    with frame.side:
        show.caption(KEPT if workspace.plan else None)
    example = workspace.plan is None
    button = partial(
        frame.top.container(horizontal=True).download_button,
        on_click=partial(workspace.keep_plan, kept) if example else "ignore",
    )
    # Streamlit can lose a file that is made on a click if the same click reruns the page, so the example's are ready.
    file = cached if example else partial
    button(
        "Serving sheet to print",
        file(serving_sheet, kept.plan),
        "serving-sheet.html",
        "text/html",
        type="primary",
        icon=":material/print:",
    )
    button(
        "Workbook for the answers",
        file(answer_workbook, kept.plan),
        "answers.xlsx",
        icon=":material/table:",
        help=ANSWERS,
    )


def _request(first: PlanRequest) -> PlanRequest:
    products = field(st.text_area, "Products", "products", first.products, help=PRODUCTS, height="content")
    left, right = st.columns(2)
    consumers = field(left.number_input, "People", "consumers", first.consumers, 2, MOST_CONSUMERS)
    sessions = field(right.number_input, "Sessions", "sessions", first.sessions, 1, MOST_SERVINGS)
    each = field(
        left.number_input,
        "Per session",
        "each",
        first.each,
        1,
        value=None,
        placeholder="All",
        help=PER_SESSION,
    )
    seed = field(
        right.number_input, "Draw", "seed", first.seed, 0, help="Another number gives other orders and codes."
    )
    return PlanRequest(products, consumers, each, sessions, seed)


def _plan(request: PlanRequest) -> KeptPlan:
    """The kept plan, or a new one in its place. The example that a mere visit shows is kept only once downloaded."""
    workspace, room = current(), st.empty()
    earlier, prototypes = workspace.plan, workspace.kept.get(AMOUNTS)
    if earlier and earlier.request == request and prototypes is None:
        return earlier
    if earlier is None and request in (
        PlanRequest(),
        PlanRequest(consumers=workspace.kept.get("plan_people", 0)),
    ):
        return cached(_example, request)

    def report(done: float, doing: str) -> None:
        room.progress(done, doing)

    known = [prototypes, earlier.amounts if earlier else None]
    if workspace.project:
        known.append(cached(next_panel.tasted_amounts, guard.subject_without_fit()))
    made = _made(request, [table for table in known if table is not None], report)
    room.empty()
    workspace.keep_plan(made)
    workspace.kept.pop(AMOUNTS, None)
    return made


def _example(request: PlanRequest) -> KeptPlan:
    return _made(request, [], silent)


def _made(request: PlanRequest, amounts: list[pd.DataFrame], progress: Progress) -> KeptPlan:
    products = typed_products(request.products)
    plan = request.planned(progress)
    # Numbered products are new ones, though the open study may have a P1 too.
    return KeptPlan.of(request, plan if isinstance(products, int) else plan.with_amounts(*amounts))
