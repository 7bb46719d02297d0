"""The probability of each claim about tastes. It rests on stored figures and on the ratings, so it needs no refit."""

import numpy as np
from scipy.special import expit, ndtr

from palate.findings.grades import probability_of_effect
from palate.insights.topline.subgroups import Subgroups, dividing
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.pooled.missed_tastes import Missed, missed_tastes
from palate.models.pooled.verdict import FEWEST_PEOPLE, RECURS, least_personal_gain
from palate.validation.scores import PairErrors
from palate.validation.splits import FEWEST_TO_SPLIT

TEMPER = 0.5
"""Held-out log odds count for this much, as the same folds chose how free personal tastes may be."""
DISSOLVED, STABILITY_ERROR = 0.5, 0.1
"""A group with a lower Jaccard overlap is not the same group (Hennig 2007); and how far overlaps vary by panel."""


def demographic(fitted: Fitted) -> Subgroups | None:
    """The one whose subgroups most surely like different products."""
    found = dividing(fitted.study, fitted.aspect) if fitted.evidence.people >= FEWEST_PEOPLE else []
    return next(iter(found), None)


def tastes_differ(fitted: Fitted) -> bool:
    """Whether tastes differ, by the verdict or by a demographic, which an older study's verdict leaves out."""
    return fitted.evidence.tastes_differ or demographic(fitted) is not None


def segments_recur(fitted: Fitted) -> bool:
    """Whether the verdict's segments are stable, as far as is known. Earlier releases did not require it."""
    shown = fitted.settings.method == "pooled" and fitted.n_segments == fitted.evidence.count
    return not shown or bool(fitted.segmentation.stability.min() >= RECURS)


@once
def missed(fitted: Fitted) -> Missed | None:
    """How large personal tastes could be without showing."""
    ratings, basis = fitted.ratings, fitted.suite.pooled.space.basis
    return missed_tastes(ratings, basis, fitted.suite.market[ratings.tasted], fitted.rng("missed"))


def groups_gain(fitted: Fitted) -> PairErrors:
    """How many fewer held-out pairs the groups' tastes get wrong than one taste for all."""
    if fitted.n_segments == 1:
        return PairErrors.none(0)
    models = fitted.accuracy.models
    gain = fitted.accuracy.working_gain or models["market"] - models["segment"]
    # Where too little is left to place people once a pair is hidden, a lack of gain measures nothing.
    blind = (
        np.median(np.bincount(fitted.ratings.consumer)) <= FEWEST_TO_SPLIT and not gain.percent > gain.margin
    )
    return gain if gain.wrong.any() and not blind else PairErrors.none(0)


def probability_of_verdict(fitted: Fitted) -> float | None:
    """The probability that the pooled model's verdict is right; None where it claims nothing."""
    verdict = fitted.evidence
    if chosen := verdict.chosen:
        p_value = float(ndtr(-chosen.gain / max(chosen.gain_error, 1e-9)))
        recur = _recur(fitted) if fitted.n_segments == chosen.count else 1.0
        return probability_tastes_differ(fitted) * probability_of_effect(p_value) * recur
    if tastes_differ(fitted):
        return probability_tastes_differ(fitted)
    return probability_of_one_market(fitted) if verdict.kind == "one_market" else None


def probability_tastes_differ(fitted: Fitted) -> float:
    """By the held-out odds, the pattern in tastes or a demographic, whichever is surest."""
    verdict, parted = fitted.evidence, demographic(fitted)
    personal = float(expit(TEMPER * verdict.personal_gain * verdict.people))
    others = [probability_of_effect(parted.p_order)] if parted else []
    if (pattern := missed(fitted)) and pattern.shown:
        others.append(probability_of_effect(pattern.p_value) * (1 - pattern.probability_slight))
    return max([personal, *others])


def probability_of_one_market(fitted: Fitted) -> float:
    """The probability that any pattern in tastes is too slight to matter, and personal tastes gain too little.

    Where people tasted too few products to show a pattern, the first is at even odds.
    """
    verdict, ratings, bound = fitted.evidence, fitted.ratings, missed(fitted)
    df = (len(ratings) - len(ratings.sitting_sizes)) / fitted.suite.usable.sum()
    short = least_personal_gain(verdict.people, verdict.personal_error, df) - verdict.personal_gain
    too_little = float(ndtr(short / max(verdict.personal_error, 1e-9)))
    return too_little * (bound.probability_slight if bound else 0.5)


def probability_of_groups(fitted: Fitted) -> float | None:
    """The probability that tastes differ, that these groups predict better than one taste, and would recur."""
    gain = groups_gain(fitted)
    if np.isnan(gain.margin):
        return None
    predict = float(ndtr(1.96 * gain.percent / max(gain.margin, 1e-9)))
    return probability_tastes_differ(fitted) * predict * _recur(fitted)


def _recur(fitted: Fitted) -> float:
    return float(ndtr((fitted.segmentation.stability.mean() - DISSOLVED) / STABILITY_ERROR))
