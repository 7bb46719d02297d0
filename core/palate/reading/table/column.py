"""A column of a table. Each distinct text is stored and parsed once, which keeps long files quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.reading.table.numbers import read_numbers
from palate.reading.table.value_labels import labelled
from palate.reading.table.worded_scales import TICKS, WordedScale, worded

RECURRING = 0.75
"""With fewer distinct values per row than this, a column's values recur, as ids in a long table do."""
NEARLY_UNIQUE = 0.9
"""With more, it names the rows."""
MOSTLY_SCORES = 0.6
Texts = Sequence[str] | np.ndarray
MOST_WORDINGS = 60
"""A column with more distinct texts than this is not a worded scale."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Distinct texts and what each is as a number. The first is the empty text."""

    texts: np.ndarray
    values: Floats
    gaps: Mask
    doubtful: Mask

    @classmethod
    def of(cls, texts: np.ndarray) -> Self:
        numbers = read_numbers(texts, ".")
        return cls(np.asarray(texts), numbers.values, numbers.gaps, numbers.doubtful)


@dataclass(frozen=True, eq=False)
class Column:
    """One column's cells, and what its heading says.

    Attributes:
        name: unique in its table. `heading` is as typed, and `above` is the heading over that one, if any.
        kind: what the heading says that it holds, see `vocabulary.kind`.
        codes: each cell's place in `lexicon`; 0 is an empty cell.
        rows, origins: the table's row and the sheet's column that each cell came from, for messages.
        alias: its other name: its label in a codebook or, in an SPSS file, its variable's own name.
        key: by code, its value labels.
    """

    name: str
    kind: str
    codes: Ints
    lexicon: Lexicon
    rows: Ints
    origins: Ints
    heading: str = ""
    above: str = ""
    alias: str = ""
    key: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """All that is said above it, in which a scale or a direction may be stated."""
        return " ".join(filter(None, [self.above, self.heading, self.alias]))

    def holding(self, texts: Texts, index: Ints, name: str, kind: str) -> Self:
        """A new column beside this one, whose cells are `texts[index]`. It has no heading of its own."""
        codes, distinct = pd.factorize(np.array(["", *texts], object))
        return type(self)(name, kind, codes[1:][index], Lexicon.of(distinct), self.rows, self.origins)

    def take(self, index: Ints | Mask) -> Self:
        return replace(self, codes=self.codes[index], rows=self.rows[index], origins=self.origins[index])

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def text(self) -> np.ndarray:
        return self.lexicon.texts[self.codes]

    @property
    def filled(self) -> Mask:
        """The cells that are neither empty nor a mark for a gap."""
        return ~self.lexicon.gaps[self.codes]

    @cached_property
    def _tally(self) -> tuple[Ints, Ints]:
        return np.unique(self.codes, return_counts=True)

    @cached_property
    def labels(self) -> list[str]:
        """The distinct texts. `NA` is among them, since it may be an id."""
        return [text for text in self.lexicon.texts[self._tally[0]] if text]

    @cached_property
    def answers(self) -> Ints:
        """The distinct codes of the filled cells."""
        return self._tally[0][~self.lexicon.gaps[self._tally[0]]]

    @cached_property
    def wording(self) -> WordedScale:
        if self.key and (found := self._labelled()).labels:
            return found
        unread = np.isnan(self.lexicon.values[self.answers])
        if not 0 < unread.sum() <= MOST_WORDINGS:
            return WordedScale()
        return worded(list(self.lexicon.texts[self.answers[unread]]), has_numbers=not unread.all())

    def _labelled(self) -> WordedScale:
        """The wording of its `key`, by the codes as this column writes them; none if they are not that key's."""
        found, answers = labelled(self.key), self.answers
        pairs = zip(self.lexicon.texts[answers], self.lexicon.values[answers], strict=True)
        typed = {text: f"{value:g}" for text, value in pairs}
        if np.isnan(self.lexicon.values[answers]).sum() > len(answers) / 2:
            return WordedScale()
        numbers = {text: found.numbers[code] for text, code in typed.items() if code in found.numbers}
        gaps = dict.fromkeys([*found.gaps, *(text for text, code in typed.items() if code in found.gaps)])
        return replace(found, numbers=found.numbers | numbers, gaps=tuple(gaps))

    @property
    def numbers(self) -> Floats:
        """The cells that are plain numbers; NaN elsewhere."""
        return self.lexicon.values[self.codes]

    @property
    def scores(self) -> Floats:
        """Numbers and worded answers; NaN elsewhere."""
        if not (self.wording.numbers or self.wording.gaps):
            return self.numbers
        return self._scale[np.searchsorted(self._tally[0], self.codes)]

    @cached_property
    def _scale(self) -> Floats:
        codes, meanings = self._tally[0], self.wording.numbers | dict.fromkeys(self.wording.gaps, np.nan)
        pairs = zip(self.lexicon.texts[codes], self.lexicon.values[codes], strict=True)
        return np.array([meanings.get(t, v) for t, v in pairs]) if meanings else self.lexicon.values[codes]

    @cached_property
    def steps(self) -> Floats:
        """The distinct scores, in order."""
        return np.unique(self._scale[~np.isnan(self._scale)])

    @property
    def whole(self) -> bool:
        return not (self.steps % 1).any()

    @property
    def recurs(self) -> bool:
        return 1 < len(self.labels) < RECURRING * len(self)

    @cached_property
    def scored(self) -> bool:
        """Whether most answers are scores, so that the rest are typos rather than categories."""
        codes, counts = self._tally
        readable = counts[~np.isnan(self._scale) | self.lexicon.doubtful[codes]].sum()
        return bool(readable > MOSTLY_SCORES * counts[~self.lexicon.gaps[codes]].sum())

    @cached_property
    def ticked(self) -> bool:
        """Whether it holds ticks: yes and no, 1 and 0, or one text and empty cells."""
        texts = self.lexicon.texts[self.answers]
        if self.wording.kind == "ticks":
            return True
        if len(texts) == 1 and np.isnan(self.lexicon.values[self.answers[0]]) and not self.codes.all():
            return True
        values = self.lexicon.values[self.answers]
        return 0 < len(texts) < 9 and all(
            t.casefold() in TICKS or v in (0, 1) for t, v in zip(texts, values, strict=True)
        )

    def constant_within(self, groups: Ints) -> bool:
        """Whether rows of a group never differ here, and enough of them could have."""
        # Where the only answer is a tick, an empty cell is the other answer.
        filled = self.filled | (len(self.answers) == 1)
        groups, codes = groups[filled], self.codes[filled] + 1
        last = np.zeros(groups.max(initial=0) + 1, codes.dtype)
        last[groups] = codes
        repeats = len(groups) - np.count_nonzero(last)
        return bool((last[groups] == codes).all() and repeats >= max(2, len(groups) / 4))


