"""The one-page answer: which product wins, who likes what, why, and what to make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from palate.findings.drivers import drivers_of
from palate.findings.finding import Lacking, said
from palate.findings.launch import advised_range
from palate.findings.recipe import calls_for_recipe, recipe_of
from palate.findings.subject import Subject
from palate.findings.tastes import glance
from palate.insights.drivers.driver_search import Grade
from palate.insights.league.standings import BEHIND, MEAN, STANDING, league
from palate.insights.tastes import axes, verdict
from palate.insights.tastes.portraits import groups_sentence
from palate.stats.significance import HIGH

TRUST = (
    "Shown: chance would give this in at most one panel in 20. Likely: expect it to be right four times in five. "
    "Unclear: a best guess that this panel cannot settle."
)
FOUR_IN_FIVE = 0.8
NARROW, WIDE = 25, 40
"""The widths of a reach interval, in points, up to which the advice is shown, and likely."""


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
    table = ranked.table
    means, behind = table[MEAN].to_numpy(), (table[STANDING].iloc[1:] == BEHIND).to_numpy()
    draws = np.random.default_rng(0).normal(
        means, np.nan_to_num((table[HIGH] - means) / 1.96), (2000, len(means))
    )
    likely = behind.any() and (draws.argmax(axis=1) == 0).mean() >= FOUR_IN_FIVE
    trust = _grade(behind.any() and behind.all() and not ranked.caution, likely and not ranked.caution)
    return Answer(WINNER, ranked.finding, trust, "overview", said(ranked.caution))


def who_likes_what(subject: Subject) -> Answer:
    analysis = subject.analysis
    leading = subject.once(axes.leading_axes, analysis)
    how = said(axes.axes_sentence(leading) if leading else None)
    if analysis.n_segments == 1:
        why = said(verdict.why_no_groups(analysis) if analysis.evidence.tastes_differ else None)
        trust = _grade(analysis.verdict == "continuum", analysis.verdict == "one_market")
        return Answer(WHO, verdict.headline(analysis), trust, "segments", [*how, *why])
    lines = [
        f"{name}, {share:.0f}%: {favourites}."
        for name, _, share, favourites, *_ in glance(subject).itertuples(index=False)
    ]
    gain = verdict.groups_gain(analysis)
    predicts = analysis.groups_are_real and gain.percent > gain.margin / 2
    trust = _grade(
        analysis.evidence.count == analysis.n_segments and analysis.settings.method == "pooled", predicts
    )
    return Answer(WHO, groups_sentence(analysis), trust, "segments", lines)


def why(subject: Subject) -> Answer:
    driving = drivers_of(subject)
    if driving.table.empty:
        how = "Add the experts' scores, or a table that describes the products."
        return Answer(WHY, driving.finding, None, "data", said(None if subject.study.descriptors else how))
    grades = driving.table["Grade"]
    trust = _grade((grades == "shown").any(), (grades == "likely").any())
    return Answer(WHY, driving.finding, trust, "profiles", driving.advice[:1])


def what_to_make(subject: Subject) -> Answer:
    advice = advised_range(subject)
    width, apart = advice.interval[1] - advice.interval[0], subject.analysis.evidence.told_apart
    trust = _grade(apart and width <= NARROW, apart and width <= WIDE)
    reached = advice.definition.split(". ")[0] + "."
    if calls_for_recipe(subject):
        try:
            recipe = recipe_of(subject)
        except Lacking:
            pass
        else:
            if recipe.promised:
                return Answer(
                    WHAT, recipe.headline, Grade.shown.name, "launch", [f"Of those tasted, {advice.finding}"]
                )
            return Answer(WHAT, advice.finding, trust, "launch", [reached, recipe.headline])
    return Answer(WHAT, advice.finding, trust, "launch", [reached])


WINNER, WHO, WHY, WHAT = "Which product wins?", "Who likes what?", "Why?", "What should we make?"
QUESTIONS: dict[str, Callable[[Subject], Answer]] = {
    WINNER: winner,
    WHO: who_likes_what,
    WHY: why,
    WHAT: what_to_make,
}
