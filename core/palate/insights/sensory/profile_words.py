"""The sentences on what the gaps in a trained panel's design cost."""

import pandas as pd

from palate.errors import counted


def design_costs(scores: pd.DataFrame) -> list[str]:
    counts = scores.groupby(["expert", "product"]).count()
    cells = len(counts.index.unique("expert")) * len(counts.index.unique("product")) * counts.shape[1]
    given, costs = counts.to_numpy()[counts.to_numpy() > 0], []
    if missing := cells - len(given):
        costs.append(
            f"{counted(missing, 'cell')} of assessor, product and attribute {'is' if missing == 1 else 'are'} empty "
            f"({missing / cells:.1%}). Means allow for who was absent, and the tests lose those degrees of freedom."
        )
    if given.max() == 1:
        costs.append(
            "There is one replicate, so repeatability and each assessor's discrimination cannot be checked."
        )
    elif given.min() < given.max():
        costs.append(
            f"Replicates are unequal ({given.min()} to {given.max()}). Each assessor counts alike, so the tests are "
            "approximate, and a mean may differ a little from the plain one."
        )
    return costs
