"""The sheet itself with each column's role marked, the three questions, and what the answers give."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.files.grid import Grid
from palate.reading.pointing import EACH_ROW, HEADINGS, Pointed, as_liking
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import letter
from palate.study.study import Study
from ui import events, show
from ui.importing.uploads import Import

PREVIEW_ROWS, LAST_ROWS, HEIGHT = 60, 15, 280
TINTS = {Role.CONSUMER: "#0072B2", Role.EXPERT: "#0072B2", Role.PRODUCT: "#E69F00", Role.RATING: "#009E73"}
PICTURES = {
    "long": ("A row per serving", "who what score|1 A 7|1 B 4"),
    "consumer-rows": ("A row per consumer", "who A B|1 7 4|2 5 6"),
    "product-rows": ("A row per product", "what 1 2|A 7 5|B 4 6"),
    "servings": ("Each product beside its score", "who 1st score 2nd score|1 A 7 B 4|2 B 6 A 5"),
    "monadic": ("One product per person", "what score|A 7|B 6"),
}


def marked(grid: Grid, plan: TablePlan | None) -> None:
    """Its first and last lines. Those that are not data are grey."""
    cells = grid.cells.iloc[:, : show.MOST_COLUMNS]
    cells = pd.concat([cells.iloc[:PREVIEW_ROWS], cells.iloc[PREVIEW_ROWS:].tail(LAST_ROWS)])
    roles: dict[int, Role] = {}
    for column, role in plan.shown() if plan else ():
        if plan and role and column in plan.table.columns and column.heading:
            roles[int(column.origins[0])] = Role(role)
    own = [roles.get(at, Role.IGNORE) for at in range(cells.shape[1])]
    names = [letter(at) + f" · {role.caption}" * (at in roles) for at, role in enumerate(own)]
    looks = pd.DataFrame("", cells.index, names)
    if plan:
        data = cells.index.isin(plan.table.lines)
        looks.loc[data] = [f"background-color: {TINTS[role]}30" if role in TINTS else "" for role in own]
        looks.loc[~data] = "color: #8C8690"
    shown = cells.set_axis(names, axis=1).rename_axis("Line")
    st.dataframe(shown.style.apply(lambda _: looks, axis=None), height=HEIGHT)


def gist(study: Study) -> None:
    """The counts and product means that the reading gives."""
    aspect = study.aspect()
    counts, means = (
        study.counts(),
        study.rated().groupby("product", sort=False)[aspect].agg(["count", "mean"]),
    )
    show.heading(
        f"{counted(counts['consumers'], 'person', 'people')} × {counted(counts['products'], 'product')}, "
        f"mean {study.rated()[aspect].mean():.1f}"
    )
    means = means.set_axis(["Ratings", f"Mean {aspect}"], axis=1).rename_axis("Product")
    st.dataframe(means.round(2).head(show.MOST_ROWS), height=HEIGHT)


def questions(work: Import, plan: TablePlan, study: Study | None) -> None:
    now, names = Pointed.of(plan), [column.name for column in plan.table.columns][: show.MOST_ROWS]
    people, answers = (
        [*names, EACH_ROW, HEADINGS],
        [c.name for c in plan.columns if c.heading and len(c.answers)],
    )
    main = study.question().typed if study and study.aspects and work.batch.reading.settled else None
    who, what, liking = st.columns(3)
    events.watch(
        who.selectbox,
        "Who tasted?",
        people,
        people.index(now.who) if now.who in people else None,
        key=f"who_{work.revision}",
        placeholder="Choose the column",
        take=lambda chosen: work.change(replace(now, who=chosen).options(plan)),
    )
    events.watch(
        what.multiselect,
        "What was tasted?",
        [*names, HEADINGS],
        [name for name in now.what if name in (*names, HEADINGS)],
        key=f"what_{work.revision}",
        placeholder="Set by the layout" if study else "Choose the column",
        help="Choose two columns if they make up the product together.",
        take=lambda chosen: work.change(replace(now, what=tuple(chosen)).options(plan)),
    )
    events.watch(
        liking.selectbox,
        "Which answer is overall liking?",
        answers,
        answers.index(main) if main in answers else None,
        key=f"liking_{work.revision}",
        placeholder="The cells of the table" if main else "Choose the column",
        take=lambda chosen: work.change(as_liking(plan, chosen) if chosen else {"aspect": None}),
    )


def layouts(work: Import, plan: TablePlan) -> None:
    """A small picture of each common layout, to choose by."""
    for (layout, (title, picture)), place in zip(PICTURES.items(), st.columns(len(PICTURES)), strict=True):
        with place.container(gap="xsmall"):
            rows = [row.split() for row in picture.split("|")]
            st.code("\n".join(" ".join(f"{cell:<5}" for cell in row).rstrip() for row in rows), language=None)
            st.button(
                title,
                f"layout_{layout}",
                type="primary" if plan.layout == layout else "secondary",
                on_click=work.change,
                args=({"layout": layout},),
                width="stretch",
            )
