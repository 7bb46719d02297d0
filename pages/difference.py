"""Can people tell two products apart, and are they similar enough?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.insights.difference.report import difference
from palate.insights.difference.statistics import DifferenceTest
from palate.kinds.reader import interpret
from palate.reading.files.grid import Source
from palate.reports import to_html
from palate.reports.assembly import difference_report
from palate.stats.discrimination import PROTOCOLS
from ui import events, findings, show
from ui.controls.plan import planned_limit
from ui.importing import notes
from ui.state.registry import current

LIMIT_HELP = (
    "The largest share of people who may truly tell them apart. 25 to 35 is usual. Settle it before you look."
)
FILE_HELP = (
    'A row per answer, with a column "correct" (1 or 0), or the columns "answer" and "key". Plan writes one.'
)


def take_file(upload: object) -> None:
    """The box may hold the last test, and must not score this file."""
    if upload:
        st.session_state["difference_test"] = None


st.header("Difference", anchor=False)
kept = current().differences
if not kept and (planned := planned_limit()):
    st.session_state.setdefault("difference_limit", planned)
for key in ("test", "correct", "of", "limit"):
    alike = {getattr(each, key) for each in kept}
    st.session_state.setdefault(
        f"difference_{key}", alike.pop() if len(kept) == 1 or (alike and key == "limit") else None
    )
frame = findings.Frame(0.3)
with frame.side:
    test = st.selectbox(
        "Test",
        PROTOCOLS,
        None,
        lambda name: PROTOCOLS[name].title,
        key="difference_test",
        placeholder="As the file says"
        if st.session_state.get("difference_file") or len(kept) > 1
        else "Choose",
    )
    upload = events.watch(
        st.file_uploader, "A file of answers", help=FILE_HELP, key="difference_file", take=take_file
    )
    left, right = st.columns(2)
    correct = left.number_input(
        "Or: right answers", 0, value=None, key="difference_correct", disabled=bool(upload)
    )
    of = right.number_input("Of", 1, value=None, key="difference_of", disabled=bool(upload))
    limit = st.number_input(
        "Limit for similar (% of people)", 1.0, 99.0, None, 5.0, "%g", "difference_limit", LIMIT_HELP
    )
found: tuple[DifferenceTest, ...] = ()
with frame.top:
    if upload:
        sources = {"ratings": Source(upload.name, upload.getvalue())}
        reading = notes.settled(
            upload.file_id,
            lambda given: interpret(sources, given.changed(kind="difference", test=test or given.test)),
        )
        if reading is None:
            st.stop()
        show.warning(" ".join(note.sentence for note in reading.notes if note.kind == "warning"))
        found = reading.content.tests(limit)
    elif test and correct is not None and of:
        same = len(kept) == 1 and (kept[0].correct, kept[0].of) == (correct, of)
        found = (
            replace(kept[0], test=test, limit=limit)
            if same
            else DifferenceTest(test, correct, of, limit=limit),
        )
    elif len(kept) > 1:
        found = tuple(replace(each, test=test or each.test, limit=limit) for each in kept)
if not found:
    with frame.top:
        show.finding("Can people tell two products apart, and are they similar enough?")
    with frame.picture:
        show.info(
            "Choose the test, and type how many answers were right or upload them. Plan says how many tasters you need."
        )
        show.link("plan", "Plan a difference test")
else:
    current().keep_differences(found)
    by_name = {each.name: each for each in found}
    with frame.top:
        shown = (
            by_name[show.pick("Comparison", by_name, "comparison", width=320)] if len(found) > 1 else found[0]
        )
    frame.draw(difference(shown))
    with frame.picture:
        show.caption(
            f"Scored as a {shown.protocol.title} test.", "These answers are simulated." * shown.simulated
        )
    frame.side.download_button(
        "One-page report",
        partial(to_html, difference_report(found)),
        f"{shown.test}-test.html",
        "text/html",
        on_click="ignore",
        icon=":material/description:",
    )
