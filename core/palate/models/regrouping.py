"""Groups as cuts through the fitted tastes, so that another number of them needs no refit."""

from dataclasses import replace
from typing import TypeVar

from palate.errors import InputError
from palate.models.fitted import Fitted
from palate.models.pooled.working_groups import Summaries, summaries
from palate.models.segmentation import default_grouping, segmentation
from palate.models.suite import Suite, pooled_groups
from palate.models.training import Training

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
    groups = default_grouping(training, fitted.suite, fitted.segmentation, simple.counts)
    gain = None
    if groups and by_model:
        count = len(groups.scores)
        known = training.summaries.gains
        gain = (known if count in known else _summaries_of(training, count).gains)[count]
    accuracy = replace(fitted.accuracy, taste_axes=simple.axes, working_gain=gain)
    return replace(fitted, accuracy=accuracy, grouping=groups).prepared_as(training)


def _summaries_of(training: Training, count: int) -> Summaries:
    return summaries(training.estimate, training.ratings, training.rng("summaries"), [count])
