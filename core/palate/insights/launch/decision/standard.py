"""The action standard: each product's posterior probability of meeting it, and the decision. It needs no fit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.arrays import Mask
from palate.errors import InputError, listing
from palate.findings.choices import BEAT, MATCH, TOP_TWO, Requirement
from palate.findings.grades import FAIL, PASS, UNCLEAR, UNSETTLED, grade
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights.adjusted_means import adjusted_means
from palate.insights.launch.recipe.region import beyond_limits
from palate.insights.league.parity import benchmark_by_role, default_margin
from palate.insights.liking import DRAWS, POWER, Liking, liking
from palate.memo import once
from palate.study.bands import subgroups_of
from palate.study.rating_scale import top_box
from palate.study.roles import OURS
from palate.study.study import Study

LAUNCH, REFORMULATE, TEST_AGAIN = "launch", "reformulate", "test_again"
LEAST_GAP = 1 / 32
"""As a share of the scale: a further test is sized to settle a product that lies this far from the line, or further."""
SETTLES, SETTLES_A_LEAD = 1.3, 1.7
"""The standard errors from the line at which a verdict becomes likely. It takes more to beat a product, as the prior
allows for products that do not differ."""
LEAST_SHARE_GAP, FEWEST_PEOPLE, MOST_RETESTED = 5, 30, 4


@dataclass(frozen=True, eq=False)
class Hurdle:
    """One requirement, set against the one estimate.

    Attributes:
        words: as they follow "must".
        estimate: of mean liking, or of the percent in the top two boxes, among the people that it is about.
        line: the figure to reach, in the estimate's units.
        slack: draws by the estimate's products: how far above the line each lies. NaN where that cannot be known.
        errors: by product, the standard error of that distance, before any shrinkage.
        least_gap: see `LEAST_GAP`.
    """

    requirement: Requirement
    words: str
    estimate: Liking
    line: float
    slack: pd.DataFrame
    errors: pd.Series
    least_gap: float

    @property
    def df(self) -> float:
        """Of the `errors`."""
        return self.estimate.adjusted.robust.df if len(self.errors) > 1 else self.estimate.base - 1

    def people_to_settle(self, product: str) -> float:
        """The panel that would give a verdict four times in five, if the product lies where it seems to."""
        spread = self.errors[product] * np.sqrt(self.estimate.people[product])
        gap = max(abs(self.estimate.means[product] - self.line), self.least_gap)
        needed = SETTLES_A_LEAD if self.requirement.kind == BEAT else SETTLES
        return float(((needed + ndtri(POWER)) * spread / gap) ** 2)


@dataclass(frozen=True, eq=False)
class Standard:
    """What a product must achieve, and how ours fare.

    Attributes:
        stated: by the user. Otherwise it is to match the control, or the best competitor.
        probability: by candidate, the likeliest first, that it clears every hurdle; NaN where that cannot be known.
    """

    hurdles: tuple[Hurdle, ...]
    stated: bool
    probability: pd.Series

    @property
    def words(self) -> str:
        return " and ".join(each.words for each in self.hurdles)

    @property
    def verdicts(self) -> pd.Series:
        """A product passes if it is likely to meet the standard, and fails if it is likely not to."""
        passes, fails = (each.map(grade) != UNCLEAR for each in (self.probability, 1 - self.probability))
        return pd.Series(np.select([passes, fails], [PASS, FAIL], UNSETTLED), self.probability.index)

    def those(self, verdict: str) -> list[str]:
        return list(self.probability.index[self.verdicts == verdict])

    @property
    def best(self) -> str:
        return str(self.probability.index[0])

    @property
    def action(self) -> str:
        return {PASS: LAUNCH, FAIL: REFORMULATE, UNSETTLED: TEST_AGAIN}[self.verdicts.iloc[0]]

    @property
    def benchmarks(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (each.requirement.product for each in self.hurdles))))

    @property
    def hardest(self) -> Hurdle:
        """The hurdle that the best product is least likely to clear."""
        return min(
            self.hurdles, key=lambda each: (each.slack.reindex(columns=[self.best]) > 0).mean().iloc[0]
        )

    @property
    def retest(self) -> list[str]:
        """The products of a further test."""
        return [*self.those(UNSETTLED)[:MOST_RETESTED], *self.benchmarks]

    @property
    def people_needed(self) -> int | None:
        """For a further test of the best product by itself, in tens; None where this panel gives no spread."""
        if np.isnan(self.probability.iloc[0]):
            return None
        return int(10 * np.ceil(max(self.hardest.people_to_settle(self.best), FEWEST_PEOPLE) / 10))


def standard_of(subject: Subject) -> Standard | None:
    """None where there is no standard, or no product of ours to hold to it.

    Raises:
        InputError: if the study cannot be held to what was stated.
    """
    study, chosen = subject.study, subject.choices
    out = [
        *chosen.exclude,
        *(each for each in beyond_limits(study, chosen.brief) if each not in chosen.include),
    ]
    return _standard(study, subject.aspect, chosen.must, chosen.margin, tuple(out))


@once
def _standard(
    study: Study, aspect: str, must: tuple[str, ...], margin: float | None, out: tuple[str, ...]
) -> Standard | None:
    wanted = list(map(Requirement.parse, must))
    if not wanted and (benchmark := benchmark_by_role(study, aspect)):
        wanted = [Requirement(BEAT if study.ranked else MATCH, benchmark)]
    hurdles, order = (
        tuple(_hurdle(study, aspect, each, margin) for each in wanted),
        liking(study, aspect).order,
    )
    ours = order[order.isin(study.ours) & ~order.isin([*out, *(each.product for each in wanted)])]
    if not hurdles or ours.empty:
        return None
    slack = np.array([each.slack.reindex(columns=ours) for each in hurdles])
    probability = pd.Series((slack > 0).all(axis=0).mean(axis=0), ours).mask(np.isnan(slack).any(axis=(0, 1)))
    # Beyond whole percents the draws tell products apart only by luck, so mean liking orders them.
    ranked = (100 * probability).round().clip(1, 99).sort_values(ascending=False, kind="stable").index
    return Standard(hurdles, bool(must), probability[ranked])


def _hurdle(study: Study, aspect: str, wanted: Requirement, margin: float | None) -> Hurdle:
    if study.ranked and wanted.kind != BEAT:
        raise InputError(f'Ranks cannot be held to "{wanted}": they give only an order. Use beat:PRODUCT.')
    estimate = liking(study, aspect, _members(study, wanted))
    whom, least_gap = f" among {wanted.subgroup}" * bool(wanted.subgroup), LEAST_GAP * np.ptp(estimate.scale)
    if wanted.product is not None:
        if wanted.product not in estimate.products:
            raise InputError(
                f'Nobody{whom} rated a product "{wanted.product}". Choose from {listing(estimate.products, 20)}.'
            )
        at, role = list(estimate.products).index(wanted.product), study.roles.of(wanted.product)
        allowed = (margin or default_margin(study, aspect)) if wanted.kind == MATCH else 0
        words = f"{wanted.kind} {named(wanted.product)}" + f", the {role}," * (role != OURS)
        words = f"{words} within {allowed:g} points" if allowed else words.rstrip(",")
        line, covariance = estimate.means[wanted.product] - allowed, estimate.adjusted.robust.matrix
        variances = np.diag(covariance) + covariance[at, at] - 2 * covariance[at]
        draws = estimate.draws - estimate.draws[:, [at]]
        if allowed:
            # Shrinkage pulls a benchmark that leads toward the trials, which is no evidence that they match it.
            draws = draws - max(estimate.means[wanted.product] - estimate.draws[:, at].mean(), 0) + allowed
        draws = np.where(estimate.comparable[at], draws, np.nan)
    else:
        line, (low, high) = float(wanted.level or 0), study.scales.get(aspect, (-np.inf, np.inf))
        words = f"reach a mean of {line:g}"
        if wanted.kind == TOP_TWO:
            estimate, boxes = _top_boxes(study, estimate)
            words, least_gap = f"have {line:g}% in the {boxes}", LEAST_SHARE_GAP
        elif not low <= line <= high:
            raise InputError(f"A mean of {line:g} is off the scale, which runs from {low:g} to {high:g}.")
        level = estimate.level_error * np.random.default_rng(1).standard_t(
            max(estimate.base - 1, 1), (DRAWS, 1)
        )
        if len(estimate.products) > 1:
            draws, variances = estimate.draws + level - line, np.diag(estimate.adjusted.robust.matrix)
        else:  # a product by itself is the level
            draws, variances = estimate.means.to_numpy() + level - line, np.zeros(1)
        variances = variances + estimate.level_error**2
    # Estimates share their random numbers, which must not tie the draws of one to those of another.
    order = np.random.default_rng([wanted.kind == TOP_TWO, *whom.encode()]).permutation(DRAWS)
    slack = pd.DataFrame(np.where(estimate.thin, np.nan, draws[order]), columns=estimate.products)
    return Hurdle(
        wanted,
        words + whom,
        estimate,
        line,
        slack,
        pd.Series(np.sqrt(variances.clip(0)), estimate.products),
        float(least_gap),
    )


def _members(study: Study, wanted: Requirement) -> Mask | None:
    if wanted.subgroup is None:
        return None
    if wanted.subgroup not in (known := subgroups_of(study)):
        raise InputError(
            f'There is no subgroup "{wanted.subgroup}".' + f" Choose from {listing(known, 20)}." * bool(known)
        )
    return known[wanted.subgroup]


def _top_boxes(study: Study, estimate: Liking) -> tuple[Liking, str]:
    """The one estimate, of ratings that are 100 in the top boxes and else 0; and what those boxes are called."""
    boxes, why_not = top_box(study, estimate.aspect)
    if boxes is None:
        raise InputError(f"{why_not} Set a mean instead.")
    rated, ratings = study.rated(estimate.aspect), estimate.ratings
    marked = replace(
        study, ratings=rated.assign(**{estimate.aspect: 100.0 * (rated[estimate.aspect] >= boxes.liked)})
    )
    liked = marked.coded(estimate.aspect)
    liked = liked.where(np.isin(liked.consumer, ratings.consumer))
    return replace(
        estimate, ratings=liked, adjusted=adjusted_means(liked, estimate.weight), scale=(0, 100)
    ), boxes.name
