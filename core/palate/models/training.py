"""A set of ratings and every model that can be trained on it. Nothing here sees any other rating,
so a `Training` on a fold prepares its descriptors, describers and scales inside that fold."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError
from palate.models.diez.rankers import merged_ranker, personal_rankers
from palate.models.diez.tree import Splitter
from palate.models.kernels import feature_map, unit_scaled
from palate.models.luaces import algorithm1, embedding
from palate.models.luaces.embedding import Embedding, Inputs, Problem
from palate.models.pooled.cuts import RatedTastes
from palate.models.pooled.estimate import Estimate, estimate
from palate.models.pooled.missed_tastes import Missed, missed_tastes
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.segment_search import Search
from palate.models.pooled.shared_taste import FULL_BASIS, MOST_BY_IDENTITY
from palate.models.pooled.verdict import Verdict, weigh
from palate.models.pooled.working_groups import Summaries, rated_tastes, summaries
from palate.models.settings import Settings
from palate.progress import Progress, part, silent
from palate.study.features import Preparation, describe_by_raters
from palate.study.ratings import Judgments, Ratings

MOST_FEATURES = 400
"""A kernel on more products keeps this many of its widest directions."""
MOST_DEMOGRAPHICS, MOST_SOLUTIONS = 60, 5
COST_WITH_RATERS = 0.1
"""Other people's ratings are many and noisy descriptors. At the full cost, rankers fit that noise."""


