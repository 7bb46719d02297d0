"""How likely the league's leader is to be the best liked product."""

import numpy as np

from palate.insights.league.standings import MEAN, League
from palate.stats.significance import HIGH

DRAWS = 4000


def chance_of_leading(league: League) -> float:
    """The means are first drawn toward each other by the share of their spread that is noise, as the highest of
    many owes some of its lead to luck. NaN where they have no intervals."""
    means = league.table[MEAN].to_numpy()
    noise = ((league.table[HIGH].to_numpy() - means) / 1.96) ** 2
    if len(means) < 2 or np.isnan(noise).all():
        return np.nan
    noise = (
        np.nan_to_num(noise, nan=np.nanmax(noise)) * len(means) / (len(means) - 1)
    )  # they are about their mean
    real = max(means.var(ddof=1) - noise.mean(), 1e-12)
    kept = real / (real + noise)
    centres = kept * (means - means.mean())
    draws = np.random.default_rng(0).normal(centres, np.sqrt(kept * noise), (DRAWS, len(means)))
    return float(np.mean(draws.argmax(axis=1) == 0))
