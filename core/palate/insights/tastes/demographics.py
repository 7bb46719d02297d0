"""Who is in each segment: its demographics against the whole panel's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Ints, Mask
from palate.findings.phrasing import AGE, distinct_figures, is_a_word
from palate.stats.cluster_robust import means
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, ratio, wilson
from palate.study.bands import as_levels
from palate.study.study import Study, is_factor

MOST_LEVELS = 30
FEWEST_AT_LEVEL = 5
"""Beyond `MOST_LEVELS`, the commonest levels that hold this many people are kept and the rest pooled."""
COLUMNS = ["Segment", "Demographic", "Level", "Measure", "People", "In segment", LOW, HIGH, "Whole panel"]
AVERAGE, SHARE = "Average", "Percent"


@dataclass(frozen=True, eq=False)
class Who:
    """How the segments' people differ.

    Attributes:
        table: a row per demographic, level and segment; a number has one row per segment, its average.
            "Stands out" is Higher or Lower where the difference survives the correction, else No.
        phrases: by segment, what stands out, surest first, such as `older (49 against 44 on average)`.
        segments: their names, in order.
    """

    table: pd.DataFrame
    phrases: dict[str, list[str]]
    segments: tuple[str, ...]
    finding: str


def who_is_in(study: Study, segment: pd.Series) -> Who:
    """Compare each segment's demographics with those of everyone else.

    Args:
        segment: a categorical of names, indexed by consumer.

    Returns:
        Shares in percent, with p-values corrected for the number of comparisons.
    """
    segment = segment.astype("category").reindex(study.consumers.index).dropna()
    names = tuple(map(str, segment.cat.categories))
    codes = segment.cat.codes.to_numpy(int)
    parts = [
        part.assign(Demographic=str(name))
        for name, column in study.consumers.loc[segment.index].items()
        for part in _compare(
            column.dropna(), codes[column.notna()], study.weight[column.dropna().index].to_numpy()
        )
    ]
    phrases: dict[str, list[str]] = {name: [] for name in names}
    if not parts:
        empty = pd.DataFrame(columns=[*COLUMNS, CORRECTED, "Stands out"])
        return Who(empty, phrases, names, "The study has no demographics that tell its consumers apart.")
    table = pd.concat(parts, ignore_index=True)
    table["Segment"] = [names[code] for code in table["code"]]
    # With two segments or two levels, one test appears in several rows, and is counted once.
    test = table.groupby(["Demographic", "level test", "segment test"]).ngroup().to_numpy()
    table[CORRECTED] = holm(table["p_value"].groupby(test).min().to_numpy())[test]
    higher = np.where(table["In segment"] > table["Whole panel"], "Higher", "Lower")
    table["Stands out"] = np.where(table[CORRECTED] < LEVEL, higher, "No")
    clear = table[table["Stands out"] != "No"].sort_values([CORRECTED, "Stands out"], kind="stable")
    for _, row in clear.drop_duplicates(["Segment", "Demographic", "level test"]).iterrows():
        phrases[row["Segment"]].append(_phrase(row))
    return Who(table[[*COLUMNS, CORRECTED, "Stands out"]], phrases, names, _sentence(table, clear))


def _compare(column: pd.Series, codes: Ints, weight: Floats) -> Iterator[pd.DataFrame]:
    """A table for a number, or one for each level, with a row per segment that has an answer."""
    if column.nunique() < 2:
        return
    present, segment = np.unique(codes, return_inverse=True)
    sizes = np.bincount(segment)
    shared = {"code": present, "People": sizes, "segment test": present if len(present) > 2 else 0}
    if pd.api.types.is_numeric_dtype(column) and not is_factor(column):
        figures = _averages(column.to_numpy(float), segment, weight)
        yield pd.DataFrame(shared | figures | {"Level": AVERAGE, "Measure": AVERAGE, "level test": 0})
        return
    levels = as_levels(column)
    counts = levels.value_counts(sort=False)
    kept = counts.index
    if len(kept) > MOST_LEVELS:
        kept = counts[counts >= FEWEST_AT_LEVEL].nlargest(MOST_LEVELS).index
    members = {str(level): levels == level for level in kept}
    if 0 < len(kept) < len(counts):
        members["All others"] = ~levels.isin(kept)
    for index, (level, member) in enumerate(members.items()):
        figures = _shares(member.to_numpy(), segment, weight)
        labels = {"Level": level, "Measure": SHARE, "level test": index if len(members) > 2 else 0}
        yield pd.DataFrame(shared | figures | labels)


def _averages(value: Floats, segment: Ints, weight: Floats) -> dict[str, Floats]:
    """Means, and the rank-sum test of each segment against the rest, which a few huge incomes cannot sway."""
    own, panel = means(segment, np.arange(len(value)), value, weight), np.average(value, weights=weight)
    ranks, inside = pd.Series(value).rank().to_numpy(), np.eye(len(own.mean))[segment]
    pulls = (inside - np.average(inside, 0, weight)) * weight[:, None] / weight.mean()
    excess = ranks @ pulls
    score = ratio(np.maximum(np.abs(excess) - 0.5, 0), np.sqrt((pulls**2).sum(axis=0) * ranks.var(ddof=1)))
    # The phrase quotes means, so ranks that point the other way are no finding.
    p_value = 2 * special.ndtr(-score * (excess * (own.mean - panel) > 0))
    low, high = own.interval()
    return {
        "In segment": own.mean,
        LOW: low,
        HIGH: high,
        "Whole panel": np.full(len(low), panel),
        "p_value": p_value,
    }


def _shares(member: Mask, segment: Ints, weight: Floats) -> dict[str, Floats]:
    """Percentages, and Fisher's exact test of each segment against the rest, on their effective numbers."""
    people, p_values = np.arange(len(member)), []
    for number in range(segment.max() + 1):
        sides = means(pd.factorize(segment != number, sort=True)[0], people, member * 1.0, weight)
        sizes, counts = (
            sides.people.round().astype(int),
            (sides.mean * sides.people.round()).round().astype(int),
        )
        p_values.append(min(2 * _smaller_tail(counts[0], sizes[0], counts.sum(), sizes.sum()), 1))
    own = means(segment, people, member * 1.0, weight)
    low, high = wilson(own.mean, own.people)
    return {
        "In segment": 100 * own.mean,
        LOW: 100 * low,
        HIGH: 100 * high,
        "Whole panel": np.full(len(low), 100 * np.average(member, weights=weight)),
        "p_value": np.array(p_values) if len(p_values) > 1 else np.full(1, np.nan),
    }