@dataclass(frozen=True, eq=False)
class Training:
    """`descriptors` has a row for each product of `ratings`, and `people` one for each consumer.

    Attributes:
        penalties: by model, the ν that Algorithm 1's search chose.
    """

    ratings: Ratings
    descriptors: pd.DataFrame
    people: pd.DataFrame
    settings: Settings
    penalties: dict[tuple[str, int, bool], float] = field(default_factory=dict)

    def on(self, ratings: Ratings) -> "Training":
        return Training(ratings, self.descriptors, self.people, self.settings)

    def of_consumers(self, people: Ints) -> "Training":
        """`people` are in rising order."""
        return Training(
            self.ratings.of_consumers(people), self.descriptors, self.people.iloc[people], self.settings
        )

    def require_judgments(self, aspect: str) -> None:
        if not len(self.ratings.judgments):
            raise InputError(
                "Nobody preferred anything: no consumer gave two products in one session different ratings "
                f'for "{aspect}". Check the rating and session columns.'
            )

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose, so that one setting does not change the luck of another model."""
        return np.random.default_rng([self.settings.seed, *purpose.encode()])

    @cached_property
    def preparation(self) -> Preparation:
        return Preparation.fit(self.descriptors[self.ratings.tasted])

    @cached_property
    def x(self) -> Floats:
        return self.preparation.apply(self.descriptors)

    def prepared(self, products: pd.DataFrame) -> Floats:
        """Other products' descriptors, on the scale that the pooled model and the map use."""
        both = np.vstack([self.x, self.preparation.apply(products)])
        return unit_scaled(both, np.r_[self.ratings.tasted, np.zeros(len(products), bool)])[len(self.x) :]

    @cached_property
    def demographics(self) -> Floats:
        return Preparation.fit(self.people).apply(self.people)[:, :MOST_DEMOGRAPHICS]

    @cached_property
    def described(self) -> tuple[Floats, Ints]:
        """The products for the papers' models, and the raters who were spent on describing them."""
        tasted, stand_in = self.ratings.tasted, self.settings.stand_in
        if self.x.shape[1]:
            return self.x, np.zeros(0, int)
        if stand_in == "raters" or (stand_in == "auto" and tasted.sum() > MOST_BY_IDENTITY):
            return describe_by_raters(self.ratings)
        return (np.eye(len(tasted))[:, tasted] - 1 / tasted.sum()) * tasted[:, None], np.zeros(0, int)

    @cached_property
    def features(self) -> Floats:
        """The products in the kernel's feature space."""
        settings = self.settings
        return feature_map(self.described[0], self.ratings.tasted, settings.kernel, settings.degree)[
            :, :MOST_FEATURES
        ]

    @property
    def cost(self) -> float:
        return self.settings.cost * (COST_WITH_RATERS if len(self.described[1]) else 1)

    @cached_property
    def weights(self) -> Floats:
        """Each person's ranker."""
        return personal_rankers(self.ratings, self.features, self.cost)

    @cached_property
    def eligible(self) -> Mask:
        """Who decides the tree's splits."""
        eligible = (self.ratings.judgment_counts >= self.settings.fewest_judgments) & self.weights.any(axis=1)
        eligible[self.described[1]] = False
        return eligible

    def splitter(self) -> Splitter:
        return Splitter(self.weights, self.eligible, self.rng("tree"), self.settings.exact_split)

    def merged_scores(self, members: Ints) -> Floats:
        """The products' scores under one ranker for these people, who may be listed more than once."""
        judgments = self.ratings.judgments
        times = np.bincount(members, minlength=self.ratings.shape[0])[self.ratings.consumer[judgments.better]]
        theirs = judgments.where(np.repeat(np.arange(len(judgments)), times))
        return self.features @ merged_ranker(self.ratings, theirs, self.features, self.cost)

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.ratings, self.x, self.rng("pooled"))

    @cached_property
    def unaided(self) -> "Training | None":
        """The same without descriptors; None where there are none, or the products are too many to do without."""
        if not self.x.shape[1] or self.ratings.tasted.sum() > FULL_BASIS:
            return None
        return Training(self.ratings, self.descriptors[[]], self.people, self.settings)

    @cached_property
    def missed(self) -> Missed | None:
        return missed_tastes(self.ratings, self.estimate.basis, self.estimate.market, self.rng("missed"))

    @cached_property
    def weighed(self) -> tuple[Verdict, Mixture | None]:
        """The verdict of the ratings, and its segments. Descriptors may add to what the ratings alone show, but take
        nothing from it."""
        alone = self.unaided.weighed[0] if self.unaided else None
        shown = bool(alone.tastes_differ if alone else self.missed and self.missed.shown)
        if alone and alone.count > 1:
            search = Search(self.estimate, self.rng("segments"))
            gain, error = max(self.estimate.personal_tastes(), (alone.personal_gain, alone.personal_error))
            return replace(alone, personal_gain=gain, personal_error=error), search.finished(
                search.fit(alone.count)
            )
        return weigh(self.estimate, self.rng("segments"), shown=shown)

    @cached_property
    def group_counts(self) -> list[int]:
        """The numbers of working groups that are worth having, in order of preference."""
        alone = self.unaided.group_counts if self.unaided and self.unaided.weighed[0].tastes_differ else []
        return self.summaries.counts(next(iter(alone), None))

    @cached_property
    def tastes(self) -> RatedTastes:
        """Those of the people who preferred anything, which working groups are cut from."""
        return rated_tastes(self.estimate, self.ratings.judgment_counts > 0)

    @cached_property
    def summaries(self) -> Summaries:
        """The held-out gain of each number of groups up to `MOST_SOLUTIONS`."""
        return summaries(self.estimate, self.ratings, self.rng("summaries"), [MOST_SOLUTIONS])

    def grouped_by(self, settings: Settings) -> "Training":
        """The same with settings that differ only in the groups asked for. What was worked out is kept."""
        again = Training(self.ratings, self.descriptors, self.people, settings)
        vars(again).update(vars(self) | {"settings": settings, "estimate": self.estimate})
        return again

    def embed(
        self,
        utility: str = "closeness",
        size: int = 2,
        identifiers: bool = True,
        judgments: Judgments | None = None,
        progress: Progress = silent,
    ) -> Embedding:
        """g_cl, g_in or the tensor SVM, in `size` dimensions, on all judgments or on some."""
        ratings = self.ratings
        products = Inputs(unit_scaled(self.described[0], ratings.tasted), identifiers)
        problem = Problem(ratings, Inputs(self.demographics, identifiers), products, utility)
        if self.settings.optimiser != "algorithm1":
            return embedding.fit(problem, size, judgments, progress)
        key, rng = (utility, size, identifiers), self.rng("map")
        known, judgments = (self.penalties, ratings.judgments) if judgments is None else ({}, judgments)
        if key not in known:
            known[key] = algorithm1.best_penalty(problem, size, judgments, rng, part(progress, 0, 0.9))
        return algorithm1.descend(
            problem, size, judgments, [known[key]], rng, progress=part(progress, 0.9, 1)
        )[0]
