"""Sentences, charts and tables on a page. Whatever a user wrote is shown as text, never obeyed as markup."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from palate.charts.style import CONFIG, captioned
from palate.reports.description import decimals, flat, holds_p_values
from palate.reports.tables import to_csv
from palate.storage import Work
from ui.state.registry import cached, current

MOST_ROWS = 2000
MOST_COLUMNS = 80
JOINER = "\u2060"


def text(words: object) -> str:
    """For any Streamlit label or message, which all read Markdown. Escapes do not stop it from making
    links, emoji and arrows, so an invisible joiner breaks those up."""
    apart = re.sub(
        r"(:(?=\S)|@|(?<=www)(?=\.)|[-<>~](?=[-=>]))",
        rf"\1{JOINER}",
        " ".join(str(words).split()),
        flags=re.I,
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", apart)


def finding(sentence: str) -> None:
    """What the page has found."""
    st.markdown(f"##### {text(sentence)}", anchors=False)


def heading(words: str) -> None:
    st.markdown(f"**{text(words)}**")


def sentence(words: str) -> None:
    st.markdown(text(words))


def caption(*sentences: str | None) -> None:
    if sentence := " ".join(filter(None, sentences)):
        st.caption(text(sentence))


def bullets(sentences: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {text(sentence)}" for sentence in sentences))


def info(sentence: str) -> None:
    st.info(text(sentence), icon=":material/info:")


def warning(sentence: str | None) -> None:
    if sentence:
        st.warning(text(sentence), icon=":material/warning:")


def error(sentence: str) -> None:
    st.error(text(sentence), icon=":material/error:")


def link(page: str, label: str, icon: str = ":material/arrow_forward:") -> None:
    """To another page, such as `data`, within this workspace."""
    st.page_link(f"{page}.py", label=label, icon=icon, query_params=current().query)


def go_to(page: str) -> None:
    st.switch_page(f"{page}.py", query_params=current().query)


def first_page(work: Work) -> str:
    """Where saved work opens."""
    return (
        "overview"
        if work.project
        else "plan"
        if work.plan
        else "difference"
        if work.differences
        else "curves"
    )


def pick(label: str, options: Iterable[str], key: str, **widget: Any) -> str:
    """A choice that survives a change of page. Of very many options the first are listed, and any can be typed."""
    choices = list(options)
    many = len(choices) > MOST_ROWS
    chosen = st.selectbox(
        label, choices[:MOST_ROWS], key=key, accept_new_options=many, persist_state="session", **widget
    )
    if chosen in choices:
        return str(chosen)
    if many:
        warning(f'There is no "{chosen}" here, so "{choices[0]}" is shown.')
    return choices[0]


def selected(event: Any) -> list[int]:
    """The `customdata` of the points that were clicked or lassoed on a chart."""
    return sorted(
        {
            int(point["customdata"])
            for point in event.selection.points
            if isinstance(point.get("customdata"), int | float)
        }
    )


def chart(figure: go.Figure, name: str, aspect: str | None = None, **options: Any) -> Any:
    """`name` and `aspect`, by default the current one, are unique on the page, and name the picture that is saved."""
    kind = st.session_state.get("picture_format", "PNG").lower()
    picture = {"format": kind, "filename": _saved_as(name, aspect), "scale": 3 if kind == "png" else 1}
    if st.session_state.get("of_one_aspect") and (words := _one_of_several(aspect)):
        figure = cached(captioned, figure, words)
    config = CONFIG | {"toImageButtonOptions": picture}
    return st.plotly_chart(figure, key=f"chart_{name}{aspect or ''}", config=config, **options)


def thumbnail(figure: go.Figure, name: str) -> None:
    st.plotly_chart(figure, key=f"thumbnail_{name}", config={"displayModeBar": False})


def table(
    frame: pd.DataFrame, name: str, decimals: int | None = None, *, aspect: str | None = None, **options: Any
) -> Any:
    """With its download. `name` is unique on its page. A named index is shown; gaps are blank."""
    frame = flat(frame)
    shown = frame.iloc[:MOST_ROWS, :MOST_COLUMNS]
    formats = {
        str(column): st.column_config.NumberColumn(
            format=_format(values) if decimals is None else f"%.{decimals}f"
        )
        for column, values in shown.select_dtypes("float").items()
        if not (values.dropna() % 1 == 0).all()
    }
    config = formats | options.pop("column_config", {})
    event = st.dataframe(
        shown,
        hide_index=True,
        placeholder="",
        column_config=config,
        key=f"table_{name}{aspect or ''}",
        **options,
    )
    if shown.shape != frame.shape:
        sizes = zip(shown.shape, frame.shape, ("rows", "columns"), strict=True)
        parts = [f"{some:,} of {whole:,} {what}" for some, whole, what in sizes if some < whole]
        caption(f"This shows {' and '.join(parts)}. The download has them all.")
    download(frame, name, aspect=aspect)
    return event


def _format(column: pd.Series) -> str:
    """A small p-value keeps its digits."""
    return "%.2g" if holds_p_values(column) else f"%.{decimals(column)}f"


def download(
    frame: pd.DataFrame, name: str, label: str = "Download table", aspect: str | None = None
) -> None:
    st.download_button(
        label,
        lambda: to_csv(frame, for_excel=True),
        f"{_saved_as(name, aspect)}.csv",
        "text/csv",
        key=f"download_{name}{aspect or ''}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _one_of_several(aspect: str | None) -> str:
    """The aspect, or else the current one; empty where the study has no other."""
    project = current().project
    return (
        project.study.aspect(aspect or project.aspect) if project and len(project.study.aspects) > 1 else ""
    )


def _saved_as(name: str, aspect: str | None) -> str:
    """A download's name, so that two aspects are not swapped."""
    return file_name(f"{name[:50]} {_one_of_several(aspect)}")


def file_name(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-").lower()[:80] or "palate"
