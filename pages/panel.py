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
own: dict[str, findings.Drawer] = {}
if study.traits or not study.descriptive:
    own |= {"Experts": partial(checks.experts, project), "Attributes": partial(checks.traits, project)}
if not study.descriptive:  # a profile's headline would repeat its first tab's
    own["Consumers"] = partial(checks.consumers, project)
    with headline:
        show.finding(check_of(subject).finding)
own["Leave out"] = lambda _: exclusions.form(project)
findings.tabs("panel", subject, own, ["Experts" if project.study.traits else "Consumers"])
