"""The panel leader's view of one test. It shows no answer while the test is open."""

import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import segno
import streamlit as st

from palate.ballots import listening
from palate.ballots.pages import paper, sign
from palate.ballots.steps import LONGEST_COMMENT, Answer, Field
from palate.ballots.store import State, Store
from palate.errors import InputError, counted
from palate.reports.lab_sheets import kitchen_sheet
from palate.reports.tables import to_csv
from palate.storage.tastings.answers import answers_table, takes_comments, work_of
from palate.storage.tastings.seats import FINISHED, SEAT, STATUS, seats_table
from palate.study.questionnaire import Measure
from ui import show
from ui.state import hosting, studies
from ui.tasting import builder, servers

REFRESH_SECONDS = 3
BLIND = "No result is shown while the test is open, since stopping at a good moment would bias it."
SIGN = "The code and the address, to print or project. This page names the products, so keep it from the tasters."
NOT_OWNER = "On a shared server, only whoever runs it can open ballots to a network. The manual says how."


def draw(folder: Path) -> None:
    with Store(folder) as store:
        state, server = store.state, servers.running(folder)
        if server and state.open:
            _open(store, state, server)
        else:
            _closed(store, state)
        with st.expander("Type in a paper ballot"):
            _type_in(store, state)


def _open(store: Store, state: State, server: servers.Server) -> None:
    left, right = st.columns([2, 1], gap="large")
    with left:
        _seats(store.folder)
        _free(store, state)
    with right:
        if st.button("Close and analyse", type="primary", icon=":material/play_arrow:", width="stretch"):
            _close(store)
            _analyse(store) if store.answered else st.rerun()
        st.image(code := segno.make(server.address, micro=False).png_data_uri(scale=10, border=4), width=200)
        st.code(server.address, None, wrap_lines=True)
        _reach(store.folder, state, server)
        with st.container(horizontal=True):
            notice = sign(state.ballot, server.address, code)
            st.download_button(
                "Sign for the room",
                notice,
                "sign.html",
                on_click="ignore",
                icon=":material/qr_code:",
                help=SIGN,
            )
            _sheets(store, state)
            if st.button("Close for now", icon=":material/pause:"):
                _close(store)
                st.rerun()


def _close(store: Store) -> None:
    store.close()
    servers.stop(store.folder)


def _reach(folder: Path, state: State, server: servers.Server) -> None:
    if server.host != listening.LOOPBACK:
        show.warning(listening.UNENCRYPTED)
        return
    show.caption("Only this computer can open that address.")
    if not hosting.is_owner():
        show.caption(NOT_OWNER)
    elif not (addresses := listening.room_addresses()):
        show.caption("For phones, join it to the room's network first.")
    else:
        host = (
            st.selectbox("This computer's address in the room", addresses) if addresses[1:] else addresses[0]
        )
        if st.button(
            "Open to phones on this network", icon=":material/wifi:", help="The traffic is not encrypted."
        ):
            servers.start(folder, state.session, host)
            st.rerun()


@st.fragment(run_every=REFRESH_SECONDS)
def _seats(folder: Path) -> None:
    if not servers.running(folder):
        st.rerun()
    with Store(folder) as store:
        table = seats_table(store)
        show.finding(_progress(store, store.state, table))
    show.caption(BLIND)
    st.dataframe(table, hide_index=True, placeholder="", height=min(35 * len(table) + 38, 388))


def _progress(store: Store, state: State, seats: pd.DataFrame) -> str:
    status, free = seats[STATUS], len(store.free_seats(state.session))
    done, session = int((status == FINISHED).sum()), f"Session {state.session}: " * (store.sessions > 1)
    return f"{session}{done:,} of {len(status):,} have finished, and {len(status) - free - done:,} more have begun."


def _free(store: Store, state: State) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seat = st.number_input("An abandoned seat", 1, int(seats_table(store)[SEAT].max()), None, width=160)
        same = st.button(
            "Let them go on", disabled=not seat, help="On any phone, by typing the seat's number."
        )
        other = state.session == 1 and st.button(
            "Give it to someone else", disabled=not seat, help="Its answers so far are kept."
        )
    if seat and (same or other):
        try:
            store.free(seat, same)
            st.toast(f"Seat {seat} is waiting for its taster." if same else f"Seat {seat} is free.")
        except InputError as error:
            show.warning(str(error))


