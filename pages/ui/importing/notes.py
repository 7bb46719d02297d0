"""What the reader has to say: refusals, questions, warnings and guesses, each with its remedies as buttons."""

import re

import streamlit as st

from palate.commands.study_options import command_for
from palate.reading.corrections import flags, option_name
from palate.reading.notes import Note
from palate.reading.study.interpreter import Reading
from palate.reading.study.matching import Match
from ui import show
from ui.importing.uploads import Import

MOST_PAIRED = 60
FLAG = re.compile(r" \(--[a-z][^()]*\)")
"""A note names the flag that mends it. Here there is a control instead."""


def urgent(work: Import, reading: Reading) -> None:
    """What stops the reading, and what had a second plausible answer."""
    if refusal := reading.refusal:
        show.error(_sentence(refusal))
        _remedies(work, refusal, "refusal")
        if refusal.unread:
            _numbers_for_words(work, refusal)
    for number, note in enumerate(reading.notes):
        if note.kind == "question":
            show.warning(f"Please check. {_sentence(note)}")
            _remedies(work, note, str(number))
    for match in reading.matches.values():
        if match.unmatched and match.lacking:
            _pairing(work, match)


def routine(work: Import, reading: Reading) -> None:
    """Warnings, then guesses."""
    for kind in ("warning", "guess"):
        for number, note in enumerate(reading.notes):
            if note.kind == kind:
                with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                    icon = ":orange[:material/warning:]" if kind == "warning" else ":gray[:material/check:]"
                    st.markdown(f"{icon} {show.text(_sentence(note))}", width="stretch")
                    _buttons(work, note, str(number))


def corrections_made(work: Import) -> None:
    """Each can be undone, and the command repeats them all."""
    if options := work.corrections.options():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Your corrections**", width="content")
            for name, value in options.items():
                st.button(
                    show.text(flags({name: value}).lstrip("-")[:70]),
                    f"undo_{name}",
                    "Undo this correction",
                    work.change,
                    ({name: None},),
                    icon=":material/undo:",
                )
    if "ratings" in work.sources:
        show.caption("This command repeats the import:")
        names = {table: source.name for table, source in work.sources.items()}
        st.code(command_for(names, work.corrections), language=None, wrap_lines=True)


def _sentence(note: Note) -> str:
    return FLAG.sub("", note.sentence)


def _remedies(work: Import, note: Note, key: str) -> None:
    if note.remedies:
        with st.container(horizontal=True):
            _buttons(work, note, key)


def _buttons(work: Import, note: Note, key: str) -> None:
    for number, remedy in enumerate(note.remedies):
        st.button(
            show.text(remedy.label), f"remedy_{key}_{number}", on_click=work.add, args=(remedy.options,)
        )


def _numbers_for_words(work: Import, note: Note) -> None:
    with st.expander("Give each text a number"), st.form(f"words_{work.revision}", border=False):
        with st.container(horizontal=True):
            given = {
                text: st.number_input(show.text(text), value=None, format="%g", width=170)
                for text in note.unread
            }
        if st.form_submit_button("Use these numbers"):
            work.add(
                {option_name(note.table, "word"): {text: n for text, n in given.items() if n is not None}}
            )
            st.rerun()


def _pairing(work: Import, match: Match) -> None:
    """Both lists of ids, with the likely pairs filled in."""
    title = f"Pair the {match.key}s of the {match.table} table with those of the ratings"
    with (
        st.expander(title, expanded=not match.pairs),
        st.form(f"pairs_{match.table}_{work.revision}", border=False),
    ):
        choices = list(dict.fromkeys([*match.suggested.values(), *match.lacking]))[: show.MOST_ROWS]
        choices.sort()
        with st.container(horizontal=True):
            chosen = {
                each: st.selectbox(
                    f"{show.text(each)} is",
                    choices,
                    choices.index(match.suggested[each]) if match.suggested.get(each) in choices else None,
                    placeholder="Not rated",
                    width=200,
                )
                for each in match.unmatched[:MOST_PAIRED]
            }
        if len(match.unmatched) > MOST_PAIRED:
            show.caption(
                f"These are the first {MOST_PAIRED} of {len(match.unmatched):,}. The rest follow once these "
                "are paired."
            )
        if st.form_submit_button("Use these pairs", type="primary"):
            work.add({f"map_{match.key}": {each: rated for each, rated in chosen.items() if rated}})
            st.rerun()
