"""Widgets whose value is one correction. Each takes its label from `CONTROLS`, which messages name."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from palate.reading.corrections import CONTROLS, OPTIONS, option_name
from ui import events, show
from ui.importing.uploads import Import

WIDTH = 220
MOST_LINES = 10_000  # in one range


@dataclass(frozen=True)
class Controls:
    """The controls on one table's tab."""

    work: Import
    table: str

    def option(self, name: str) -> str:
        return option_name(self.table, name) if OPTIONS[name][0] else name

    def value(self, name: str) -> Any:
        """The correction as it stands, or None."""
        return self.work.corrections.options().get(self.option(name))

    def key(self, name: str) -> str:
        return f"correct_{name}_{self.table}_{self.work.revision}"

    def widget(
        self,
        name: str,
        draw: Callable[..., Any],
        *given: Any,
        read: Callable[[Any], Any] | None = None,
        **looks: Any,
    ) -> None:
        """`read` turns what the widget holds into the correction."""

        def change(held: Any) -> None:
            self.work.change({self.option(name): read(held) if read else held})

        events.watch(draw, CONTROLS[name], *given, key=self.key(name), take=change, **looks)

    def one(self, name: str, names: Mapping[str, str], guess: str | None = None, width: int = WIDTH) -> None:
        now = self.value(name) or guess
        index = list(names).index(now) if now and now in names else None
        looks: dict[str, Any] = {"format_func": names.get, "placeholder": "As guessed", "width": width}
        self.widget(name, st.selectbox, list(names), index, **looks)

    def several(self, name: str, choices: Iterable[str], guess: Iterable[str] = (), **looks: Any) -> None:
        now = self.value(name) or list(guess)
        options = list(dict.fromkeys([*now, *choices]))[: show.MOST_ROWS]
        looks = {"placeholder": "None", "width": WIDTH, **looks}
        self.widget(name, st.multiselect, options, now, **looks)

    def lines(self, name: str) -> None:
        now = ", ".join(map(str, self.value(name) or []))
        self.widget(name, st.text_input, now, read=line_numbers, placeholder="Such as 3, 10-12", width=WIDTH)

    def pair(self, name: str, choices: Mapping[str, str], becomes: str, numeric: bool = False) -> None:
        """A form that adds one pair to the correction. `choices` has a caption for each left side."""
        with (
            st.form(self.key(name), border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            old = st.selectbox(
                CONTROLS[name],
                list(choices)[: show.MOST_ROWS],
                None,
                lambda choice: choices.get(choice, choice),
                placeholder="Choose or type" if numeric else "Choose",
                accept_new_options=numeric,
                width=WIDTH,
            )
            new: float | str | None
            if numeric:
                new = st.number_input(becomes, value=None, format="%g", width=WIDTH)
            else:
                new = st.text_input(becomes, width=WIDTH).strip() or None
            if st.form_submit_button("Apply", key=f"apply_{name}_{self.table}") and old and new is not None:
                self.work.add({self.option(name): {old: new}})
                st.rerun()


def line_numbers(text: str) -> list[int]:
    """`3, 10-12` gives 3, 10, 11 and 12."""
    ranges = re.findall(r"(\d{1,9})(?:\s*(?:[-–]|to)\s*(\d{1,9}))?", text)
    ends = [sorted([int(first), int(last or first)]) for first, last in ranges]
    return [line for first, last in ends for line in range(first, last + 1)[:MOST_LINES]]
