"""TURF: the range in which most people give at least one product a rating in the top two boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.errors import InputError, counted, listing
from palate.insights.launch.box_chances import BoxChances, box_chances
from palate.insights.launch.favourites import (
    FURTHER,
    NEGLIGIBLE,
    ONE_MAY_DO,
    REACH,
    Advice,
    forced_and_allowed,
    untasted_cautions,
)
from palate.insights.launch.posterior_markets import people_worth
from palate.insights.launch.range_search import Contenders, contenders
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW, wilson
from palate.study.rating_scale import top_box
from palate.study.study import Study

TOP_TWO_BOXES, FAVOURITES = "top-two-boxes", "favourites"
COUNTED, ALONE, ADDS = "Before correction (%)", "Reach alone (%)", "Adds to the range (points)"
RESAMPLES = 400
TIE, MOST_TIED = 1e-6, 30
SHORTEST_CURVE = 5


@dataclass(frozen=True, eq=False)
class Turf(Advice):
    """Advice from top-two-box ratings. Its `steps` are the curve: the best range of each size.

    Attributes:
        counted: the reach in this panel, before the luck of the choice is taken off.
        ranges: the products of each row of `steps`.
        added: by product, its reach alone, and what the range gains by it or would lose without it.
        lead: over the next best range of its size, in points; infinite where there is no other.
    """

    counted: float
    ranges: tuple[tuple[str, ...], ...]
    added: pd.DataFrame
    points: tuple[str, ...]
    lead: float


def reach_kinds(study: Study, aspect: str) -> list[str]:
    """The ways of counting reach that the scale allows, the better first."""
    return [FAVOURITES] if top_box(study, aspect)[0] is None else [TOP_TWO_BOXES, FAVOURITES]


def turf(fitted: Fitted, size: int = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Turf:
    """The best range of `size` products, with `include` forced in and `exclude` out."""
    top, scale_note = top_box(fitted.study, fitted.aspect)
    if top is None:
        raise InputError(f"{scale_note} Count favourites instead.")
    ids = fitted.study.products.index
    field = fitted.ratings.tasted | ids.isin(include)
    forced, allowed = forced_and_allowed(ids, field, size, include, exclude)
    columns, rng = np.flatnonzero(allowed), fitted.rng("turf")
    boxes, names, first = box_chances(fitted, top, columns), ids[columns], max(len(forced), 1)
    search = contenders(boxes.chance, np.searchsorted(columns, forced).tolist())
    longest = max(size + FURTHER, SHORTEST_CURVE)
    sizes = [_untied(each, fitted, boxes, columns) for each in islice(search, longest - first + 1)]
    lucks = [_luck(each.reached, rng) for each in sizes]
    ranges = [_strongest_first(boxes, each.ranges[0]) for each in sizes]
    steps = _curve(boxes, names, ranges, lucks, size - first)
    chosen, luck = ranges[size - first], lucks[size - first]
    reached = _reached(boxes, chosen)
    reach, low, high, plain = steps[[REACH, LOW, HIGH, COUNTED]].iloc[size - first].tolist()
    members = fitted.membership.iloc[boxes.people]
    missed = members.reset_index().set_axis(["Consumer", "Segment"], axis=1)
    missed["Chance of being reached (%)"] = 100 * reached.mean(axis=0)
    boxes_words, named = f"{top - 1} or {top}", [names[each] for each in ranges]
    return Turf(
        tuple(names[chosen]),
        reach,
        (low, high),
        steps,
        _groups(members, reached, luck),
        missed.sort_values("Chance of being reached (%)", kind="stable"),
        f"{listing(names[chosen])} would reach about {reach:.0f}% of consumers (between {low:.0f}% and "
        f"{high:.0f}%){_fewer_would_do(fitted, steps, named, reach, size)}.",
        (*untasted_cautions(fitted, field, columns[chosen].tolist()), *_cautions(fitted, boxes, chosen)),
        f"A person is reached if they rate at least one product of the range {boxes_words}, the top two boxes. "
        "The best of many ranges owes some of its count to luck, which is measured by resampling the panel "
        "and taken off. Intervals are 95%.",
        plain,
        tuple(map(tuple, named)),
        _added(boxes, names, chosen),
        _points(fitted, sizes[size - first], names, boxes_words, plain - reach, size),
        100 * float(-np.diff(np.r_[sizes[size - first].reached.mean(axis=0), -np.inf])[0]),
    )


def _untied(field: Contenders, fitted: Fitted, boxes: BoxChances, columns: Ints) -> Contenders:
    """Counts often tie. Of ranges that reach as many, the first is that whose best product people like most."""
    shares = field.reached.mean(axis=0, dtype=float)
    tied = np.flatnonzero(shares > shares[0] - TIE)[:MOST_TIED]
    people, score = boxes.people[:, None], fitted.suite.pooled.score
    liking = [score(people, columns[list(field.ranges[each])]).max(axis=1).mean() for each in tied]
    best = tied[np.argmax(liking)]
    order = np.r_[best, np.delete(np.arange(len(shares)), best)]
    return Contenders([field.ranges[each] for each in order], field.reached[:, order])


def _reached(boxes: BoxChances, products: Sequence[int]) -> Floats:
    """Draws by people."""
    return 1 - np.prod(1 - boxes.chance[..., list(products)], axis=2, dtype=float)


def _strongest_first(boxes: BoxChances, products: Sequence[int]) -> list[int]:
    return sorted(products, key=lambda product: -boxes.chance[..., product].mean())


def _luck(reached: Floats, rng: np.random.Generator) -> float:
    """Efron's optimism: how much more the best range of a resampled panel reaches there than in the panel.

    `reached` is people by ranges.
    """
    people, shares = len(reached), reached.mean(axis=0)
    gaps = []
    for _ in range(RESAMPLES):
        errors = (
            np.bincount(rng.integers(people, size=people), minlength=people).astype(reached.dtype) @ reached
        )
        errors = errors / people - shares
        # The leader's own error averages 0, so taking it off only steadies the figure.
        gaps.append(errors[(shares + errors).argmax()] - errors[0])
    return max(float(np.mean(gaps)), 0)


def _corrected(reached: Floats, luck: float) -> tuple[float, float, float]:
    """In percent, with Wilson's interval for the number of people that would leave as much doubt."""
    share = max(float(reached.mean()) - luck, 0)
    low, high = wilson(np.array(share), np.array(people_worth(reached)))
    return 100 * share, 100 * float(low), 100 * float(high)


