"""A study with everything that was fitted to one of its aspects: what insights are drawn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from palate.models.held_out_error import Accuracy
from palate.models.pooled.verdict import Verdict
from palate.models.segmentation import Segmentation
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
    """An analysis without its labelled tables.

    Attributes:
        source: the study as it was read; `study` is what the settings' exclusions leave of it.
        evidence: the pooled model's verdict, whichever method was chosen.
    """

    source: Study
    aspect: str
    settings: Settings
    suite: Suite
    evidence: Verdict
    segmentation: Segmentation
    accuracy: Accuracy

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
        """Of the segments."""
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
    def groups_are_real(self) -> bool:
        """Groups cut from people who do not differ still score differently, as they were cut by those
        scores. Only where this holds is a difference between them a finding."""
        return self.evidence.tastes_differ

    def rng(self, purpose: str) -> np.random.Generator:
        return self.training.rng(purpose)
