"""The one-page answer: which product wins, who likes what, why, and what to make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from palate.findings.design import conjoint_of
from palate.findings.drivers import drivers_of
from palate.findings.finding import Lacking, said
from palate.findings.launch import advised_range, constraints
from palate.findings.recipe import calls_for_recipe, recipe_of
from palate.findings.subject import Subject
from palate.findings.tastes import glance
from palate.insights.drivers.driver_search import Grade
from palate.insights.launch.recipe import Recipe
from palate.insights.launch.top_boxes import Turf
from palate.insights.league.leader import chance_of_leading
from palate.insights.league.standings import BEHIND, STANDING, league
from palate.insights.tastes import axes, verdict
from palate.insights.tastes.portraits import RECURS, groups_sentence
from palate.models.segmentation import WHOLE_MARKET

TRUST = (
    "Shown: chance would give this in at most one panel in 20. Likely: right about three times in four, or more. "
    "Unclear: a best guess that this panel cannot settle."
)
FOUR_IN_FIVE = 80
WIDE = 40
"""A range whose reach is known no better than within this many points is unclear advice."""


@dataclass(frozen=True)
class Answer:
    """One question of the Overview.

    Attributes:
        trust: `shown`, `likely` or `unclear`; None where the study lacks what the question needs.
        page: where to read on, or to give what is lacking.
        points: a line for each group, or what supports the sentence.
    """

    question: str
    sentence: str
    trust: str | None
    page: str
    points: Sequence[str] = ()


def answers(subject: Subject) -> list[Answer]:
    """For a full panel. Without a fit, only those that need none."""
    found = []
    for ask in QUESTIONS.values():
        try:
            found.append(subject.once(ask, subject))
        except Lacking:
            continue
    return found


def _grade(shown: object, likely: object) -> str:
    return (Grade.shown if shown else Grade.likely if likely else Grade.unclear).name


def winner(subject: Subject) -> Answer:
    ranked = subject.once(league, subject.study, subject.aspect)
    behind, chance = ranked.table[STANDING].iloc[1:] == BEHIND, chance_of_leading(ranked)
    percent = np.clip(5 * np.round(20 * chance), 5, 95)
    testable = behind.any() and not ranked.caution
    trust = _grade(testable and behind.all(), testable and percent >= FOUR_IN_FIVE)
    odds = f"Even so, the chance that it is the best liked is about {percent:.0f}%."
    points = said(ranked.caution, odds if testable and not behind.all() else None)
    return Answer(WINNER, ranked.finding, trust, "overview", points)


def who_likes_what(subject: Subject) -> Answer:
    analysis = subject.analysis
    if analysis.n_segments == 1:
        leading = subject.once(axes.leading_axes, analysis)
        how = said(axes.axes_sentence(leading) if leading else None)
        why = said(verdict.why_no_groups(analysis) if analysis.evidence.tastes_differ else None)
        trust = _grade(analysis.verdict == "continuum", analysis.verdict == "one_market")
        return Answer(WHO, verdict.headline(analysis), trust, "segments", [*how, *why])
    lines = [
        f"{name}, {share:.0f}%: {favourites}." + (f" They are {who.split('; ')[0]}." if who else "")
        for name, _, share, favourites, _, who in glance(subject).itertuples(index=False)
    ]
    gain = verdict.groups_gain(analysis)
    predicts = analysis.groups_are_real and gain.percent > gain.margin / 2
    recurs = analysis.segmentation.stability.mean() >= RECURS
    backed = analysis.evidence.count == analysis.n_segments and analysis.settings.method == "pooled"
    loose = "Tastes do differ, but another panel might be cut in other places."
    points = [*lines, *said(loose if analysis.groups_are_real and not (recurs or backed) else None)]
    return Answer(WHO, groups_sentence(analysis), _grade(backed, predicts and recurs), "segments", points)


def why(subject: Subject) -> Answer:
    driving = drivers_of(subject)
    if driving.table.empty:
        how = "Add the experts' scores, or a table that describes the products."
        return Answer(WHY, driving.finding, None, "data", said(None if subject.study.descriptors else how))
    found = driving.found  # the sentence opens with the market's drivers, so the grade is theirs
    market = found[found["Group"] == WHOLE_MARKET]
    grades = (market if len(market) else found)["Grade"]
    trust = _grade((grades == "shown").any(), (grades == "likely").any())
    try:
        points = [conjoint_of(subject).finding]
    except Lacking:
        points = list(driving.advice[:1])
    return Answer(WHY, driving.finding, trust, "profiles", points)


def what_to_make(subject: Subject) -> Answer:
    advice = advised_range(subject)
    width, apart = advice.interval[1] - advice.interval[0], subject.analysis.evidence.told_apart
    ahead = isinstance(advice, Turf) and advice.lead >= width / 2
    trust = _grade(apart and ahead, apart and width <= WIDE)
    reached = " ".join([*constraints(subject), advice.definition.split(". ")[0] + "."])
    recipe = _recipe(subject)
    if recipe and (recipe.promised or (recipe.traced and not recipe.flat and recipe.twin is None)):
        tasted = f"Of those tasted, {advice.finding} {reached}"
        return Answer(WHAT, recipe.headline, _grade(recipe.promised, True), "launch", [tasted])
    return Answer(
        WHAT,
        advice.finding,
        trust,
        "launch",
        said(reached, recipe.headline if recipe and subject.analysis.n_segments == 1 else None),
    )


def _recipe(subject: Subject) -> Recipe | None:
    try:
        return recipe_of(subject) if calls_for_recipe(subject) else None
    except Lacking:
        return None


WINNER, WHO, WHY, WHAT = "Which product wins?", "Who likes what?", "Why?", "What should we make?"
QUESTIONS: dict[str, Callable[[Subject], Answer]] = {
    WINNER: winner,
    WHO: who_likes_what,
    WHY: why,
    WHAT: what_to_make,
}
