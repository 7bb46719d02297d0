"""Which end of a scale is liked most. In a study it is always the high end."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.notes import Notes
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, combine
from palate.reading.table.worded_scales import Scale
from palate.reading.vocabulary import fold, has, says_low_is_best

LEAST_OPPOSED, FEWEST_OPPOSED = 0.3, 20  # the correlation, and the ratings, that suggest a reversed scale
FEWEST_RANKS = 12  # fewer could be a ranking by chance
NEARLY_ALL, MANY = 0.85, 0.6  # of the sittings, where the numbers are ranks, and where they may be
FEWEST_DISTINCT = 0.6  # distinct values per rating in a sitting; with more ties, a short scale is likelier
FEWEST_MISSED_TIES = 6  # that chance would have given; none then comes once in 400 panels
UNRANKED_CODES = (9, 88, 98, 99, 999, 9999)
RANKED_LAYOUTS = ("best-worst", "choices", "preference", "winner-loser")
_RANKS = "rank|ranks|ranked|ranking|classement|rangs?|rangfolge|ordenacion"
_GERMAN = "prue?fer|probe|produkt|teilnehmer|proband|verbraucher|verkoster|tester|geschmack|sorte"


def is_ranking(values: Floats, sittings: Ints) -> bool:
    """Whether the values could be places within their sittings, ties and unranked products allowed."""
    known = (values > 0) & ~np.isin(values, UNRANKED_CODES)
    within = (values >= 1) & (values <= np.bincount(sittings)[sittings]) & (values % 0.5 == 0)
    return bool(known.any() and within[known].mean() > 0.9)


def ranked_share(values: Floats, sittings: Ints) -> float:
    """The share of sittings whose values are their own ranks: 1 2 3 4, or with ties 1 2 2 4, 1 2.5 2.5 4 or 1 2 2 3."""
    known = ~np.isnan(values)
    values, sittings = values[known], pd.factorize(sittings[known])[0]
    if len(values) < max(FEWEST_RANKS, 2 * (sittings.max(initial=0) + 1)):
        return 0.0
    distinct = combine([sittings, pd.factorize(values)[0]], len(values)).max() + 1
    by_sitting = pd.Series(values).groupby(sittings)
    ties: tuple[Literal["min", "average", "dense", "max"], ...] = ("min", "average", "dense", "max")
    lowest, middle, dense, highest = (
        np.bincount(sittings, by_sitting.rank(method).to_numpy() != values) == 0 for method in ties
    )
    if distinct >= FEWEST_DISTINCT * len(values):
        # People mix the first three ways to write a tie. With all four, most ratings on a short scale would fit.
        return float(max((lowest | middle | dense).mean(), highest.mean()))
    # Among many ties, 1 1 2 3 3 is as likely a short scale, but 1 1 3 4 4 leaves the gaps that only ranks do.
    levels = distinct / len(dense)
    gapped = max((lowest | middle).mean(), highest.mean()) if levels > 2 else 0.0
    return float(max(gapped, MANY if levels > 3 and dense.all() else 0.0))


def _never_tied(values: Floats, sittings: Ints, products: Ints) -> bool:
    """Whether nobody gave one number twice, though ratings often would: as in ranks that lack a product."""
    known = ~np.isnan(values)
    values, sittings, products = values[known], sittings[known], pd.factorize(products[known])[0]
    sizes, steps = np.bincount(sittings), pd.factorize(values)[0]
    places = len(values) and not (values % 1).any() and 1 <= values.min() <= values.max() <= 2 * sizes.max()
    if not places or products.max() == 0 or combine([sittings, steps], len(values)).max() + 1 < len(values):
        return False
    shares = pd.crosstab(products, steps, normalize="index").to_numpy()
    count = len(shares)
    p_value = ((shares.sum(axis=0) ** 2).sum() - (shares**2).sum()) / (count * (count - 1))
    return bool(p_value * (sizes * (sizes - 1) / 2).sum() >= FEWEST_MISSED_TIES)


def _is_significant(values: Floats, sittings: Ints) -> bool:
    """Whether sittings that look like rankings are too long, or too seldom tied, to be ratings on a short scale."""
    by_sitting = pd.Series(values).groupby(sittings)
    sizes = by_sitting.count()
    return bool(
        sizes.median() >= 5 or (sizes.median() >= 3 and (by_sitting.nunique() == sizes).mean() >= MANY)
    )


def rows_are_rankings(columns: list[Column]) -> bool:
    """Whether the rows of a matrix may be rankings, in which a favourite's column is unlike the others."""
    scores = np.column_stack([column.scores for column in columns])
    ranks = np.where((scores > 0) & (scores <= len(columns)), scores, np.nan)
    codes = np.unique(scores[np.isnan(ranks) & ~np.isnan(scores)])
    return len(codes) <= 1 and ranked_share(ranks.ravel(), np.indices(ranks.shape)[0].ravel()) >= MANY


