"""TURF: the range in which most people give at least one product a rating in the top two boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError
from palate.insights.launch.advice import (
    FAVOURITES,
    FURTHER,
    REACH,
    RESAMPLES,
    TOP_TWO_BOXES,
    Advice,
    Field,
    Reached,
    most_picked,
    picked_size,
    probability_right,
    reach_by_group,
    reach_by_person,
    single_product,
)
from palate.insights.launch.advice_words import Wording, turf_cautions, turf_definition, turf_points
from palate.insights.launch.box_probabilities import box_probabilities
from palate.insights.launch.posterior_markets import expected_liking, share_with_interval
from palate.insights.launch.range_search import Contenders, contenders
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW
from palate.study.rating_scale import top_box
from palate.study.study import Study

COUNTED, ALONE, ADDS = "Before correction (%)", "Reach alone (%)", "Adds to the range (points)"
TIE, MOST_TIED = 1e-6, 30
SHORTEST_CURVE = 5


@dataclass(frozen=True, eq=False)
class Turf(Advice):
    """Advice from top-two-box ratings. Its `steps` are the curve: the best range of each size.

    Attributes:
        counted: the reach in this panel, before the luck of the choice is taken off.
        ranges: the products of each row of `steps`.
        added: by product, its reach alone, and what the range gains by it or would lose without it.
    """

    counted: float
    ranges: tuple[tuple[str, ...], ...]
    added: pd.DataFrame


def reach_kinds(study: Study, aspect: str) -> list[str]:
    """The ways of counting reach that the scale allows, the better first."""
    return [FAVOURITES] if top_box(study, aspect)[0] is None else [TOP_TWO_BOXES, FAVOURITES]


def turf(
    fitted: Fitted, size: int | None = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Turf:
    """The range in which most people rate a product in the top two boxes.

    Args:
        size: how many products; None lets Palate pick.
        include, exclude: products forced in and out. Competitors are always out.

    Returns:
        Its reach in percent of consumers, less the luck of being chosen.
    """
    scale, scale_note = top_box(fitted.study, fitted.aspect)
    if scale is None:
        raise InputError(f"{scale_note} Count favourites instead.")
    field, picked = Field.of(fitted, size, include, exclude), size is None
    boxes = box_probabilities(fitted, scale.liked, np.flatnonzero(field.on_sale))
    weights = fitted.weight[boxes.people]
    liked, first = Reached(field.ids[field.on_sale], boxes.probability, weights), field.smallest
    choices = _choices(
        fitted, field, liked, max((size or most_picked(fitted, field)) + FURTHER, SHORTEST_CURVE)
    )
    if size is None:
        size = picked_size(
            fitted,
            field,
            ((each.products, liked.percent(each.products) - 100 * each.luck) for each in choices),
        )
    choices = choices[: max(size + FURTHER, SHORTEST_CURVE) - first + 1]
    steps, chosen = _curve(liked, choices, size - first), choices[size - first]
    reached = liked.by(chosen.products)
    reach, low, high, plain = steps[[REACH, LOW, HIGH, COUNTED]].iloc[size - first].tolist()
    curve = {
        len(each.products): (each.products, share) for each, share in zip(choices, steps[REACH], strict=True)
    }
    words = Wording(fitted, field, liked, scale.name, size, picked, curve)
    return Turf(
        chosen.products,
        TOP_TWO_BOXES,
        reach,
        (low, high),
        *probability_right(fitted, field, liked, chosen.products),
        steps,
        reach_by_group(fitted, boxes.people, reached, chosen.luck),
        reach_by_person(fitted, boxes.people, reached),
        words.finding(low, high),
        (*words.points(), *turf_points(liked, chosen.products, chosen.runner_up, reach)),
        (*words.cautions(), *turf_cautions(fitted, boxes, liked.products.isin(chosen.products))),
        turf_definition(scale, fitted.study.weights is not None),
        plain,
        tuple(each.products for each in choices),
        _added(liked, field.candidates, chosen.products),
    )


@dataclass(frozen=True)
class _Choice:
    """The range of one size, strongest product first; the share of its count that is luck; and the best other."""

    products: tuple[str, ...]
    luck: float
    runner_up: tuple[str, ...]


def _choices(fitted: Fitted, field: Field, liked: Reached, longest: int) -> list[_Choice]:
    names, choices = field.candidates, []
    search = contenders(liked.of(names), names.get_indexer(field.ids[field.forced]).tolist(), liked.weight)
    expected = expected_liking(fitted)[:, field.allowed]
    resamples = _resamples(liked.probability.shape[1], fitted.rng("turf"))
    for found in islice(search, longest - field.smallest + 1):
        ranges = [tuple(names[list(each)]) for each in found.ranges[:MOST_TIED]]
        best = widest = ranges[_untied(found, expected, fitted.weight[fitted.suite.usable])]
        if len(best) == 1:
            best = (single_product(fitted, field, liked, best[0]),)
        # A range that was not chosen for its count has only the luck that it shares with the widest.
        luck = max(_luck(found.reached, resamples) - (liked.percent(widest) - liked.percent(best)) / 100, 0)
        strongest = tuple(sorted(best, key=lambda product: -liked.percent([product])))
        choices.append(_Choice(strongest, luck, next((each for each in ranges if each != best), ())))
    return choices


def _untied(found: Contenders, expected: Floats, weight: Floats) -> int:
    """Counts often tie. Of ranges that reach as many, this is the one whose best product people like most."""
    shares = found.reached.mean(axis=0, dtype=float)
    tied = np.flatnonzero(shares[:MOST_TIED] > shares[0] - TIE)
    return int(tied[np.argmax([weight @ expected[:, found.ranges[each]].max(axis=1) for each in tied])])


def _resamples(people: int, rng: np.random.Generator) -> Floats:
    """Resamples by people: each one's weight, less that in the panel itself."""
    counts = [np.bincount(rng.integers(people, size=people), minlength=people) for _ in range(RESAMPLES)]
    return (np.array(counts, np.float32) - 1) / people


