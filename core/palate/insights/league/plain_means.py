"""The figures that people check against their old tool: raw means, Tukey letters and top-two-box shares."""

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.stats import cluster_robust
from palate.stats.significance import HIGH, LOW, letters, told_apart
from palate.stats.two_way import two_way
from palate.study.rating_scale import top_box
from palate.study.study import Study

TOP_TWO, TUKEY = "Top two boxes (%)", "Tukey letters"


def raw_means(study: Study, aspect: str) -> tuple[pd.DataFrame, list[str]]:
    """A row per tasted product, highest mean first, and notes on how to read the columns."""
    rated = study.rated(aspect)
    tasted, product = np.unique(
        study.products.index.get_indexer(pd.Index(rated["product"])), return_inverse=True
    )
    consumer, value = pd.factorize(rated["consumer"])[0], rated[aspect].to_numpy(float)
    raw = cluster_robust.means(product, consumer, value)
    low, high = raw.interval()
    tukey, tukey_note = _tukey(consumer, product, value, raw.mean)
    columns = {"Mean": raw.mean, LOW: low, HIGH: high, "Ratings": raw.rows, "Consumers": raw.people, **tukey}
    top, top_note = top_box(study, aspect)
    if top is not None:
        liked = cluster_robust.means(product, consumer, (value >= top - 1).astype(float))
        names = [TOP_TWO, f"Top two, {LOW}", f"Top two, {HIGH}"]
        columns |= dict(zip(names, 100 * np.array([liked.mean, *liked.share_interval()]), strict=True))
    table = pd.DataFrame(columns, index=study.products.index[tasted].rename("Product"))
    return table.sort_values("Mean", ascending=False, kind="stable"), [tukey_note, top_note]


def _tukey(consumer: Ints, product: Ints, value: Floats, raw: Floats) -> tuple[dict[str, np.ndarray], str]:
    """The columns of Tukey's test, and a note."""
    fit, model = two_way(consumer, product, value), "consumer and product"
    if fit.block.any():
        consumer = np.zeros_like(consumer)
        fit, model = (
            two_way(consumer, product, value),
            "product alone, as different people tasted different products",
        )
    if min(fit.freedom, fit.rank) < 1:
        return {}, "There are too few ratings for Tukey letters."
    means = fit.effects + np.mean(np.bincount(consumer, value - fit.effects[product]) / np.bincount(consumer))
    order = np.argsort(-means, kind="stable")
    apart = told_apart(means, fit.inverse * (fit.residuals @ fit.residuals) / fit.freedom, fit.freedom)
    groups = letters(apart[np.ix_(order, order)])
    if groups is None:
        return {}, "There are no Tukey letters: this many products would need more than the alphabet has."
    columns: dict[str, np.ndarray] = {TUKEY: np.array(groups)[np.argsort(order)]}
    note = f"Products that share a Tukey letter do not differ at the 5% level in an ANOVA by {model}."
    if np.abs(means - raw).max() > 1e-9 * np.abs(value).max():
        columns = {"Least-squares mean": means} | columns
        note += " The letters compare least-squares means, which allow for who tasted what."
    return columns, note
