"""How many people it takes to show a difference between two products."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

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
        each, products: each person tastes `each` of the `products`, in a plan as balanced as the panel allows.
    """

    difference: float
    spread: float
    power: float
    alpha: float
    each: int = 2
    products: int = 2

    def probability(self, people: Ints | int) -> Floats:
        """The power of the paired t test at this size: 0 where the panel is too small to link all the products."""
        from scipy import stats  # slow to load, and only a plan needs it

        people = np.asarray(people)
        # The error of the products' analysis of variance has too few degrees of freedom in a very sparse plan.
        df = np.minimum(people - 1, people * (self.each - 1) - (self.products - 1))
        comparisons = self.comparisons(people)
        linked, df = (df > 0) & (comparisons > 0), np.maximum(df, 1)
        shift, critical = (
            self.difference / self.spread * np.sqrt(comparisons),
            stats.t.isf(self.alpha / 2, df),
        )
        return np.where(linked, stats.nct.sf(critical, df, shift) + stats.nct.sf(critical, df, -shift), 0)

    def comparisons(self, people: Ints | int) -> Floats:
        """The number of people tasting both products of a pair that would be as precise as this panel.

        In balanced incomplete blocks each person gives (k − 1) / (n − 1) of a comparison. Where most pairs never
        meet, they are compared along chains of other products. With r servings of each, the plan then branches
        like a tree, which loses the share 1 / ((r − 1)(k − 1)) of that, as its effective resistance shows.
        """
        people = np.asarray(people)
        balanced = people * (self.each - 1) / (self.products - 1)
        unmet = np.maximum(1 - balanced * self.each / self.products, 0)
        branches = (people * self.each / self.products - 1) * (self.each - 1)
        return balanced * np.maximum(1 - unmet / np.maximum(branches, 1e-9), 0)

    @property
    def consumers(self) -> int:
        return bisect_left(
            range(MOST_PEOPLE + 1), True, 2, key=lambda people: bool(self.probability(people) >= self.power)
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
    """Size a panel by the power of the paired t test.

    Args:
        difference: the gap between two products to be found, in rating points.
        spread: the standard deviation of one person's difference between them, in the same points.
        power, alpha: probabilities, from 0 to 1.
        tasted: (k, n), where each person tastes k of n products in a balanced plan.

    Returns:
        The number of `consumers`.
    """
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
    size = PanelSize(difference, spread, power, alpha, some, products)
    if difference / spread > 1000:
        raise InputError("The difference is over a thousand times the spread. Give both in rating points.")
    if size.consumers > MOST_PEOPLE:
        raise InputError(
            f"Not even {MOST_PEOPLE:,} people would show so small a difference. Give a larger one."
        )
    return size


def spread_of(study: Study, aspect: str | None = None) -> float:
    """Estimate the spread of one person's difference between two products, pooled over pairs within sessions.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        A standard deviation in rating points. Where each person tasted one product it is that of two people's
        difference, which plans the people per product.
    """
    ratings = study.coded(aspect)
    product = np.unique(ratings.product, return_inverse=True)[1]
    alone = ratings.sitting_sizes.max() == 1
    fit = two_way(ratings.sitting * (not alone), product, ratings.value)
    if fit.df < 1 or np.allclose(fit.residuals, 0):
        raise InputError(
            "This study's ratings do not show how much people disagree. Give the spread instead."
        )
    return float(np.sqrt(2 * (fit.residuals @ fit.residuals) / fit.df))
