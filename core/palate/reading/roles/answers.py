"""A column's cells as values, with a word on every gap, typo and number far off the scale."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.notes import Remedy
from palate.reading.roles.off_scale import Strays, without_strays
from palate.reading.roles.plan import TablePlan
from palate.reading.roles.scales import gaps_stated_in
from palate.reading.table.anonymous import is_label
from palate.reading.table.column import Column
from palate.reading.table.numbers import number, read_numbers
from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import BETWEEN_TERMS, fold

LEAST_CODE = 8  # among ticks, a number from here up stands for no answer
FEWEST_RATED, GAPS = 4, "gaps"
MOST_OFFERED = 12  # texts that a remedy names
MOST_TEXT = 0.4  # of the cells of a numeric descriptor
MOST_LEVELS = 7  # of a demographic that is a category
_WITH_UNIT = re.compile(
    r"([+-]?\d+(?:[.,]\d+)?)"
    r" ?(°[CF]?|(?:[mkµ]?[glm]|ml|mL|L|kcal|ppm|min|h|days?|years?|ans|años|Jahre)(?:/\w+)?)"
)
MOST_COMPARED_LEVELS = 50
_SYNONYMS = (
    "f|w|fem|females?|wom[ae]n|femmes?|feminin|mujer|femenino|frau|weiblich",
    "m|h|males?|m[ae]n|hommes?|masculin|hombre|masculino|mann|mae?nnlich",
    "y|yes|true|oui|si|ja",
    "n|no|false|non|nein",
)


def scores(plan: TablePlan, column: Column, points: Mapping[float, float] | None = None) -> Floats:
    """Numbers and worded answers, which `points` may number anew. Any other text is refused."""
    if column.wording.kind == "ticks" or (column.ticked and not column.scored and len(column.answers) > 1):
        return np.where(column.filled, ticks(column), np.nan)
    unanswered = np.isin(column.text, column.wording.gaps) if column.wording.gaps else np.False_
    _refuse_text(plan, column, column.filled & np.isnan(column.scores) & ~unanswered)
    numbers = {text: points[n] if points else n for text, n in column.wording.numbers.items()}
    if numbers and column.wording.kind in ("liking", "jar") and not re.search(r"\d", "".join(numbers)):
        meanings = ", ".join(
            f"{text} = {numbers[text]:g}" for text in sorted(numbers, key=numbers.__getitem__)
        )
        plan.notes.guess(f'The words in "{column.name}" were read as {meanings}.')
    worded = pd.Series(column.text).map(numbers).to_numpy(float) if points else column.scores
    return _recoded(plan, column, np.where(np.isnan(worded), column.scores, worded))


def coding(plan: TablePlan, column: Column) -> dict[str, Any]:
    """The `points` and `gaps` of a column's `Question`, which a later file in the same codes is read by."""
    texts = set(map(fold, column.labels))
    words = {text: point for text, point in plan.options.word.items() if fold(text) in texts}
    coded = {text: point for text, point in column.wording.numbers.items() if column.key}
    marks = [mark for mark in plan.options.missing if np.isnan(number(mark)) and fold(mark) in texts]
    gaps = [*(f"{code:g}" for code in _gap_codes(plan, column)), *filter(is_label, marks)]
    return {"points": _known_points(plan, column) | coded | words, "gaps": tuple(dict.fromkeys(gaps))}


def _gap_codes(plan: TablePlan, column: Column) -> list[float]:
    """The numbers that stand for no answer: by the user's word, the labels, the heading, or the study's."""
    marks = [mark.rpartition("=") for mark in plan.options.missing]
    codes = [code for name, _, code in marks if fold(name) in ("", fold(column.name))]
    if not plan.verbatim:
        known = plan.recalled(column)
        codes += [*column.wording.gaps, *gaps_stated_in(column.title), *(known.gaps if known else ())]
    return [code for code in map(number, codes) if np.isfinite(code)]


def _known_points(plan: TablePlan, column: Column) -> dict[str, float]:
    known = None if plan.verbatim or column.wording.kind else plan.recalled(column)
    return known.points if known else {}


