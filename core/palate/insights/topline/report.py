"""How did each product do on every question, and in each subgroup?"""

import numpy as np
import pandas as pd

from palate.charts.shapes import Bars, Series, first_rows
from palate.charts.style import ACCENT, colour, diverging
from palate.errors import InputError, counted, listing
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.phrasing import capitalised, f_words, in_words, named
from palate.findings.subject import Subject
from palate.findings.tables import EFFECT_COLUMNS
from palate.insights.group_means import HANDFUL, GroupMeans, group_means
from palate.insights.league.report import unlinked, weights_note
from palate.insights.liking import liking
from palate.insights.topline.statistics import (
    ABOVE,
    BELOW,
    SLOPE,
    SMALL_BASE,
    by_subgroup,
    carrying,
    jar_shares,
    of_everyone,
)
from palate.insights.topline.subgroups import dividing, subgroups
from palate.stats.significance import CORRECTED, HIGH, LOW
from palate.study.bands import FEWEST_AT_LEVEL, subgroup_levels
from palate.study.rating_scale import top_box
from palate.study.study import Study

MARKS = {ABOVE: " ▲", BELOW: " ▼", "": ""}
MOST_PRODUCTS, BANDS = 20, 5
MEAN = "adjusted_mean"
NO_DEMOGRAPHICS = (
    "The study says nothing about who took part. Add a consumers table with age, region or habits."
)


def _lettered(rows: pd.DataFrame) -> pd.Series:
    return (rows[MEAN].map("{:.2f} ".format) + rows["letters"]).str.strip() + rows["control"].map(MARKS)


def _order(subject: Subject) -> list[str]:
    rows = of_everyone(subject.study)
    return list(dict.fromkeys([*rows["product"][rows["question"] == subject.aspect], *rows["product"]]))


def _notes(study: Study, rows: pd.DataFrame) -> list[str]:
    marks = f" ▲ and ▼ are significantly above and below the control, {named(study.roles.control or [])}."
    test = liking(study).pairwise_test
    adjusted = "Means are adjusted for who tasted what, as on the Overview, which also has the plain ones."
    return non_empty(
        f"Means that share a letter are not significantly different ({test})."
        + marks * bool(study.roles.control),
        adjusted if ((rows[MEAN] - rows["mean"]).abs() >= 0.005).any() else None,
        weights_note(study),
    )


def topline_finding(subject: Subject) -> Finding:
    study, order, rows = subject.study, _order(subject), of_everyone(subject.study)
    questions = list(rows["question"].unique())
    figures = {
        "n": rows["n"].astype(str),
        "Mean": _lettered(rows),
        "Top two boxes": rows["top_two_boxes"].dropna().map("{:.0f}%".format),
        "Bottom two boxes": rows["bottom_two_boxes"].dropna().map("{:.0f}%".format),
    }
    cells = pd.DataFrame(figures).set_index([rows["question"], rows["product"]])
    parts = {question: cells.loc[question].T.dropna(how="all") for question in questions}
    if study.jar:
        shares = jar_shares(study).map("{:.0f}%".format)
        parts |= {question: shares.loc[question].T for question in shares.index.unique("question")}
    whole = pd.concat(parts, names=["Question", "Figure"]).reindex(columns=order)
    means = whole.xs("Mean", level="Figure").T.rename_axis(index="Product", columns=None)
    alike = rows.groupby("question")["letters"].agg(lambda letters: set(letters) == {"A"})
    means = means.loc[:, means.columns.isin(study.aspects) | ~alike[means.columns].to_numpy()]
    if len(means.columns) == 1:  # there is then room for all that question's figures
        means = parts[questions[0]].T.reindex(order).rename_axis(index="Product", columns=None)
    sentence, others = _leads(study, rows, subject.aspect)
    return Finding(
        "Topline",
        sentence,
        others[:3],
        _notes(study, rows),
        tables={"Topline means": means, "Topline": whole},
        cautions=non_empty(unlinked(liking(study, subject.aspect))),
    )


