"""A study with everything that was fitted to one of its aspects: what insights are drawn from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from palate import __version__
from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError
from palate.memo import Remembering
from palate.models.held_out_error import Accuracy
from palate.models.pooled.verdict import Verdict
from palate.models.pooled.working_groups import Summaries, summaries
from palate.models.segmentation import WHOLE_MARKET, Grouping, Segmentation, default_grouping, segmentation
from palate.models.settings import Settings
from palate.models.suite import Suite, pooled_groups
from palate.models.training import Training
from palate.study.exclusions import Exclusions
from palate.study.features import descriptor_table
from palate.study.questionnaire import Wording
from palate.study.ratings import Ratings
from palate.study.study import Study


@dataclass(frozen=True, eq=False)
class Setup(Remembering):
    """What a fit starts from. This is where the settings' exclusions take effect, for every page, command and file.

    Attributes:
        source: the study as it was read.
    """

    source: Study
    aspect: str
    settings: Settings

    @property
    def study(self) -> Study:
        """The source less the exclusions. Every setup with the same two shares it, and what is worked out from it."""
        exclusions = self.settings.exclusions
        return (
            self.source
            if exclusions == Exclusions()
            else self.source.memo(Exclusions.apply, exclusions, self.source)
        )

    @cached_property
    def training(self) -> Training:
        study, settings = self.study, self.settings
        return Training(
            study.coded(self.aspect), descriptor_table(study, settings.by_expert), study.consumers, settings
        )


@dataclass(frozen=True, eq=False)
class Fitted(Setup):
    """An analysis without its findings.

    Attributes:
        evidence: the pooled model's verdict, whichever method was chosen.
        grouping: the default groups; None where everyone is one group.
        unsettled: the parts whose fit stopped at its limit of steps.
    """

    suite: Suite
    evidence: Verdict
    segmentation: Segmentation
    accuracy: Accuracy
    version: str = __version__
    grouping: Grouping | None = field(default=None, kw_only=True)
    unsettled: tuple[str, ...] = field(default=(), kw_only=True)

    @cached_property
    def grouped(self) -> Self:
        """The same with the default groups in place of the segments, as pages and reports show it."""
        if (groups := self.grouping) is None:
            return self
        view = replace(
            self,
            suite=replace(self.suite, labels=groups.labels, segment_scores=groups.scores),
            segmentation=groups.about,
            grouping=None,
        )
        return view.prepared_as(self.training)

    def prepared_as(self, training: Training) -> Self:
        """Take over a `training` that is already worked out, so that nothing is prepared twice."""
        vars(self).update(training=training)
        return self

    def renamed(self, names: list[str]) -> Self:
        """The same with other names for its segments or, where it has none, for its working groups."""
        groups = self.grouping
        if groups and len(names) == len(groups.scores):
            groups = replace(groups, about=groups.about.renamed(names))
            if self.n_segments == 1:
                return replace(self, grouping=groups).prepared_as(self.training)
        renamed = replace(self, segmentation=self.segmentation.renamed(names), grouping=groups)
        return renamed.prepared_as(self.training)

    @property
    def ratings(self) -> Ratings:
        return self.training.ratings

    @property
    def wording(self) -> Wording:
        return self.study.question(self.aspect).wording

    @property
    def verdict(self) -> str:
        """The chosen method's: `one_market`, `continuum`, `segments` or `inconclusive`."""
        if self.settings.method == "tree":
            return "segments" if self.suite.tree.accepted else "one_market"
        return self.evidence.kind

    @property
    def names(self) -> list[str]:
        """The segments' names, in the order of their labels."""
        return self.segmentation.names

    @property
    def n_segments(self) -> int:
        return len(self.names)

    @cached_property
    def membership(self) -> pd.Series:
        """Each consumer's segment, as an ordered categorical."""
        segment = pd.Categorical.from_codes(self.suite.labels, pd.Index(self.names), ordered=True)
        return pd.Series(segment, self.study.consumers.index, name="segment")

    @property
    def weight(self) -> Floats:
        """By consumer, the survey weight."""
        return self.study.weight.to_numpy()

    @property
    def counted(self) -> Mask:
        """Who counts in a segment's size. Someone who preferred nothing has a row, but cannot be typed."""
        return self.suite.usable | (self.n_segments == 1)

    @cached_property
    def shares(self) -> pd.Series:
        """Each segment's share of the market, from 0 to 1."""
        return self.study.shares(self.membership[self.counted]).set_axis(self.names)

    def among(self, people: Ints) -> dict[str, Ints]:
        """Positions in `people`: everyone, then each segment where there are several."""
        labels = self.suite.labels[people]
        segments = {name: np.flatnonzero(labels == number) for number, name in enumerate(self.names)}
        return {WHOLE_MARKET: np.arange(len(people))} | {
            name: rows for name, rows in segments.items() if len(rows)
        }

    def tilt(self, members: Mask | bool = True) -> Floats:
        """By product, what survey weights add to these people's mean score under the pooled model."""
        pooled, members = self.suite.pooled, members & self.suite.usable
        if self.study.weights is None or not members.any():
            return np.zeros(len(pooled.x))
        tastes = pooled.tastes[members]
        return pooled.products.coordinates @ (
            np.average(tastes, 0, self.weight[members]) - tastes.mean(axis=0)
        )

    @cached_property
    def segment_scores(self) -> Floats:
        """Segments by products. A cluster of the tree keeps its own ranker's, which knows no weights."""
        tilts = [self.tilt(self.suite.labels == number) for number in range(self.n_segments)]
        return self.suite.segment_scores + np.array(tilts) * (self.settings.method == "pooled")

    @property
    def map(self) -> pd.DataFrame:
        """`kind`, `id`, `x` and `y`. A consumer likes the products that lie near."""
        study, embedding = self.study, self.suite.embedding
        return pd.concat(
            [
                pd.DataFrame({"kind": kind, "id": ids, "x": places[:, 0], "y": places[:, 1]})
                for kind, ids, places in (
                    ("consumer", study.consumers.index, embedding.consumers),
                    ("product", study.products.index, embedding.products),
                )
            ],
            ignore_index=True,
        )

    @property
    def groups_are_real(self) -> bool:
        """Groups cut from people who do not differ still score differently, as they were cut by those
        scores. Only where this holds is a difference between them a finding."""
        return self.evidence.tastes_differ

    def rng(self, purpose: str) -> np.random.Generator:
        return self.training.rng(purpose)


