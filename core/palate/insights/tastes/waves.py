"""What changed between two waves: each product's liking, and then each group's size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.tastes.changes import change_table
from palate.insights.tastes.newcomers import Frozen, Newcomers
from palate.models.fitted import Fitted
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
            pd.DataFrame(
                100 * frozen.probability(each.where(steady[each.product]), spread), columns=fitted.names
            ).dropna()
            for each, spread in ((fitted.ratings, None), (new.ratings, new.spread))
        )
        if min(len(then), len(now)) > 1:
            groups = change_table(
                then.mean(), now.mean(), np.hypot(then.sem(), now.sem()), min(len(then), len(now)) - 1
            )
    return Waves(new.changes, new.moved, groups.rename_axis("Group"), new.warnings)
