"""The one pipeline that pages, commands and notebooks all call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from palate import __version__
from palate.convergence import watching
from palate.errors import InputError, listing
from palate.insights.cautions import cautions
from palate.insights.drivers.deciles import deciles
from palate.insights.drivers.graded import graded_drivers
from palate.insights.launch.expected_ratings import expected_ratings
from palate.insights.league.small_tests import small_test
from palate.insights.tastes.certainty import groups_gain
from palate.insights.tastes.names import liking_names
from palate.insights.tastes.subgroups import dividing
from palate.models.fitted import Fitted, training_for
from palate.models.held_out_error import accuracy
from palate.models.pooled.missed_tastes import missed_tastes
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.power import with_power
from palate.models.pooled.verdict import FEWEST_PEOPLE, Verdict, weigh
from palate.models.pooled.working_groups import Summaries, summaries
from palate.models.segmentation import default_grouping, segmentation
from palate.models.settings import Settings
from palate.models.suite import MODELS, train
from palate.models.training import Training
from palate.progress import Progress, part, silent
from palate.study.study import Study
from palate.threads import one_thread

__all__ = ["Analysis", "Settings", "analyze"]
DECILE_COLUMNS = ["segment", "factor", "level", "score", "n_products", "low", "high"]


@dataclass(frozen=True, eq=False)
class Analysis(Fitted):
    """A study, the settings, and everything fitted from them, as labelled tables."""

    version: str = __version__

    @property
    def segments(self) -> pd.DataFrame:
        """A row per consumer: `segment`, `probability` where the method gives one, and their `judgments`."""
        table = self.membership.reset_index()
        if (probability := self.segmentation.probability) is not None:
            table["probability"] = probability[np.arange(len(table)), self.suite.labels]
        decided = self.suite.eligible if self.settings.method == "tree" else self.suite.usable
        return table.assign(judgments=self.ratings.judgment_counts, placed_afterwards=~decided)

    @property
    def groups(self) -> pd.DataFrame:
        """A row per consumer: their default `group`, and the `probability` that they belong to it."""
        table = self.grouped.segments.rename(columns={"segment": "group"})
        return table.reindex(columns=["consumer", "group", "probability"])

    @property
    def drivers(self) -> pd.DataFrame:
        """For the market and each default group, every numeric descriptor's `family`, `direction`, `effect` in
        rating points across its range, `grade` (`shown`, `likely` or `unclear`), and own `r` and `p`."""
        return graded_drivers(self.grouped).table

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
    def pair_error(self) -> dict[str, float | None]:
        """Percent of unseen pairs that each model gets wrong; None where the panel is too small to test it."""
        errors = {model: self.accuracy.models[model].percent for model in MODELS}
        if (gain := self.accuracy.working_gain) and gain.pairs.any():
            errors["segment"] = errors["market"] - gain.percent
        return {model: None if np.isnan(error) else error for model, error in errors.items()}

    def deciles(self, factors: Sequence[str] | None = None) -> pd.DataFrame:
        """Each group's decile scores for factors, or for numeric descriptors cut into bands; by default all factors."""
        tables = [
            deciles(self.grouped, factor).table for factor in dict.fromkeys(factors or self.study.factors)
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=DECILE_COLUMNS)

    def predict(self, queries: pd.DataFrame, model: str = "pooled") -> pd.DataFrame:
        """The rows of `queries`, which has `consumer` and `product`, with a `score`; higher is liked more.

        Where there is a scale they also get the expected `rating` on it, and its 95% interval from `low` to `high`.
        For the `market` model or an unknown consumer, that is the product's mean liking.
        """
        consumer, product = (
            _positions(table.index, queries[key])
            for key, table in (("consumer", self.study.consumers), ("product", self.study.products))
        )
        if (product < 0).any():
            raise InputError(
                f"The analysis has no product {listing(queries['product'][product < 0].unique())}. Its "
                f"products are {listing(self.study.products.index)}. To score an untasted one, add it to the "
                "products table."
            )
        score = self.grouped.suite.score(model, consumer, product)
        return queries.assign(score=score, **expected_ratings(self, model, consumer, product))

    def strangers(self, consumers: pd.Series) -> list[str]:
        """Those of these ids that are not in the study, and so get the market's scores."""
        return list(consumers[_positions(self.study.consumers.index, consumers) < 0].unique())

    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        means, shares = self.accuracy.models["means"], self.grouped.membership.value_counts(True, False)
        gain = groups_gain(self.grouped)
        return self.study.counts(self.aspect) | {
            "aspect": self.aspect,
            "method": self.settings.method,
            "n_segments": self.n_segments,
            "verdict": self.verdict,
            "working_groups": self.grouped.segmentation.working,
            "groups": [{"name": name, "share": share} for name, share in shares.items()],
            "groups_gain": gain.percent if gain.pairs.any() else 0.0,
            "pair_error": self.pair_error,
            "product_means_error": means.percent if means.pairs.any() else None,
            "held_out": self.accuracy.held_out,
            "stability": dict(
                zip(self.grouped.names, self.grouped.segmentation.stability.tolist(), strict=True)
            ),
            "warnings": [*self.study.warnings, *cautions(self)],
            "simulated": self.study.simulated,
            "seed": self.settings.seed,
            "version": self.version,
        }


