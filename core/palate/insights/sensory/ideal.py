"""The ideal profile method (Worch et al. 2013): how far each product's intensities lie from people's ideals."""

import numpy as np
import pandas as pd

from palate.stats import cluster_robust
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, two_sided
from palate.study.study import Study

GAP = "Perceived less ideal"


def with_ideals(study: Study) -> list[str]:
    return [name for name in study.intensities if name in study.ideals]


def gaps_from_ideal(study: Study) -> pd.DataFrame:
    """A row per product and attribute: the mean `GAP` in points, by Student's test on people with Holm's correction."""
    tables = []
    for name in with_ideals(study):
        if len(rows := study.ratings.dropna(subset=[name, study.ideals[name]])):
            (product, names), person = pd.factorize(rows["product"]), pd.factorize(rows["consumer"])[0]
            gaps = cluster_robust.means(
                product, person, (rows[name] - rows[study.ideals[name]]).to_numpy(), study.weight_of(rows)
            )
            low, high = gaps.interval()
            p_value = two_sided(gaps.mean / np.maximum(gaps.error, 1e-12), gaps.people - 1)
            figures = {GAP: gaps.mean, LOW: low, HIGH: high, CORRECTED: p_value}
            tables.append(pd.DataFrame({"Product": names, "Attribute": name} | figures))
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables, ignore_index=True)
    table[CORRECTED] = holm(table[CORRECTED].to_numpy())
    return table.assign(Clear=table[CORRECTED] < LEVEL)
