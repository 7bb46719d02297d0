"""The ANOVA of the products, and the plain means that people check against their old tool."""

import numpy as np
import pandas as pd

from palate.insights.liking import liking
from palate.stats import cluster_robust
from palate.stats.anova import FTest, item_test
from palate.stats.significance import HIGH, LOW
from palate.study.rating_scale import top_box
from palate.study.study import Study

MEAN, PEOPLE, TOP_TWO = "Mean", "People", "Top two boxes (%)"
BOXES = "Top two are"


def product_test(study: Study, aspect: str | None = None) -> FTest:
    """Test the products by ANOVA: within sittings or, where none holds two products, within or between people.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        F, its degrees of freedom and its p-value.
    """
    estimate = liking(study, aspect)
    ratings = estimate.ratings
    product, person = (
        np.unique(each, return_inverse=True)[1] for each in (ratings.product, ratings.consumer)
    )
    for group in (ratings.sitting, person, np.zeros_like(person)):
        if (test := item_test(group, product, person, ratings.value, estimate.weight[ratings.consumer])).df:
            break
    return test


def plain_means(study: Study, aspect: str) -> pd.DataFrame:
    """A row per tasted product, in the league's order. Every serving is one rating, and intervals count people."""
    estimate = liking(study, aspect)
    rated = study.rated(aspect)
    rated = rated[rated["consumer"].isin(study.consumers.index[np.unique(estimate.ratings.consumer)])]
    product, weight = estimate.products.get_indexer(pd.Index(rated["product"])), study.weight_of(rated)
    consumer, value = pd.factorize(rated["consumer"])[0], rated[aspect].to_numpy(float)
    plain = cluster_robust.means(product, consumer, value, weight)
    low, high = (
        np.clip(end, *(study.scales.get(aspect) or (value.min(), value.max()))) for end in plain.interval()
    )
    columns = {
        MEAN: plain.mean,
        LOW: low,
        HIGH: high,
        PEOPLE: estimate.people,
        "Ratings": np.bincount(product),
    }
    if (boxes := top_box(study, aspect)[0]) is not None:
        liked = cluster_robust.means(product, consumer, (value >= boxes.liked).astype(float), weight)
        names = [TOP_TWO, f"Top two, {LOW}", f"Top two, {HIGH}"]
        columns |= dict(zip(names, 100 * np.array([liked.mean, *liked.share_interval()]), strict=True))
        columns[BOXES] = np.full(len(plain.mean), boxes.top)
    return pd.DataFrame(columns, estimate.products).loc[estimate.order]
