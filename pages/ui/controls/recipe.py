"""The controls of the best recipe. What they hold is the brief, which is saved with the study."""

from typing import Any

import pandas as pd
import streamlit as st

from palate.errors import listing
from palate.findings.choices import Brief, Cost, Limit
from palate.findings.finding import Lacking, needs
from palate.findings.subject import Subject
from palate.insights.launch.recipe.chart import by_effect, partners, surface_chart
from palate.insights.launch.recipe.report import Recipe, recipe_finding, recipe_of, shows_moves
from palate.insights.launch.surface import MOST_CURVED
from palate.insights.launch.variables import NO_NUMBERS, changeable, suggested
from palate.insights.liking import UNLINKED, liking
from ui import show
from ui.controls import plan
from ui.findings import Frame
from ui.state.registry import cached, current

TASTED, LEAST, MOST, PRICE = "Tasted", "Least", "Most", "Unit cost"
VARY = "Ingredients, process settings or attributes. A few give a firmer answer than many."
MIXTURE = "They are shares of one total. Palate notices that by itself where the total never changes."
START = "Changes are counted from this product, and designed factors that cannot change stay at its levels."

SMALLEST_GAIN = 0.1
"""No panel of a usual size could test a gain of fewer points."""


def best_recipe(subject: Subject) -> None:
    numbers = cached(changeable, subject.study, subject.aspect)
    needs(not numbers.empty, NO_NUMBERS, "data")
    needs(liking(subject.study, subject.aspect).comparable.all(), UNLINKED, "panel")
    frame = Frame(0.3)
    with frame.side:
        brief = _brief(subject, numbers)
    # Even an impossible brief is kept, or Overview would go on giving the recipe for the one before it.
    current().choose(brief=brief)
    subject = subject.choosing(brief=brief)
    try:
        recipe = recipe_of(subject)
    except Lacking as lack:
        with frame.picture:
            show.error(str(lack))
        return
    with frame.side:
        axes = _axes(recipe)
    frame.draw(cached(recipe_finding, subject, *axes))
    if shows_moves(recipe):
        with frame.picture:
            show.chart(cached(surface_chart, recipe, *axes), "liking surface")
    if st.button("Plan the panel that tests it", icon=":material/arrow_forward:", type="tertiary"):
        if recipe.gain >= SMALLEST_GAIN and not recipe.ranked:
            plan.start_from(difference=round(recipe.gain, 2))
        show.go_to("plan")


def _brief(subject: Subject, numbers: pd.DataFrame) -> Brief:
    """Widgets start from the saved brief, less whatever this study does not have."""
    saved, study = subject.choices.brief, f"{id(subject.study)}_{subject.aspect}"
    usual = cached(suggested, subject.study, numbers)
    groups = subject.analysis.names if subject.analysis.n_segments > 1 else []
    shown = usual if len(usual) <= MOST_CURVED else []

    def kept(name: str, first: object) -> dict[str, Any]:
        st.session_state.setdefault(f"recipe_{name}_{study}", first)
        return {"key": f"recipe_{name}_{study}", "persist_state": "session"}

    vary = st.multiselect(
        "What can change",
        list(numbers.columns),
        placeholder="The whole profile" if not shown else ", ".join(usual),
        help=VARY,
        wrap=True,
        **kept("vary", [name for name in saved.vary if name in numbers] or shown),
    )
    group = None
    if groups:
        first = saved.group if saved.group in groups else None
        group = st.selectbox(
            "For whom", groups, None, placeholder="Everyone", **kept(f"group_{groups}", first)
        )
    ours = numbers.index.intersection(subject.study.ours, sort=False)
    start = st.selectbox(
        "Start from",
        list(ours),
        None,
        placeholder="Your best tasted product",
        help=START,
        **kept("start", saved.start if saved.start in ours else None),
    )
    with st.popover("Limits and costs", icon=":material/tune:", width="stretch"):
        limits, costs = _limits(saved, numbers[vary or usual], study)
        ceiling = st.number_input(
            "Most that it may cost",
            value=None,
            placeholder="No ceiling",
            format="%g",
            **kept("ceiling", saved.ceiling),
        )
        mixture = st.checkbox("It is a mixture", help=MIXTURE, **kept("mixture", saved.mixture))
    show.caption(f"Limited: {listing(limit.name for limit in limits)}." if limits else None)
    return Brief(() if vary == usual else tuple(vary), mixture, limits, costs, ceiling, group, start)


def _limits(saved: Brief, tasted: pd.DataFrame, study: str) -> tuple[tuple[Limit, ...], tuple[Cost, ...]]:
    """What was typed for a variable waits for it, while it is not among those that can change."""
    names, typed = list(tasted.columns), current().kept.setdefault("recipe limits", {})
    key = f"recipe_limits_{study}_{hash(tuple(names))}"
    if key not in st.session_state:  # the editor forgets its edits if its table changes under it
        table = pd.DataFrame(typed, [LEAST, MOST, PRICE], dtype=float).T.reindex(pd.Index(names, name=""))
        for limit in saved.limits:
            table.loc[table.index == limit.name, [LEAST, MOST]] = pd.Series(
                [limit.low, limit.high], dtype=float
            ).to_numpy()
        for cost in saved.costs:
            table.loc[table.index == cost.name, PRICE] = cost.price
        table.insert(0, TASTED, [f"{column.min():.4g} to {column.max():.4g}" for _, column in tasted.items()])
        st.session_state[f"{key}_first"] = table
    widths = {name: st.column_config.NumberColumn(width=95) for name in (LEAST, MOST, PRICE)}
    edited = st.data_editor(
        st.session_state[f"{key}_first"],
        key=key,
        disabled=["_index", TASTED],
        width=540,
        column_config=widths,
        placeholder="",
    )
    typed |= {name: row.tolist() for name, row in edited[[LEAST, MOST, PRICE]].iterrows()}
    ends = edited[[LEAST, MOST]].dropna(how="all")
    limits = tuple(
        Limit(str(name), *(None if pd.isna(end) else float(end) for end in row))
        for name, row in ends.iterrows()
    )
    return limits, tuple(Cost(str(name), float(price)) for name, price in edited[PRICE].dropna().items())


def _axes(recipe: Recipe) -> tuple[str | None, str | None]:
    if len(recipe.values) <= 2:
        return None, None
    across = st.selectbox("Plot across", cached(by_effect, recipe), key="recipe_across")
    return across, st.selectbox("Plot up", cached(partners, recipe, across), key="recipe_up")
