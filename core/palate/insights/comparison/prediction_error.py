"""How well an analysis predicts ratings that it was not shown."""

import numpy as np
import pandas as pd

from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

ERROR = "Error (%)"
MODEL_NAMES = {
    "pooled": "Pooled model",
    "segment": "Segment's taste",
    "map": "2-D map",
    "personal": "Own ranker alone",
    "market": "Market's taste",
    "means": "Product means",
}


def error_table(fitted: Fitted) -> pd.DataFrame:
    """Held-out pair error with its 95% interval. It is empty where nothing could be held out."""
    rows = [
        (name, errors.percent, errors.percent - errors.margin, errors.percent + errors.margin)
        for model, name in MODEL_NAMES.items()
        if (errors := fitted.accuracy.models[model]).pairs.any()
        and (model != "segment" or (fitted.n_segments > 1 and not fitted.accuracy.working_gain))
    ]
    table = pd.DataFrame(rows, columns=["Model", ERROR, LOW, HIGH])
    return table.assign(**{LOW: np.maximum(table[LOW], 0), HIGH: np.minimum(table[HIGH], 100)})
