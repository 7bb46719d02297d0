"""The ends of each rating scale, as the user, a heading, a title or the wording of the answers states them."""

import re

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import listing
from palate.reading.corrections import Role, split_scale
from palate.reading.roles.off_scale import (
    Strays,
    answer_on,
    ask_about_codes,
    fill_sittings,
    outside,
    without_strays,
)
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column
from palate.reading.table.numbers import number
from palate.reading.table.worded_scales import NINE_POINTS, NO_ANSWER, Scale
from palate.reading.vocabulary import fold, has, unaccented
from palate.study.evident_scale import GAP_CODES, HEAP, are_few, doubtful, off_scale
from palate.study.questionnaire import Evidence
from palate.study.rating_scale import other_scales, scale_changes

MOST_OUTSIDE = 0.1  # of a second aspect's ratings; with more outside the study's scale, it has another
HEAP_AT_TOP = 20  # answers of "like very much" that would hardly come without one "like extremely"
LONGEST_SCALE = 150
_RANGE = re.compile(
    r"(?<![^\s(\[_:])([+-]?\d{1,3})\s*(?:-|\.\.+|…|_|to|a|al|bis)\s*([+-]?\d{1,3})(?![\d.,-]?\d)"
)
_STRIPPED_RANGE = re.compile(r"(?:\(|\.\.)([01])[ .](\d{1,3})[).]")  # R writes "(1-9)" as "..1.9."
_ANCHOR = re.compile(r"(?<![\w.])([+-]?\d{1,3})\s*(?:=|:|-|is|being)\s*[^\W\d_]")
_NO_ANSWER = re.compile(rf"([+-]?\d{{1,3}})\s*[=:-]\s*(?:{NO_ANSWER})")
_POINTS = re.compile(r"(?<![\d.,])(\d{1,2})[ _-]?(?:points?|pts?|puntos|punkte?|stufig\w*|box)(?![a-z])")
_OUT_OF = re.compile(r"(?:(?<!\d)/|\b(?:out of|sur|sobre))\s*(5|7|9|10|15|20|100)\b")
_SPEAKS_OF_SCALE = r"scale|echelle|escala|\w*skala|hedoni\w*|liking|rated|ratings?|scores?|notes?|dislike"


def stated_in(text: str) -> Scale | None:
    """The scale in `Liking (1-9)`, `9-point`, `Note /10` or `1 = dislike, 7 = like`."""
    text = re.sub("[–—−]", "-", unaccented(text).casefold())
    text = _STRIPPED_RANGE.sub(r" \1-\2 ", text)
    anchors = [float(anchor) for anchor in _ANCHOR.findall(_NO_ANSWER.sub(" ", text))]
    anchors = [anchor for anchor in anchors if anchor not in GAP_CODES]
    found = [(float(low), float(high)) for low, high in _RANGE.findall(text)]
    # "1 = dislike, 5 = neither" names no top.
    if len(anchors) > 1 and not re.search(rf"{max(anchors):g}\W+(neither|neutral|ni|weder)\b", text):
        found.append((min(anchors), max(anchors)))
    found += [(0.0, 10.0) if points == "11" else (1.0, float(points)) for points in _POINTS.findall(text)]
    found += [(0.0, float(top)) for top in _OUT_OF.findall(text)]
    usual = [(low, high) for low, high in found if low in (0, 1, -high) and low + 2 <= high <= LONGEST_SCALE]
    return usual[0] if usual else None


def gaps_stated_in(text: str) -> list[str]:
    """The codes in `Liking (0 = not tasted)`."""
    return _NO_ANSWER.findall(unaccented(text).casefold())


def given_scales(plan: TablePlan) -> dict[str, Scale]:
    """The user's, by folded name; the empty name stands for every aspect."""
    return {fold(aspect): scale for aspect, scale in map(split_scale, plan.corrections.scale)}


def stated_scales(plan: TablePlan, columns: list[Column]) -> dict[Column, tuple[Scale, Evidence]]:
    """What the user, the labels, the text around the ratings or their study says. The first is the main aspect."""
    given = given_scales(plan)
    answers = [*columns, *plan.having(Role.JAR, Role.INTENSITY, Role.IDEAL, Role.OTHER)]
    if unknown := given.keys() - {"", *(fold(column.name) for column in answers)}:
        raise plan.notes.refusal(
            f"There is no aspect {listing(sorted(unknown))} to give a scale. Choose from "
            f"{listing(column.name for column in answers)}."
        )
    titles = [line for line in plan.table.caption.split("\n") if has(_SPEAKS_OF_SCALE, line)]
    stacked = [c.heading for c in plan.table.columns if plan.roles.get(c) == Role.RATING and c not in columns]
    shared = {stated_in(heading) for heading in stacked} if len(columns) == 1 else set()
    around = next(filter(None, [*(shared if len(shared) == 1 else []), *map(stated_in, titles)]), None)
    scales = {}
    for column in columns:
        general = column.kind != "intent"
        candidates = [
            (
                given.get("") if column is columns[0] and fold(column.name) not in given else None,
                Evidence.USER,
            ),
            *own_scales(plan, column),
            (given.get("") if general else None, Evidence.USER),
            (around if general else None, Evidence.HEADING),
            _known_scale(plan, column),
        ]
        if found := [(scale, evidence) for scale, evidence in candidates if scale]:
            scales[column] = found[0]
    return scales