def combine(keys: Iterable[Column | Ints], rows: int) -> Ints:
    """Number the distinct combinations of some columns, in order of appearance."""
    groups = np.zeros(rows, np.int64)
    for key in keys:
        codes = key.codes if isinstance(key, Column) else key
        groups = pd.factorize(groups * (int(codes.max(initial=0)) + 1) + codes)[0]
    return groups


def distinct_share(*columns: Column) -> float:
    """1 where the columns tell every row apart."""
    rows = len(columns[0])
    return float(combine(columns, rows).max(initial=0) + 1) / max(rows, 1)


def determines(first: Column | Ints, second: Column | Ints) -> bool:
    """Whether rows that agree in the first always agree in the second."""
    return bool(combine([first], len(first)).max() == combine([first, second], len(first)).max())


def occurrences(groups: Ints) -> Ints:
    """0 for the first row of each group, 1 for its second, and so on."""
    return pd.Series(groups).groupby(groups).cumcount().to_numpy()


def first_rows(groups: Ints) -> Ints:
    return np.unique(groups, return_index=True)[1]


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A second `Sweet` becomes `Sweet (2)`."""
    seen = dict.fromkeys(taken, 1)
    result = []
    for name in names:
        free = name
        while free in seen:
            seen[name] += 1
            free = f"{name} ({seen[name]})"
        seen[free] = 1
        result.append(free)
    return result


def free_name(name: str, taken: Iterable[str]) -> str:
    return unique_names([name], taken)[0]


def letter(column: int) -> str:
    """A spreadsheet's name for a column that is counted from 0."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
