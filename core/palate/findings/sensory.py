"""How do the products differ, by the trained panel?"""

from functools import partial

import numpy as np
import pandas as pd

from palate.charts.sensory import MOST_PRODUCTS, MOST_WORDS, external_chart, external_points, grid_chart
from palate.charts.sensory_map import MOST_TRAITS, biplot
from palate.errors import counted
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.subject import Subject
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.phrasing import in_words, named, of_all
from palate.insights.sensory.external_map import FEWEST_PRODUCTS, external_map
from palate.insights.sensory.profile import Profile, profile
from palate.stats.significance import CORRECTED

MOST_MARKS = 3
TEAMS = "Separate teams scored these products, so a distance between two teams' products may be that of the teams."
NEAR_GUESSING = 45
"""Percent of unseen pairs in the wrong order, above which an external map gets no slide."""


def has_profile(subject: Subject) -> bool:
    return subject.study.experts["expert"].nunique() > 1


def has_map(subject: Subject) -> bool:
    return subject.study.once(sensory_map) is not None


def has_control(subject: Subject) -> bool:
    return has_profile(subject) and subject.study.roles.control in set(subject.study.experts["product"])


def profile_of(subject: Subject) -> Profile:
    if (found := profile(subject.study, subject.choices.corrected)) is None:
        raise Lacking(
            "A profile needs scores from two assessors on two products. Add some, or put some back.", "data"
        )
    return found


def with_letters(figures: pd.DataFrame, letters: pd.DataFrame, form: str) -> pd.DataFrame:
    return (
        figures.map(form.format, na_action="ignore").astype("str") + " " + letters.fillna("").astype("str")
    ).map(str.strip, na_action="ignore")


def part_shown(table: pd.DataFrame, words: str) -> str | None:
    """Says where a grid leaves some of a table out."""
    if len(table) <= MOST_PRODUCTS and table.shape[1] <= MOST_WORDS:
        return None
    return (
        f"The picture has the first {min(len(table), MOST_PRODUCTS)} products and "
        f"{min(table.shape[1], MOST_WORDS)} {words}; the table has all."
    )


def attributes(subject: Subject) -> Finding:
    found = profile_of(subject)
    means, differing, cells = found.means, found.differing, with_letters(found.means, found.letters, "{:.1f}")
    sentence = (
        f"No attribute separates the products, but gaps of up to {found.detectable:.1f} "
        "points could have been missed."
    )
    if not np.isfinite(found.detectable):
        sentence = "The products cannot be compared, as no two assessors scored the same two."
    points = []
    if differing:
        first = means[differing[0]]
        spans = first.groupby(found.team).agg(lambda own: own.max() - own.min())
        first = first[found.team == spans.idxmax()]
        sentence = (
            f"The products differ on {of_all(len(differing), means.shape[1], 'attribute')}, "
            f"most clearly on {first.name}."
        )
        points.append(
            f"{'Within one team, the' if len(spans) > 1 else 'The'} mean of {first.name} runs from "
            f"{first.min():.1f} ({named(str(first.idxmin()))}) to "
            f"{first.max():.1f} ({named(str(first.idxmax()))})."
        )
        if len(rest := means.columns.drop(differing)):
            points.append(f"No significant difference was found on {in_words(rest, 5)}.")
    correction = "corrected for the number of attributes" if subject.choices.corrected else "uncorrected"
    return Finding(
        "Sensory profile",
        sentence,
        points,
        non_empty(
            "Means that share a letter are not significantly different "
            f"({subject.study.letters}, against the product × "
            f"assessor interaction). An attribute whose F test, {correction}, is not significant has one letter.",
            "Blue is above an attribute's average, and orange below.",
            part_shown(means, "attributes"),
            *found.costs,
        ),
        partial(
            grid_chart,
            (means - means.groupby(found.team).transform("mean"))
            / means.std()
            * means.columns.isin(differing),
            cells,
        ),
        tables={"Attribute means": cells.assign(Team=found.team + 1) if found.team.any() else cells},
        cautions=found.cautions,
        details={
            "Attribute tests": found.tests[["F of products", "df", "df of error", "p-value", CORRECTED]]
        },
    )


def _sides(marks: pd.DataFrame, headings: tuple[str, str]) -> pd.DataFrame:
    """By product, the attributes whose mark is above 0 and those below, the largest first."""
    lists = {
        heading: [
            in_words((sign * own).loc[lambda each: each > 0].sort_values(ascending=False).index, MOST_MARKS)
            for _, own in marks.iterrows()
        ]
        for heading, sign in zip(headings, (1, -1), strict=True)
    }
    return pd.DataFrame(lists, marks.index)