def _recoded(plan: TablePlan, column: Column, scores: Floats) -> Floats:
    typed = np.where(np.isnan(column.numbers), scores, column.numbers) if column.key else scores
    values = scores.copy()
    for text, meaning in _known_points(plan, column).items():
        values[typed == number(text)] = meaning
    values[np.isin(typed, _gap_codes(plan, column))] = np.nan
    for text, meaning in plan.options.word.items():
        values[typed == number(text)] = meaning
    return values


def _decimal_marks(plan: TablePlan) -> list[Remedy]:
    return [plan.notes.remedy("The comma", decimal=","), plan.notes.remedy("The point", decimal=".")]


def _refuse_text(plan: TablePlan, column: Column, unread: Mask, category: bool = False) -> None:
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


def seem_unticked(scores: Floats) -> bool:
    """Whether many cells are empty all over a table of attributes by rows, and the rest hold a few steps above 0."""
    blank = np.isnan(scores)
    if len(scores) < FEWEST_RATED or blank.all():
        return False
    mixed = blank.any(axis=0) & ~blank.all(axis=0)
    varied = np.unique(blank, axis=1).shape[1] > min(2 ** (len(scores) - 1), blank.shape[1] / 4)
    return bool(
        blank.mean() > 0.25 and mixed.mean() > 0.7 and varied and np.isin(scores[~blank], range(1, 10)).all()
    )


def unticked_as_zero(
    plan: TablePlan, scores: dict[Column, Floats], rata: bool = False
) -> dict[Column, Floats]:
    """Where people rate only the terms that apply, an empty cell is a 0 and no gap, unless the table has its own 0."""
    table = np.array(list(scores.values()))
    if plan.verbatim or GAPS in plan.options.confirm or (table == 0).any() or not np.isnan(table).any():
        return scores
    if not (rata or seem_unticked(table)):
        return scores
    (plan.notes.guess if rata else plan.notes.warn)(
        "Empty cells were read as terms that did not apply, and count as 0, as in RATA.",
        plan.notes.remedy("They are gaps", confirm=[GAPS]),
    )
    return {column: np.nan_to_num(values) for column, values in scores.items()}


def note_gaps(plan: TablePlan, column: Column, values: Floats) -> None:
    if (gaps := np.isnan(values)).any():
        plan.notes.warn(
            f'"{column.name}" has {counted(int(gaps.sum()), "gap")}, on {plan.table.where(column, gaps)}.'
        )


def ticks(column: Column) -> Floats:
    """1 where ticked. An empty cell is not ticked, unless the column has its own word for that."""
    texts, values = column.lexicon.texts[column.answers], column.lexicon.values[column.answers]
    meanings = np.array([TICKS.get(t.casefold(), float(v != 0)) for t, v in zip(texts, values, strict=True)])
    if column.wording.kind == "ticks":
        stated = column.wording.numbers | dict.fromkeys(column.wording.gaps, np.nan)
        meanings = np.array([stated.get(text, own) for text, own in zip(texts, meanings, strict=True)])
    result = np.full(len(column), np.nan if 0 in meanings else 0.0)
    result[column.filled] = meanings[np.searchsorted(column.answers, column.codes[column.filled])]
    return result


def terms(plan: TablePlan, column: Column) -> dict[str, Floats]:
    """A check-all-that-apply question: one term, or the ticked terms in a list."""
    if column.scored and 1 in column.steps and not column.ticked:
        typed = _recoded(plan, column, column.numbers)
        values = without_strays(plan, [Strays(column, typed, (typed < 0) | (typed >= LEAST_CODE))])[column]
        if set(values[np.isfinite(values)].tolist()) == {1, 2}:
            return {column.name: 2 - values}  # 1 = yes, 2 = no
        return {column.name: np.where(np.isfinite(column.numbers) & np.isnan(values), np.nan, ticks(column))}
    if column.ticked or column.scored:
        return {column.name: ticks(column)}
    lists = {c: BETWEEN_TERMS.split(column.lexicon.texts[c].strip()) for c in column.answers}
    lists = dict(zip(lists, _rejoined(list(lists.values())), strict=True))
    found = list(dict.fromkeys(term for listed in lists.values() for term in listed if term))[:200]
    return {term: np.isin(column.codes, [c for c in lists if term in lists[c]]) * 1.0 for term in found}


