"""How often each method was right, how sure that figure is, and what it says."""

import pandas as pd
from scipy.stats import binomtest

GUESS = "Always the largest class"
_LEVEL = 0.05


def accuracy_table(right: pd.DataFrame) -> pd.DataFrame:
    """Each method's percent of curves right, with Clopper and Pearson's interval. `right` is curves by methods.

    `against_chosen` compares a method with the first one on the same curves, by McNemar's exact test.
    """
    chosen = right.iloc[:, 0]
    rows: list[tuple[object, ...]] = []
    for _, hits in right.items():
        low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci()
        wins, losses = int((hits & ~chosen).sum()), int((chosen & ~hits).sum())
        clear = wins != losses and binomtest(wins, wins + losses).pvalue < _LEVEL
        verdict = ("better" if wins > losses else "worse") if clear else "no clear difference"
        rows.append(
            (100 * hits.mean(), 100 * low, 100 * high, hits.sum(), len(hits), verdict if rows else "")
        )
    columns = ["accuracy", "low", "high", "right", "curves", "against_chosen"]
    return pd.DataFrame(rows, index=right.columns.rename("method"), columns=columns)


def finding(table: pd.DataFrame, cross_validated: bool) -> str:
    """The headline of an accuracy table. It holds none of the user's text."""
    chosen, others = table.iloc[0], table["against_chosen"].iloc[1:]
    which = "curves, each held out in turn," if cross_validated else "test curves"
    sentence = (
        f"{table.index[0]} put {chosen['right']} of {chosen['curves']} {which} in the right class: "
        f"{chosen['accuracy']:.0f}% (95% interval {chosen['low']:.0f}% to {chosen['high']:.0f}%)."
    )
    if others[GUESS] != "worse":
        sentence += " That is not clearly better than always naming the largest class, so do not rely on it."
    better = others.index[others == "better"].difference([GUESS])
    return sentence + (f" {' and '.join(better)} did clearly better." if len(better) else "")
