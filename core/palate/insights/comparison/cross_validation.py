"""Which method predicts best on this study? Every model is trained and scored on the same folds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from palate.arrays import Mask
from palate.errors import InputError, listing
from palate.models.compared_models import BASELINE, DEFAULT, MAP, PAPER_MODELS, compared_models, paper_model
from palate.models.fitted import Setup
from palate.models.held_out_error import sampled
from palate.models.settings import Settings
from palate.models.training import Training
from palate.progress import Progress, silent
from palate.study.ratings import Ratings
from palate.study.study import Study
from palate.validation.scores import PairErrors, Scorer, fold_errors, summed
from palate.validation.splits import (
    can_hold_out_ratings,
    consumer_folds,
    pair_folds,
    product_folds,
    rating_folds,
)

HONEST = "honest"
TESTS = {"Unseen ratings": rating_folds, "New consumers": consumer_folds, "New products": product_folds}
PROTOCOLS = {"10-fold": (10, False), "inverse 10-fold": (10, True), "2-fold": (2, False)}
"""Those of Luaces et al., over pairs: the number of folds, and whether a fold trains rather than tests."""
MOST_COMPARED = 1000
"""A larger panel is compared on a sample of this many people."""
COLUMNS = ["test", "model", "error", "low", "high", "pairs", "gain", "gain_low", "gain_high", "behind_low"]
Task = tuple[str, Callable[[], dict[str, PairErrors]]]
FLATTERY = (
    "These figures flatter. Pairs from one session share their ratings, so a model tested on a pair "
    "has usually been trained on both of its ends."
)
BY_ALGORITHM_1 = "The tensor SVM, g_cl and g_in were trained by Algorithm 1 of Luaces et al."
BY_LBFGS = (
    "The tensor SVM, g_cl and g_in are the models of Luaces et al., but with Palate's own loss and training. As "
    "published, they use the hinge loss and Algorithm 1."
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`table` has a row per `test` and `model`: the percent `error` with its 95% interval (`low`, `high`),
    the `pairs` scored and, but for the papers' protocols, the `gain` over the product means with its interval,
    and `behind_low`: the least that it is plausibly behind the best model."""

    aspect: str
    protocol: str
    settings: Settings
    table: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def finding(self) -> str:
        return _lowest_error(self.table, self.protocol, self.protocol == HONEST)


def compare(
    study: Study,
    aspect: str | None = None,
    settings: Settings | None = None,
    protocol: str = HONEST,
    progress: Progress = silent,
    workers: int = -1,
) -> Comparison:
    """Cross-validate every model on the same folds.

    Args:
        aspect: what was rated; by default the study's first aspect.
        protocol: by default unseen ratings, new consumers and new products; else one of `PROTOCOLS`.
        workers: processes to use; -1 for all cores.

    Returns:
        By test and model, the percent of held-out pairs that are ordered wrongly, with its 95% interval.
    """
    settings, aspect = settings or Settings(), study.aspect(aspect)
    if protocol not in (HONEST, *PROTOCOLS):
        raise InputError(f'There is no protocol "{protocol}". Choose from {listing([HONEST, *PROTOCOLS])}.')
    whole = Setup(study, aspect, settings).training
    whole.require_judgments(aspect)
    training, people = sampled(whole, MOST_COMPARED)
    notes = []
    if len(people) < len(np.unique(whole.ratings.consumer)):
        notes.append(f"The models are compared on {len(people):,} consumers, drawn at random.")
    notes.append(BY_ALGORITHM_1 if settings.optimiser == "algorithm1" else BY_LBFGS)
    tasks = _honest_tasks(training) if protocol == HONEST else _paper_tasks(training, protocol)
    done: dict[str, list[dict[str, PairErrors]]] = {test: [] for test, _ in tasks}
    progress(0, "Training the models")
    from joblib import Parallel, delayed  # slow to import, and only a comparison needs it

    with Parallel(n_jobs=workers, return_as="generator") as parallel:
        results = parallel(delayed(work)() for _, work in tasks)
        for number, errors in enumerate(results):
            done[tasks[number][0]].append(errors)
            progress((number + 1) / len(tasks), f"Trained {number + 1} of {len(tasks)} models")
    table = pd.DataFrame(
        [row for test, folds in done.items() for row in _rows(test, summed(folds))], columns=COLUMNS
    ).astype(dict.fromkeys(COLUMNS, float) | {"test": "str", "model": "str", "pairs": int})
    if protocol != HONEST:
        notes.append(FLATTERY)
    elif untested := [test.lower() for test in TESTS if test not in set(table["test"])]:
        notes.append(f"The design leaves no pairs to test {' or '.join(untested)} on.")
    return Comparison(aspect, protocol, settings, table, tuple(notes))