def _smaller_tail(count: int, size: int, marked: int, everyone: int) -> float:
    """Of the hypergeometric distribution. Importing SciPy's would add a fifth to a command's time."""
    possible = np.arange(max(0, size + marked - everyone), min(size, marked) + 1)
    cells = (possible, marked - possible, size - possible, everyone - marked - size + possible)
    mass = special.softmax(-sum(special.gammaln(cell + 1) for cell in cells))
    return float(min(mass[possible <= count].sum(), mass[possible >= count].sum()))


def _phrase(row: pd.Series) -> str:
    name, level, higher = row["Demographic"], row["Level"], row["Stands out"] == "Higher"
    if row["Measure"] == SHARE:
        figures = distinct_figures(row["In segment"], row["Whole panel"], "%").replace(
            " against", ", against"
        )
        often = f"{'more' if higher else 'less'} often"
        if is_a_word(level):
            return f"{often} {level} ({name}: {figures} of the panel)"
        return f"{often} {'aged' if AGE.fullmatch(name) else f'{name} ='} {level} ({figures} of the panel)"
    words = ("younger", "older") if AGE.fullmatch(name) else (f"lower in {name}", f"higher in {name}")
    return f"{words[higher]} ({distinct_figures(row['In segment'], row['Whole panel'])} on average)"


def _sentence(table: pd.DataFrame, clear: pd.DataFrame) -> str:
    if table["Segment"].nunique() < 2:
        return "Everyone with demographics is in one group, so there are no segments to compare."
    if clear.empty:
        return "No group differs from the whole panel in its demographics by more than chance would explain."
    surest = clear.iloc[0]
    return f"People in the group {surest['Segment']} are {_phrase(surest)}."
