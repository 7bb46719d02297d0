"""Penalties of just-about-right answers, and lifts of ticked terms."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import named_rows, short
from palate.charts.groups import group_colours
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series, figures, first_rows, room_for
from palate.charts.style import ACCENT, colour, styled
from palate.insights.drivers.penalties import Effects
from palate.insights.drivers.penalty_words import CLEAR, COST, DROP, LIFT, SHARE, WEIGHT
from palate.insights.drivers.product_penalties import ByProduct
from palate.insights.phrasing import jar_attribute
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import LOW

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
    """The whole market's rows, by label: penalties from the costliest, or lifts from the best."""
    table, by = _labelled(effects), _weight(effects)
    market = table[table["Group"] == WHOLE_MARKET].set_index("label")
    return market.sort_values(by, ascending=False)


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


def answer_bars(effects: Effects) -> Bars:
    """Penalties or lifts, for the whole market and each group."""
    table, leading = _labelled(effects), leading_answers(effects)
    weightiest = leading[_weight(effects)].abs().nlargest(room_for(len(effects.groups)))
    shown = leading[leading.index.isin(weightiest.index)]
    colours, series = group_colours(list(effects.groups[1:] or effects.groups)), []
    for group in effects.groups:
        own = table[table["Group"] == group].set_index("label").reindex(shown.index)
        series.append(
            Series(group, colours[group], figures(own, effects.measure), own[CLEAR].eq(True).tolist())
        )
    return Bars(
        [f"{label} ({share:.0f}%)" for label, share in shown[SHARE].items()],
        series,
        f"{AXES[effects.measure]} (rating points)",
        f"These are the weightiest {len(shown)} of {len(leading):,}. " * (len(shown) < len(leading))
        + "In brackets is the share of all answers. Pale bars could be chance.",
    )


def _weight(effects: Effects) -> str:
    return COST if effects.measure == DROP else LIFT


def product_answer_bars(effects: ByProduct) -> Bars:
    """Each product's weightiest penalty or lift."""
    table, part = first_rows(effects.leading, MOST_ANSWERS)
    labels = zip(table["Product"], answer_labels(table), table[SHARE], strict=True)
    return Bars(
        [f"{clipped(product, 22)} · {label} ({share:.0f}%)" for product, label, share in labels],
        [Series(effects.measure, ACCENT, figures(table, effects.measure))],
        f"{effects.measure} (rating points)",
        f"{part}Each bar is a product's weightiest answer, with the share who gave it.",
    )
