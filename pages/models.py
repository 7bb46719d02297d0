"""Which method predicts best on my data?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.insights.comparison.cross_validation import HONEST, PROTOCOLS, Comparison, compare
from palate.insights.comparison.report import models_compared, paper_layout
from palate.progress import Progress, part
from palate.storage import Project
from ui import findings, show
from ui.state import fitting, guard, jobs
from ui.state.registry import cached, current

GLOSSARY = [
    "Product means: the plain average of each product, as a baseline.",
    "An SVM is a ranker trained on judgments: one for the market, for each person, or for each cluster.",
    "The pooled model learns a shared taste, segments and personal tastes together.",
    "g_cl puts people near the products that they like, in k dimensions.",
    "The Map is g_cl with k = 2, fitted by default to the pooled model rather than to the judgments.",
    "g_in gives each person a direction in which more is better.",
    "The tensor SVM weighs every pairing of a person's and a product's features.",
    "With identifiers, a model may learn each person and product individually, beyond what describes them.",
    "Unseen ratings, new consumers and new products say what was hidden from the models.",
]

st.header("Models", anchor=False)
project, workspace = guard.project(), current()
aspect = project.study.aspect(project.aspect)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    protocol = st.selectbox(
        "How to test",
        [HONEST, *PROTOCOLS],
        format_func=lambda name: (
            "On hidden ratings (recommended)" if name == HONEST else f"The papers' {name} over pairs"
        ),
        key="protocol",
        width=320,
        persist_state="session",
    )
    aspects = [aspect] if protocol == HONEST else list(project.study.aspects)
    done = {
        each.aspect: each
        for each in project.comparisons
        if each.protocol == protocol and each.settings == project.settings
    }
    missing = [name for name in aspects if name not in done]
    asked = bool(missing) and st.button(
        "Compare the models",
        type="primary",
        icon=":material/play_arrow:",
        disabled=jobs.running(fitting.COMPARISON),
    )


def keep(comparison: Comparison, now: Project) -> Project:
    others = [
        each
        for each in now.comparisons
        if (each.aspect, each.protocol) != (comparison.aspect, comparison.protocol)
    ]
    return replace(now, comparisons=(*others, comparison)) if now.study is project.study else now


def under(heading: str, progress: Progress, done: float, doing: str) -> None:
    progress(done, f"{heading}: {doing}")


def work(progress: Progress) -> None:
    for number, name in enumerate(missing):
        share = part(progress, number / len(missing), (number + 1) / len(missing))
        if len(missing) > 1:
            share = partial(under, f"{name} ({number + 1} of {len(missing)})", share)
        comparison = compare(project.study, name, project.settings, protocol, share)
        workspace.update(partial(keep, comparison))


if asked:
    jobs.start(fitting.COMPARISON, work)
    st.rerun()
busy = jobs.watch(fitting.COMPARISON)
if found := done.get(aspect):
    frame = findings.Frame()
    frame.top = top
    frame.draw(cached(models_compared, project.subject(), found))
    if protocol != HONEST:
        with frame.picture:
            show.table(paper_layout(list(done.values())), "the papers' table", decimals=1)
else:
    with top:
        show.finding("Which method predicts best on your data?")
    if any((each.aspect, each.protocol) == (aspect, protocol) for each in project.comparisons) and not busy:
        show.warning("The earlier comparison is out of date: the settings have changed since it was made.")
    slow = project.settings.optimiser == "algorithm1"
    show.caption(
        "Every model is trained on the same ratings and scored on the same hidden ones.",
        "With the paper's Algorithm 1, which the settings ask for, it can take hours."
        if slow
        else "It takes from half a minute to a few minutes on a usual panel"
        + (f", for each of the {len(missing)} aspects in turn." if len(missing) > 1 else "."),
        "It goes on if you change page.",
    )
with st.expander("What the models are", expanded=not found):
    show.bullets(GLOSSARY)