def _curve(
    boxes: BoxChances, names: pd.Index, ranges: list[list[int]], lucks: list[float], chosen: int
) -> pd.DataFrame:
    reached = [_reached(boxes, each) for each in ranges]
    table = pd.DataFrame(list(map(_corrected, reached, lucks)), columns=[REACH, LOW, HIGH])
    # A larger range cannot reach fewer, though its correction may be larger.
    table[chosen:] = table[chosen:].cummax()
    table[: chosen + 1] = table[chosen::-1].cummin()[::-1]
    table.insert(0, "Size", list(map(len, ranges)))
    table.insert(1, "Products", [" + ".join(names[each]) for each in ranges])
    table["Adds"] = np.diff(table[REACH], prepend=0 if len(ranges[0]) == 1 else np.nan)
    table[COUNTED] = [100 * each.mean() for each in reached]
    return table.assign(Chosen=table.index == chosen)


def _groups(members: pd.Series, reached: Floats, luck: float) -> pd.DataFrame:
    groups = {WHOLE_MARKET: np.ones(len(members), bool)}
    groups |= {name: (members == name).to_numpy() for name in members.cat.categories}
    rows = [
        (name, own.sum(), *_corrected(reached[:, own], luck)) for name, own in groups.items() if own.any()
    ]
    return pd.DataFrame(rows, columns=["Group", "People", REACH, LOW, HIGH])


def _added(boxes: BoxChances, names: pd.Index, chosen: list[int]) -> pd.DataFrame:
    reached = _reached(boxes, chosen)
    adds = (
        np.tensordot((1 - reached).astype(boxes.chance.dtype), boxes.chance, 2).astype(float) / reached.size
    )
    for product in chosen:
        adds[product] = reached.mean() - _reached(boxes, [each for each in chosen if each != product]).mean()
    table = pd.DataFrame(
        {
            "Product": names,
            "In the range": np.isin(np.arange(len(names)), chosen),
            ALONE: 100 * boxes.chance.mean(axis=(0, 1), dtype=float),
            ADDS: 100 * adds,
        }
    )
    return table.sort_values(["In the range", ADDS, ALONE], ascending=False, ignore_index=True)


def _fewer_would_do(
    fitted: Fitted, steps: pd.DataFrame, ranges: list[pd.Index], reach: float, size: int
) -> str:
    fewest = ranges[int((steps[REACH] < reach - NEGLIGIBLE).sum())]
    if len(fewest) < size:
        return f", but {listing(fewest)} alone would do about as well"
    return ONE_MAY_DO if size > 1 and not fitted.evidence.tastes_differ else ""


def _points(
    fitted: Fitted, field: Contenders, names: pd.Index, boxes: str, luck: float, size: int
) -> tuple[str, ...]:
    shares = 100 * field.reached.mean(axis=0)
    points = [f"Reached means rating {'it' if size == 1 else 'at least one of them'} {boxes}."]
    if luck >= 1:
        points[0] += f" This panel gives {shares[0]:.0f}%, but a winner tends to do worse next time."
    if len(shares) > 1:
        gap = shares[0] - shares[1]
        behind = "does as well" if gap < 0.5 else f"is {counted(round(gap), 'point')} behind"
        points.append(f"The next best choice, {listing(names[list(field.ranges[1])])}, {behind}.")
    if size > 1 and not fitted.evidence.tastes_differ:
        points.append(
            "Ratings vary between tastings, so a further product adds reach even where all like the same."
        )
    return tuple(points)


def _cautions(fitted: Fitted, boxes: BoxChances, chosen: list[int]) -> list[str]:
    notes, everyone = [], len(np.unique(fitted.ratings.consumer))
    if (modelled := 1 - boxes.tasted[:, chosen].mean()) >= 0.005:
        notes.append(
            f"Not everyone tasted these products, so {modelled:.0%} of the ratings behind this reach are "
            "the model's estimates. The interval allows for that."
        )
    if len(boxes.people) < everyone:
        notes.append(
            f"These figures rest on {len(boxes.people):,} of the {everyone:,} consumers, drawn at random."
        )
    return notes
