"""Can I trust my experts and consumers?"""

from functools import partial

import streamlit as st

from palate.findings.subject import Subject
from palate.insights.panel.report import check_of
from ui import findings, show
from ui.panel import checks, exclusions
from ui.state import guard

project = guard.project()
st.header("Panel", anchor=False)
headline = st.container()
study = exclusions.remaining(project)
subject = Subject(study, study.aspect(project.aspect))
leave_out = {"Leave out": lambda _: exclusions.form(project)}
if study.descriptive and not study.traits:
    findings.tabs("panel", subject, leave_out)
    st.stop()
if not study.descriptive:  # a profile's would repeat its first tab's
    with headline:
        show.finding(check_of(subject).finding)
findings.tabs(
    "panel",
    subject,
    {
        "Experts": partial(checks.experts, project),
        "Attributes": partial(checks.traits, project),
        **({} if study.descriptive else {"Consumers": partial(checks.consumers, project)}),
        **leave_out,
    },
    ["Experts" if project.study.traits else "Consumers"],
)