def _positions(ids: pd.Index, asked: pd.Series) -> np.ndarray:
    """-1 for an unknown id. As on reading, case and spaces count only where they tell two ids apart."""
    wanted = pd.Index(asked.astype("str"))
    loose = pd.Series(np.arange(len(ids)), _loosely(ids))
    loose = loose[~loose.index.duplicated(keep=False)].reindex(_loosely(wanted), fill_value=-1)
    exact = ids.get_indexer(wanted)
    return np.where(exact >= 0, exact, loose)


def _loosely(ids: pd.Index) -> pd.Index:
    return ids.str.strip().str.replace(r"\s+", " ", regex=True).str.casefold()


def analyze(
    study: Study,
    aspect: str | None = None,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **changes: Any,
) -> Analysis:
    """Fit every model to one aspect. `changes` are fields of `Settings`, such as `method="tree"` or `segments=3`."""
    settings, aspect = replace(settings or Settings(), **changes), study.aspect(aspect)
    kept = settings.exclusions.apply(study)
    training = training_for(kept, aspect, settings)
    if not len(training.ratings.judgments) and (kind := small_test(kept, aspect)):
        raise InputError(
            f"{kind.reason} `palate analyze` and `palate.reports.describe(study)` answer such a test."
        )
    training.require_judgments(aspect)
    with one_thread(), watching() as unsettled:
        progress(0, "Learning the shared and personal tastes")
        verdict, mixture = _verdict(kept, aspect, training, part(progress, 0.1, 0.3))
        progress(0.3, "Training a ranker for each person")
        count = settings.segments if settings.method == "tree" else None
        tree = training.splitter().grow(settings.threshold, count, part(progress, 0.35, 0.45))
        suite = train(training, mixture, tree, part(progress, 0.45, 0.55))
        if len(suite.segment_scores) < (settings.segments or 0):
            raise InputError(
                f"These ratings cannot be parted into {settings.segments} groups, as too few people differ. "
                f"Ask for {len(suite.segment_scores)} or fewer."
            )
        segments = segmentation(training, suite, mixture, part(progress, 0.55, 0.6))
        tested = accuracy(training, suite, verdict.count, part(progress, 0.6, 1))
        simple, cut = Summaries(), settings.method == "pooled" and segments.working
        # Where held-out people do not bear personal tastes out, the model has next to none to cut.
        personal = verdict.tastes_differ and verdict.personal_gain > 0
        if personal or cut:
            asked = [len(segments.names)] if cut else []
            simple = summaries(training.estimate, training.ratings, training.rng("summaries"), asked)
        groups = default_grouping(training, suite, segments, simple.counts)
    working = groups and groups.about.working and settings.method == "pooled"
    gain = simple.gains[len(groups.scores)] if groups and working else None
    tested = replace(tested, taste_axes=simple.axes * personal, working_gain=gain)
    analysis = Analysis(
        study,
        aspect,
        settings,
        suite,
        verdict,
        segments,
        tested,
        grouping=groups,
        unsettled=tuple(sorted(unsettled)),
    )
    analysis.prepared_as(kept, training)
    if groups is None:
        return analysis
    names = liking_names(analysis.grouped)
    named = replace(analysis, grouping=replace(groups, suggested_names=names)).renamed(list(names))
    return named.prepared_as(kept, training)


def _verdict(
    study: Study, aspect: str, training: Training, progress: Progress
) -> tuple[Verdict, Mixture | None]:
    """From the ratings, then from the demographics, and then from what such a panel could have missed."""
    found, ratings = training.estimate, training.ratings
    verdict, segments = weigh(found, training.rng("segments"), progress=part(progress, 0, 0.5))
    if segments:
        return verdict, segments
    if not verdict.tastes_differ and verdict.people >= FEWEST_PEOPLE and dividing(study, aspect):
        verdict = replace(verdict, kind="continuum", tastes_differ=True, by_demographic=True)
    missed = missed_tastes(ratings, found.basis, found.market, training.rng("missed"))
    rng = training.rng("power")
    return with_power(verdict, ratings, found, missed, study.ranked, rng, part(progress, 0.5, 1)), None