F = TypeVar("F", bound=Fitted)


def with_groups(fitted: F, count: int | None) -> F:
    """The pooled model's fit with this many groups; None leaves it to the verdict.

    Raises:
        InputError: if too few people differ for that many.
    """
    settings, pooled = replace(fitted.settings, segments=count), fitted.suite.pooled
    training = fitted.training.grouped_by(settings)
    mixture = pooled.mixture if len(pooled.mixture.shares) > 1 else None
    labels, scores = pooled_groups(training, pooled, mixture, count)
    suite = replace(fitted.suite, labels=labels, segment_scores=scores)
    require_groups(suite, count)
    segments = segmentation(training, suite, mixture)
    changed = replace(fitted, settings=settings, suite=suite, segmentation=segments)
    return with_default_groups(changed.prepared_as(training))


def require_groups(suite: Suite, count: int | None) -> None:
    if len(suite.segment_scores) < (count or 0):
        raise InputError(
            f"These ratings cannot be parted into {count} groups, as too few people differ. "
            f"Ask for {len(suite.segment_scores)} or fewer."
        )


def with_default_groups(fitted: F) -> F:
    """Add the groups that pages show, with their gain on hidden pairs, which is measured alike for every number."""
    training, verdict, by_model = fitted.training, fitted.evidence, fitted.settings.method == "pooled"
    # Where held-out people do not bear personal tastes out, the model has next to none to cut.
    personal = verdict.tastes_differ and verdict.personal_gain > 0
    simple = training.summaries if personal else Summaries()
    counts = training.group_counts if personal and by_model and fitted.n_segments == 1 else []
    groups = default_grouping(training, fitted.suite, fitted.segmentation, counts)
    gain = None
    if groups and by_model:
        count = len(groups.scores)
        known = training.summaries.gains
        gain = (known if count in known else _summaries_of(training, count).gains)[count]
    accuracy = replace(fitted.accuracy, taste_axes=simple.axes, working_gain=gain)
    return replace(fitted, accuracy=accuracy, grouping=groups).prepared_as(training)


def _summaries_of(training: Training, count: int) -> Summaries:
    return summaries(training.estimate, training.ratings, training.rng("summaries"), [count])
