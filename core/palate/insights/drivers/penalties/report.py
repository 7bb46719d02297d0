"""Which just-about-right answers and ticked terms go with liking?"""

from collections.abc import Callable
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import named_rows, short
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series, figures, first_rows, group_colours, room_for
from palate.charts.style import ACCENT, colour, styled
from palate.findings.finding import Finding, needs, non_empty
from palate.findings.phrasing import fault, in_words, jar_attribute
from palate.findings.subject import Subject
from palate.findings.tables import INTERVAL, selected
from palate.insights.drivers.penalties.pooled import (
    CLEAR,
    COST,
    DROP,
    LIFT,
    NO_CATA,
    NO_JAR,
    PLAIN,
    SHARE,
    SHARES,
    Effects,
    lifts,
    penalties,
)
from palate.insights.drivers.product_penalties import (
    WEIGHT,
    ByProduct,
    lifts_by_product,
    penalties_by_product,
)
from palate.insights.league.small_tests import small_test
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import CORRECTED, LOW
from palate.study.study import Study

MOST_PRODUCTS, MOST_ANSWERS = 30, 12
CELL_COLOURS = [colour(1), "#F4F1F0", colour(4)]
"""From a loss to a gain. All are light, so that black figures show on them on any page."""
AXES = {DROP: "Drop in liking against just right", LIFT: "Change in liking when ticked"}


def just_about_right(subject: Subject, product: str | None = None) -> Finding:
    """Describe the JAR penalties over all products, or for one."""
    if product is not None:
        return _answers("JAR penalties", _by_product(subject, penalties_by_product).of(product))
    return _answers("JAR penalties", penalties(subject.study, subject.aspect, _groups(subject)))


def ticked_terms(subject: Subject, product: str | None = None) -> Finding:
    if product is not None:
        return _answers("CATA lifts", _by_product(subject, lifts_by_product).of(product))
    return _answers("CATA lifts", lifts(subject.study, subject.aspect, _groups(subject)))


def penalties_of_each(subject: Subject) -> Finding:
    needs(subject.study.jar, NO_JAR)
    return _each("JAR by product", _by_product(subject, penalties_by_product))


def lifts_of_each(subject: Subject) -> Finding:
    needs(subject.study.cata, NO_CATA)
    return _each("Lifts by product", _by_product(subject, lifts_by_product))


def _groups(subject: Subject) -> pd.Series | None:
    return (
        subject.analysis.membership
        if subject.fitted and not small_test(subject.study, subject.aspect)
        else None
    )


def _by_product(subject: Subject, work: Callable[[Study, str], ByProduct]) -> ByProduct:
    return subject.memo(work, subject.study, subject.aspect)


def _answers(topic: str, effects: Effects) -> Finding:
    needs(effects.table[effects.measure].notna().any(), effects.finding)
    leading, welcome = leading_answers(effects), []
    if effects.measure == DROP:
        gains = leading[leading[CLEAR] & (leading[DROP] < 0)]
        welcome = list(map(fault, gains["Answer"], gains["Attribute"]))
    return Finding(
        topic,
        effects.finding,
        [f"Liking is higher, not lower, with {in_words(welcome)}, so that is no penalty."] if welcome else [],
        notes=[effects.note],
        sketch=answer_bars(effects) if len(leading) else None,
        tables={topic: effects.table if len(effects.groups) > 1 else effects.table.drop(columns="Group")},
    )


def _each(topic: str, effects: ByProduct) -> Finding:
    needs(effects.table["Product"].nunique() > 1, "These answers were given for one product at most.")
    needs(effects.table[CORRECTED].notna().any(), effects.finding)
    leading = effects.leading.drop(columns=[*SHARES[1:], COST, PLAIN, CORRECTED, CLEAR], errors="ignore")
    return Finding(
        topic,
        effects.finding,
        notes=non_empty(left_off(effects), effects.note),
        figure=partial(by_product_chart, effects),
        sketch=product_answer_bars(effects) if len(leading) else None,
        tables={f"{topic}, in brief": leading} if len(leading) else {},
        details={topic: effects.table.drop(columns=COST, errors="ignore")},
    )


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


def penalties_table(study: Study, aspect: str) -> pd.DataFrame:
    """The pooled rows, whose product is `all`, then each product's."""
    names = {"Attribute": "question", "Answer": "side", SHARE: "share", DROP: "drop"}
    table = _output(
        (study.memo(penalties, study, aspect), penalties_by_product(study, aspect)) if study.jar else None,
        names,
    )
    return table.assign(side=table["side"].astype(str).str.lower())


def lifts_table(study: Study, aspect: str) -> pd.DataFrame:
    names = {"Term": "term", SHARE: "share", LIFT: "lift"}
    return _output(
        (study.memo(lifts, study, aspect), lifts_by_product(study, aspect)) if study.cata else None, names
    )


def _output(found: tuple[Effects, ByProduct] | None, names: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame()
    if found:
        pooled, each = found
        table = pd.concat([pooled.table.assign(Product="all"), each.table])
    more = INTERVAL | {PLAIN: "plain_difference", CORRECTED: "p_corrected"}
    return selected(table, {"Product": "product"} | names | more)
