"""The chance that a larger panel would settle the segments or the drivers, from panels simulated after this one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError
from palate.findings.grades import LIKELY, SHOWN, UNCLEAR, grade
from palate.insights.adjusted_means import adjusted_means
from palate.insights.drivers.attributes import family_scores
from palate.insights.drivers.factors import FactorModel, factor_model
from palate.insights.drivers.graded import Graded, grade_drivers
from palate.insights.drivers.search import FIRST_DRIVER, FURTHER_DRIVER, MOST_FAMILIES, search
from palate.insights.liking import Liking, liking
from palate.models.fitted import Fitted
from palate.models.pooled.estimate import estimate, interaction_is_confounded
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.power import own_noise
from palate.models.pooled.verdict import weigh
from palate.progress import Progress, silent
from palate.stats.significance import HIGH, LOW, wilson
from palate.study.ratings import Ratings, typical_spread

TIMES = (1, 2, 3)
"""The panels tried are these multiples of this one, in people and in products."""
MOST_PEOPLE, MOST_PRODUCTS = 600, 40
SEGMENT_TRIALS, DRIVER_TRIALS = 16, 100
IN_SEGMENTS = 0.9
"""Where only a spread of tastes was seen, supposed segments carry this share of its widest direction."""
Trial = Callable[[int, int, np.random.Generator], bool]
"""Whether one simulated panel, of this many people and products, settles the question."""
PEOPLE, PRODUCTS, PROBABILITY = "People", "Products", "Chance (%)"
AS_FOUND = "If the segments are as they seem"
WIDEST_AXIS = "If the main difference in taste is really two segments"
TWO_STRONG = "If there are two strong segments"
AS_IT_SEEMS = "If {} matters as much as it seems"
ONLY_A_LEAD = "As only the best of several leads, {} may well matter less than it seems, or not at all."


@dataclass(frozen=True, eq=False)
class Power:
    """`table` has a row for each size of panel. `premise` is what was supposed, and `aim` what counts as settled."""

    table: pd.DataFrame
    premise: str
    aim: str
    trials: int
    tastings: int
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Crowd:
    """People like those of the study: their tastes, which weigh the tasted products' `coordinates`, and noise."""

    tastes: Mixture
    coordinates: Floats
    noise: float
    tastings: int

    @classmethod
    def like(cls, fitted: Fitted) -> Self:
        pooled, ratings = fitted.suite.pooled, fitted.ratings
        basis, (values, vectors) = pooled.space.basis, np.linalg.eigh(pooled.mixture.within)
        # What spreads tastes alike in every direction is noise, which new products will have too.
        floor = np.quantile(values, 0.25) * interaction_is_confounded(basis, ratings)
        within = vectors * np.maximum(values - floor, 0) @ vectors.T
        each = np.bincount(
            np.unique(ratings.consumer * ratings.shape[1] + ratings.product) // ratings.shape[1]
        )
        noise = float(np.sqrt(pooled.noise + floor * len(basis)))
        return cls(replace(pooled.mixture, within=within), basis, noise, int(np.median(each[each > 0])))

    def rate(self, people: int, market: Floats, blends: Floats, rng: np.random.Generator) -> Ratings:
        """Products with this `market` liking, each a blend of the tasted ones' coordinates."""
        mixture, count = self.tastes, len(market)
        tastes = mixture.centres[
            rng.choice(len(mixture.shares), people, p=mixture.shares / mixture.shares.sum())
        ]
        tastes = tastes + rng.multivariate_normal(
            np.zeros(tastes.shape[1]), mixture.within, people, check_valid="ignore"
        )
        served = rng.permuted(np.tile(np.arange(count), (people, 1)), axis=1)[:, : self.tastings].ravel()
        person = np.arange(people).repeat(len(served) // people)
        felt = market[served] + np.vecdot(tastes[person], (blends @ self.coordinates)[served])
        felt += rng.normal(0, self.noise, len(felt))
        return Ratings.collect(person, np.zeros_like(person), served, felt, (people, count))


def _blends(count: int, tasted: int, rng: np.random.Generator) -> Floats:
    """New products, as weights on the tasted ones that keep every variance and correlation."""
    return rng.normal(size=(count, tasted)) / np.sqrt(tasted)


def segment_power(fitted: Fitted, progress: Progress = silent, trials: int = SEGMENT_TRIALS) -> Power:
    """The segments supposed are those found; else two along the widest spread of tastes; else two strong ones."""
    crowd, tasted = Crowd.like(fitted), fitted.ratings.tasted
    premise, pooled = AS_FOUND, fitted.suite.pooled
    if len(crowd.tastes.shares) == 1:
        values, vectors = np.linalg.eigh(crowd.tastes.within)
        premise, carried = WIDEST_AXIS, IN_SEGMENTS * values[-1]
        step = np.sqrt(carried)
        if not fitted.evidence.tastes_differ:
            premise = TWO_STRONG
            step = crowd.noise / own_noise(fitted.ratings, fitted.training.estimate, fitted.study.ranked)
        widest = vectors[:, -1]
        within = crowd.tastes.within - carried * np.outer(widest, widest)
        crowd = replace(crowd, tastes=Mixture(np.full(2, 0.5), np.outer([step, -step], widest), within))
    market, x = pooled.products.market[tasted], pooled.x[tasted]

    def settles(people: int, products: int, rng: np.random.Generator) -> bool:
        blends = np.vstack([np.eye(len(x)), _blends(products - len(x), len(x), rng)])
        found = estimate(crowd.rate(people, blends @ market, blends, rng), blends @ x, rng)
        return weigh(found, rng, most=len(crowd.tastes.shares))[0].count > 1

    table = _simulated(settles, fitted, TIMES[:2], trials, progress)
    return Power(table, premise, "find them", trials, crowd.tastings)


def driver_power(fitted: Fitted, progress: Progress = silent, trials: int = DRIVER_TRIALS) -> Power:
    """The driver supposed is the first that is only likely, or else the market's strongest."""
    graded, estimate = grade_drivers(fitted.study, fitted.aspect), liking(fitted.study, fitted.aspect)
    rows = graded.ranked().dropna(subset="p").drop_duplicates("family")
    straight = (rows["direction"] != "middle") | rows["family"].isin(graded.designed)
    if (rows := rows[straight & ~rows["descriptor"].isin(graded.indistinct)]).empty:
        raise InputError("This study has no attributes whose link to liking can be measured. Add some.")
    link = pd.concat([rows[rows["grade"] == LIKELY], rows]).iloc[0]
    name, crowd, unit = link["descriptor"], Crowd.like(fitted), typical_spread(estimate.ratings)
    times: tuple[int, ...]
    if name in graded.designed and (model := factor_model(fitted.study, fitted.aspect)):
        settles, times = _factor_trial(model, name, estimate, crowd, unit), TIMES[:1]
    else:
        rows = rows[~rows["family"].isin(graded.designed)]
        real = list(dict.fromkeys([link["family"], *rows["family"][rows["grade"] == SHOWN]]))
        settles, times = _attribute_trial(graded, real, estimate, crowd, unit), TIMES
    table = _simulated(settles, fitted, times, trials, progress)
    caution = ONLY_A_LEAD.format(name)
    cautions = (caution,) if link["grade"] == UNCLEAR else ()
    return Power(table, AS_IT_SEEMS.format(name), "show it", trials, crowd.tastings, cautions)


def _factor_trial(model: FactorModel, factor: str, estimate: Liking, crowd: Crowd, unit: float) -> Trial:
    """The same products, liked as the factors explain and as those that share a cell differ.

    Args:
        unit: the rating points in one unit of the crowd's liking.
    """
    design, means = model.design, estimate.means.copy()
    inside = means[design.products]
    explained = sum(each.values[design.codes[name]] for name, each in model.factors.items() if each.measured)
    own = inside - inside.groupby(list(design.codes.values())).transform("mean")
    means[design.products] = inside.mean() + explained + own * model.factors[factor].against_cells

    def settles(people: int, products: int, rng: np.random.Generator) -> bool:
        rated = crowd.rate(people, means.to_numpy() / unit, np.eye(products), rng)
        again = replace(
            estimate,
            products=estimate.products[rated.tasted],
            ratings=rated,
            weight=np.ones(people),
            adjusted=adjusted_means(rated),
        )
        return grade(FactorModel(design, again).probabilities[factor]) == SHOWN

    return settles


def _attribute_trial(graded: Graded, real: list[str], estimate: Liking, crowd: Crowd, unit: float) -> Trial:
    """New products, on which the `real` families act as they seem to. The first of them is to be shown."""
    leads = [lead for lead in graded.families if lead not in (*graded.designed, *graded.indistinct)]
    leads = list(dict.fromkeys([*real, *leads]))[:MOST_FAMILIES]
    scores = family_scores(graded.values, {lead: graded.families[lead] for lead in leads}).to_numpy()
    means, acting = (estimate.means - estimate.means.mean()).to_numpy() / unit, scores[:, : len(real)]
    slopes = np.linalg.lstsq(acting, means)[0]
    scatter = np.sum((means - acting @ slopes) ** 2) / max(len(means) - len(real) - 1, 1)
    misfit = np.sqrt(max(scatter - np.diag(estimate.adjusted.pooled.matrix).mean() / unit**2, 0))

    def settles(people: int, products: int, rng: np.random.Generator) -> bool:
        blends = _blends(products, len(scores), rng)
        values = blends @ scores
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        market = values[:, : len(real)] @ slopes + misfit * rng.normal(size=products)
        rated = crowd.rate(people, market, blends, rng)
        fit = adjusted_means(rated)
        return (
            grade(search(fit.means, fit, values[rated.tasted], (FIRST_DRIVER, FURTHER_DRIVER)).get(0))
            == SHOWN
        )

    return settles


def _simulated(
    settles: Trial,
    fitted: Fitted,
    product_times: tuple[int, ...],
    trials: int,
    progress: Progress,
) -> pd.DataFrame:
    """Rows rise by people, and then by products, which add no servings."""
    people, products = len(np.unique(fitted.ratings.consumer)), int(fitted.ratings.tasted.sum())
    sizes = list(
        product(
            sorted({min(people * times, MOST_PEOPLE) for times in TIMES}),
            sorted({min(products * times, max(products, MOST_PRODUCTS)) for times in product_times}),
        )
    )
    settled = np.zeros(len(sizes))
    for done, (row, trial) in enumerate(product(range(len(sizes)), range(trials))):
        progress(done / (len(sizes) * trials), "Simulating {:,} people and {} products".format(*sizes[row]))
        # A trial has the same products for any number of people, so that luck does not bend the lines.
        settled[row] += settles(*sizes[row], fitted.rng(f"next panel {trial}"))
    low, high = wilson(settled / trials, np.full(len(sizes), trials))
    figures = {PROBABILITY: 100 * settled / trials, LOW: 100 * low, HIGH: 100 * high}
    return pd.DataFrame(sizes, columns=[PEOPLE, PRODUCTS]).assign(**figures)
