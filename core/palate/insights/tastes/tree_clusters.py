"""The cluster tree's figures, the similarity matrix in its order, and how two groupings overlap."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from palate.insights.tastes.tree_words import overlap_finding
from palate.models.diez.tree import Node
from palate.models.fitted import Fitted
from palate.models.kernels import cosines
from palate.validation.scores import disagreement

MOST_SHOWN = 200


@dataclass(frozen=True, eq=False)
class Overlap:
    """`table` counts people by both groupings. `agreement` is the adjusted Rand index."""

    table: pd.DataFrame
    agreement: float
    finding: str


def node_names(fitted: Fitted) -> dict[Node, str]:
    """A cluster is called by its path from the root (A, B, A.A, ...), or by its name as a segment."""
    tree = fitted.suite.tree
    names = {tree: ""}
    for node in tree.walk():
        names |= {child: f"{names[node]}{letter}" for child, letter in zip(node.children, "AB", strict=False)}
    names = {node: f"Cluster {'.'.join(path)}" if path else "Everyone" for node, path in names.items()}
    if fitted.settings.method == "tree" and fitted.n_segments > 1:
        names |= dict(zip(tree.clusters(), fitted.names, strict=True))
    return names


def node_table(fitted: Fitted) -> pd.DataFrame:
    """A row for each node, in the order of the tree's `walk()`."""
    ratings, judgments, names = fitted.ratings, fitted.ratings.judgments, node_names(fitted)
    rows = []
    for node, errors, scores in zip(
        fitted.suite.tree.walk(), fitted.accuracy.nodes, fitted.suite.node_scores, strict=True
    ):
        theirs = judgments.where(np.isin(ratings.consumer[judgments.better], node.members))
        against, once = disagreement(ratings.product[theirs.better], ratings.product[theirs.worse])
        rows.append(
            {
                "Cluster": names[node],
                "People": len(node.members),
                "Judgments": len(theirs),
                "Its split": split_outcome(node),
                "Confidence": np.nan if node.confidence is None else node.confidence,
                "Unseen pairs wrong (%)": errors.percent,
                "Give or take": errors.margin,
                "Disagreement (%)": against,
                "Judged once (%)": once,
                "Favourite": fitted.study.products.index[scores.argmax()],
            }
        )
    return pd.DataFrame(rows)


def member_table(fitted: Fitted) -> pd.DataFrame:
    """Everyone, with their segment, their cluster in the tree, and their demographics."""
    table = pd.DataFrame({"Consumer": fitted.study.consumers.index, "Segment": fitted.membership.array})
    if (probability := fitted.segmentation.probability) is not None:
        table["Probability"] = probability[np.arange(len(table)), fitted.suite.labels]
    table["Cluster in the tree"] = tree_clusters(fitted).array
    given = fitted.study.consumers.rename(columns={name: f"{name} (as given)" for name in table})
    return table.join(given, on="Consumer")


def split_outcome(node: Node) -> str:
    if not node.children:
        return "Not tried"
    return "Accepted" if node.accepted else "Forced" if node.cut else "Rejected"


def similarity(fitted: Fitted) -> pd.DataFrame:
    """Cosines between people's rankers, in the tree's order; of a sample where there are many."""
    suite = fitted.suite
    order = np.concatenate([node.members for node in suite.tree.walk() if not node.children])
    order = order[suite.usable[order]]
    order = order[np.sort(fitted.rng("similarity").permutation(len(order))[:MOST_SHOWN])]
    ids = fitted.study.consumers.index[order]
    return pd.DataFrame(cosines(suite.weights[order], suite.weights[order]), ids, ids.rename(None))


def tree_clusters(fitted: Fitted, kernel: str | None = None) -> pd.Series:
    """Each consumer's cluster in the analysis's tree, or in one grown under another kernel."""
    tree, settings = fitted.suite.tree, fitted.settings
    names = [node_names(fitted)[leaf] for leaf in tree.clusters()]
    if kernel not in (None, settings.kernel):
        other = replace(fitted.training, settings=replace(settings, kernel=kernel or settings.kernel))
        tree = other.splitter().grow(
            settings.threshold, settings.segments if settings.method == "tree" else None
        )
        names = [f"{kernel} {number + 1}" for number in range(len(tree.clusters()))]
    return pd.Series(
        pd.Categorical.from_codes(tree.labels(), pd.Index(names), ordered=True), fitted.study.consumers.index
    )


def overlap(rows: pd.Series, columns: pd.Series) -> Overlap:
    from sklearn.metrics import adjusted_rand_score  # slow to load

    table = (
        pd.crosstab(rows, columns, rownames=["Group"])
        .rename(columns=str, index=str)
        .rename_axis(columns=None)
    )
    agreement = float(adjusted_rand_score(*(pd.factorize(each)[0] for each in rows.align(columns, "inner"))))
    return Overlap(table, agreement, overlap_finding(table, agreement))
