"""An analysis as the study file holds it: what it says, and what prediction needs.

The names here are the format's own. A model's classes may change freely, so long as `restored` can build them.
"""

# ruff: noqa: RUF009
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

import numpy as np

from palate.analysis import Analysis
from palate.models.diez.tree import Node
from palate.models.fitted import Setup
from palate.models.held_out_error import Accuracy
from palate.models.luaces.embedding import Embedding
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.model import PooledModel, ProductSpace, tasted_numbers
from palate.models.pooled.shared_taste import Kernels, SharedTaste
from palate.models.pooled.verdict import Verdict
from palate.models.segmentation import Grouping, Segmentation
from palate.models.settings import Settings
from palate.models.suite import Suite
from palate.study.study import Study
from palate.validation.scores import PairErrors


def _of(source: str, shape: str = "") -> Any:
    """A field, from this attribute of an `Analysis`. An array's shape is its kind of number, then its axes."""
    return field(metadata={"source": source, "shape": shape})


@dataclass(frozen=True, eq=False)
class Cluster:
    """A node of the cluster tree. Where it was `split`, its first half follows it, and then the second."""

    members: np.ndarray
    confidence: float | None
    accepted: bool
    cut: bool
    split: bool
    errors: PairErrors


@dataclass(frozen=True, eq=False)
class Groups:
    """The default groups, from a `Grouping`."""

    names: tuple[str, ...] = _of("about.given_names")
    suggested_names: tuple[str, ...] = _of("suggested_names")
    working: bool = _of("about.working")
    group_of: np.ndarray = _of("labels", "int consumers")
    probability: np.ndarray | None = _of("about.probability", "float consumers groups")
    scores: np.ndarray = _of("scores", "float groups products")
    score_draws: np.ndarray = _of("about.draws", "float group_draws groups products")
    stability: np.ndarray = _of("about.stability", "float groups")


@dataclass(frozen=True, eq=False)
class Results:
    """One aspect's results. Within them, axes of one name have one length."""

    clusters: tuple[Cluster, ...]
    groups: Groups | None
    aspect: str = _of("aspect")
    settings: Settings = _of("settings")
    fitted_by: str = _of("version")
    verdict: Verdict = _of("evidence")
    usable: np.ndarray = _of("suite.usable", "bool consumers")
    segment_names: tuple[str, ...] = _of("segmentation.given_names")
    segments_asked_for: bool = _of("segmentation.working")
    segment_of: np.ndarray = _of("suite.labels", "int consumers")
    segment_probability: np.ndarray | None = _of("segmentation.probability", "float consumers segments")
    segment_scores: np.ndarray = _of("suite.segment_scores", "float segments products")
    segment_score_draws: np.ndarray = _of("segmentation.draws", "float draws segments products")
    segment_stability: np.ndarray = _of("segmentation.stability", "float segments")
    held_out: str = _of("accuracy.held_out")
    errors: dict[str, PairErrors] = _of("accuracy.models")
    map_consumers: np.ndarray = _of("suite.embedding.consumers", "float consumers plane")
    map_products: np.ndarray = _of("suite.embedding.products", "float products plane")
    map_projection: np.ndarray = _of("suite.embedding.projection", "float described plane")
    ranker_features: np.ndarray = _of("suite.features", "float products features")
    ranker_weights: np.ndarray = _of("suite.weights", "float consumers features")
    decided_splits: np.ndarray = _of("suite.eligible", "bool consumers")
    cluster_scores: np.ndarray = _of("suite.node_scores", "float clusters products")
    descriptors: np.ndarray = _of("suite.pooled.x", "float products inputs")
    market_kernel_weights: np.ndarray = _of("suite.pooled.space.shared.blend", "float kernels")
    market_coefficients: np.ndarray = _of("suite.pooled.space.shared.dual", "float tasted")
    market_precision: np.ndarray = _of("suite.pooled.space.shared.shrink", "float tasted tasted")
    taste_kernel_weights: np.ndarray = _of("suite.pooled.space.personal_blend", "float kernels")
    taste_basis: np.ndarray = _of("suite.pooled.space.basis", "float tasted basis")
    taste_outside_basis: float = _of("suite.pooled.space.correction")
    taste_shares: np.ndarray = _of("suite.pooled.mixture.shares", "float parts")
    taste_centres: np.ndarray = _of("suite.pooled.mixture.centres", "float parts basis")
    taste_covariance: np.ndarray = _of("suite.pooled.mixture.within", "float basis basis")
    taste_priors: np.ndarray = _of("suite.pooled.prior_means", "float consumers basis")
    tastes: np.ndarray = _of("suite.pooled.tastes", "float consumers basis")
    rating_noise: float = _of("suite.pooled.noise")
    taste_axes: int | None = _of("accuracy.taste_axes")
    working_gain: PairErrors | None = _of("accuracy.working_gain")
    unsettled: tuple[str, ...] = _of("unsettled")


def stored(analysis: Analysis) -> Results:
    clusters = tuple(
        Cluster(node.members, node.confidence, node.accepted, node.cut, bool(node.children), errors)
        for node, errors in zip(analysis.suite.tree.walk(), analysis.accuracy.nodes, strict=True)
    )
    groups = Groups(**_sourced(Groups, analysis.grouping)) if analysis.grouping else None
    return Results(clusters, groups, **_sourced(Results, analysis))


def _sourced(kind: Any, source: object) -> dict[str, Any]:
    return {each.name: attrgetter(each.metadata["source"])(source) for each in fields(kind) if each.metadata}


def restored(kept: Results, study: Study) -> Analysis:
    tasted = Setup(study, kept.aspect, kept.settings).study.coded(kept.aspect).tasted
    shared = SharedTaste(kept.market_kernel_weights, kept.market_coefficients, kept.market_precision)
    kernels, own = Kernels.on(kept.descriptors[tasted]), tasted_numbers(tasted)
    space = ProductSpace(
        kernels, kept.taste_basis, shared, kept.taste_kernel_weights, kept.taste_outside_basis
    )
    mixture = Mixture(kept.taste_shares, kept.taste_centres, kept.taste_covariance)
    waiting = iter(kept.clusters)

    def node() -> Node:
        own = next(waiting)
        return Node(own.members, own.confidence, own.accepted, own.cut, (node(), node()) if own.split else ())

    suite = Suite(
        kept.usable,
        PooledModel(space, kept.descriptors, own, mixture, kept.rating_noise, kept.taste_priors, kept.tastes),
        kept.ranker_features,
        kept.ranker_weights,
        kept.decided_splits,
        node(),
        kept.cluster_scores,
        Embedding("closeness", kept.map_consumers, kept.map_products, kept.map_projection),
        kept.segment_of,
        kept.segment_scores,
    )
    segmentation = Segmentation(
        kept.segment_names,
        kept.segments_asked_for,
        kept.segment_probability,
        kept.segment_score_draws,
        kept.segment_stability,
    )
    accuracy = Accuracy(
        kept.held_out,
        kept.errors,
        tuple(each.errors for each in kept.clusters),
        kept.taste_axes,
        kept.working_gain,
    )
    fitted = (suite, kept.verdict, segmentation, accuracy, kept.fitted_by)
    return Analysis(
        study,
        kept.aspect,
        kept.settings,
        *fitted,
        grouping=_grouping(kept.groups) if kept.groups else None,
        unsettled=kept.unsettled,
    )


def _grouping(kept: Groups) -> Grouping:
    about = Segmentation(kept.names, kept.working, kept.probability, kept.score_draws, kept.stability)
    return Grouping(kept.group_of, kept.scores, about, kept.suggested_names)
