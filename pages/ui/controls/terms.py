"""Merging and dropping the terms of the comments. That is a correction, as the products' descriptors follow it."""

import streamlit as st

from palate.findings.subject import Subject
from palate.insights.comments.report import terms_by_product
from palate.reading.comments.terms import terms_of
from ui import findings, show
from ui.importing.uploads import current_import
from ui.state.registry import cached


def draw(subject: Subject) -> None:
    users, work = cached(terms_of, subject.study).users[: show.MOST_ROWS], current_import()
    merges = subject.study.questionnaire.answer(subject.study.comments[0]).labels
    menu = st.popover("Merge or drop terms", icon=":material/merge:", key=f"merging_{work.revision}")
    with menu.form(f"terms_{work.revision}", border=False, width=420):
        chosen = st.multiselect(
            "Terms",
            users.index,
            format_func=lambda term: f"{term} ({users[term]})",
            placeholder="Choose or type",
            help="In brackets is the number of people who used it.",
            select_all=False,
            wrap=True,
        )
        name = st.text_input("Count them as", placeholder="The first that you chose")
        with st.container(horizontal=True):
            merged = st.form_submit_button("Merge", type="primary")
            dropped = st.form_submit_button("Drop")
            undone = st.form_submit_button("Undo all", disabled=not merges, type="tertiary")
    if undone or (chosen and (merged or dropped)):
        work.look_at(0)
        new = "" if dropped else name.strip() or next(iter(chosen), "")
        work.add({"term": {term: term for term in merges} if undone else dict.fromkeys(chosen, new)})
        st.rerun()
    findings.draw(terms_by_product, subject)
