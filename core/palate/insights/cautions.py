"""What a reader should know about how an analysis was made, before relying on it."""

import re

from palate.errors import listing
from palate.insights.newcomers.changes import drift_between_sessions
from palate.models.diez.tree import LANDMARKS, SMALLEST_TO_SPLIT
from palate.models.fitted import Fitted
from palate.models.held_out_error import MOST_SCORED
from palate.models.pooled.estimate import LEARNERS
from palate.study.ratings import blocks
from palate.study.study import Study


def reading_warnings(study: Study) -> list[str]:
    """The reader's warnings without the flags that end them, for people who do not use the command line."""
    return [re.sub(r" \([^()]*: --[a-z].*\)$", "", warning) for warning in study.warnings]


def cautions(fitted: Fitted) -> list[str]:
    dropped, idle = fitted.training.preparation.dropped, fitted.study.consumers.index[~fitted.suite.usable]
    constant = f"Attributes that do not vary among the tasted products are not used: {listing(dropped)}."
    unusable = "These consumers never rated one product above another, and are given the market's taste"
    notes = [
        *fitted.settings.exclusions.describe(),
        drift_between_sessions(fitted.study, fitted.aspect),
        weighting(fitted.study),
        across_blocks(fitted),
        _descriptors(fitted),
        constant if dropped else None,
        f"{unusable}: {listing(idle)}." if len(idle) else None,
        held_out_note(fitted) if fitted.accuracy.held_out == "consumers" else None,
        few_judgments(fitted) if fitted.settings.method == "tree" else None,
        sampling(fitted),
        *(
            f"The fit of {what} stopped before it had settled, so treat that part as rough. Another seed shows how "
            "far it can move."
            for what in fitted.unsettled
        ),
    ]
    return [note for note in notes if note]


def weighting(study: Study) -> str | None:
    if study.weights is None:
        return None
    return (
        f"Means, shares and tests are weighted by {study.weights.columns[0]}. A person's own taste, her group and "
        "the checks of the panel do not depend on her weight."
    )


def across_blocks(fitted: Fitted) -> str | None:
    """Ratings are compared only within a session, which says nothing about products that never met."""
    count = blocks(fitted.ratings).max() + 1
    if count < 2:
        return None
    basis = (
        "rest on the attributes alone"
        if fitted.training.x.shape[1]
        else "have no basis, as there are no attributes"
    )
    return (
        f"The products fall into {count} blocks that never met in a session. The models' comparisons across "
        f"blocks {basis}."
    )


def held_out_note(fitted: Fitted) -> str:
    if fitted.accuracy.held_out == "ratings":
        return (
            "Error is the share of pairs of products put in the wrong order, among ratings hidden from the "
            "model."
        )
    return (
        "People rated too few products to hide some of their ratings, so errors are measured on whole "
        "consumers hidden from the model, whom every model can only treat as the market."
    )


def few_judgments(fitted: Fitted) -> str | None:
    """Where the threshold of judgments keeps many people from shaping the tree."""
    least, counts = fitted.settings.fewest_judgments, fitted.ratings.judgment_counts
    enough, people = int((counts >= least).sum()), int((counts > 0).sum())
    if enough >= 0.8 * people:
        return None
    rest = (
        "The others are placed afterwards."
        if enough >= SMALLEST_TO_SPLIT
        else "That is too few to test a split: lower Fewest judgments, under Method settings."
    )
    return (
        f"Of {people:,} people, {enough:,} have the {least} judgments that it takes to shape the tree. {rest}"
    )


def sampling(fitted: Fitted) -> str | None:
    people = int(fitted.suite.usable.sum())
    steps = {
        "each split of the tree is decided by": LANDMARKS,
        "the verdict is learned from": LEARNERS,
        "errors are measured on": MOST_SCORED,
    }
    used = [f"{step} {most:,}" for step, most in steps.items() if people > most]
    return (
        f"Of the {people:,} consumers, {'; '.join(used)}, drawn at random. Everyone is still assigned."
        if used
        else None
    )


def _descriptors(fitted: Fitted) -> str | None:
    if fitted.training.x.shape[1]:
        return None
    describers = len(fitted.training.described[1])
    stand_in = f"the ratings of the {describers} heaviest raters" if describers else "their identity alone"
    return f"The products have no attributes that vary, so the rankers know them by {stand_in}."