def _closed(store: Store, state: State) -> None:
    answered, folder, seats = store.answered, store.folder, seats_table(store)
    answers = answers_table(store) if answered and not state.open else None
    show.finding(
        _progress(store, state, seats)
        if answered
        else f"{state.ballot.title} is ready. Print the serving sheet, and open it."
    )
    if state.open:
        show.caption("Its server has stopped. Open it again, and every phone goes on where it was.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if answered and st.button(
            "Close and analyse" if state.open else "Analyse", type="primary", icon=":material/play_arrow:"
        ):
            _close(store)
            _analyse(store, st.session_state.get(f"comments_{folder.name}", False))
        sessions = range(1, store.sessions + 1)
        session = st.selectbox("Session", sessions, state.session - 1, width=90) if sessions[1:] else 1
        if st.button(
            "Open it again" if answered else "Open the test",
            type="secondary" if answered else "primary",
            icon=":material/qr_code:",
        ):
            servers.start(folder, session)
            st.rerun()
        _sheets(store, state, session)
        if answers is not None:
            export = partial(to_csv, answers, for_excel=True)
            st.download_button(
                "Export the answers", export, "answers.csv", on_click="ignore", icon=":material/download:"
            )
        st.button(
            "Copy to a new test" if answered else "Change",
            on_click=builder.change,
            args=(folder, answered),
            icon=":material/edit:",
        )
        with st.popover("Delete", icon=":material/delete:"):
            st.button("Delete the test and its answers for good", on_click=shutil.rmtree, args=(folder,))
    st.dataframe(seats, hide_index=True, placeholder="", height=280)
    if answers is not None and (names := list(state.ballot.questionnaire.columns(Measure.COMMENT))):
        table = answers.dropna(subset=names)
        if takes_comments(state.ballot) and len(table):
            st.checkbox("Analyse the words of the comments too", key=f"comments_{folder.name}")
        with st.expander(counted(len(table), "comment")):
            show.caption(
                "Comments may hold personal details. The export has them as typed; a study never does."
            )
            show.table(table[[*table.columns[:1], *table.filter(["product"]), *names]], "comments")


def _analyse(store: Store, comments: bool = False) -> None:
    studies.open_as_new(work := work_of(store, comments))
    show.go_to(show.first_page(work))


def _sheets(store: Store, state: State, session: int | None = None) -> None:
    folder, session = store.folder, session or state.session

    def ballots() -> bytes:
        with Store(folder) as own:
            return paper(own, own.free_seats(session), session)

    button = partial(st.download_button, on_click="ignore", icon=":material/print:")
    button(
        "Serving sheet", partial(kitchen_sheet, state.ballot.title, store.servings()), "serving-sheet.html"
    )
    if store.free_seats(session):
        button(
            "Paper ballots",
            studies.download(ballots),
            "ballots.html",
            help="One for each free seat. Give them out from the last, as phones take seats from the first.",
        )


def _type_in(store: Store, state: State) -> None:
    if (
        seat := st.number_input("Its seat", 1, value=None, key=f"paper{store.folder.name}", width=160)
    ) is None:
        return
    if seat not in store.free_seats(state.session):
        show.caption(f"Seat {seat} has a ballot already, or is not in the plan. Type the next one's seat.")
        return
    with st.form(f"paper{store.folder.name}{state.session}-{seat}", border=False, enter_to_submit=False):
        answers: dict[int, Answer] = {}
        for number, step in enumerate(store.steps(state.ballot, seat, state.session)):
            show.heading(f"Sample {', '.join(step.codes)}" if step.codes else "About the person")
            key = f"{store.folder.name}{state.session}-{seat}-{number}"
            answers[number] = step.given({each.name: _typed(each, key) for each in step.fields})
        if st.form_submit_button("Add this ballot"):
            try:
                store.record_paper(seat, state.session, answers)
            except InputError as error:
                show.error(str(error))
            else:
                st.toast(f"Seat {seat} was added.")
                st.rerun()


def _typed(field: Field, key: str) -> list[str]:
    label, key = show.text(field.text), key + field.name
    if field.control == "text":
        return [st.text_input(label, max_chars=LONGEST_COMMENT, key=key)]
    names = {
        value: show.text(value if field.control == "line" else words)
        for value, words in field.options.items()
    }
    if field.control == "many":
        return st.pills(label, names, selection_mode="multi", format_func=names.__getitem__, key=key)
    return [st.pills(label, names, format_func=names.__getitem__, key=key) or ""]
