"""What do I hand over?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.reports import FORMATS
from palate.reports.assembly import report_on
from palate.storage.revision import applicable
from ui import show
from ui.state import guard
from ui.state.workspace import cached, current

FORMS = {
    "pptx": ("PowerPoint deck", "slideshow", "A slide for each finding, with charts that you can edit."),
    "html": ("Web page", "language", "One file with live charts. It opens in any browser, offline."),
    "xlsx": ("Excel workbook", "table", "The findings, and a sheet for every table."),
}

st.header("Report", anchor=False)
subject, project = guard.subject(), guard.project()
analysis = subject.analysis
if not project.is_current(analysis):
    show.info("A report is made only from current results. Analyse again to get one.")
    st.stop()
with st.spinner("Gathering the findings"):
    report = cached(report_on, replace(subject, choices=replace(subject.choices, title="")))

show.finding(f'The findings on "{analysis.aspect}" are ready to hand over, in three forms.')
for lapsed in applicable(project.choices, subject.study, analysis)[1]:
    if lapsed not in project.notices:
        show.warning(lapsed)
st.session_state.setdefault("report_title", project.choices.title)
title = st.text_input("Title", placeholder=report.title, key="report_title", max_chars=120, width=500).strip()
current().choose(title=title)
report = replace(report, title=title or report.title)
for (kind, (name, icon, about)), column in zip(FORMS.items(), st.columns(3, border=True), strict=True):
    with column:
        st.download_button(
            name,
            partial(FORMATS[kind], report),
            f"{show.file_name(f'{report.title} {analysis.aspect}')}.{kind}",
            icon=f":material/{icon}:",
            type="primary" if kind == "pptx" else "secondary",
            on_click="ignore",
            width="stretch",
        )
        st.caption(about, text_alignment="center")

st.subheader("What it says", anchor=False)
st.markdown(
    "\n".join(f"1. **{show.text(each.topic)}.** {show.text(each.finding)}" for each in report.sections)
)
show.caption(
    "Each form ends with the data, settings, seed, version and methods. The range is the one last chosen on "
    "the Launch page, and the groups have the names given on the Segments page."
)