def _rejoined(lists: list[list[str]]) -> list[list[str]]:
    """Parts that never come without each other are one term that holds a comma, such as `sour, like lemon`."""
    counts = Counter(part for each in lists for part in each)
    pairs = Counter(pair for each in lists for pair in pairwise(each))
    glued = {pair for pair, count in pairs.items() if counts[pair[0]] == counts[pair[1]] == count > 1}
    joined = [each[:1] for each in lists]
    for own, each in zip(joined, lists, strict=True):
        for pair in pairwise(each):
            own.append(f"{own.pop()}, {pair[1]}" if pair in glued else pair[1])
    return joined


def decode_facts(plan: TablePlan) -> None:
    """Put their labels in place of the codes that describe people or products. A code without one stays."""
    for column in [c for c in plan.having(Role.DEMOGRAPHIC, Role.DESCRIPTOR, Role.CATEGORY) if c.key]:
        codes, index = np.unique(column.codes, return_inverse=True)
        typed = zip(column.lexicon.texts[codes], column.lexicon.values[codes], strict=True)
        labels = [column.key.get(f"{value:.15g}") or column.key.get(fold(text)) for text, value in typed]
        if 2 * np.array(list(map(bool, labels)))[index].sum() > column.filled.sum():
            texts = [label or text for label, text in zip(labels, column.lexicon.texts[codes], strict=True)]
            spelt = column.holding(texts, index, "", "")
            plan.exchange(column, replace(column, codes=spelt.codes, lexicon=spelt.lexicon))


def facts(plan: TablePlan, column: Column) -> np.ndarray:
    """A descriptor or a demographic: numbers if it mostly holds numbers, otherwise text."""
    role = plan.roles[column]
    values = _without_unit(column)
    unread = column.filled & np.isnan(values)
    numeric = unread.sum() < MOST_TEXT * column.filled.sum() or column.lexicon.doubtful[column.answers].any()
    if set(column.key.values()) & set(column.labels):
        numeric = False
    elif role == Role.DEMOGRAPHIC and (doubtful := column.lexicon.doubtful[column.codes]).any():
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
            return _recoded(plan, column, values)
    if numeric and role not in (Role.CATEGORY, Role.PRODUCT):
        _refuse_text(plan, column, unread, category=plan.notes.table == "products")
        return _recoded(plan, column, values)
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


def renamed_levels(plan: TablePlan, column: Column, texts: np.ndarray) -> np.ndarray:
    """The texts with the user's renamings. Levels that still look alike are a question."""
    renames = {fold(level): new for level, new in plan.corrections.rename_level.items()}
    counts = Counter(filter(None, texts))
    names = {text: renames.get(fold(f"{column.name}:{text}")) or text for text in counts}
    levels = list(dict.fromkeys(names[text] for text, _ in counts.most_common()))
    if alike := _alike(levels) if len(levels) <= MOST_COMPARED_LEVELS else {}:
        merges = {f"{column.name}:{text}": alike[name] for text, name in names.items() if name in alike}
        pairs = "; ".join(f'"{old}" and "{new}"' for old, new in alike.items())
        plan.notes.ask(
            f'"{column.name}" has levels that may be the same: {pairs}. They were kept apart.',
            plan.notes.remedy("Merge them", rename_level=merges),
        )
    return np.array([names.get(text) for text in texts], object) if renames else texts


def _alike(levels: list[str]) -> dict[str, str]:
    """Each level's fuller or commoner twin. `levels` has the commonest first."""
    plain = {level: re.sub(r"(?<=[^\W\d])[._-]|\.$", "", fold(level)) for level in levels}
    meaning = {
        level: next((s for s in _SYNONYMS if re.fullmatch(s, text)), text) for level, text in plain.items()
    }
    if "mujer" in plain.values():  # in Spanish, M is a woman
        meaning |= {level: _SYNONYMS[0] for level, text in plain.items() if text == "m"}
    twins = {}
    for level in levels:
        same = [other for other in levels if meaning[other] == meaning[level]]
        clipped = (len(level) == 1 and level.isalpha()) or (level.endswith(".") and plain[level])
        fuller = [o for o in levels if o.isalpha() and len(o) > 2 and plain[o].startswith(plain[level])]
        if len(same) > 1 and (len(level) > 2 or meaning[level] in _SYNONYMS):
            twins[level] = min(same, key=lambda other: len(plain[other]) <= 2)
        elif clipped and len(fuller) == 1:
            twins[level] = fuller[0]
    return {level: twin for level, twin in twins.items() if level != twin}