def without_unranked(plan: Plan, column: Column, values: Floats, sittings: Ints) -> Floats:
    """Blank the 0s and codes such as 99 that stand, among ranks, for a product that was not ranked."""
    given = plan.corrections
    if given.scores == "ranks-from-0":
        return values + 1
    codes = (values <= 0) | (np.isin(values, UNRANKED_CODES) & (values > plan.groups(Role.PRODUCT).max() + 1))
    if not codes.any() or plan.layout in RANKED_LAYOUTS or given.best == "high":
        return values
    rest = np.where(codes, np.nan, values)
    if _reading(plan, column, rest, sittings, replace(plan.notes, taken=[])) != (True, True):
        return values
    found = [f"{code:g}" for code in np.unique(values[codes])]
    plan.notes.warn(
        f'In "{column.name}", {listing(found)} was read as "not ranked", so {counted(int(codes.sum()), "serving")} '
        "were left out.",
        plan.notes.remedy("The ranks start at 0", scores="ranks-from-0") if found == ["0"] else None,
    )
    return rest


def oriented(
    plan: Plan, ratings: dict[Column, Floats], sittings: Ints, scales: dict[Column, Scale]
) -> tuple[dict[Column, Floats], bool]:
    """The ratings with the most liked highest, and whether all are ranks. The first is the main one."""
    given = plan.corrections
    if unknown := [name for name in given.reverse if fold(name) not in {fold(c.name) for c in ratings}]:
        raise plan.notes.refusal(
            f"There is no aspect {listing(unknown)} to reverse. Choose from "
            f"{listing(c.name for c in ratings)}."
        )
    if plan.layout in RANKED_LAYOUTS:
        return ratings, True
    result: dict[Column, Floats] = {}
    ranked = []
    for column, values in ratings.items():
        ranks, low = _reading(plan, column, values, sittings, plan.notes)
        turned = fold(column.name) in map(fold, given.reverse)
        if low != turned and not np.isnan(values).all():
            values = (np.nanmax(values) + 1 if ranks else sum(scales.get(column) or _ends(values))) - values
        if result and not turned:
            _ask_if_opposed(plan, column, values, next(iter(result.values())))
        result[column] = values
        ranked.append(ranks)
    return result, all(ranked)


def _reading(plan: Plan, column: Column, values: Floats, sittings: Ints, notes: Notes) -> tuple[bool, bool]:
    """Whether the column holds ranks, and whether low is best."""
    given, name = plan.corrections, f'"{column.name}"'
    unnamed = column.kind in ("value", "", "score")
    titled = unnamed and has(_RANKS, plan.table.caption) and is_ranking(values, sittings)
    stated_ranks = column.kind == "rank" or column.wording.kind == "places" or titled
    guessing = not (given.scores or stated_ranks or column.wording.kind)
    share = ranked_share(values, sittings) if guessing else 0.0
    permutes = share >= NEARLY_ALL
    ranks = given.scores != "ratings" if given.scores else stated_ranks or permutes
    if given.best:
        return ranks, given.best == "low"
    stated_low = says_low_is_best(f"{column.above} {column.heading}") or column.wording.kind == "reversed"
    if not column.wording.kind and not says_high_is_best(column.heading):
        stated_low |= says_low_is_best(plan.table.caption)
    stated_high = says_high_is_best(f"{column.heading}\n{plan.table.caption}")
    first_is_best = not permutes or unnamed or has(r"prefer\w*", column.heading)
    low = stated_low or (ranks and not stated_high and first_is_best)
    other = notes.remedy("High is best" if low else "1 is best", best="high" if low else "low")
    as_ratings = notes.remedy("They are ratings", scores="ratings")
    if not (stated_low or stated_ranks or given.scores) and fold(column.name) in map(fold, given.reverse):
        return ranks, low and _has_usual_direction(plan, column, sittings)
    if permutes and not (stated_low or stated_high):
        runs = f"Each person's numbers in {name} run 1, 2, 3 and so on, ties apart"
        if _has_usual_direction(plan, column, sittings):
            best = "rank 1" if low else "the highest number"
            notes.ask(f"{runs}, so they were read as ranks, where {best} is the best.", other, as_ratings)
        else:
            _require_direction(plan, column, notes, f"{runs}, so they are ranks. Which end is the best?")
            low = False
    elif ranks:
        notes.warn(
            f"{name} was read as ranks, where {'rank 1' if low else 'the highest rank'} is the best.", other
        )
    elif low:
        notes.warn(
            f"The file says that 1 is best in {name}, so its scale was turned round: higher is now liked "
            "more.",
            notes.remedy("Keep it as typed", reverse=[column.name]),
        )
    elif not stated_high and (
        share >= MANY or (guessing and _never_tied(values, sittings, plan.groups(Role.PRODUCT)))
    ):
        if share < MANY or _is_significant(values, sittings):
            text = f"Most people's numbers in {name} could be ranks. Is 1 or the highest number the best?"
            _require_direction(plan, column, notes, text, scores="ranks")
        else:
            notes.ask(
                f"{name} was read as ratings, with high as best, but most people's numbers could be ranks.",
                notes.remedy("They are ranks, and 1 is best", scores="ranks"),
            )
    elif not stated_high and _may_be_school_marks(plan, column, values):
        text = f"{name} could hold school marks. Is 1 or the highest number the best?"
        _require_direction(plan, column, notes, text)
    return ranks, low


