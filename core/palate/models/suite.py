"""The models of one analysis, trained together on one set of ratings: the whole study's, or a fold's."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.models.diez.tree import Node
from palate.models.luaces.embedding import Embedding, oriented
from palate.models.luaces.unfolding import PLANE, unfolded
from palate.models.pooled.mixture import Mixture, Posterior
from palate.models.pooled.model import PooledModel, pooled_model
from palate.models.pooled.segment_search import Search
from palate.models.pooled.working_groups import mean_tastes
from palate.models.training import Training
from palate.progress import Progress, part, silent
from palate.validation.scores import Scorer

MODELS = ("pooled", "personal", "segment", "market", "map")


@dataclass(frozen=True, eq=False)
class Suite:
    """Every model of an analysis.

    Attributes:
        usable: who preferred anything to anything. Every model gives the others the market's scores.
        features, weights: the products in the kernel's feature space, and each person's SVM there.
        eligible: who decided the tree's splits.
        node_scores: the products' scores under each node's merged ranker, in the order of `tree.walk()`.
        labels, segment_scores: the chosen segmentation, and each segment's scores for the products.
    """

    usable: Mask
    pooled: PooledModel
    features: Floats
    weights: Floats
    eligible: Mask
    tree: Node
    node_scores: Floats
    embedding: Embedding
    labels: Ints
    segment_scores: Floats

    @property
    def market(self) -> Floats:
        return self.pooled.products.market

    def score(self, model: str, consumer: Ints, product: Ints) -> Floats:
        """Liking under one of `MODELS`. A consumer numbered -1 is a stranger."""
        if model not in MODELS:
            raise InputError(f'There is no model "{model}". Choose from {listing(MODELS)}.')
        scorers: dict[str, Scorer] = {
            "pooled": self.pooled.score,
            "personal": lambda who, what: np.vecdot(self.weights[who], self.features[what]),
            "segment": lambda who, what: self.segment_scores[self.labels[who], what],
            "market": lambda _, what: self.market[what],
            "map": self.embedding.score,
        }
        return np.where(
            (consumer >= 0) & self.usable[consumer], scorers[model](consumer, product), self.market[product]
        )

    def scorers(self) -> dict[str, Scorer]:
        return {model: partial(self.score, model) for model in MODELS}

    def node_scorers(self) -> list[Scorer]:
        """Each node's ranker, which abstains for those outside the node."""
        return [
            partial(_for_members, np.isin(np.arange(len(self.usable)), node.members), scores)
            for node, scores in zip(self.tree.walk(), self.node_scores, strict=True)
        ]


def _for_members(member: Mask, scores: Floats, consumer: Ints, product: Ints) -> Floats:
    return np.where(member[consumer], scores[product], np.nan)


def train(training: Training, segments: Mixture | None, tree: Node, progress: Progress = silent) -> Suite:
    """Finish the suite around the verdict's `segments` and a grown `tree`."""
    ratings, usable = training.ratings, training.ratings.judgment_counts > 0
    pooled = pooled_model(training.estimate, ratings, segments, training.demographics)
    nodes, node_scores = list(tree.walk()), list[Floats]()
    for node in nodes:
        progress(len(node_scores) / len(nodes) / 2, "Training a ranker for each cluster")
        node_scores.append(training.merged_scores(node.members))
    if training.settings.method == "tree":
        labels, scores = tree.labels(), np.array([node_scores[nodes.index(leaf)] for leaf in tree.clusters()])
    else:
        labels, scores = pooled_groups(training, pooled, segments, training.settings.segments)
    if training.settings.optimiser == "pooled":
        embedding = pooled_map(pooled, usable)
    else:
        embedding = oriented(training.embed(progress=part(progress, 0.5, 1)), np.flatnonzero(usable))
    rankers = (training.features, training.weights, training.eligible)
    return Suite(usable, pooled, *rankers, tree, np.array(node_scores), embedding, labels, scores)


def utility_factors(pooled: PooledModel) -> tuple[Floats, Floats]:
    """Rows for people and rows for products, whose inner products are the pooled model's scores."""
    people = np.column_stack([np.ones(len(pooled.tastes)), pooled.tastes])
    return people, np.column_stack([pooled.products.market, pooled.products.coordinates])


def pooled_map(pooled: PooledModel, usable: Mask, size: int = PLANE) -> Embedding:
    return unfolded(*utility_factors(pooled), pooled.x, usable, pooled.own >= 0, size)


def retrain(training: Training, segments: int, tree: Node) -> Suite:
    """A suite on other ratings, which takes only the number of segments and the tree's shape as given."""
    search = Search(training.estimate, training.rng("segments")) if segments > 1 else None
    return train(
        training, search.whole(search.fit(segments)) if search else None, training.splitter().replay(tree)
    )


def taste_posterior(training: Training, segments: Mixture | None) -> Posterior:
    """Tastes from the ratings alone. Groups are never made from demographics, or they would differ in them."""
    found = training.estimate
    return Posterior(
        found.residuals.evidence(found.spread.noise), segments or Mixture.single(found.spread.covariance)
    )


def group_probability(training: Training, segments: Mixture | None, count: int) -> Floats:
    """Consumers by groups, under the one rule that places them: the verdict's `segments` or, for another `count`,
    a cut through the same tastes. Those with no preferences get the groups' shares."""
    usable = training.ratings.judgment_counts > 0
    if count == (len(segments.shares) if segments else 1):
        probability = taste_posterior(training, segments).membership
    else:
        cut = training.tastes.cut(count, training.rng("groups"))
        probability = cut.probability(training.estimate.residuals.posterior(training.tastes.spread))
    shares = np.eye(probability.shape[1])[probability[usable].argmax(axis=1)].mean(axis=0)
    return np.where(usable[:, None], probability, shares)


def pooled_groups(
    training: Training, pooled: PooledModel, segments: Mixture | None, count: int | None
) -> tuple[Ints, Floats]:
    """The members and scores of the verdict's segments or, for another `count`, of working groups."""
    usable, count = training.ratings.judgment_counts > 0, count or (len(segments.shares) if segments else 1)
    if count == 1:
        return np.zeros(len(usable), int), pooled.products.market[None]
    labels = group_probability(training, segments, count).argmax(axis=1)
    centres = mean_tastes(pooled.tastes, labels, usable)
    return labels, pooled.products.market + centres @ pooled.products.coordinates.T
