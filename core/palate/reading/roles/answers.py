"""A column's cells as values, with a word on every gap, typo and number far off the scale."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.notes import Remedy
from palate.reading.roles.levels import renamed_levels
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column
from palate.reading.table.numbers import number, read_numbers
from palate.reading.table.worded_scales import TICKS, Scale
from palate.reading.vocabulary import fold

HEAP_OF_ZEROS = 0.12  # of the ratings, past which 0 may be a mark for a gap
MOST_OFFERED = 12  # texts that a remedy names
MOST_TEXT = 0.4  # of the cells of a numeric descriptor
MOST_LEVELS = 7  # of a demographic that is a category
_WITH_UNIT = re.compile(
    r"([+-]?\d+(?:[.,]\d+)?)"
    r" ?(°[CF]?|(?:[mkµ]?[glm]|ml|mL|L|kcal|ppm|min|h|days?|years?|ans|años|Jahre)(?:/\w+)?)"
)


def scores(plan: Plan, column: Column, points: Mapping[float, float] | None = None) -> Floats:
    """Numbers and worded answers, which `points` may number anew. Any other text is refused."""
    if column.ticked and not column.scored and len(column.answers) > 1:
        return np.where(column.filled, ticks(column), np.nan)
    _refuse_text(plan, column, column.filled & np.isnan(column.scores))
    numbers = {text: points[n] if points else n for text, n in column.wording.numbers.items()}
    if column.wording.kind in ("liking", "jar") and not re.search(r"\d", "".join(numbers)):
        meanings = ", ".join(
            f"{text} = {numbers[text]:g}" for text in sorted(numbers, key=numbers.__getitem__)
        )
        plan.notes.guess(f'The words in "{column.name}" were read as {meanings}.')
    worded = pd.Series(column.text).map(numbers).to_numpy(float) if points else column.scores
    return _recoded(plan, np.where(np.isnan(worded), column.scores, worded))


def _recoded(plan: Plan, typed: Floats) -> Floats:
    values = np.where(np.isin(typed, [number(mark) for mark in plan.options.missing]), np.nan, typed)
    for text, meaning in plan.options.word.items():
        values[typed == number(text)] = meaning
    return values


def _decimal_marks(plan: Plan) -> list[Remedy]:
    return [plan.notes.remedy("The comma", decimal=","), plan.notes.remedy("The point", decimal=".")]


def _refuse_text(plan: Plan, column: Column, unread: Mask, category: bool = False) -> None:
    notes = plan.notes
    if (doubtful := unread & column.lexicon.doubtful[column.codes]).any():
        raise notes.refusal(
            f'"{column.text[doubtful][0]}" on {plan.table.where(column, np.flatnonzero(doubtful)[:1])} '
            "could be a decimal or a number in thousands. Say which mark is the decimal one.",
            *_decimal_marks(plan),
        )
    if not unread.any():
        return
    texts = list(pd.unique(column.text[unread]))
    or_missing = "treat it as missing, " if column.scored else ""
    missing = notes.remedy("Treat as missing", missing=texts)
    raise notes.refusal(
        f'"{column.name}" holds {listing(texts, 9)} on {plan.table.where(column, unread)}, where a number '
        f"should be. Correct the file, {or_missing}or give each text a number.",
        notes.control("word"),
        missing if column.scored and len(texts) <= MOST_OFFERED else None,
        plan.skipping(column, unread) if notes.table != "ratings" and unread.sum() == 1 else None,
        plan.offer("Read the column as text", column, Role.CATEGORY) if category else None,
        plan.offer("Leave the column out", column, Role.IGNORE)
        if column.heading and not column.scored
        else None,
        unread=tuple(texts[:MOST_OFFERED]),
    )


def note_gaps(plan: Plan, column: Column, values: Floats) -> None:
    if (gaps := np.isnan(values)).any():
        plan.notes.warn(
            f'"{column.name}" has {counted(int(gaps.sum()), "gap")}, on {plan.table.where(column, gaps)}.'
        )


def note_outliers(
    plan: Plan, column: Column, values: Floats, scale: Scale | None = None, heaps: bool = True
) -> None:
    """`scale` is the stated range, or the one that the column shares with others. Nothing is changed unasked."""
    known = values[~np.isnan(values)]
    low, high = scale or usual_range(known)
    if (outliers := (values < low) | (values > high)).any():
        found = [f"{value:g}" for value in np.unique(values[outliers])]
        plan.notes.ask(
            f'"{column.name}" holds {listing(found)} on {plan.table.where(column, outliers)}, off the scale '
            f"of the other scores ({low:g} to {high:g}). It was kept as typed.",
            plan.notes.remedy("Treat as missing", missing=found) if len(found) <= MOST_OFFERED else None,
        )
    zeros, ones = (known == 0).sum(), ((known > 0) & (known <= 1)).sum()
    if heaps and low == 0 and 4 < high <= 10 and zeros > max(HEAP_OF_ZEROS * len(known), 4 * ones, 3):
        plan.notes.ask(
            f'"{column.name}" holds 0 far more often than 1. It was read as the lowest rating, but may mean '
            '"not tasted".',
            plan.notes.remedy("It means not tasted", missing=["0"]),
        )


def usual_range(values: Floats) -> tuple[float, float]:
    """The range that is left without values that lie further from the rest than the rest is wide."""
    if len(values) < 6:
        return -np.inf, np.inf
    steps = np.unique(values)
    first, last = np.searchsorted(steps, np.quantile(values, [0.25, 0.7], method="nearest"))
    short = ((values >= 0) & (values <= 10)).mean() >= 0.98
    grown = True
    while grown:
        least = 8 if last - first < 3 else 0
        reach = max(steps[last] - steps[first], 3 if steps[last] <= 10 else abs(steps[last]), least)
        within = np.flatnonzero((steps > steps[first] - reach) & (steps < steps[last] + reach))
        grown = (within[0], within[-1]) != (first, last)
        first, last = within[0], within[-1]
    usual = steps[first : last + 1]
    usual = usual[(usual >= 0) & (usual <= 10)] if short else usual
    return (float(usual[0]), float(usual[-1])) if len(usual) else (-np.inf, np.inf)


def ticks(column: Column) -> Floats:
    """1 where ticked. An empty cell is not ticked, unless the column has its own word for that."""
    texts, values = column.lexicon.texts[column.answers], column.lexicon.values[column.answers]
    meanings = np.array([TICKS.get(t.casefold(), float(v != 0)) for t, v in zip(texts, values, strict=True)])
    result = np.full(len(column), np.nan if 0 in meanings else 0.0)
    result[column.filled] = meanings[np.searchsorted(column.answers, column.codes[column.filled])]
    return result


def terms(column: Column) -> dict[str, Floats]:
    """A check-all-that-apply question: one term, or the ticked terms in a list."""
    if column.scored and set(column.steps.tolist()) == {1, 2}:
        return {column.name: 2 - column.numbers}  # 1 = yes, 2 = no
    if column.ticked or column.scored:
        return {column.name: ticks(column)}
    lists = {c: list(map(str.strip, re.split("[,;|]", column.lexicon.texts[c]))) for c in column.answers}
    found = list(dict.fromkeys(term for listed in lists.values() for term in listed if term))[:200]
    return {term: np.isin(column.codes, [c for c in lists if term in lists[c]]) * 1.0 for term in found}


def centred(plan: Plan, column: Column, top: float) -> Floats:
    """Just-about-right answers around 0. `top` is the highest answer to any such question."""
    values = scores(plan, column)
    if column.wording.kind == "jar" or np.nanmin(values, initial=0) < 0:
        return values
    if top <= 3 and (values == 3).sum() > (values == 2).sum():
        top = 5
    start = 0 if (values == 0).any() else 1
    usual = (3, 5, 7, 9, 11, 99) if start else (2, 4, 6, 8, 10, 100)
    end = next((end for end in usual if top <= end), usual[-1])
    plan.notes.guess(f'In "{column.name}", {(start + end) / 2:g} was read as just right.')
    return values - (start + end) / 2


def facts(plan: Plan, column: Column) -> np.ndarray:
    """A descriptor or a demographic: numbers if it mostly holds numbers, otherwise text."""
    role = plan.roles[column]
    values = _without_unit(column)
    unread = column.filled & np.isnan(values)
    numeric = unread.sum() < MOST_TEXT * column.filled.sum() or column.lexicon.doubtful[column.answers].any()
    if role == Role.DEMOGRAPHIC and (doubtful := column.lexicon.doubtful[column.codes]).any():
        numeric = False
        plan.notes.ask(
            f'"{column.name}" was read as text, since "{column.text[doubtful][0]}" could be a decimal or a number '
            "in thousands. Say which mark is the decimal one.",
            *_decimal_marks(plan),
        )
    elif role == Role.DEMOGRAPHIC and numeric and unread.any():
        # Few numbers beside "5 or more" are categories; many beside "prefer not to say" are not.
        numeric = len(column.steps) > MOST_LEVELS
        if numeric:
            plan.notes.warn(
                f'The text in "{column.name}" on {plan.table.where(column, unread)} was read as a gap.'
            )
            return _recoded(plan, values)
    if numeric and role not in (Role.CATEGORY, Role.PRODUCT):
        _refuse_text(plan, column, unread, category=plan.notes.table == "products")
        return _recoded(plan, values)
    spellings: dict[str, str] = {}
    texts = np.full(len(column.lexicon.texts), None, object)
    for code in pd.unique(column.codes):
        text = column.lexicon.texts[code]
        if not column.lexicon.gaps[code] or text.casefold() == "none":
            exact = plan.corrections.keep_spellings or (role != Role.DEMOGRAPHIC and len(text) < 3)
            texts[code] = text if exact else spellings.setdefault(fold(text), text)
    return renamed_levels(plan, column, texts[column.codes])


def _without_unit(column: Column) -> Floats:
    """`12 g` is 12, where the column has one unit throughout."""
    unread = column.answers[np.isnan(column.lexicon.values[column.answers])]
    found = [_WITH_UNIT.fullmatch(text) for text in column.lexicon.texts[unread]]
    if len({match and match[2].removesuffix("s") for match in found}) != 1 or not found[0]:
        return column.numbers
    values = column.lexicon.values.copy()
    values[unread] = read_numbers([match[1] for match in found if match]).values
    return values[column.codes]
