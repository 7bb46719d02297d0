"""The chance that a larger panel would settle the segments or the drivers, from panels simulated after this one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError
from palate.insights.drivers.driver_search import MOST_FAMILIES, Grade, Terms, links
from palate.insights.drivers.graded import MARKET, Graded, grade
from palate.insights.drivers.regression import Response
from palate.models.fitted import Fitted
from palate.models.pooled.estimate import estimate, interaction_is_confounded
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.power import own_noise
from palate.models.pooled.verdict import weigh
from palate.progress import Progress, silent
from palate.stats.significance import HIGH, LOW, wilson
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised

PEOPLE, PRODUCTS, CHANCE = "People", "Products", "Chance (%)"
TIMES = (1, 2, 3)
"""The panels tried are these multiples of this one, in people and in products."""
MOST_PEOPLE, MOST_PRODUCTS = 600, 40
SEGMENT_TRIALS, DRIVER_TRIALS = 16, 100
IN_SEGMENTS = 0.9
"""Where only a spread of tastes was seen, supposed segments carry this share of its widest direction."""
ENOUGH = 80


@dataclass(frozen=True, eq=False)
class Chances:
    """`table` has a row for each size of panel. `premise` is what was supposed, and `aim` what counts as settled."""

    table: pd.DataFrame
    premise: str
    aim: str
    trials: int
    tastings: int
    cautions: tuple[str, ...] = ()

    @property
    def finding(self) -> str:
        now = self.table.iloc[0]
        opening = f"{self.premise}, {_size(now)} have a chance of {_about(now[CHANCE])} to {self.aim}"
        if now[CHANCE] >= ENOUGH:
            return f"{opening}. A larger panel is not needed for that."
        enough = self.table[self.table[CHANCE] >= ENOUGH]
        best = enough.iloc[0] if len(enough) else self.table.iloc[int(self.table[CHANCE].argmax())]
        if best[CHANCE] <= now[HIGH] and not len(enough):
            return f"{opening}. No panel up to {_size(self.table.iloc[-1])} would clearly do better."
        return f"{opening}. With {_size(best)} it is {'' if len(enough) else 'still only '}{_about(best[CHANCE])}."

    @property
    def note(self) -> str:
        return (
            f"Each point is {self.trials} simulated panels with this study's noise, judged as Palate judges a real "
            f"one. Each person tastes {self.tastings} products, and new products vary as the tasted ones do."
        )


def _about(percent: float) -> str:
    return (
        "over 90%" if percent > 92.5 else "under 10%" if percent < 7.5 else f"about {5 * round(percent / 5)}%"
    )


def _size(row: pd.Series) -> str:
    return f"{row[PEOPLE]:,.0f} people and {row[PRODUCTS]:.0f} products"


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


def segment_chances(fitted: Fitted, progress: Progress = silent, trials: int = SEGMENT_TRIALS) -> Chances:
    """The segments supposed are those found; else two along the widest spread of tastes; else two strong ones."""
    crowd, tasted = Crowd.like(fitted), fitted.ratings.tasted
    premise, pooled = "If the segments are as they seem", fitted.suite.pooled
    if len(crowd.tastes.shares) == 1:
        values, vectors = np.linalg.eigh(crowd.tastes.within)
        premise, carried = "If the main difference in taste is really two segments", IN_SEGMENTS * values[-1]
        step = np.sqrt(carried)
        if not fitted.evidence.tastes_differ:
            premise = "If there are two strong segments"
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
    return Chances(table, premise, "find them", trials, crowd.tastings)


def driver_chances(fitted: Fitted, progress: Progress = silent, trials: int = DRIVER_TRIALS) -> Chances:
    """The driver supposed is the first that is only likely, or else the market's strongest."""
    ratings, graded = fitted.ratings, grade(fitted.study, fitted.ratings)
    rows = graded.by_family[graded.by_family["group"] == MARKET].set_index("family")
    rows = rows[rows["direction"] != "middle"].sort_values("chance").head(MOST_FAMILIES)
    if rows.empty:
        raise InputError("This study has no descriptors whose link to liking can be measured. Add some.")
    lead = str(next(iter(rows.index[rows["grade"] == Grade.likely.name]), rows.index[0]))
    scores, designed = _family_scores(graded, list(rows.index)), rows.index.isin(graded.designed)
    target = list(rows.index).index(lead)
    real = [target, *(int(at) for at in np.flatnonzero(rows["grade"] == Grade.shown.name) if at != target)]
    slopes, misfit = _links(ratings, scores[:, real])
    crowd, fixed = Crowd.like(fitted), bool(designed[target])

    def settles(people: int, products: int, rng: np.random.Generator) -> bool:
        blends = np.eye(products) if fixed else _blends(products, len(scores), rng)
        values = blends @ scores
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        market = values[:, real] * scores[:, real].std(axis=0) @ slopes + (not fixed) * misfit * rng.normal(
            size=products
        )
        rated = crowd.rate(people, market, blends, rng)
        terms = Terms(values, designed, rated.tasted)
        found = links(Response(rated, rated.centred(rated.value), np.ones(people, bool)), [], terms, rng)
        return any(link.family == target and link.grade == Grade.shown for link in found)

    table = _simulated(settles, fitted, TIMES[:1] if fixed else TIMES, trials, progress)
    caution = f'"{lead}" is only the best of several leads, so it may well matter less than it seems, or not at all.'
    cautions = (caution,) if rows["grade"][lead] == Grade.unclear.name else ()
    return Chances(
        table, f'If "{lead}" matters as much as it seems', "show it", trials, crowd.tastings, cautions
    )


def _family_scores(graded: Graded, leads: list[str]) -> Floats:
    """Tasted products by families: a designed factor itself, and else the mean of the standardised members."""
    standard = (graded.values - graded.values.mean()) / graded.values.std(ddof=0)
    signs = [
        pd.Series({lead: 1} | ({} if lead in graded.designed else graded.families[lead])) for lead in leads
    ]
    return np.column_stack([standard[each.index] @ each / len(each) for each in signs])


def _links(ratings: Ratings, scores: Floats) -> tuple[Floats, float]:
    """The market's slopes on these scores, and the spread of the products around them beyond the panel's luck."""
    response = Response(ratings, normalised(ratings)[0], np.ones(ratings.shape[0], bool))
    terms = np.zeros((ratings.shape[1], scores.shape[1]))
    terms[ratings.tasted] = scores
    rated = response.times > 0
    design, means = response.design(terms)[rated], response.means[rated]
    slopes = np.linalg.lstsq(design, means)[0]
    scatter = np.sum((means - design @ slopes) ** 2) / max(response.freedom - len(slopes), 1)
    luck = np.var(response.personal()) * np.mean(1 / response.times[rated])
    return slopes, float(np.sqrt(np.maximum(scatter - luck, 0)))


def _simulated(
    settles: Callable[[int, int, np.random.Generator], bool],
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
    figures = {CHANCE: 100 * settled / trials, LOW: 100 * low, HIGH: 100 * high}
    return pd.DataFrame(sizes, columns=[PEOPLE, PRODUCTS]).assign(**figures)
