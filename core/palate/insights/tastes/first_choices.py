"""Whose first choice each product is, or each level of a factor: as counted, and as the pooled model predicts."""

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.shares import tastings
from palate.models.fitted import Fitted
from palate.stats.significance import ratio
from palate.study.rating_scale import scale_changes
from palate.study.scale_use import normalised


def counted(fitted: Fitted, level: Ints) -> tuple[Floats, int]:
    """By level, the share of people who rated its products highest on average, with ties split; and their number.

    Args:
        level: of each of the study's products, from 0; -1 for those that do not count.
    """
    ratings, aspect = fitted.ratings, fitted.aspect
    rescale = scale_changes(fitted.study.rated(aspect), aspect)
    rows = pd.DataFrame({"person": ratings.consumer, "level": level[ratings.product]})
    rows["value"] = normalised(ratings)[0] if rescale else ratings.value
    means = rows[rows["level"] >= 0].groupby(["person", "level"])["value"].mean().round(10)
    best = means[means == means.groupby("person").transform("max")]
    votes = 1 / best.groupby("person").transform("size")
    people = best.index.get_level_values("person").nunique()
    return np.bincount(best.index.get_level_values("level"), votes, level.max() + 1) / max(people, 1), people


def predicted(fitted: Fitted, level: Ints) -> Floats:
    """The same shares if people tasted the same products again."""
    plausible, ratings = Plausible.of(fitted), fitted.ratings
    theirs = np.isin(ratings.consumer, plausible.people)
    served = np.zeros((len(plausible.people), len(level)))
    served[np.searchsorted(plausible.people, ratings.consumer[theirs]), ratings.product[theirs]] = 1
    members = (level[:, None] == np.arange(level.max() + 1)).astype(float)
    counts = served @ members
    means = (ratio((each * served) @ members, counts) for each in tastings(plausible))
    best = np.concatenate([np.nan_to_num(each, nan=-np.inf).argmax(axis=1) for each in means])
    return np.bincount(best, minlength=members.shape[1]) / len(best)


def among_the_best(fitted: Fitted, beaten: float) -> Floats:
    """By tasted product, the share of people who would rate it above that share of the tasted products."""
    drawn = (ratings[:, fitted.ratings.tasted] for ratings in tastings(Plausible.of(fitted)))
    return np.mean(
        [(each > np.quantile(each, beaten, axis=1, keepdims=True)).mean(axis=0) for each in drawn], axis=0
    )