def _leads(study: Study, rows: pd.DataFrame, aspect: str) -> tuple[str, list[str]]:
    """The finding and its points. A question counts only where some products differ significantly on it, and another
    product's lead only where it is significant."""
    own, questions = liking(study, aspect), [name for name in study.aspects if name in set(rows["question"])]
    first = named(own.leader, opening=True)
    told = [each for name in questions if (each := liking(study, name)).apart.any()]
    if len(told) < 2 or not own.apart.any():
        sentence = f"{first} scores {own.means[own.leader]:.2f} on {aspect}"
        if len(own.order) > 1:
            sentence += f", the highest of {len(own.order):,} products"
            sentence += ", but no two differ significantly" * (not own.apart.any())
    else:
        led = sum(each.leader == own.leader for each in told)
        count = f"{led} of {len(told)}" if led < len(told) else "both" if led == 2 else f"all {led}"
        sentence = f"{first} scores highest on {count} questions" + " that part the products" * (
            len(told) < len(questions)
        )
    others = [
        f"{named(each.leader, opening=True)} scores highest on {each.aspect}."
        for each in told
        if own.leader in each.products and each.apart[each.ranking[0], list(each.products).index(own.leader)]
    ]
    return f"{sentence}.", others


def spread(subject: Subject, question: str | None = None) -> Finding:
    """How one question's answers lie along its scale. A line scale is cut into bands."""
    study = subject.study
    question, order = study.aspect(question or subject.aspect), _order(subject)
    rated, boxes = study.rated(question), top_box(study, question)[0]
    answers = (
        pd.Categorical(rated[question].astype(int), range(boxes.low, boxes.high + 1))
        if boxes
        else pd.cut(rated[question], BANDS, precision=1)
    )
    totals = (
        pd.Series(study.weight_of(rated), rated.index)
        .groupby([rated["product"], answers], observed=False)
        .sum()
        .unstack()
    )
    shares = (
        (100 * totals.div(totals.sum(axis=1), axis=0))
        .reindex(order)
        .dropna()
        .rename_axis(index="Product", columns=None)
    )
    shares = shares.rename(
        columns=lambda each: (
            str(each) if boxes else f"{max(each.left, rated[question].min()):g} to {each.right:g}"
        )
    )
    top = shares.iloc[:, boxes.liked - boxes.low if boxes else -1 :].sum(axis=1)
    where = f"in the {boxes.name}" if boxes else f"at {shares.columns[-1]}"
    sentence = f"{top.max():.0f}% put {named(str(top.idxmax()))} {where} on {question}"
    sentence += (
        f", against {top.min():.0f}% for {named(str(top.idxmin()))}." if top.max() > top.min() else "."
    )
    (shown, part), tints = first_rows(shares), diverging(shares.shape[1])
    series = [Series.bare(name, tint, shown[name]) for name, tint in zip(shown.columns, tints, strict=True)]
    key = f"{part}Each bar runs from the lowest answers to the highest."
    bars = Bars(
        list(shown.index),
        series,
        f"Answers to {question} (%)",
        key,
        limits=(0, 100),
        percents=True,
        stacked=True,
    )
    return Finding("Spread of answers", sentence, sketch=bars, tables={"Spread of answers (%)": shares})


def what_carries_liking(subject: Subject) -> Finding:
    if (found := carrying(subject.study)) is None:
        raise Lacking(
            "This needs ten people who answered overall liking and other, distinct liking questions."
        )
    table, first = found.table, found.table.iloc[0]
    if first[LOW] <= 0:
        sentence = f"No other question is clearly linked to {found.overall}."
    elif len(found.level) > 1:
        sentence = f"{capitalised(in_words(found.level))} carry {found.overall} about equally."
    else:
        sentence = (
            f"{capitalised(table.index[0])} carries {found.overall} most: a point "
            f"more on it adds {first[SLOPE]:.2f} points."
        )
    series = Series(SLOPE, ACCENT, table[[SLOPE, LOW, HIGH]].to_numpy(), list(table[LOW] > 0))
    note = "Each slope compares one person's products, with the other questions held fixed. Pale bars could be chance."
    return Finding(
        "What carries liking",
        sentence,
        [f"Together they explain {found.explained:.0%} of how a person's ratings vary."],
        sketch=Bars(list(table.index), [series], SLOPE, note),
        tables={"What carries liking": table},
    )


def dividing_demographics(subject: Subject) -> list[str]:
    """A report shows the two that most surely change the order of the products."""
    return [each.demographic for each in dividing(subject.study, subject.aspect)[:2]]