def what_marks_each(subject: Subject) -> Finding:
    marks = profile_of(subject).marks
    table, strength = _sides(marks, ("High in", "Low in")), np.sum(marks.fillna(0) ** 2, axis=1)
    sentence = "No product stands out from the average one."
    if strength.any():
        sides = [
            f"{str(side).lower()} {names}" for side, names in table.loc[strength.idxmax()].items() if names
        ]
        sentence = (
            f"{named(str(strength.idxmax()), opening=True)} stands out most: it is {'; and '.join(sides)}."
        )
    note = "These are the attributes on which a product is significantly above or below the average one."
    return Finding(
        "What marks each product", sentence, notes=[note], tables={"What marks each product": table}
    )


def against_control(subject: Subject) -> Finding:
    control, found = str(subject.study.roles.control), profile_of(subject)
    gaps, clear = found.against(control)
    needs(len(gaps), "No assessor scored both the control and another product.")
    order = np.lexsort((found.distances[control][gaps.index], clear.sum(axis=1)))
    gaps, clear = gaps.iloc[order], clear.iloc[order]
    counts, nearest = clear.sum(axis=1), str(gaps.index[0])
    table = _sides(gaps.where(clear), ("More", "Less")).assign(**{"Attributes that differ": counts})
    differ = (
        f"differs on {counted(counts[nearest], 'attribute')}"
        if counts[nearest]
        else "differs significantly on no attribute"
    )
    cells = gaps.map("{:+.1f}".format, na_action="ignore").astype("str") + clear.map(
        lambda significant: "*" * significant
    ).astype("str")
    return Finding(
        "Profiles against the control",
        f"{named(nearest, opening=True)} is closest to the control, {named(control)}: it {differ}.",
        notes=[
            (
                f"The differences are tested by {subject.study.letters}. Gaps under "
                f"{found.detectable:.1f} points may not show."
            ),
            "In the chart, * marks a significant difference.",
        ],
        figure=partial(grid_chart, gaps.where(clear), cells),
        tables={"Profiles against control": table},
        cautions=found.cautions,
    )


def pca(subject: Subject) -> Finding:
    if (sensory := subject.study.once(sensory_map)) is None:
        raise Lacking(
            "A sensory map needs expert scores or measurements on which the products differ.", "data"
        )
    return Finding(
        "Sensory map (PCA)",
        sensory.finding,
        notes=non_empty(
            None if sensory.from_experts else "Without experts, it uses what else describes the products.",
            f"The {MOST_TRAITS} attributes that it shows best are drawn."
            if len(sensory.traits) > MOST_TRAITS
            else None,
        ),
        sketch=biplot(sensory),
        cautions=[TEAMS] if (found := profile(subject.study)) and found.team.nunique() > 1 else [],
        details={
            "Product profiles": sensory.profiles,
            "PCA, products": sensory.products,
            "PCA, attributes": sensory.traits,
        },
    )


def external_preference_map(subject: Subject) -> Finding:
    if (found := subject.once(external_map, subject.analysis)) is None:
        raise Lacking(
            f"This map needs attributes for every tasted product, and {FEWEST_PRODUCTS} products or more.",
            "data",
        )
    tasted, sketch = found.shares.drop(found.untasted), external_points(found)
    shown = sum(found.sensory.shown)
    errors = (
        f"It orders {found.error:.0f}% of unseen pairs wrongly, against {found.own_error:.0f}% "
        "for the preference map and 50% for guessing."
    )
    return Finding(
        "External preference map",
        (
            "Across the sensory map, the share who would like a product runs from "
            f"{tasted.min():.0f}% to {tasted.max():.0f}%."
        ),
        non_empty(
            None if np.isnan(found.error) else errors,
            *(
                f"{named(name, opening=True)}, untasted, lies at {found.shares[name]:.0f}%."
                for name in found.untasted[:3]
            ),
        ),
        [
            sketch.key,
            (
                f"It sees two components, {shown:.0f}% of the sensory differences. "
                "Take a product's rank from its mean liking."
            ),
        ],
        partial(external_chart, found),
        sketch,
        {"External preference map": found.shares.sort_values(ascending=False).to_frame("Would like it (%)")},
        telling=not found.error > NEAR_GUESSING,
    )