def _has_usual_direction(plan: Plan, column: Column, sittings: Ints) -> bool:
    """Whether custom says which end of these ranks is best.

    Places under the products' names, or under "preference", count from the best. Triads from a larger set, under
    the clean form's own heading, are best-worst picks as a study scores them: 3 for the best and 1 for the worst.
    """
    triads = np.bincount(sittings).max() == 3 < plan.groups(Role.PRODUCT).max() + 1
    return not column.heading or has(r"prefer\w*", column.heading) or (triads and column.heading == "liking")


def _require_direction(plan: Plan, column: Column, notes: Notes, text: str, **if_low: str) -> None:
    """`--best` holds for every aspect, so one of several is turned round by its name."""
    alone = len(plan.having(Role.RATING)) == 1
    low = (
        notes.remedy("1 is best", best="low", **if_low)
        if alone
        else notes.remedy("1 is best", reverse=[column.name])
    )
    if alone:
        notes.require(text, low, notes.remedy("The highest is best", best="high"))
    else:
        notes.require(text, low, confirm=("The highest is best", f"high:{column.name}"))


def says_high_is_best(text: str) -> bool:
    low = r"1 (is )?(the )?(worst|least|dislike|pire|peor|schlecht\w*)"
    return has(f"{low}|higher is better|([2-9]|10) (is )?(the )?(best|like extremely)", text)


def _may_be_school_marks(plan: Plan, column: Column, values: Floats) -> bool:
    german = any(has(_GERMAN, other.heading) for other in plan.table.columns[:10])
    marks = np.nanmin(values, initial=1) >= 1 and np.nanmax(values, initial=1) <= 6
    return bool(german and marks and has(r"\w*note|\w*bewertung", column.heading))


def _ends(values: Floats) -> tuple[float, float]:
    """The ends of the shortest usual scale that holds the scores."""
    low, high = np.nanquantile(values, [0, 0.98], method="nearest")
    if low < 0:
        return 0.0, 0.0
    end = next((end for end in (3, 4, 5, 6, 7, 9, 10, 15, 20, 100) if high <= end), high)
    end = np.nanmax(values) if end < np.nanmax(values) <= 10 else end
    return (0.0 if low < 1 or end > 10 else 1.0), float(end)


def _ask_if_opposed(plan: Plan, column: Column, values: Floats, main: Floats) -> None:
    both = ~np.isnan(values + main)
    if both.sum() < FEWEST_OPPOSED or not values[both].std() or not main[both].std():
        return
    if np.corrcoef(values[both], main[both])[0, 1] < -max(LEAST_OPPOSED, 3 / np.sqrt(both.sum())):
        plan.notes.ask(
            f'"{column.name}" falls as the main rating rises, so its scale may run the other way. It was '
            "kept as typed.",
            plan.notes.remedy("Turn it round", reverse=[column.name]),
        )