def _luck(reached: Floats, resamples: Floats) -> float:
    """Efron's optimism: how much more the best range of a resampled panel reaches there than in the panel.

    `reached` is people by ranges.
    """
    errors = resamples @ reached
    best = (reached.mean(axis=0) + errors).argmax(axis=1)
    # The leader's own error averages 0, so taking it off only steadies the figure.
    return max(float(np.mean(errors[np.arange(len(errors)), best] - errors[:, 0])), 0)


def _curve(liked: Reached, choices: list[_Choice], chosen: int) -> pd.DataFrame:
    ranges = [each.products for each in choices]
    reached = list(map(liked.by, ranges))
    table = pd.DataFrame(
        [
            share_with_interval(own, liked.weight, each.luck)
            for own, each in zip(reached, choices, strict=True)
        ],
        columns=[REACH, LOW, HIGH],
    )
    # A larger range cannot reach fewer, though its correction may be larger.
    table[chosen:] = table[chosen:].cummax()
    table[: chosen + 1] = table[chosen::-1].cummin()[::-1]
    table.insert(0, "Size", list(map(len, ranges)))
    table.insert(1, "Products", [" + ".join(each) for each in ranges])
    table["Adds"] = np.diff(table[REACH], prepend=0 if len(ranges[0]) == 1 else np.nan)
    table[COUNTED] = list(map(liked.percent, ranges))
    return table.assign(Chosen=table.index == chosen)


def _added(liked: Reached, names: pd.Index, chosen: Sequence[str]) -> pd.DataFrame:
    reached, alone = liked.by(chosen), liked.of(names) * liked.weight[:, None].astype(np.float32)
    adds = 100 * np.tensordot((1 - reached).astype(alone.dtype), alone, 2).astype(float) / reached.size
    for product in chosen:
        adds[names.get_loc(product)] = liked.percent(chosen) - liked.percent(set(chosen) - {product})
    columns = {
        "In the range": names.isin(chosen),
        ALONE: 100 * alone.mean(axis=(0, 1), dtype=float),
        ADDS: adds,
    }
    table = pd.DataFrame({"Product": names} | columns)
    return table.sort_values(["In the range", ADDS, ALONE], ascending=False, ignore_index=True)
