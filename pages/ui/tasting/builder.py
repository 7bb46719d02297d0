"""Build a test: its products, its questions and its wording, beside a phone's view of it."""

import secrets
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from palate.ballots.ballot import AT_ONCE, FORMS, LONGEST_PAUSE, LONGEST_TEXT, PHRASES, Ask, Ballot
from palate.ballots.pages import preview
from palate.ballots.steps import steps_of
from palate.ballots.store import Serving, Store
from palate.errors import InputError
from palate.planning.servings import MOST_CONSUMERS, MOST_SERVINGS, typed_products
from palate.storage.library import Library
from palate.storage.project import PlanRequest
from palate.storage.tastings.setup import READY, check_products, pair_servings, servings_of
from ui import events, show
from ui.controls.serving_plan import PER_SESSION, PRODUCTS
from ui.state import hosting
from ui.state.registry import cached, current

DRAFT, SHOWN = "tasting draft", "tasting"
"""Where the workspace keeps the test that is being written, and the folder of the one that was last saved."""
LABELS = {
    "liking": "Points, from the least liked to the most",
    "intent": "Points, from the least likely to the most",
    "jar": "Points, from too little to too much",
    "cata": "Terms",
    "intensity": "The line's low end, and its high end",
    "difference": "The line's low end, and its high end",
    "rata": "The line's low end, and its high end",
    "accept": "The answer that accepts, and the one that rejects",
    "about": "Answers",
}
NAMES = {
    "liking": "Name in the results",
    "jar": "Attribute",
    "intensity": "Attribute",
    "rata": "Term",
    "about": "Name in the results",
}
PAIR = (
    "Two names, one on each line. Where the question is which is stronger, put second the one that should be."
)


@dataclass(eq=False)
class Draft:
    """A test that is being written.

    Attributes:
        asks: by a key that their widgets keep while others come and go.
        given: a request whose servings exist already, and may have their codes on cups. `given_test` is the difference
            test that they are for.
        folder: of the saved test that it changes.
    """

    ballot: Ballot
    request: PlanRequest
    given: tuple[PlanRequest, list[Serving]] | None = None
    folder: Path | None = None
    given_test: str | None = None
    asks: dict[str, Ask] = field(default_factory=dict)
    unfolded: set[str] = field(default_factory=set)
    key: str = ""

    def start_from(self, ballot: Ballot) -> None:
        self.ballot, self.key = replace(ballot, must=self.ballot.must), secrets.token_hex(4)
        self.asks = {secrets.token_hex(4): ask for ask in ballot.asks}


def begin() -> None:
    """With the serving plan that is kept, if there is one. Otherwise each test gets codes of its own."""
    plan = current().plan
    must = current().must if plan or not current().project else ()
    draft = Draft(Ballot(must=must), plan.request if plan else PlanRequest("", seed=secrets.randbelow(10**6)))
    draft.given = (plan.request, servings_of(plan.servings)) if plan else None
    draft.start_from(next(iter(READY.values())))
    current().kept[DRAFT] = draft


def change(folder: Path, as_new: bool) -> None:
    with Store(folder) as store:
        ballot, servings = store.state.ballot, store.servings()
    table = pd.DataFrame(servings)
    products = "\n".join(ballot.pair or sorted(table["product"].unique()))
    seats, sessions, each = (int(table[name].max()) for name in ("seat", "session", "position"))
    once_each = (table["seat"] == 1).sum() == table["product"].nunique()
    request = PlanRequest(products, seats, None if once_each else each, sessions, secrets.randbelow(10**6))
    draft = (
        Draft(ballot, request) if as_new else Draft(ballot, request, (request, servings), folder, ballot.test)
    )
    draft.start_from(ballot)
    current().kept[DRAFT] = draft


def draw(library: Library) -> None:
    if DRAFT not in current().kept:
        begin()
    draft: Draft = current().kept[DRAFT]
    top = st.container(horizontal=True, vertical_alignment="center")
    with top.container():
        show.finding("Write a test, and tasters answer it on their own phones.")
    form, phone = st.columns([3, 2], gap="large")
    st.html("<style>div:has(>.st-key-phone){position:sticky;top:4rem}</style>")
    with form:
        _form(draft)
    try:
        ballot = draft.ballot.checked()
        if servings := _servings(draft):
            check_products(ballot, (each.product for each in servings))
    except InputError as error:
        top.button("Save the test", type="primary", disabled=True)
        with phone.container(key="phone"):
            show.warning(str(error))
        return
    if top.button("Save the test", type="primary", disabled=not servings):
        with Store(draft.folder or library.new_tasting(hosting.shelves()[0])) as store:
            store.define(ballot, servings)
        current().kept[SHOWN] = store.folder
        del current().kept[DRAFT]
        st.rerun()
    with phone.container(key="phone"):
        if not servings:
            show.info("Name the products to save the test.")
        _phone(
            ballot,
            [each.code for each in servings if (each.seat, each.session) == (1, 1)]
            or ["417", "862", "305", "739"],
        )