def subgroup_tests(subject: Subject) -> pd.DataFrame:
    rows = [
        (
            each.demographic,
            each.differ,
            each.test.f,
            each.test.df,
            each.test.df_error,
            each.test.p,
            each.p_corrected,
        )
        for each in subgroups(subject.study, subject.aspect)
    ]
    return pd.DataFrame(
        rows, columns=["Demographic", "Changes the order", "F", "df", "df of error", "p-value", CORRECTED]
    )


def subgroups_side_by_side(subject: Subject, demographic: str | None = None) -> Finding:
    """One demographic's subgroups; by default those that differ most surely."""
    study, tested = (
        subject.study,
        {each.demographic: each for each in subgroups(subject.study, subject.aspect)},
    )
    needs(len(study.consumers.columns), NO_DEMOGRAPHICS, "data")
    demographic = demographic or next(
        iter([*dividing_demographics(subject), *tested, *study.consumers.columns])
    )
    if demographic not in study.consumers:
        raise InputError(
            f'There is no demographic "{demographic}". Choose from {listing(study.consumers.columns, 20)}.'
        )
    rows = by_subgroup(study, demographic).loc[lambda rows: rows["question"] == subject.aspect]
    needs(
        rows["subgroup"].nunique() > 1,
        f"{demographic} has no two subgroups of {FEWEST_AT_LEVEL} people or more.",
    )
    compared = group_means(study, subject.aspect, subgroup_levels(study.consumers[demographic]))
    titles = {
        f"{demographic}: {level}": f"{level} (n = {each.base:,}{'*' * (each.base < SMALL_BASE)})"
        for level, each in compared.estimates.items()
    }
    means, cells = (
        rows.assign(cell=values)
        .pivot(index="product", columns="subgroup", values="cell")
        .reindex(index=_order(subject), columns=list(titles))
        .rename(columns=titles)
        .rename_axis(index="Product", columns=None)
        for values in (rows[MEAN], _lettered(rows))
    )
    own, gap = tested.get(demographic), _gap(compared)
    sentence = (
        f"{capitalised(demographic)} changes which products are liked{f': {gap}' * bool(gap)}."
        if own and own.differ
        else f"No clear effect of {demographic} on the order of the products was found."
    )
    shown, part = first_rows(means, MOST_PRODUCTS)
    series = [Series.bare(title, colour(at), shown[title]) for at, title in enumerate(shown.columns)]
    average = round(float(np.nanmean(means)), 2)
    small = [title.rsplit(" (n =", 1)[0] for title in titles.values() if title.endswith("*)")]
    return Finding(
        f"Liking by {demographic}",
        sentence,
        non_empty(
            f"{demographic} × product: {f_words(own.test)}, before correction." if own else None,
            f"The clearest gap: {gap}." if gap and not (own and own.differ) else None,
        ),
        _notes(study, rows),
        sketch=Bars(
            list(shown.index),
            series,
            "Mean rank (1 is best)" if study.ranked else f"Mean {subject.aspect}",
            f"{part}Bars start at the average.",
            average,
            upright=len(shown) <= 12,
        ),
        tables={f"Liking by {demographic}": cells, "Subgroup tests": subgroup_tests(subject)},
        cautions=non_empty(
            f"Small base (*): fewer than {SMALL_BASE} people in {in_words(small)}." if small else None,
            f"A product was typically rated by {counted(each, 'person', 'people')} of a subgroup, so its "
            "means are rough."
            if (each := round(rows["n"].median())) < min(HANDFUL, compared.people.to_numpy().max())
            else None,
        ),
    )


def _gap(compared: GroupMeans) -> str:
    """`T4 scores 7.1 in South and 4.9 in North`; empty where too few rated any one product."""
    if (gap := compared.widest_gap()) is None:
        return ""
    estimates = [compared.estimates[name] for name in gap.sets]
    high, low = (
        f"{each.as_shown(each.means)[gap.product]:.1f} in {name}"
        for each, name in zip(estimates, gap.sets, strict=True)
    )
    return f"{named(gap.product)} {estimates[0].wording.has_mean} {high} and {low}"


def main_question(subject: Subject) -> list[str]:
    return [subject.aspect]


def subgroups_table(study: Study, aspect: str) -> pd.DataFrame:
    """Each demographic's interaction with product. `p` is uncorrected."""
    rows = [
        (e.demographic, e.test.f, e.test.df, e.test.df_error, e.test.p, e.p_corrected)
        for e in subgroups(study, aspect)
    ]
    return pd.DataFrame(rows, columns=["demographic", *EFFECT_COLUMNS[1:], "p_corrected"])
