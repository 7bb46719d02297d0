"""Can the experts and consumers be trusted?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import dots, named_rows, nothing_to_draw, short
from palate.charts.style import ACCENT, COLOURS, GREY, faded, plain, styled
from palate.errors import counted
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.phrasing import in_words
from palate.findings.subject import Subject
from palate.insights.panel.experts import (
    AGREEMENT,
    DISCRIMINATION,
    FLAGGED,
    LEVEL_USED,
    RANGE_USED,
    RELATIVE_ERROR,
    RELIABILITY,
    SEPARATES,
    ExpertCheck,
    check_experts,
)
from palate.insights.panel.raters import (
    CONCERN,
    CONSISTENCY,
    CONTRADICTS,
    FINE,
    FLAT,
    SPREAD,
    RaterCheck,
    check_raters,
)
from palate.insights.panel.serving_order import EFFECT, ServingOrder, serving_order
from palate.memo import once
from palate.stats.significance import CORRECTED, LEVEL, LOW
from palate.study.study import Study

WEAK_AGREEMENT = 0.5
MOST_ROWS = 40
GOOD, POOR = COLOURS[0], COLOURS[5]
SHADES: dict[str, tuple[str, list[float], list[str]]] = {
    AGREEMENT: ("Agreement", [-1, 0, 1], ["Opposite", "Zero", "Perfect"]),
    DISCRIMINATION: ("Tells apart", [0, 1.3, 2.6], ["p = 1", "p = 0.05", "p < 0.003"]),
    RELATIVE_ERROR: ("Repeat error", [-2, 0, 2], ["Four times", "As the panel", "A quarter"]),
}
"""For each measure of `expert_grid`: its title, and its poor, middle and good shades, with their words."""


@dataclass(frozen=True, eq=False)
class PanelCheck:
    """`experts` is None for a study without expert scores."""

    experts: ExpertCheck | None
    raters: RaterCheck
    order: ServingOrder
    finding: str


def check_of(subject: Subject) -> PanelCheck:
    return check_panel(subject.study, subject.aspect)


def expert_check(subject: Subject) -> ExpertCheck:
    if (check := check_experts(subject.study)) is None:
        raise Lacking(
            "There are no scores by individual experts to check. Add some, or put some back.", "data"
        )
    return check


def experts_finding(subject: Subject) -> Finding:
    check = expert_check(subject)
    return Finding(
        "Experts",
        check.finding,
        notes=[
            "Agreement is the correlation with the others: 1 is perfect, 0 is none. Out of line means "
            "under half the typical agreement, by more than chance."
        ],
        figure=partial(agreement_chart, check),
        tables={"Experts": check.experts},
        details={"Experts by attribute": check.details},
    )


def traits_finding(subject: Subject) -> Finding:
    check = expert_check(subject)
    sentence = "Every attribute separates the products by more than chance would."
    if len(weak := check.traits.index[~check.traits[SEPARATES]]):
        sentence = f"The products differ clearly on every attribute but {in_words(weak, 5)}."
    return Finding(
        "Attributes",
        sentence if len(weak) < len(check.traits) else check.finding,
        notes=[
            "Reliability is the share of the differences between products that another panel would find again. "
            "F of products sets those differences against the panel's disagreement about them."
        ],
        figure=partial(traits_chart, check),
        tables={"Attributes": check.traits},
    )


def consumers_finding(subject: Subject) -> Finding:
    check = check_of(subject).raters
    needs(len(check.table), check.finding)
    notes = {
        "Spread is the standard deviation of a person's ratings within a session; at 0, they show no preference.": True,
        "These are ranks, which vary however little a person cares.": subject.study.ranked,
        "Consistency is the correlation between a person's repeats of a product.": CONSISTENCY in check.table,
        "Rating everything alike can be an honest opinion: compare the results with and without them.": check.flat,
    }
    return Finding(
        "Consumers",
        check.finding,
        notes=[note for note, applies in notes.items() if applies],
        figure=partial(raters_chart, check),
        tables={"Consumer checks": check.table},
    )


def order_finding(subject: Subject) -> Finding:
    check = check_of(subject).order
    needs(len(check.table), check.finding, "data")
    unadjusted = (
        "Other pages do not adjust for this. It cancels out if each product took each position equally often."
    )
    return Finding(
        "Serving order",
        check.finding,
        notes=non_empty(
            "Each position is compared with the others, after allowing for the product and the person's session.",
            unadjusted if check.matters else None,
        ),
        figure=partial(order_chart, check),
        tables={"Serving order": check.table},
    )


@once
def check_panel(study: Study, aspect: str | None = None) -> PanelCheck:
    """The finding names the concerns or, where there are none, only the checks that the data allowed."""
    experts, raters, order = (
        check_experts(study),
        check_raters(study, aspect),
        serving_order(study, aspect),
    )
    # Ranks always vary, so without repeats they cannot show a careless rater.
    spread_tells = not study.ranked and not raters.table.empty and raters.table["Ratings"].max() >= 3
    checked = {
        "the experts": experts is not None and experts.experts[LOW].count() >= 3,
        "the consumers": spread_tells or CONSISTENCY in raters.table,
        "the serving order": not order.table.empty,
    }
    blind = experts and experts.traits["F of products"].notna().any() and not experts.traits[SEPARATES].any()
    concerns = _concerns(
        flagged=len(experts.flagged) if experts else 0,
        blind=bool(blind),
        flat=len(raters.flat),
        contradictory=len(raters.contradictory),
        raters=len(raters.table),
        order_matters=order.matters,
    )
    sound = [name for name, done in checked.items() if done]
    return PanelCheck(experts, raters, order, _overall(concerns, sound))


def feedback(experts: pd.DataFrame, traits: pd.DataFrame, details: pd.DataFrame, expert: str) -> list[str]:
    """What to tell one assessor: agreement, discrimination, repeatability, use of the scale, and what to practise."""
    own = experts.T[expert]
    clear = details.xs(expert).loc[traits.index[traits[SEPARATES]]]
    level, lines = own[LEVEL_USED], []
    if pd.notna(own[AGREEMENT]):
        typical = experts[AGREEMENT].median()
        lines.append(
            f"Agreement with the panel: {own[AGREEMENT]:.2f}, where 1 is perfect and {typical:.2f} is typical here."
        )
    if DISCRIMINATION in clear and pd.notna(own[RELATIVE_ERROR]):
        told = int((clear[DISCRIMINATION] < LEVEL).sum())
        lines.append(
            f"You tell the products apart on {told} of the {counted(len(clear), 'attribute')} on which the panel does."
        )
        lines.append(f"Your repeats lie {own[RELATIVE_ERROR]:.1f} times as far apart as the panel's.")
    if pd.notna(own[RANGE_USED]):
        way = "above" if level >= 0 else "below"
        lines.append(
            f"You score {abs(level):.1f} points {way} the panel, and use {own[RANGE_USED]:.1f} times its range."
        )
    if len(weak := clear[AGREEMENT][clear[AGREEMENT] < WEAK_AGREEMENT].sort_values().index):
        lines.append(f"Worth practising: {in_words(weak, 4)}.")
    return lines


def _concerns(
    flagged: int, blind: bool, flat: int, contradictory: int, raters: int, order_matters: bool
) -> list[str]:
    """`flagged` counts experts; `flat` and `contradictory` count `raters`. A `blind` panel separates no products."""
    found = {
        f"{counted(flagged, 'expert')} {'is' if flagged == 1 else 'are'} out of line": flagged,
        "the experts do not clearly separate the products": blind,
        f"{flat:,} of {counted(raters, 'consumer')} rated everything alike": flat,
        f"{counted(contradictory, 'consumer')} contradicted their own repeats": contradictory,
        "the serving order moves the ratings": order_matters,
    }
    return [concern for concern, present in found.items() if present]


def _overall(concerns: list[str], checked: list[str]) -> str:
    if concerns:
        return f"Worth a look: {in_words(concerns, most=None)}."
    if checked:
        return f"The checks find no fault with {in_words(checked, last='or')}."
    return (
        "This panel cannot be checked: that takes three ratings on a scale from a consumer, or three experts."
    )


def agreement_chart(check: ExpertCheck) -> go.Figure:
    """Each expert's agreement with the others, the lowest first."""
    kinds = {"Out of line": (True, POOR), "In line": (False, GOOD)}
    return _ranking(check.experts, AGREEMENT, FLAGGED, kinds, "Agreement with the others")


