"""What changed between two waves: each product's liking, and then each group's size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.insights.tastes.changes import change_table
from palate.insights.tastes.newcomers import Frozen, Newcomers
from palate.models.fitted import Fitted
from palate.stats.cluster_robust import Means, means
from palate.study.study import Study


@dataclass(frozen=True, eq=False)
class Waves:
    """Tables have `BEFORE`, `AFTER` and the `CHANGE`, with its 95% interval and Holm-corrected p-value.

    Attributes:
        products: mean liking, in rating points; no rows where the scales differ.
        moved: the products that changed by more than the typical one did. People are typed without them.
        groups: sizes in percent, from summed probabilities; no rows for one market.
    """

    products: pd.DataFrame
    moved: list[str]
    groups: pd.DataFrame
    warnings: list[str]


def waves(fitted: Fitted, later: Study) -> Waves:
    """Compare the waves as independent samples, which is cautious where the same people came again."""
    new = Newcomers.of(fitted, later)
    groups = pd.DataFrame()
    if fitted.n_segments > 1:
        frozen, steady = Frozen.of(fitted), new.ratings.tasted & ~new.left_out
        then, now = (
            _sizes(frozen.probability(each.where(steady[each.product]), spread), study.weight.to_numpy())
            for each, spread, study in (
                (fitted.ratings, None, fitted.study),
                (new.ratings, new.spread, later),
            )
        )
        if then and now:
            before, after = (pd.Series(each.mean, fitted.names) for each in (then, now))
            groups = change_table(
                before, after, np.hypot(then.error, now.error), np.minimum(then.people, now.people) - 1
            )
    return Waves(new.changes, new.moved, groups.rename_axis("Group"), new.warnings)


def _sizes(probability: Floats, weight: Floats) -> Means | None:
    """By group, its percent of the people who could be typed; None if they are fewer than two."""
    person, group = np.nonzero(~np.isnan(probability))
    return (
        means(group, person, 100 * probability[person, group], weight[person])
        if len(set(person)) > 1
        else None
    )
