"""The sentences on how well the models predict."""

import numpy as np
import pandas as pd

from palate.models.compared_models import BASELINE
from palate.models.fitted import Fitted

FLATTERY = (
    "These figures flatter. Pairs from one session share their ratings, so a model tested on a pair "
    "has usually been trained on both of its ends."
)
BY_ALGORITHM_1 = "The tensor SVM, g_cl and g_in were trained by Algorithm 1 of Luaces et al."


def prediction_sentence(fitted: Fitted) -> str:
    pooled, means = fitted.accuracy.models["pooled"], fitted.accuracy.models["means"]
    if np.isnan(pooled.margin):
        return "The panel is too small to test predictions on hidden ratings."
    gain = means - pooled
    sentence = f"The model orders {pooled.percent:.0f}% of unseen pairs wrongly"
    if pooled.percent + pooled.margin >= 50:
        return f"{sentence}, which is not clearly better than guessing (50%)."
    judgement = "about as well as"
    if abs(gain.percent) > gain.margin:
        judgement = "better than" if gain.percent > 0 else "worse than"
    return f"{sentence}, and so does {judgement} the product means ({means.percent:.0f}%); guessing gets 50%."


def lowest_error(table: pd.DataFrame, protocol: str, honest: bool) -> str:
    if table.empty:
        return "This panel is too small to hide any ratings from the models."
    rows = table[table["test"] == table["test"].iloc[0]].set_index("model")
    best = rows.loc[rows["error"].idxmin()]
    scope = str(table["test"].iloc[0]).lower() if honest else f"{protocol} pairs"
    lead = f"{best.name} has the lowest error on {scope}, {best['error']:.1f}%"
    rivals = rows.index[~(rows["behind_low"] > 0)].drop(best.name)
    if not honest or rivals.empty:
        return f"{lead}."
    means = ", the plain product means among them" if BASELINE in rivals else ""
    return (
        f"{lead}; {len(rivals)} of the other {len(rows) - 1} {'is' if len(rivals) == 1 else 'are'} "
        f"not significantly worse{means}."
    )