def _honest_tasks(training: Training) -> list[Task]:
    ratings = training.ratings
    together = [[name, MAP] if name == DEFAULT else [name] for name in compared_models() if name != MAP]
    return [
        (test, partial(_honest_errors, training, held, names))
        for test, folds in TESTS.items()
        if folds is not rating_folds or can_hold_out_ratings(ratings)
        for held in folds(ratings, training.rng("folds"))
        for names in together
    ]


def _honest_errors(training: Training, held: Mask, names: list[str]) -> dict[str, PairErrors]:
    def scorers(seen: Ratings) -> dict[str, Scorer]:
        models, fold = compared_models(), training.on(seen)
        return {name: models[name](fold) for name in names}

    return fold_errors(training.ratings, held, scorers)


def _paper_tasks(training: Training, protocol: str) -> list[Task]:
    folds = pair_folds(training.ratings, training.rng("folds"), *PROTOCOLS[protocol])
    return [
        (protocol, partial(_paper_errors, training, held, name)) for held in folds for name in PAPER_MODELS
    ]


def _paper_errors(training: Training, held: Mask, name: str) -> dict[str, PairErrors]:
    ratings = training.ratings
    if held.all() or not held.any():
        return {}
    found = paper_model(training, name, ratings.judgments.where(~held))
    return {
        name: PairErrors.of(
            ratings, found.score(ratings.consumer, ratings.product), ratings.judgments.where(held)
        )
    }


def _rows(test: str, errors: dict[str, PairErrors]) -> list[list[object]]:
    rows: list[list[object]] = []
    best = min(errors.values(), key=lambda each: each.percent, default=None)
    for name, own in errors.items():
        gain, behind = (
            errors[BASELINE] - own if BASELINE in errors else PairErrors.none(0),
            own - (best or own),
        )
        low, high = np.clip([own.percent - own.margin, own.percent + own.margin], 0, 100)
        gains = [gain.percent, gain.percent - gain.margin, gain.percent + gain.margin]
        rows.append(
            [test, name, own.percent, low, high, int(own.pairs.sum()), *gains, behind.percent - behind.margin]
        )
    return rows


def _lowest_error(table: pd.DataFrame, protocol: str, honest: bool) -> str:
    if table.empty:
        return "This panel is too small to hide any ratings from the models."
    rows = table[table["test"] == table["test"].iloc[0]].set_index("model")
    best = rows.loc[rows["error"].idxmin()]
    scope = str(table["test"].iloc[0]).lower() if honest else f"{protocol} pairs"
    lead = f"{best.name} has the lowest error on {scope}, {best['error']:.1f}%"
    rivals = rows.index[~(rows["behind_low"] > 0)].drop(best.name)
    if not honest or rivals.empty:
        return f"{lead}."
    means = ", the plain product means among them" if BASELINE in rivals else ""
    return (
        f"{lead}; {len(rivals)} of the other {len(rows) - 1} {'is' if len(rivals) == 1 else 'are'} "
        f"not significantly worse{means}."
    )
