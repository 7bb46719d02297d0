"""The cluster tree of Díez et al.: its figures and picture, the similarity of rankers in its order, and how two
groupings overlap."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import nothing_to_draw
from palate.charts.labels import clipped
from palate.charts.shapes import group_colours
from palate.charts.style import ACCENT, COLOURS, GREY, plain, styled
from palate.findings.finding import Finding, non_empty
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights import sources
from palate.insights.cautions import few_judgments, sampling
from palate.insights.liking import liking
from palate.insights.tastes.report import tree_sentence
from palate.models.diez.tree import Node
from palate.models.fitted import Fitted
from palate.models.kernels import cosines
from palate.validation.scores import disagreement

MOST_SHOWN = 200
NODE_NOTE = (
    "Unseen pairs wrong is the error of one ranker for the whole cluster, on hidden ratings. Disagreement is "
    "the share of its judgments that go against its majority; pairs that were judged only once cannot "
    "disagree, and make it look small."
)
LETTER = 6.5
"""The width of a letter of a leaf's label, in pixels."""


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
    for node, errors in zip(fitted.suite.tree.walk(), fitted.accuracy.nodes, strict=True):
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
                "Favourite": _favourite(fitted, node),
            }
        )
    return pd.DataFrame(rows)


def _favourite(fitted: Fitted, node: Node) -> str:
    """By the members' mean liking, as on every other page."""
    members = np.isin(np.arange(len(fitted.weight)), node.members)
    return (
        liking(fitted.study, fitted.aspect, members).leader if members[fitted.ratings.consumer].any() else ""
    )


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


def tree_against_verdict(fitted: Fitted) -> str | None:
    """Why the tree's count of segments is not the pooled model's, and which to believe."""
    tree, pooled = fitted.suite.tree.accepted_count(), fitted.evidence.count
    if tree == pooled:
        return None
    if tree < pooled:
        return (
            f"The tree accepts fewer clusters than the pooled model's {pooled} segments. It works from each person's "
            "ranker alone, which a few ratings leave noisy, and it only ever splits in two. Believe the pooled model."
        )
    return (
        f"The tree accepts {tree} clusters, where the pooled model finds {pooled if pooled > 1 else 'no'} segments. "
        "The tree asks only whether a split recurs in other parts of the panel, and a smooth spread of tastes splits "
        "the same way each time too. The pooled model asks whether there is a gap between the groups. Believe it on "
        "whether segments exist, and take the tree's clusters as one more way to cut the panel."
    )


def tree_chart(fitted: Fitted) -> go.Figure:
    """Draw the cluster tree from left to right. A node's `customdata` is its place in the tree's `walk()`."""
    root, names = fitted.suite.tree, node_names(fitted)
    nodes, places = list(root.walk()), _places(root)
    kept = {root} | {child for node in nodes if node.cut for child in node.children}
    depth, rows = max(x for x, _ in places.values()), sum(not node.children for node in nodes)
    figure = go.Figure([_branches(nodes, places, cut) for cut in (True, False)])
    colours = group_colours(fitted.names)
    texts = [f"{clipped(names[node])} · {len(node.members):,}" for node in nodes]
    x, y = np.array([places[node] for node in nodes]).T
    figure.add_scatter(
        x=x,
        y=y,
        mode="markers+text",
        marker={
            "size": [12 + 22 * np.sqrt(len(node.members) / len(root.members)) for node in nodes],
            "color": [colours.get(names[node], ACCENT) if node in kept else GREY for node in nodes],
            "opacity": 1,
        },
        unselected={"marker": {"opacity": 0.55}},
        text=list(map(plain, texts)),
        textposition=["top center" if node.children else "middle right" for node in nodes],
        customdata=list(range(len(nodes))),
        hovertemplate="%{text} people<br>Click for its figures and members<extra></extra>",
        cliponaxis=False,
        showlegend=False,
    )
    for node in nodes:
        if node.children and node.confidence is not None:
            across, down = places[node]
            words = f"{split_outcome(node)}<br>{node.confidence:.2f}"
            style = {"xanchor": "left", "xshift": 4, "showarrow": False, "align": "left", "font_size": 12}
            figure.add_annotation(x=across + 0.5, y=down, text=words, **style)
    return styled(
        figure,
        max(340, 70 + 42 * rows),
        xaxis={"visible": False, "range": [-0.4, depth + 0.1], "fixedrange": True},
        margin_r=30
        + LETTER * max(len(text) for text, node in zip(texts, nodes, strict=True) if not node.children),
        yaxis={"visible": False, "range": [rows - 0.5, -0.6], "fixedrange": True},
    )


