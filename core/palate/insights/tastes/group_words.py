"""The sentences on groups: what each likes, who is in it, and how newcomers were typed."""

import re

import numpy as np
import pandas as pd

from palate.errors import counted, listing
from palate.insights.drivers.driver_words import disagreement
from palate.insights.drivers.graded import graded_drivers
from palate.insights.group_means import GroupMeans, means_of
from palate.insights.phrasing import distinct_figures, named
from palate.models.fitted import Fitted
from palate.reading.vocabulary import fold

APART = "Sets it apart"
STABILITY = (
    "Stability is how much of a group stays together when the panel is resampled: 1 is perfect, "
    "above 0.85 is firm, and below 0.6 the group would not recur."
)
SAME_RATINGS = (
    "These are the members' own mean ratings. The same ratings placed them, so the groups would differ a little less "
    "on tasting again."
)
AVERAGE, SHARE = "Average", "Percent"
AGE = re.compile(
    r"(age|âge|edad|alter|età|idade|leeftijd)([\W_]+(in[\W_]+)?(years?|yrs?))?\W*", re.IGNORECASE
)
ONE_MARKET = "This analysis has no groups to type people into. Ask for some on the Segments page."


def unit(fitted: Fitted) -> str:
    return "places" if fitted.study.ranked else "points"


def sets_apart(fitted: Fitted, means: GroupMeans, name: str) -> str:
    if (gap := means.against_the_rest(name)) is None:
        return ""
    way = "higher" if gap.sets[0] == name else "lower"
    return (
        f"{'Ranks' if fitted.study.ranked else 'Rates'} {named(gap.product)} "
        f"{gap.means[0] - gap.means[1]:.1f} {unit(fitted)} {way} than the others do"
    )


def group_lines(fitted: Fitted, glance: pd.DataFrame) -> list[str]:
    """A line for each row of `at_a_glance`."""
    favourites, given = (
        means_of(fitted).favourites,
        dict(zip(fitted.names, fitted.segmentation.given_names, strict=True)),
    )
    return [
        f"{given[name]}, {share:.0f}%. Favourite: {named(favourites[name])}."
        + (f" {apart}." if apart else "")
        + (f" {who[0].upper()}{who.split('; ')[0][1:]}." if who else "")
        for name, share, apart, who in glance[["Group", "Share (%)", APART, "Who"]].itertuples(index=False)
    ]


def groups_sentence(fitted: Fitted) -> str:
    """What the groups disagree on: a graded attribute, or else a product."""
    groups = f"{fitted.n_segments} {'working groups' if fitted.segmentation.working else 'segments'}"
    if not fitted.groups_are_real:
        return f"The panel was cut into {groups}, but their tastes are not shown to differ."
    if divided := disagreement(graded_drivers(fitted), groups):
        return divided[0]
    if (gap := means_of(fitted).widest_gap()) is None:
        return f"Tastes differ, and the panel falls into {groups}."
    figures = "" if fitted.study.ranked else f", rating it from {gap.means[1]:.1f} to {gap.means[0]:.1f}"
    return f"The {groups} disagree most on {named(gap.product)}{figures}."


def description(
    fitted: Fitted, name: str, liked: pd.Index, disliked: pd.Index, wishes: list[str], marks: list[str]
) -> str:
    """One group in brief. `wishes` are its drivers, and `marks` how its people stand out."""
    members, weighted = (
        fitted.membership == name,
        ", weighted" * bool(np.ptp(fitted.weight) and fitted.n_segments > 1),
    )
    sentences = [f"{members.sum():,} of {len(members):,} people ({fitted.shares[name]:.0%}{weighted})."]
    if fitted.n_segments > 1 and not fitted.groups_are_real:
        sentences.append(
            "Their tastes are not shown to differ from the rest, so their favourites could be chance."
        )
    else:
        if wishes:
            sentences.append(f"They like {', '.join(wishes[:3])}.")
        sentences += [
            f"Their {kind} include {named(products)}."
            for kind, products in (("favourites", liked), ("least liked", disliked))
            if len(products)
        ]
        if liked.empty and disliked.empty:
            sentences.append("No product clearly stands out for them.")
    if marks:
        sentences.append(f"They are {'; '.join(marks[:3])}.")
    return " ".join(sentences)


def is_a_word(level: str) -> bool:
    """A level that is a number or a code says little without its demographic."""
    return level[:1].isalpha() and len(level) > 1 and "(" not in level


def demographic_phrase(row: pd.Series) -> str:
    name, level, higher = row["Demographic"], row["Level"], row["Stands out"] == "Higher"
    if row["Measure"] == SHARE:
        figures = distinct_figures(row["In segment"], row["Whole panel"], "%").replace(
            " against", ", against"
        )
        often = f"{'more' if higher else 'less'} often"
        if is_a_word(level):
            return f"{often} {level} ({name}: {figures} of the panel)"
        return f"{often} {'aged' if AGE.fullmatch(name) else f'{name} ='} {level} ({figures} of the panel)"
    words = ("younger", "older") if AGE.fullmatch(name) else (f"lower in {name}", f"higher in {name}")
    return f"{words[higher]} ({distinct_figures(row['In segment'], row['Whole panel'])} on average)"


def who_finding(table: pd.DataFrame, clear: pd.DataFrame) -> str:
    if table["Segment"].nunique() < 2:
        return "Everyone with demographics is in one group, so there are no segments to compare."
    if clear.empty:
        return "No group differs from the whole panel in its demographics by more than chance would explain."
    surest = clear.iloc[0]
    return f"People in the group {surest['Segment']} are {demographic_phrase(surest)}."


def drift(product: str, means: tuple[float, float], sessions: tuple[str, str]) -> str:
    return (
        f"{product} went from {means[0]:.1f} in session {sessions[0]} to {means[1]:.1f} in session {sessions[1]}. "
        "A product that changed can pass for a group of people: analyse the first wave alone, and add the later one "
        "under New people."
    )


def mismatches(unknown: list[str], aspect: str, expected: str, other_scale: str | None) -> list[str]:
    """How the newcomers' products, aspect and scale differ from the study's."""
    warnings = []
    if unknown:
        warnings.append(f"Left out, as the study's panel did not taste them: {listing(unknown)}.")
    if fold(aspect) != fold(expected):
        warnings.append(f'"{aspect}" was taken for the study\'s "{expected}".')
    if other_scale:
        warnings.append(
            f"{other_scale} People are typed by their own scale, and mean liking is not compared."
        )
    return warnings


def typing_warnings(moved: list[str], idle: pd.Index, groups: int) -> list[str]:
    """`idle` are the people who compared no two of the study's products."""
    warnings = []
    if moved:
        warnings.append(
            f"People were typed without {listing(moved)}, whose liking has changed since the study."
        )
    if groups == 1:
        warnings.append(ONE_MARKET)
    elif len(idle):
        warnings.append(
            f"{counted(len(idle), 'person', 'people')} rated fewer than two of the study's products, which is too "
            f"few for a group: {listing(idle)}."
        )
    return warnings