def traits_chart(check: ExpertCheck) -> go.Figure:
    """How reliably each trait separates the products, the clearest first."""
    kinds = {"Separates the products": (True, GOOD), "Could be chance": (False, GREY)}
    return _ranking(check.traits, RELIABILITY, SEPARATES, kinds, "Reliability of the product means")


def _ranking(
    table: pd.DataFrame, column: str, mark: str, kinds: dict[str, tuple[bool, str]], title: str
) -> go.Figure:
    table = table.dropna(subset=column)
    if table.empty:
        return nothing_to_draw("There are too few scores to draw this.")
    part = f" (the first {MOST_ROWS} of {len(table):,})" if len(table) > MOST_ROWS else ""
    table = table.head(MOST_ROWS)
    figure = go.Figure()
    for name, (state, colour) in kinds.items():
        if len(rows := np.flatnonzero(table[mark] == state)):
            figure.add_trace(dots(table.iloc[rows], column, rows, table.index[rows], colour, name=name))
    return styled(
        figure,
        120 + 19 * max(len(table), 6),
        showlegend=True,
        xaxis={"title": f"{title}, with 95% interval{part}", "rangemode": "tozero"},
        yaxis=named_rows(list(table.index)) | {"title": table.index.name},
    )


def expert_grid(check: ExpertCheck, measure: str = AGREEMENT) -> go.Figure:
    """Experts by traits on one of the measures in `SHADES`. Blue is good and orange poor."""
    experts, traits = check.experts.index[:MOST_ROWS], check.traits.index[:MOST_ROWS]
    values = check.details[measure].unstack().loc[experts, traits].to_numpy(float)
    title, ends, words = SHADES[measure]
    logs = -np.log2(np.maximum(values, 1e-9))
    shade = {AGREEMENT: values, DISCRIMINATION: logs * np.log10(2), RELATIVE_ERROR: logs}[measure]
    hovers = [
        [
            f"{plain(expert)}, {plain(trait)}: {value:.2g}" if np.isfinite(value) else ""
            for trait, value in zip(traits, row, strict=True)
        ]
        for expert, row in zip(experts, values, strict=True)
    ]
    grid = go.Heatmap(
        z=shade,
        zmin=ends[0],
        zmax=ends[-1],
        colorscale=[[0, POOR], [0.5, "#EEEAE6"], [1, GOOD]],
        colorbar={
            "title": {"text": title, "side": "right"},
            "tickvals": ends,
            "ticktext": words,
            "thickness": 12,
        },
        text=hovers,
        hoverinfo="text",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    return styled(
        go.Figure(grid),
        170 + 19 * max(len(experts), 6),
        xaxis={
            "tickvals": list(range(len(traits))),
            "ticktext": list(map(short, traits)),
            "side": "top",
            "showgrid": False,
            "zeroline": False,
        },
        yaxis=named_rows(list(experts)) | {"title": "Expert", "showgrid": False},
    )


def raters_chart(check: RaterCheck) -> go.Figure:
    """How much each person's ratings vary, counted here so that no row per person goes to the browser."""
    table = check.table.dropna(subset=SPREAD)
    if table.empty:
        return nothing_to_draw("Nobody gave two ratings.")
    edges = np.linspace(0, table[SPREAD].max() or 1, 25)
    figure = go.Figure()
    colours = {FINE: faded(GREY, 0.6), FLAT: POOR, CONTRADICTS: ACCENT}
    for concern, own in table.groupby(CONCERN):
        figure.add_bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=np.histogram(own[SPREAD], edges)[0],
            name=concern,
            marker_color=colours[str(concern)],
            hovertemplate="%{y:,} near %{x:.2f}",
        )
    axes = {"xaxis": {"title": "Spread of a person's ratings, in points"}, "yaxis": {"title": "Consumers"}}
    return styled(figure, 300, barmode="stack", bargap=0.05, showlegend=True, **axes)


def order_chart(order: ServingOrder) -> go.Figure:
    """The effect of each serving position."""
    table = order.table
    if table.empty:
        return nothing_to_draw(order.finding)
    labels = "Position " + table.index
    figure = go.Figure(dots(table, EFFECT, range(len(table)), labels, GOOD, table[CORRECTED] < LEVEL))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    title = "Points against the other positions, with 95% interval. Hollow: could be chance"
    return styled(figure, 300, xaxis={"title": title}, yaxis=named_rows(list(labels)))