def _places(root: Node) -> dict[Node, tuple[float, float]]:
    """Leaves take a row each, and a parent lies midway between its children."""
    places: dict[Node, tuple[float, float]] = {}
    leaves = [node for node in root.walk() if not node.children]

    def place(node: Node, depth: int) -> float:
        row = float(np.mean([place(child, depth + 1) for child in node.children] or leaves.index(node)))
        places[node] = (depth, row)
        return row

    place(root, 0)
    return places


def _branches(nodes: list[Node], places: dict[Node, tuple[float, float]], cut: bool) -> go.Scatter:
    corners: list[tuple[float | None, float | None]] = []
    for node in nodes:
        if node.children and node.cut == cut:
            (x, y), (first, second) = places[node], (places[child][1] for child in node.children)
            corners += [(x, y), (x + 0.5, y), (None, None)]
            corners += [(x + 1, first), (x + 0.5, first), (x + 0.5, second), (x + 1, second), (None, None)]
    return go.Scatter(
        x=[x for x, _ in corners],
        y=[y for _, y in corners],
        mode="lines",
        line={"color": ACCENT, "width": 2.5} if cut else {"color": GREY, "width": 1.5, "dash": "dot"},
        name="Split made" if cut else "Split rejected",
        hoverinfo="skip",
    )


def similarity_chart(similarity: pd.DataFrame) -> go.Figure:
    """`similarity` is `clusters.similarity`: groups show as blocks on the diagonal."""
    if len(similarity) < 2:
        return nothing_to_draw("Fewer than two people have a ranker.")
    ids = [plain(name) for name in similarity.index]
    heatmap = go.Heatmap(
        z=similarity.to_numpy(np.float32),
        x=ids,
        y=ids,
        zmin=-1,
        zmax=1,
        colorscale=[[0, COLOURS[5]], [0.5, "#F4F1EE"], [1, "#234E70"]],
        colorbar={"tickvals": [-1, 0, 1], "ticktext": ["Opposite", "Unrelated", "The same"], "thickness": 12},
        hovertemplate="%{y} and %{x}: %{z:.2f}<extra></extra>",
    )
    axis = {"type": "category", "showticklabels": False, "showgrid": False, "constrain": "domain"}
    return styled(
        go.Figure(heatmap),
        340,
        xaxis=axis | {"title": "People, in the tree's order"},
        yaxis=axis | {"autorange": "reversed", "scaleanchor": "x"},
        margin_t=20,
    )


def cluster_tree(subject: Subject) -> Finding:
    analysis = subject.analysis
    return Finding(
        "Cluster tree",
        tree_sentence(analysis),
        non_empty(tree_against_verdict(analysis)),
        cautions=non_empty(few_judgments(analysis)),
        notes=non_empty(tree_note(analysis), sources.of_tree(analysis), sampling(analysis), NODE_NOTE),
        figure=partial(tree_chart, analysis),
        tables={"Cluster tree": node_table(analysis)},
    )


def members(subject: Subject) -> Finding:
    return Finding(
        "Members",
        "This is everyone's group, and how surely they belong to it, given their ratings.",
        tables={"Members": member_table(subject.analysis)},
    )