def _form(draft: Draft) -> None:
    ballot, key = draft.ballot, draft.key
    left, right = st.columns(2)
    events.watch(
        left.selectbox,
        "Start from",
        READY,
        None,
        key=f"ready{key}",
        placeholder="A ready test",
        take=lambda name: draft.start_from(READY[name]) if name else None,
    )
    title = right.text_input("Title, which tasters see", ballot.title, 200, f"title{key}")
    draft.request = _request(draft.request, bool(ballot.test), key)
    if draft.given and draft.given[0] != draft.request:
        show.warning(
            "This is a new serving plan, with other codes. Do not use a sheet that was printed before."
        )
    if ballot.must and not ballot.test:
        show.caption(f"The action standard, as set on Plan: {', '.join(ballot.must)}.")
    show.heading("Questions")
    for own, ask in draft.asks.items():
        draft.asks[own] = _ask(draft, own, ask)
    forms = (
        ["comment", "about"]
        if ballot.side_by_side
        else [form for form in FORMS if form not in (*AT_ONCE, "difference")]
    )
    events.watch(
        st.selectbox,
        "Add a question",
        forms,
        None,
        lambda form: FORMS[form].title,
        key=f"add{key}",
        placeholder="Choose its kind",
        take=partial(_add, draft),
    )
    with st.expander("Consent, allergens and pause"):
        notice = st.text_area("What tasters agree to", ballot.notice, "content", LONGEST_TEXT, f"notice{key}")
        pause = st.number_input(
            "Seconds between samples", 0, LONGEST_PAUSE, ballot.pause, 5, key=f"pause{key}"
        )
    with st.expander("Buttons and messages, for another language"):
        language = st.text_input(
            "Language, for screen readers", ballot.language, 20, f"language{key}", help="Such as de or pt-BR."
        )
        phrases = {
            name: st.text_input(show.text(usual), ballot.phrases.get(name, usual), 500, f"{name}_{key}")
            or usual
            for name, usual in PHRASES.items()
        }
    draft.ballot = Ballot(
        tuple(draft.asks.values()),
        title,
        notice,
        pause,
        language.strip(),
        phrases,
        ballot.test,
        must=ballot.must,
    )
    if ballot.test and isinstance(names := typed_products(draft.request.products), list):
        draft.ballot = replace(draft.ballot, pair=tuple(names))


def _request(first: PlanRequest, paired: bool, key: str) -> PlanRequest:
    left, right = st.columns(2)
    products = left.text_area(
        "Products",
        first.products,
        key=f"products{key}",
        help=PAIR if paired else PRODUCTS,
        height=152,
        placeholder="One on each line. Tasters never see these names.",
    )
    people = right.number_input(
        "People",
        2,
        MOST_CONSUMERS,
        first.consumers,
        key=f"people{key}",
        help="Plan says how many you need. Add a few, for those who leave.",
    )
    if paired:
        return replace(first, products=products, consumers=people)
    left, right = right.columns(2)
    sessions = left.number_input("Sessions", 1, MOST_SERVINGS, first.sessions, key=f"sessions{key}")
    st.session_state.setdefault(f"each{key}", first.each)
    each = right.number_input(
        "Per session", 1, None, None, key=f"each{key}", placeholder="All", help=PER_SESSION
    )
    return PlanRequest(products, people, each, sessions, first.seed)


def _add(draft: Draft, form: str | None) -> None:
    st.session_state[f"add{draft.key}"] = None
    if form:
        draft.asks[own := secrets.token_hex(4)] = Ask.usual(form)
        draft.unfolded.add(own)


def _ask(draft: Draft, own: str, ask: Ask) -> Ask:
    name, labels = ask.name, ask.labels
    if (now := st.session_state.get(f"name{own}", name)) != name:
        draft.unfolded.add(own)  # a new title would otherwise fold it
    title = ": ".join(filter(None, [FORMS[ask.form].title, now * (now != "liking")]))
    with st.expander(show.text(title), own in draft.unfolded):
        if ask.form in NAMES:
            name = st.text_input(NAMES[ask.form], name, 80, f"name{own}")
        typed = "" if ask.text == ask.name else ask.text
        text = st.text_input(
            "Wording", typed, 500, f"text{own}", placeholder="As above" if ask.form in NAMES else None
        )
        if ask.form in LABELS:
            lines = st.text_area(
                f"{LABELS[ask.form]}: one on each line", "\n".join(labels), "content", key=f"labels{own}"
            )
            labels = tuple(filter(None, map(str.strip, lines.splitlines())))
        if ask.form not in AT_ONCE:
            with st.container(horizontal=True):
                st.button(
                    "Move up",
                    f"up{own}",
                    on_click=_move_up,
                    args=(draft, own),
                    type="tertiary",
                    icon=":material/arrow_upward:",
                    disabled=own == next(iter(draft.asks)),
                )
                st.button(
                    "Remove",
                    f"remove{own}",
                    on_click=draft.asks.__delitem__,
                    args=(own,),
                    type="tertiary",
                    icon=":material/delete:",
                )
    return Ask(ask.form, name, text or name, labels)


def _move_up(draft: Draft, own: str) -> None:
    keys = list(draft.asks)
    keys.insert(keys.index(own) - 1, keys.pop(keys.index(own)))
    draft.asks = {key: draft.asks[key] for key in keys}


def _servings(draft: Draft) -> list[Serving]:
    """None until the products are named."""
    request, ballot = draft.request, draft.ballot
    if not request.products.strip():
        return []
    if draft.given and draft.given[0] == request and draft.given_test == ballot.test:
        return draft.given[1]
    return (
        pair_servings(ballot, request.consumers, request.seed) if ballot.test else cached(_planned, request)
    )


def _planned(request: PlanRequest) -> list[Serving]:
    return servings_of(request.planned().servings)


def _phone(ballot: Ballot, codes: list[str]) -> None:
    steps = steps_of(ballot, 1, 1, codes)
    views = {"First page": None, "A sample": 0} | ({} if steps[-1].codes else {"Last page": len(steps) - 1})
    view = st.segmented_control("As a phone shows it", views, default="A sample", required=True)
    with st.container(border=True, width=394):
        st.iframe(preview(ballot, steps, views[view]), width=360, height=480)
