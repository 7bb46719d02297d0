"""The league table: `liking` laid out product by product, with its letters and each one's standing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.grades import SHOWN, UNCLEAR, grade, percent
from palate.insights.league import league_words
from palate.insights.league.overall_test import product_test
from palate.insights.league.plain_means import MEAN, PEOPLE, plain_means
from palate.insights.liking import Liking, liking
from palate.stats.significance import HIGH, LEVEL, LOW
from palate.study.rating_scale import top_box
from palate.study.roles import Roles
from palate.study.study import Study

MEAN_RANK, LETTERS, BEST, STANDING = "Mean rank", "Letters", "Chance of being best (%)", "Against the leader"
LEADER, LEVEL_WITH, BEHIND = "Leader", "Not significantly different", "Significantly behind"
UNKNOWN, THIN = "Cannot be compared", "Too few people"


@dataclass(frozen=True, eq=False)
class League:
    """The tasted products, best first. A column that would mean nothing is left out.

    Attributes:
        table: `measure` with its 95% interval, the people behind it, letters and standings. Where it is not the
            plain mean, that stands beside it.
        measure: the main column: the mean or mean rank, called adjusted where it is not the plain one.
        raw: plain means and top-two-box shares, with the same order and letters.
        apart: products by products, True where the two differ significantly.
        probability: that the leader is the best liked; NaN where it cannot be known.
        caution: says that some products were never compared; empty where all were.
        notes, raw_notes: how to read `table` and `raw`.
    """

    aspect: str
    table: pd.DataFrame
    measure: str
    ranked: bool
    raw: pd.DataFrame
    apart: pd.DataFrame
    probability: float
    finding: str
    points: tuple[str, ...]
    caution: str
    notes: tuple[str, ...]
    raw_notes: tuple[str, ...]

    @property
    def axis(self) -> str:
        """What `measure` is, for a chart."""
        return f"{self.measure} (1 is best)" if self.ranked else f"{self.measure} {self.aspect}"


def league(study: Study, aspect: str | None = None) -> League:
    """Rank the products on one aspect.

    Args:
        aspect: by default the study's first.

    Returns:
        Means in points of the scale or, for ranks, in places with 1 as the best.
    """
    return study.once(_league, study.aspect(aspect))


def _league(study: Study, aspect: str) -> League:
    estimate, raw = liking(study, aspect), plain_means(study, aspect)
    order, plain_name = estimate.order, MEAN_RANK if study.ranked else MEAN
    measure = plain_name if estimate.is_plain else f"Adjusted {plain_name.lower()}"
    apart = pd.DataFrame(estimate.apart, estimate.products, estimate.products).loc[order, order]
    block = pd.Series(estimate.adjusted.block * study.ranked, estimate.products)[order]
    table = pd.DataFrame(
        {"Rank": block.groupby(block).cumcount() + 1, measure: estimate.as_shown(estimate.means)[order]}
    )
    table[[LOW, HIGH]] = np.sort(estimate.interval.loc[order].apply(estimate.as_shown))
    if not estimate.is_plain:
        table[f"Plain {plain_name.lower()}"] = estimate.as_shown(estimate.plain)
    table[PEOPLE] = estimate.people
    if study.ranked:
        raw = pd.DataFrame({MEAN_RANK: estimate.as_shown(estimate.plain)[order]}).join(
            raw[[PEOPLE, "Ratings"]]
        )
    if estimate.lettering is not None:
        table[LETTERS] = raw[LETTERS] = estimate.lettering
    best = estimate.probability_best()
    if best.notna().all():
        table[BEST] = best.map(percent)
    table[STANDING] = _standings(estimate)
    if study.roles != Roles():
        table["Role"] = [study.roles.of(product).capitalize() for product in order]
    if estimate.adjusted.block.any():
        table["Block"] = pd.Series(estimate.adjusted.block + 1, estimate.products)
    level, probability = order[table[STANDING] == LEVEL_WITH], float(best[estimate.leader])
    close = [each for each in level if grade(estimate.probability_above(estimate.leader, each)) != SHOWN]
    close = close or list(level[:1]) * (grade(probability) == UNCLEAR)
    lettering = [league_words.letters_note(estimate, LETTERS in table)]
    return League(
        aspect,
        table,
        measure,
        study.ranked,
        raw,
        apart,
        probability,
        league_words.finding(study, estimate, probability, close, _differ(study, estimate)),
        league_words.points(study, estimate, probability),
        league_words.unlinked(estimate),
        (*lettering, *league_words.notes(study, estimate)),
        tuple(filter(None, [*lettering, league_words.weighted(study), top_box(study, aspect)[1]])),
    )


def _standings(estimate: Liking) -> pd.Series:
    at = estimate.products.get_loc(estimate.leader)
    standing = np.select(
        [
            estimate.products == estimate.leader,
            estimate.thin,
            estimate.apart[at],
            estimate.comparable[at] & estimate.testable,
        ],
        [LEADER, THIN, BEHIND, LEVEL_WITH],
        UNKNOWN,
    )
    return pd.Series(standing, estimate.products)


def _differ(study: Study, estimate: Liking) -> bool:
    """Whether a pair of products, or the overall test, is significant."""
    if estimate.apart.any():
        return True
    if not estimate.testable:
        return False
    test = estimate.rank_test if estimate.ranked else product_test(study, estimate.aspect)
    return bool(test.p < LEVEL)