def own_scales(plan: TablePlan, column: Column) -> list[tuple[Scale | None, Evidence]]:
    """What is said of this very column's scale, the strongest evidence first."""
    given = given_scales(plan).get(fold(column.name)), Evidence.USER
    if plan.verbatim:
        return [given]
    labelled = column.wording.scale if column.wording.labels else None
    return [given, (labelled, Evidence.LABELS), (stated_in(column.title), Evidence.HEADING)]


def _known_scale(plan: TablePlan, column: Column) -> tuple[Scale | None, Evidence]:
    """The study's stated scale, unless these ratings are plainly on another, which is then asked about."""
    known, values = plan.recalled(column), column.scores
    if (
        not known
        or not known.scale
        or known.scale_by == Evidence.ASSUMED
        or known.ranks
        or column.wording.kind
    ):
        return None, Evidence.ASSUMED
    scale = known.scale[0], known.scale[1]
    beyond = outside(values, scale) & ~off_scale(values) & (values != 0)
    return scale if known.points or are_few(beyond, values) else None, known.scale_by


def hedonic_points(
    plan: TablePlan, columns: list[Column], stated: dict[Column, Scale]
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


def on_scale(
    plan: TablePlan, ratings: dict[Column, Floats], stated: dict[Column, Scale]
) -> tuple[dict[Column, Floats], dict[Column, Scale]]:
    """The ratings without the values off their scale, and the stated scales that hold. The first is the main one."""
    strays, sittings = [], plan.groups(Role.CONSUMER, Role.SESSION)
    for place, (column, values) in enumerate(ratings.items()):
        scale, evident = stated.get(column) or column.wording.scale, off_scale(values)
        if plan.verbatim and not scale:
            strays.append(Strays(column, values, np.zeros(len(values), bool)))
            continue
        if scale and (beyond := outside(values, scale)).any():
            varied = beyond & ~evident
            other = (
                len(np.unique(values[varied])) > 1 and varied.sum() > MOST_OUTSIDE * np.isfinite(values).sum()
            )
            if (place and other) or answer_on(plan, column) == "keep":
                plan.notes.warn(
                    f'"{column.name}" is said to run from {scale[0]:g} to {scale[1]:g}, but its ratings run from '
                    f"{np.nanmin(values):g} to {np.nanmax(values):g}, so that scale was not used.",
                    plan.notes.control("scale"),
                )
                scale = None
        if scale:
            plan.notes.guess(f'"{column.name}" is on a scale of {scale[0]:g} to {scale[1]:g}.')
        cells = outside(values, scale) if scale else evident
        rescaled = fill_sittings(values, cells, sittings)
        if (
            not scale
            and (rescaled or not place)
            and _changes(plan, np.where(cells & (not rescaled), np.nan, values))
        ):
            cells = cells & (not rescaled or np.abs(values) > LONGEST_SCALE)
            rescaled = False
            plan.notes.warn(
                f'"{column.name}" seems to be on different scales in different sittings. The models compare '
                "ratings only within a sitting, but the plain means mix the scales."
            )
        strays.append(Strays(column, values, cells, scale, rescaled))
    clean, scales = without_strays(plan, strays), {each.column: each.scale for each in strays if each.scale}
    doubts = [
        Strays(column, values, doubtful(values)) for column, values in clean.items() if not plan.verbatim
    ]
    ask_about_codes(plan, [each for each in doubts if each.column not in scales])
    from_zero = [
        each
        for each in doubts
        if each.column in scales and not plan.corrections.scale and not each.column.key
    ]
    ask_about_codes(plan, [each for each in from_zero if each.found == ["0"]], blocking=False)
    return clean, scales


def _changes(plan: TablePlan, values: Floats) -> bool:
    keys = {"consumer": plan.groups(Role.CONSUMER), "session": plan.groups(Role.SESSION)}
    return scale_changes(pd.DataFrame(keys | {"rating": values}).dropna(), "rating")


def ask_about_ends(plan: TablePlan, unstated: dict[str, Floats]) -> None:
    """Top-two-box shares need the top of the scale, which ratings that thin out towards it do not show.

    Args:
        unstated: by name, the aspects whose scale nothing states, the main one first.
    """
    name, main = next(iter(unstated.items()))
    if any(note.blocking for note in plan.notes.taken) or not (scales := other_scales(main)):
        return
    low, top = np.nanmin(main), np.nanmax(main)
    products = plan.groups(Role.PRODUCT)
    at_top, rated = np.bincount(products, main == top), np.bincount(products, np.isfinite(main))
    if (
        (at_top >= HEAP) & (at_top > 0.4 * rated)
    ).any():  # on a longer scale, that product would have run over
        return
    names = [each for each, values in unstated.items() if np.nanmax(values, initial=0) == top]
    plan.notes.ask(
        f'Which scale was "{name}" rated on? Its ratings run from {low:g} to {top:g}, so the top two boxes were '
        f"taken to be {top - 1:g} and {top:g}.",
        *(plan.notes.remedy(f"{a} to {b}", scale=[f"{each}={a}-{b}" for each in names]) for a, b in scales),
        confirm=(f"It ends at {top:g}", f"top:{top:g}"),
    )
