"""What do I hand over?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.errors import InputError
from palate.findings.choices import applicable
from palate.kinds.findings import kind_in
from palate.reading.files.grid import Source
from palate.reports import FORMATS, to_pptx
from palate.reports.assembly import report_on
from palate.reports.deck_template import read_template
from ui import show
from ui.state import guard, studies
from ui.state.registry import cached, current

FORMS = {
    "pptx": (
        "PowerPoint deck",
        "slideshow",
        "A short story and its appendix, with charts that you can edit.",
    ),
    "html": ("Web page", "language", "One file with live charts. It opens in any browser, offline."),
    "xlsx": ("Excel workbook", "table", "An index, the findings, and a sheet for every table."),
}


def keep_template(template: Source | None) -> None:
    current().update(lambda project: replace(project, template=template))


def template_control(template: Source | None) -> None:
    if template:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"The deck is set on **{show.text(template.name)}**.", width="content")
            st.button("Use Palate's own look", on_click=keep_template, args=(None,), type="tertiary")
    elif upload := st.file_uploader("Your PowerPoint template (optional)", ["pptx", "potx"], key="template"):
        try:
            look = read_template(upload.getvalue(), upload.name).to_bytes()
        except InputError as error:
            show.error(str(error))
            return
        keep_template(Source(upload.name, look))
        st.rerun()


st.header("Report", anchor=False)
subject = guard.subject_without_fit()
subject, project = guard.subject() if kind_in(subject).needs_fit else subject, guard.project()
if subject.fitted and not project.is_current(subject.fitted):
    show.info("A report is made only from current results. Analyse again to get one.")
    st.stop()
with st.spinner("Gathering the findings"):
    untitled = replace(
        subject, choices=replace(subject.choices, title="", objective="", omitted=(), story=(), appendix=())
    )
    report = cached(report_on, untitled, project.settings.exclusions)

show.finding(f"The findings on {subject.aspect or 'the products'} are ready to hand over, in three forms.")
for lapsed in applicable(project.choices, subject.study, subject.fitted)[1]:
    if lapsed not in project.notices:
        show.warning(lapsed)
naming, look = st.columns(2, gap="large", vertical_alignment="top")
st.session_state.setdefault("report_title", project.choices.title)
title = naming.text_input("Title", placeholder=report.title, key="report_title", max_chars=120).strip()
st.session_state.setdefault("report_objective", project.choices.objective)
objective = naming.text_input(
    "Objective", placeholder="What the study was for", key="report_objective", max_chars=240
)
topics = {each.topic: each.finding for each in report.sections}
for topic in topics:
    st.session_state.setdefault(f"slide_{topic}", topic not in project.choices.omitted)
omitted = tuple(topic for topic in topics if not st.session_state[f"slide_{topic}"])
elsewhere = tuple(topic for topic in project.choices.omitted if topic not in topics)  # of another aspect
usual, told = report.told or (), report.moving(project.choices.story, project.choices.appendix).told or ()
told = [topic for topic in topics if st.session_state.setdefault(f"story_{topic}", topic in told)]
story, appendix = (
    (*(topic for topic in earlier if topic not in topics), *(topic for topic in now if topic not in before))
    for earlier, now, before in (
        (project.choices.story, told, usual),
        (project.choices.appendix, usual, told),
    )
)
current().choose(
    title=title, objective=objective.strip(), omitted=(*elsewhere, *omitted), story=story, appendix=appendix
)
report = replace(report, title=title or report.title, objective=objective.strip(), omitted=omitted).moving(
    story, appendix
)
with look:
    template_control(project.template)
writers = FORMATS | {"pptx": partial(to_pptx, template=project.template.data if project.template else None)}
for (kind, (name, icon, about)), column in zip(FORMS.items(), st.columns(3, border=True), strict=True):
    with column:
        st.download_button(
            name,
            studies.download(partial(writers[kind], report)),
            f"{show.file_name(f'{report.title} {subject.aspect}')}.{kind}",
            key=f"report_{kind}",  # or a new title would replace the button under a click that has begun
            icon=f":material/{icon}:",
            type="primary" if kind == "pptx" else "secondary",
            on_click="ignore",
            width="stretch",
        )
        st.caption(about, text_alignment="center")

st.subheader("The slides of the deck", anchor=False)
show.caption(
    f"The story has {len(report.parts[0]) + 2} slides, with the cover and the decision. The rest are its appendix."
)
with st.container(gap=None):
    for topic in dict.fromkeys([*usual, *topics]):
        kept, placed = st.columns([5, 1])
        kept.checkbox(f"**{show.text(topic)}.** {show.text(topics[topic])}", key=f"slide_{topic}")
        placed.toggle("In the story", key=f"story_{topic}", disabled=topic in omitted)
show.caption(
    "Each form ends with the data, settings, version and methods.",
    "The range is the one last chosen on Launch, and the groups have the names given on Segments."
    * kind_in(subject).needs_fit,
)
