"""How many people it takes to show a difference between two products."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy import stats

from palate.arrays import Floats, Ints
from palate.errors import InputError
from palate.stats.two_way import two_way
from palate.study.study import Study

MOST_PEOPLE = 1_000_000


@dataclass(frozen=True)
class PanelSize:
    """The people needed for a two-sided paired t test.

    Attributes:
        spread: the standard deviation of one person's difference between two products.
        worth: the share of a full comparison of two products that one person gives; 1 if all taste everything.
    """

    difference: float
    spread: float
    power: float
    alpha: float
    worth: float = 1.0

    def chance(self, people: Ints | int) -> Floats:
        """That a panel of this size shows the difference."""
        freedom = np.asarray(people) - 1
        shift = self.difference / self.spread * np.sqrt(np.asarray(people) * self.worth)
        critical = stats.t.isf(self.alpha / 2, freedom)
        return stats.nct.sf(critical, freedom, shift) + stats.nct.sf(critical, freedom, -shift)

    @property
    def consumers(self) -> int:
        return bisect_left(
            range(MOST_PEOPLE + 1), True, 2, key=lambda people: bool(self.chance(people) >= self.power)
        )

    @property
    def finding(self) -> str:
        return (
            f"{self.consumers:,} people have a chance of {100 * self.power:g}% to show a difference of "
            f"{self.difference:g} between two products."
        )

    @property
    def note(self) -> str:
        return (
            f"That is for a two-sided test at {100 * self.alpha:g}% of one pair chosen beforehand, where a person's "
            f"difference between the two has a spread of {self.spread:.3g}."
        )


def panel_size(
    difference: float,
    spread: float,
    power: float = 0.8,
    alpha: float = 0.05,
    tasted: tuple[int, int] | None = None,
) -> PanelSize:
    """`tasted` is (k, n) where each person tastes k of n products in a balanced plan."""
    for name, value in (("difference", difference), ("spread", spread)):
        if not 0 < value < np.inf:
            raise InputError(f"The {name} must be a number above 0, in rating points. It is {value:g}.")
    if not 0 < alpha < power < 1:
        raise InputError(
            f"A power of {power:g} at a level of {alpha:g} cannot be planned for. Both lie between 0 and 1, the "
            "power higher, as in 0.8 and 0.05."
        )
    some, products = tasted or (2, 2)
    if not 2 <= some <= products:
        raise InputError(f"People cannot compare {some} of {products} products. Give from 2 to all of them.")
    size = PanelSize(difference, spread, power, alpha, (some - 1) / (products - 1))
    if difference / spread > 1000:
        raise InputError("The difference is over a thousand times the spread. Give both in rating points.")
    if size.consumers > MOST_PEOPLE:
        raise InputError(
            f"Not even {MOST_PEOPLE:,} people would show so small a difference. Give a larger one."
        )
    return size


def spread_of(study: Study, aspect: str | None = None) -> float:
    """The spread of one person's difference between two products, pooled over all pairs within sessions.

    Where each person tasted one product it is that of two people's difference, which plans the people per product.
    """
    ratings = study.coded(aspect)
    product = np.unique(ratings.product, return_inverse=True)[1]
    alone = ratings.sitting_sizes.max() == 1
    fit = two_way(ratings.sitting * (not alone), product, ratings.value)
    if fit.freedom < 1 or np.allclose(fit.residuals, 0):
        raise InputError(
            "This study's ratings do not show how much people disagree. Give the spread instead."
        )
    return float(np.sqrt(2 * (fit.residuals @ fit.residuals) / fit.freedom))
