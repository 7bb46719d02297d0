"""A study with everything that was fitted to one of its aspects: what insights are drawn from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from palate import __version__
from palate.models.held_out_error import Accuracy
from palate.models.pooled.verdict import Verdict
from palate.models.segmentation import Grouping, Segmentation
from palate.models.settings import Settings
from palate.models.suite import Suite
from palate.models.training import Training
from palate.study.features import descriptor_table
from palate.study.ratings import Ratings
from palate.study.study import Study


def training_for(study: Study, aspect: str, settings: Settings) -> Training:
    return Training(
        study.coded(aspect), descriptor_table(study, settings.by_expert), study.consumers, settings
    )


@dataclass(frozen=True, eq=False)
class Fitted:
    """An analysis without its findings.

    Attributes:
        source: the study as it was read; `study` is what the settings' exclusions leave of it.
        evidence: the pooled model's verdict, whichever method was chosen.
        grouping: the default groups; None where everyone is one group.
        unsettled: the parts whose fit stopped at its limit of steps.
    """

    source: Study
    aspect: str
    settings: Settings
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
        return view.prepared_as(self.study, self.training)

    def prepared_as(self, study: Study, training: Training) -> Self:
        """Takes its `study` and `training` as they were already worked out, so that nothing is prepared twice."""
        vars(self).update(study=study, training=training)
        return self

    def renamed(self, names: list[str]) -> Self:
        """The same with other names for its segments or, where it has none, for its working groups."""
        groups = self.grouping
        if groups and len(names) == len(groups.scores):
            groups = replace(groups, about=groups.about.renamed(names))
            if self.n_segments == 1:
                return replace(self, grouping=groups).prepared_as(self.study, self.training)
        renamed = replace(self, segmentation=self.segmentation.renamed(names), grouping=groups)
        return renamed.prepared_as(self.study, self.training)

    @cached_property
    def study(self) -> Study:
        return self.settings.exclusions.apply(self.source)

    @cached_property
    def training(self) -> Training:
        return training_for(self.study, self.aspect, self.settings)

    @property
    def ratings(self) -> Ratings:
        return self.training.ratings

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
