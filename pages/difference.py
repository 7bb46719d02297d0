"""Can people tell two products apart, and are they similar enough?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.findings.difference import difference
from palate.insights.difference import DifferenceTest
from palate.reading import Source
from palate.reading.study.difference_answers import read_answers
from palate.reports import to_html
from palate.reports.assembly import difference_report
from palate.stats.discrimination import PROTOCOLS
from ui import findings, show
from ui.state.workspace import current

LIMIT_HELP = (
    "The largest share of people who may truly tell them apart. 25 to 35 is usual. Settle it before you look."
)
FILE_HELP = (
    'A row per answer, with a column "correct" (1 or 0), or the columns "answer" and "key". Plan writes one.'
)

st.header("Difference", anchor=False)
kept = current().difference
for key in ("test", "correct", "of", "limit"):
    st.session_state.setdefault(f"difference_{key}", getattr(kept, key, None))
frame = findings.Frame(0.3)
with frame.side:
    test = st.selectbox(
        "Test",
        PROTOCOLS,
        None,
        lambda name: PROTOCOLS[name].title,
        key="difference_test",
        placeholder="Choose",
    )
    upload = st.file_uploader("A file of answers", help=FILE_HELP, key="difference_file")
    left, right = st.columns(2)
    correct = left.number_input(
        "Or: right answers", 0, value=None, key="difference_correct", disabled=bool(upload)
    )
    of = right.number_input("Of", 1, value=None, key="difference_of", disabled=bool(upload))
    limit = st.number_input(
        "Limit for similar (% of people)", 1.0, 99.0, None, 5.0, "%g", "difference_limit", LIMIT_HELP
    )

found = None
with frame.top:
    if upload:
        answers = read_answers(Source(upload.name, upload.getvalue()))
        show.warning(" ".join(answers.warnings))
        found = DifferenceTest.from_answers(test or answers.test or "", answers.table, limit)
    elif test and correct is not None and of:
        same = kept and (kept.correct, kept.of) == (correct, of)
        found = (
            replace(kept, test=test, limit=limit)
            if kept and same
            else DifferenceTest(test, correct, of, limit=limit)
        )
if found is None:
    with frame.top:
        show.finding("Can people tell two products apart, and are they similar enough?")
    with frame.picture:
        show.info(
            "Choose the test, and type how many answers were right or upload them. Plan says how many tasters you need."
        )
        show.link("plan", "Plan a difference test")
else:
    current().keep_difference(found)
    frame.draw(difference(found))
    with frame.picture:
        show.caption("These answers are simulated." * found.simulated)
    frame.side.download_button(
        "One-page report",
        partial(to_html, difference_report(found)),
        f"{found.test}-test.html",
        "text/html",
        on_click="ignore",
        icon=":material/description:",
    )
