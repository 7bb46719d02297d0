"""What the reader has to say: refusals, questions, warnings and guesses, each with its remedies as buttons."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import streamlit as st

from palate.commands.study_options import command_for
from palate.reading.corrections import CONTROLS, OPTIONS, Corrections, option_name, typed
from palate.reading.notes import Note
from palate.reading.study.matching import Match
from palate.reading.study.reading import Reading
from ui import show
from ui.importing.uploads import Import
from ui.state.registry import current

MOST_PAIRED = 60
NOT_RATED = "None: it was not rated"


def urgent(work: Import, reading: Reading) -> None:
    """What stops the reading, then the questions, each answered by one click."""
    if work.recalled:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                ":gray[:material/history:] This file has the headings of an earlier one, and is read as that was."
            )
            st.button("Forget, and read it afresh", on_click=work.forget, type="tertiary")
    if refusal := reading.refusal:
        show.error(refusal.on_page)
        with st.container(horizontal=True):
            _buttons(work, refusal, "refusal")
        if refusal.unread:
            _numbers_for_words(work, refusal)
    if work.question:
        question(work.question[1], f"joining_{work.revision}", work.answer)
    project = current().project
    said = bool(project and project.study.stated_roles)  # on the Overview
    for number, note in enumerate(note for note in reading.questions if note is not refusal):
        if not (said and any("competitor" in choice.options for choice in note.choices)):
            question(note, f"{number}_{work.revision}", work.add)
    for match in reading.matches.values():
        if match.unmatched and match.lacking:
            _pairing(work, match)


def routine(work: Import, reading: Reading) -> None:
    """The warnings, and the guesses folded away."""
    show.warning(" ".join(reading.idle))
    _listed(work, reading, "warning", ":orange[:material/warning:]")
    guesses = sum(note.kind == "guess" for note in reading.notes)
    paired = [each for each in reading.matches.values() if any(old != new for old, new in each.pairs.items())]
    if guesses:
        with st.expander(f"Routine notes ({guesses})"):
            _listed(work, reading, "guess", ":gray[:material/check:]")
    for match in paired:
        _change_pair(work, match)


def _listed(work: Import, reading: Reading, kind: str, icon: str) -> None:
    for number, note in enumerate(reading.notes):
        if note.kind == kind:
            with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                st.markdown(f"{icon} {show.text(note.on_page)}", width="stretch")
                _buttons(work, note, str(number))


def corrections_made(work: Import) -> None:
    """Each can be undone, and the command repeats them all."""
    if options := work.corrections.options():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Your corrections**", width="content")
            for name, value in options.items():
                sentence = f"{name.replace('_', ' ')} {'' if value is True else ', '.join(typed(value))}"
                undo = f'Undo "{CONTROLS[OPTIONS[name][1].name]}"'
                st.button(
                    show.text(sentence[:70]),
                    f"undo_{name}",
                    undo,
                    work.change,
                    ({name: None},),
                    icon=":material/undo:",
                )
    if "ratings" in work.sources:
        names = {table: source.name for table, source in work.sources.items()}
        posix, windows = (command_for(names, work.corrections, powershell=each) for each in (False, True))
        shells = (
            {"": posix} if posix == windows else {" in PowerShell": windows, " on macOS and Linux": posix}
        )
        for where, command in shells.items():
            show.caption(f"This command repeats the import{where}:")
            st.code(command, language=None, wrap_lines=True)


def question(note: Note, key: str, answer: Callable[[Mapping[str, Any]], None]) -> None:
    """`key` changes with the reading, so that a double click cannot answer the next question too."""
    with st.container(border=True, gap="small"):
        colour, lead = ("red", "Your answer is needed") if note.blocking else ("orange", "Please check")
        st.markdown(f":{colour}[:material/help:] **{lead}.** {show.text(note.on_page)}")
        with st.container(horizontal=True):
            for number, choice in enumerate(note.choices):
                st.button(
                    show.text(choice.label), f"answer_{key}_{number}", on_click=answer, args=(choice.options,)
                )


def _buttons(work: Import, note: Note, key: str) -> None:
    for number, remedy in enumerate(note.remedies):
        st.button(
            show.text(remedy.label), f"remedy_{key}_{number}", on_click=work.add, args=(remedy.options,)
        )


def _numbers_for_words(work: Import, note: Note) -> None:
    with st.expander(CONTROLS["word"]), st.form(f"words_{work.revision}", border=False):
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
    title = f"{CONTROLS[f'map_{match.key}']} of the {match.table} table with those of the ratings"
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


def _change_pair(work: Import, match: Match) -> None:
    """One wrong pair among those that are in use. An id that loses its partner waits to be paired again."""
    option, ids = f"map_{match.key}", [*match.pairs, *match.unmatched][: show.MOST_ROWS]
    rated = sorted({*match.pairs.values(), *match.lacking})[: show.MOST_ROWS]
    with (
        st.expander(f"Change one pair of {match.key}s in the {match.table} table"),
        st.form(f"change_pair_{match.table}_{work.revision}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        old = st.selectbox(
            "The pair", ids, None, lambda each: f"{each} is {match.pairs.get(each, 'not paired')}", width=280
        )
        new = st.selectbox("It should be", [*rated, ""], None, lambda each: each or NOT_RATED, width=280)
        if st.form_submit_button("Change this pair", key=f"repair_{match.table}") and old and new is not None:
            given = work.corrections.options().get(option, {})
            kept = {each: to for each, to in given.items() if not (each in match.pairs and to == new)}
            work.change({option: kept | {old: new}})
            st.rerun()


def settled(key: str, read: Callable[[Corrections], Reading]) -> Reading | None:
    """The reading under the answers so far, once nothing blocks it. `key` names the upload."""
    answers = st.session_state.setdefault(f"answers on {key}", [])
    reading = read(reduce(lambda so_far, more: so_far.plus(**more), answers, Corrections()))
    if reading.refusal and not reading.refusal.choices:
        show.error(reading.refusal.sentence)
    for number, note in enumerate(note for note in reading.questions if note.blocking):
        question(note, f"{key}_{len(answers)}_{number}", answers.append)
    if answers and not reading.settled:
        st.button("Take back my answers", f"afresh_{key}", on_click=answers.clear, type="tertiary")
    return reading if reading.settled else None
