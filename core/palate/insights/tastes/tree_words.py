"""The sentences on the cluster tree."""

import numpy as np
import pandas as pd

from palate.insights.phrasing import named
from palate.models.fitted import Fitted

NODE_NOTE = (
    "Unseen pairs wrong is the error of one ranker for the whole cluster, on hidden ratings. Disagreement is "
    "the share of its judgments that go against its majority; pairs that were judged only once cannot "
    "disagree, and make it look small."
)


def node_sentence(row: pd.Series) -> str:
    """Describe one cluster of the tree, from its row of `node_table`."""
    error = row["Unseen pairs wrong (%)"]
    tested = "" if np.isnan(error) else f" Its ranker gets {error:.0f}% of their unseen pairs wrong."
    return (
        f"{row['Cluster']}: {row['People']:,} people, whose favourite is {named(row['Favourite'])}.{tested}"
    )


def tree_note(fitted: Fitted) -> str:
    note = (
        "Each split shows its confidence: how well it recurs in other parts of the panel. It is accepted "
        f"above {fitted.settings.threshold:.2f}. Click a cluster to see its members."
    )
    beside = " The tree is a second opinion here: the segments come from the pooled model."
    return note + beside if fitted.settings.method == "pooled" else note


def similarity_note(fitted: Fitted, most: int) -> str:
    sampled = f" It shows {most} people, drawn at random." if fitted.suite.usable.sum() > most else ""
    return (
        "How alike each two people's rankers are. Real groups show as dark blocks; the order alone makes "
        f"faint ones.{sampled}"
    )


def overlap_finding(table: pd.DataFrame, agreement: float) -> str:
    if min(table.shape) == 1:
        return "Neither parts the panel." if max(table.shape) == 1 else "Only one of the two parts the panel."
    word = (
        "almost the same"
        if agreement >= 0.8
        else "partly the same"
        if agreement >= 0.3
        else "largely different"
    )
    return f"The two find {word} groups: they agree {agreement:.2f}, where 1 is fully and 0 is by chance."
