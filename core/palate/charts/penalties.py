"""Penalties of just-about-right answers, and lifts of ticked terms."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, keys, named_rows, nothing_to_draw, offset, short
from palate.charts.groups import group_colours
from palate.charts.style import GREY, colour, styled
from palate.insights.drivers.penalties import CLEAR, COST, DROP, LIFT, SHARE, Effects
from palate.insights.drivers.product_penalties import WEIGHT, ByProduct
from palate.insights.phrasing import jar_attribute
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import LOW

MOST_ROWS = 20
MOST_PRODUCTS, MOST_ANSWERS = 30, 12
CELL_COLOURS = [colour(1), "#F4F1F0", colour(4)]
"""From a loss to a gain. All are light, so that black figures show on them on any page."""
AXES = {DROP: "Drop in liking against just right", LIFT: "Change in liking when ticked"}


def answer_labels(table: pd.DataFrame) -> pd.Series:
    if "Term" in table:
        return table["Term"]
    asked = table["Attribute"].astype(str)
    brief = asked.map(jar_attribute).astype(str)
    return (
        (brief if brief.nunique() == asked.nunique() else asked)
        + ": "
        + table["Answer"].astype(str).str.lower()
    )


def _labelled(effects: Effects) -> pd.DataFrame:
    """A figure that rests on too few people for an interval is not drawn."""
    return effects.table.assign(label=answer_labels(effects.table)).dropna(subset=[effects.measure, LOW])


def leading_answers(effects: Effects) -> pd.DataFrame:
    """The whole market's rows, by label: the costliest penalties, or the largest lifts from best to worst."""
    table, by = _labelled(effects), COST if effects.measure == DROP else LIFT
    market = table[table["Group"] == WHOLE_MARKET].set_index("label")
    return market.loc[market[by].abs().nlargest(MOST_ROWS).index].sort_values(by, ascending=False)


def answers_chart(effects: Effects) -> go.Figure:
    """The change in liking that goes with each answer, by group."""
    table, shown = _labelled(effects), leading_answers(effects)
    if shown.empty:
        return nothing_to_draw(effects.finding)
    colours = group_colours(list(effects.groups[1:] or effects.groups))
    figure = go.Figure(keys(effects.groups, [colours[group] for group in effects.groups]))
    for index, group in enumerate(effects.groups):
        own = table[(table["Group"] == group) & table["label"].isin(shown.index)]
        rows = shown.index.get_indexer(pd.Index(own["label"])) + offset(index, len(effects.groups))
        texts = [
            f"{group}, {label} ({share:.0f}% of answers)"
            for label, share in zip(own["label"], own[SHARE], strict=True)
        ]
        trace = dots(own, effects.measure, rows, texts, colours[group], own[CLEAR])
        figure.add_trace(trace.update(legendgroup=str(index), showlegend=False))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    axis = named_rows([f"{label} ({share:.0f}%)" for label, share in shown[SHARE].items()])
    return styled(
        figure,
        130 + max(len(shown), 4) * (14 + 7 * len(effects.groups)),
        xaxis={"title": f"{AXES[effects.measure]}, with 95% interval"},
        yaxis=axis | {"title": "Answer (share of all answers)"},
    )


def left_off(effects: ByProduct) -> str | None:
    """What `by_product_chart` has no room for."""
    sizes = {
        "answers": (MOST_ANSWERS, answer_labels(effects.table).nunique()),
        "products": (MOST_PRODUCTS, effects.table["Product"].nunique()),
    }
    parts = [f"{most} of the {whole:,} {noun}" for noun, (most, whole) in sizes.items() if whole > most]
    return (
        f"The chart shows the weightiest {' and '.join(parts)}. The download has them all." if parts else None
    )


def by_product_chart(effects: ByProduct) -> go.Figure:
    """Products by answers: the share who gave each, coloured by its effect on the mean where beyond chance."""
    table = effects.table.assign(label=answer_labels(effects.table))
    table["shown"] = table[WEIGHT].where(table[CLEAR], 0)
    weights = table[WEIGHT].abs().fillna(0)
    products = weights.groupby(table["Product"]).max().nlargest(MOST_PRODUCTS).index
    labels = weights.groupby(table["label"]).sum().nlargest(MOST_ANSWERS).index
    shown, shares, effect = (
        table.pivot(index="Product", columns="label", values=column).reindex(index=products, columns=labels)
        for column in ("shown", SHARE, WEIGHT)
    )
    reach = max(table["shown"].abs().max(), 0.1)
    cells = go.Heatmap(
        z=shown.fillna(0),
        zmin=-reach,
        zmax=reach,
        colorscale=CELL_COLOURS,
        colorbar={"title": {"text": "Effect on the mean, in points", "side": "right"}, "thickness": 12},
        text=shares.fillna(0).map("{:.0f}%".format),
        texttemplate="%{text}",
        textfont={"size": 12, "color": "black"},
        hovertext=effect.map("{:+.2f} points on the mean".format, na_action="ignore").fillna(""),
        hoverinfo="text",
        xgap=2,
        ygap=2,
    )
    columns = [short(label).replace(": ", "<br>") for label in labels]
    named_columns = {
        "tickvals": list(range(len(labels))),
        "ticktext": columns,
        "side": "top",
        "zeroline": False,
    }
    return styled(
        go.Figure(cells),
        130 + 24 * max(len(products), 5),
        xaxis=named_columns
        | {"title": "Share who gave each answer; coloured where its effect is beyond chance"},
        yaxis=named_rows(list(products)) | {"showgrid": False},
    )
