"""The ends of each rating scale, as the user, a heading, a title or the wording of the answers states them."""

import re

import numpy as np

from palate.arrays import Floats
from palate.errors import listing
from palate.reading.corrections import Role, split_scale
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column
from palate.reading.table.numbers import number
from palate.reading.table.worded_scales import NINE_POINTS, Scale
from palate.reading.vocabulary import fold, has, unaccented

MOST_OUTSIDE = 0.1  # of the ratings; with more outside it, a range in a heading is something else
HEAP_AT_TOP = 20  # answers of "like very much" that would hardly come without one "like extremely"
LONGEST_SCALE = 150
_RANGE = re.compile(
    r"(?<![^\s(\[_:])([+-]?\d{1,3})\s*(?:-|\.\.+|…|_|to|a|al|bis)\s*([+-]?\d{1,3})(?![\d.,-]?\d)"
)
_STRIPPED_RANGE = re.compile(r"(?:\(|\.\.)([01])[ .](\d{1,3})[).]")  # R writes "(1-9)" as "..1.9."
_ANCHOR = re.compile(r"(?<![\w.])([+-]?\d{1,3})\s*(?:=|:|-|is|being)\s*[^\W\d_]")
_POINTS = re.compile(r"(?<![\d.,])(\d{1,2})[ _-]?(?:points?|pts?|puntos|punkte?|stufig\w*|box)(?![a-z])")
_OUT_OF = re.compile(r"(?:(?<!\d)/|\b(?:out of|sur|sobre))\s*(5|7|9|10|15|20|100)\b")
_SPEAKS_OF_SCALE = r"scale|echelle|escala|\w*skala|hedoni\w*|liking|rated|ratings?|scores?|notes?|dislike"


def stated_in(text: str) -> Scale | None:
    """The scale in `Liking (1-9)`, `9-point`, `Note /10` or `1 = dislike, 7 = like`."""
    text = re.sub("[–—−]", "-", unaccented(text).casefold())
    text = _STRIPPED_RANGE.sub(r" \1-\2 ", text)
    anchors = [float(anchor) for anchor in _ANCHOR.findall(text)]
    found = [(float(low), float(high)) for low, high in _RANGE.findall(text)]
    # "1 = dislike, 5 = neither" names no top.
    if len(anchors) > 1 and not re.search(rf"{max(anchors):g}\W+(neither|neutral|ni|weder)\b", text):
        found.append((min(anchors), max(anchors)))
    found += [(0.0, 10.0) if points == "11" else (1.0, float(points)) for points in _POINTS.findall(text)]
    found += [(0.0, float(top)) for top in _OUT_OF.findall(text)]
    usual = [(low, high) for low, high in found if low in (0, 1, -high) and low + 2 <= high <= LONGEST_SCALE]
    return usual[0] if usual else None


def stated_scales(plan: Plan, columns: list[Column]) -> dict[Column, Scale]:
    """What the user or the text around the ratings says. The first column is the main aspect."""
    given = {fold(aspect): scale for aspect, scale in map(split_scale, plan.corrections.scale)}
    if unknown := given.keys() - {"", *(fold(column.name) for column in columns)}:
        raise plan.notes.refusal(
            f"There is no aspect {listing(sorted(unknown))} to give a scale. Choose from "
            f"{listing(column.name for column in columns)}."
        )
    titles = [line for line in plan.table.caption.split("\n") if has(_SPEAKS_OF_SCALE, line)]
    stacked = [c.heading for c in plan.table.columns if plan.roles.get(c) == Role.RATING and c not in columns]
    scales = {}
    for column in columns:
        own = stated_in(f"{column.above} {column.heading}")
        scale = given.get(fold(column.name)) or (given.get("") if column is columns[0] else None) or own
        if not scale and column.kind != "intent":
            shared = {stated_in(heading) for heading in stacked} if len(columns) == 1 else set()
            around = filter(None, [*(shared if len(shared) == 1 else []), *map(stated_in, titles)])
            scale = given.get("") or next(around, None)
        if scale:
            scales[column] = scale
    return scales


def hedonic_points(
    plan: Plan, columns: list[Column], stated: dict[Column, Scale]
) -> dict[Column, dict[float, float]]:
    """New numbers for the nine-point wording, in columns that use it on a shorter scale.

    The seven-point scale is the nine-point one without "extremely", so only the answers can tell them apart.
    """
    worded = [c for c in columns if c.wording.hedonic and np.isnan([number(t) for t in c.labels]).all()]
    used = {value - 5 for column in worded for value in column.wording.numbers.values()}
    degrees = sorted({abs(value) for value in used} - {0})
    if not degrees:
        return {}
    heaped = degrees == [1, 2, 3] and sum((c.scores == 8).sum() for c in worded) >= HEAP_AT_TOP
    complete = degrees[-1] >= 3 and len(used - {0}) == 2 * len(degrees) > 2
    guessed = 2 * len(degrees) + 1 if complete or heaped else 9
    if (unstated := [c.name for c in worded if c not in stated]) and (guessed < 9 or degrees[-1] < 4):
        other = 7 if guessed == 9 else 9
        (plan.notes.ask if guessed == 9 else plan.notes.warn)(
            f"The answers in {listing(unstated)} use only {len(used)} of the nine usual wordings, and were read "
            f"on a scale of 1 to {guessed}.",
            plan.notes.remedy(f"It has {other} points", scale=[f"{name}=1-{other}" for name in unstated]),
        )
    recoded = {}
    for column in worded:
        low, high = stated.setdefault(column, (1.0, float(guessed)))
        steps = range(1, int(high - low) // 2 + 1)
        ladder = steps if degrees[-1] <= len(steps) else degrees
        if len(ladder) == len(steps) <= 4 and (low, high) != NINE_POINTS:
            places = dict(zip([0, *ladder], [0, *steps], strict=True))
            recoded[column] = {5 + v: (low + high) / 2 + np.sign(v) * places[abs(v)] for v in used}
    return recoded


def checked_scale(plan: Plan, column: Column, values: Floats, scale: Scale | None) -> Scale | None:
    """The scale, unless the ratings belie it. A few ratings outside it are a question, and stay as typed."""
    if not (scale := scale or column.wording.scale):
        return None
    outside, ends = (values < scale[0]) | (values > scale[1]), f"{scale[0]:g} to {scale[1]:g}"
    if outside.sum() > MOST_OUTSIDE * np.isfinite(values).sum() and len(np.unique(values[outside])) > 1:
        plan.notes.ask(
            f'"{column.name}" is said to run from {ends}, but its ratings run from {np.nanmin(values):g} to '
            f"{np.nanmax(values):g}, so that scale was not used.",
            plan.notes.control("scale"),
        )
        return None
    plan.notes.guess(f'"{column.name}" is on a scale of {ends}.')
    return scale
