"""The one pipeline that pages, commands and notebooks all call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from palate.convergence import watching
from palate.errors import InputError, counted, listing
from palate.findings.choices import Choices, Trial
from palate.findings.finding import Answer, Finding, notebook_html
from palate.findings.subject import Subject, Untasted
from palate.insights.cautions import cautions
from palate.insights.comparison.both_ways import both_ways
from palate.insights.deciles.report import decile_table
from palate.insights.drivers.graded import graded_drivers
from palate.insights.groups.names import with_names
from palate.insights.groups.solutions import solutions
from palate.insights.launch.decision.report import Decision, decision, decision_summary
from palate.insights.launch.untasted import expected_ratings
from palate.insights.newcomers.typing import assign
from palate.insights.tastes.certainty import groups_gain
from palate.insights.topline.subgroups import dividing
from palate.kinds.findings import answers, finding_on, places_of
from palate.kinds.outputs import check_choices
from palate.kinds.registry import kind_of
from palate.models.fitted import Fitted, Setup, require_groups, with_default_groups, with_groups
from palate.models.held_out_error import accuracy
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.power import with_power
from palate.models.pooled.verdict import FEWEST_PEOPLE, Verdict
from palate.models.segmentation import segmentation
from palate.models.settings import Settings
from palate.models.suite import MODELS, train
from palate.models.training import Training
from palate.progress import Progress, part, silent
from palate.study.study import Study
from palate.threads import one_thread

__all__ = ["Analysis", "Settings", "analyze"]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Fitted):
    """A study, the settings, and everything fitted from them: its answers, findings and labelled tables."""

    def __repr__(self) -> str:
        return f"<Analysis of {self._title}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return notebook_html("analysis", self._title, self.answers)

    @property
    def _title(self) -> str:
        counts = self.study.counts(self.aspect)
        people, products = counted(counts["consumers"], "consumer"), counted(counts["products"], "product")
        return f"{self.aspect}, {people} and {products}"

    @property
    def _subject(self) -> Subject:
        return Subject.of(self)

    @property
    def answers(self) -> list[Answer]:
        """The Overview's: which product wins, who likes what, why, and what to make."""
        return answers(self._subject)

    @property
    def topics(self) -> list[str]:
        """What `finding` can be asked for. They are the names of the dashboard's tabs."""
        return [place.tab for place in places_of(self._subject) if place.page != "models"]

    def finding(self, topic: str, of: str | None = None, **choices: Any) -> Finding:
        """One finding, as the dashboard shows it and with the same groups.

        Args:
            topic: one of `topics`, in any case.
            of: the factor of "Deciles", the attribute of "Scatter plots", or the product of "Against a benchmark". By
                default, the one that a report shows first.
            **choices: fields of `Choices`, such as `size=2`, `exclude=["B001"]` or `margin=0.5`; and
                `competitors`, `control` or `designed`, as `Study.stating` takes them.

        Returns:
            Its sentence `finding`, its `points` and `cautions`, its `tables` by name, and `figure()`, a Plotly chart.

        Raises:
            InputError: if there is no such topic, or the study lacks what the finding needs.
        """
        subject = Subject.of(self, **choices)
        check_choices(subject)
        return finding_on(subject, topic, of)

    def decision(self, **choices: Any) -> Decision | None:
        """Launch, reformulate or test again.

        Args:
            **choices: as for `finding`. `must=["beat:Gala", "mean:6.5"]` states the standard, which by default is to
                match the control or the best competitor.

        Returns:
            Its `action`, `products` and `finding`; None where there is no standard.
        """
        check_choices(subject := Subject.of(self, **choices))
        return decision(subject)

    def what_if(self, product: str, changes: Mapping[str, float | str]) -> Finding:
        """Predict the liking of one of our products after a change.

        Args:
            product: the id of the product to start from.
            changes: new values by descriptor, in the descriptor's own units. Related attributes move along.

        Returns:
            Its mean liking before and after, in points of the scale, with 95% intervals.
        """
        levels = {name: value for name, value in changes.items() if isinstance(value, str)}
        numbers = {name: float(value) for name, value in changes.items() if name not in levels}
        untasted = Untasted(Trial(product, None, numbers, levels))
        return finding_on(replace(self._subject, untasted=untasted), "What if")

    def candidates(self, products: pd.DataFrame) -> Finding:
        """Predict the liking of products that nobody tasted.

        Args:
            products: indexed by name, with any of the study's descriptors as columns.

        Returns:
            Each one's mean liking, in points of the scale, with its 95% interval.
        """
        return finding_on(
            replace(self._subject, untasted=Untasted(candidates=products)), "Untasted candidates"
        )

    def regrouped(self, count: int | None) -> "Analysis":
        """The same analysis with another number of groups, without a refit.

        Args:
            count: from 1 to 12; None leaves it to the verdict.

        Returns:
            What `analyze(..., segments=count)` gives.
        """
        if self.settings.method != "pooled":
            return analyze(self.source, self.aspect, self.settings, segments=count)
        with one_thread():
            return with_names(with_groups(self, count))

    def beside(self, other: "Analysis") -> Finding:
        """Set Palate's way and the papers' side by side.

        Args:
            other: the same study and aspect in the other way, as `analyze(..., as_published=True)` gives it.

        Returns:
            The groups and their overlap, the held-out errors, the maps and the deciles.
        """
        return both_ways(self.grouped, other.grouped)

    def assign(self, newcomers: Study) -> pd.DataFrame:
        """Type new people into the groups, which stay as they are.

        Args:
            newcomers: their ratings, of all the products or a few, read with `read_study(..., like=study)`.

        Returns:
            A row per person: `consumer`, `group`, and the `probability` that they belong to it, from 0 to 1. Both are
            empty for someone who rated fewer than two of the study's products.
        """
        return assign(self.grouped, newcomers).table

    def wave(self, later: Study) -> Finding:
        """Compare a later wave with this one.

        Args:
            later: its ratings, read with `read_study(..., like=study)`.

        Returns:
            The change in each product's liking, in points, and in each group's size, in percent, with tests.
        """
        return finding_on(replace(self._subject, wave=later), "What changed")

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
    def pair_error(self) -> dict[str, float | None]:
        """Percent of unseen pairs that each model gets wrong; None where the panel is too small to test it."""
        errors = {model: self.accuracy.models[model].percent for model in MODELS}
        errors["segment"] = self.accuracy.of_groups
        return {model: None if np.isnan(error) else error for model, error in errors.items()}

    def deciles(self, factors: Sequence[str] | None = None) -> pd.DataFrame:
        """Each group's decile scores for factors, or for numeric descriptors cut into bands; by default all factors."""
        return decile_table(self.grouped, factors)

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
        suite = replace(self.grouped.suite, segment_scores=self.grouped.segment_scores)
        of_market = (model == "market") | (consumer < 0) | ~suite.usable[consumer]
        score = suite.score(model, consumer, product) + of_market * self.tilt()[product]
        return queries.assign(score=score, **expected_ratings(self, model, consumer, product))

    def strangers(self, consumers: pd.Series) -> list[str]:
        """List the ids that are not in the study, and so get the market's scores."""
        return list(consumers[_positions(self.study.consumers.index, consumers) < 0].unique())

    def tables(self, factors: Sequence[str] | None = None) -> dict[str, pd.DataFrame]:
        """Those that need a fit, by the name of their file. `factors` are those of the decile scores."""
        tables = {name: getattr(self, name) for name in ("segments", "groups", "map", "drivers")}
        return tables | {"deciles": self.deciles(factors), "solutions": solutions(self, named=False).table}

    def summary(self, choices: Choices | None = None) -> dict[str, Any]:
        """What `summary.json` holds. Its advice follows the `choices`."""
        found = answers(subject := replace(self._subject, choices=choices or Choices()))
        means, shares = self.accuracy.models["means"], self.grouped.shares
        gain = groups_gain(self.grouped)
        return self.study.counts(self.aspect) | {
            "kind": kind_of(self.study, self.aspect).name,
            "aspect": self.aspect,
            "method": self.settings.method,
            "as_published": self.settings.is_as_published,
            "n_segments": self.n_segments,
            "verdict": self.verdict,
            "answers": [answer.summary() for answer in found],
            "decision": decision_summary(subject),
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
    as_published: bool = False,
    **changes: Any,
) -> Analysis:
    """Fit every model to one aspect.

    Args:
        aspect: what was rated; by default the study's first aspect.
        settings: by default `Settings()`.
        progress: called with the share done, from 0 to 1, and a phrase. An exception from it stops the work.
        as_published: start from the papers' settings in place of Palate's.
        **changes: fields of `Settings`, such as `method="tree"` or `segments=3`.

    Returns:
        The analysis, from which every answer and finding is reached.
    """
    settings, aspect = settings or Settings(), study.aspect(aspect)
    settings = replace(settings.as_published() if as_published else settings, **changes)
    asked, by_model = settings.segments, settings.method == "pooled"
    settings = replace(settings, segments=None) if by_model else settings
    setup = Setup(study, aspect, settings)
    kept = setup.study
    if not can_be_fitted(kept, aspect):
        raise InputError(f"{kind_of(kept, aspect).no_tastes} `palate.answer(study)` answers such a test.")
    training = setup.training
    training.require_judgments(aspect)
    slow = 0.25 * (settings.optimiser == "algorithm1")
    with one_thread(), watching() as unsettled:
        progress(0, "Learning the shared and personal tastes")
        verdict, mixture = _verdict(kept, aspect, training, part(progress, 0.1, 0.3))
        progress(0.3, "Training a ranker for each person")
        tree = training.splitter().grow(settings.threshold, settings.segments, part(progress, 0.35, 0.45))
        suite = train(training, mixture, tree, part(progress, 0.45, 0.55 + slow))
        require_groups(suite, settings.segments)
        segments = segmentation(training, suite, mixture, part(progress, 0.55 + slow, 0.6 + slow))
        tested = accuracy(training, suite, verdict.count, part(progress, 0.6 + slow, 1))
        analysis = Analysis(study, aspect, settings, suite, verdict, segments, tested).prepared_as(training)
        analysis = with_groups(analysis, asked) if by_model and asked else with_default_groups(analysis)
    training = analysis.training
    return with_names(replace(analysis, unsettled=tuple(sorted(unsettled))).prepared_as(training))


def can_be_fitted(study: Study, aspect: str) -> bool:
    """A paired test needs no fit, and has the judgments for one all the same."""
    return kind_of(study, aspect).needs_fit or bool(study.aspects and len(study.coded(aspect).judgments))


def _verdict(
    study: Study, aspect: str, training: Training, progress: Progress
) -> tuple[Verdict, Mixture | None]:
    """From the ratings, then from the demographics, and then from what such a panel could have missed."""
    found, ratings = training.estimate, training.ratings
    progress(0, "Looking for segments")
    verdict, segments = training.weighed
    if segments:
        return verdict, segments
    if not verdict.tastes_differ and verdict.people >= FEWEST_PEOPLE and dividing(study, aspect):
        verdict = replace(verdict, kind="continuum", tastes_differ=True, by_demographic=True)
    rng = training.rng("power")
    return with_power(
        verdict, ratings, found, training.missed, study.ranked, rng, part(progress, 0.5, 1)
    ), None
