"""Which end of a scale is liked most. In a study it is always the high end."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.notes import Notes, Remedy
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, combine
from palate.reading.table.table import names_of
from palate.reading.table.worded_scales import Scale
from palate.reading.vocabulary import fold, has, says_low_is_best
from palate.study.evident_scale import usual_ends
from palate.study.questionnaire import Evidence, Question

LEAST_OPPOSED, FEWEST_OPPOSED = 0.25, 20  # the correlation, and the ratings, that suggest a reversed scale
FEWEST_RANKS = 12  # fewer could be a ranking by chance
NEARLY_ALL, MANY = 0.85, 0.6  # of the sittings, where the numbers are ranks, and where they may be
FEWEST_DISTINCT = 0.6  # distinct values per rating in a sitting; with more ties, a short scale is likelier
FEWEST_MISSED_TIES = 6  # that chance would have given; none then comes once in 400 panels
SHUFFLES = 8
OPPOSED = "opposed"
_UNNAMED = ("value", "", "score")
UNRANKED_CODES = (9, 88, 98, 99, 999, 9999)
RANKED_LAYOUTS = ("best-worst", "choices", "preference", "winner-loser")
_RANKS = "rank|ranks|ranked|ranking|classement|rangs?|rangfolge|ordenacion"
_GERMAN = "prue?fer|probe|produkt|teilnehmer|proband|verbraucher|verkoster|tester|geschmack|sorte"


@dataclass(frozen=True)
class Direction:
    """Whether a column holds ranks, whether its low end is the best, and how that is known."""

    ranks: bool
    low: bool
    known_by: Evidence = Evidence.ASSUMED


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


def without_unranked(plan: TablePlan, column: Column, values: Floats, sittings: Ints) -> Floats:
    """Blank the 0s and codes such as 99 that stand, among ranks, for a product that was not ranked."""
    given = plan.corrections
    if given.scores == "ranks-from-0":
        return values + 1
    codes = (values <= 0) | (np.isin(values, UNRANKED_CODES) & (values > plan.groups(Role.PRODUCT).max() + 1))
    if not codes.any() or plan.layout in RANKED_LAYOUTS or plan.verbatim:
        return values
    rest = np.where(codes, np.nan, values)
    read = _reading(plan, column, rest, sittings, replace(plan.notes, taken=[]))
    if not (read.ranks and read.low):
        return values
    found = [f"{code:g}" for code in np.unique(values[codes])]
    plan.notes.warn(
        f'In "{column.name}", {listing(found)} was read as "not ranked", so {counted(int(codes.sum()), "serving")} '
        "were left out.",
        plan.notes.remedy("The ranks start at 0", scores="ranks-from-0") if found == ["0"] else None,
    )
    return rest


def oriented(
    plan: TablePlan, ratings: dict[Column, Floats], sittings: Ints, scales: dict[Column, Scale]
) -> dict[Column, tuple[Floats, Direction, Scale | None]]:
    """Each column with the most liked highest, its direction, and the ends on which it is turned round.

    The first is the main one.
    """
    given = plan.corrections
    named = [*given.reverse, *filter(None, given.best)]
    if unknown := [name for name in named if fold(name) not in {fold(c.name) for c in ratings}]:
        raise plan.notes.refusal(
            f"There is no aspect {listing(unknown)} to reverse. Choose from "
            f"{listing(c.name for c in ratings)}."
        )
    result = {}
    # A liking that nobody rated at either end is on the scale of its fellows, if that is of up to ten points.
    boxed = [
        v
        for c, v in ratings.items()
        if c.kind != "intent" and 5 < np.nanmax(v, initial=0) <= 10 and not (v % 1 > 0).any()
    ]
    for column, values in ratings.items():
        known = plan.recalled(column)
        held_low = bool(plan.verbatim and known and known.best == "low")
        read = _reading(plan, column, values, sittings, plan.notes)
        if fold(column.name) in map(fold, given.reverse):
            read = Direction(read.ranks, not read.low, Evidence.USER)
        ends = (
            None if np.isnan(values).all() else _ends(plan, column, values, read, scales.get(column), boxed)
        )
        if ends and read.low != held_low:
            values = np.round(sum(ends) - values, 10)
        result[column] = values, read, ends
    open_already = any(
        "best" in each.options for note in plan.notes.taken if note.blocking for each in note.remedies
    )
    if not (plan.verbatim or open_already) and plan.layout not in RANKED_LAYOUTS:
        _ask_if_opposed(plan, {column: each[:2] for column, each in result.items()})
    return result


def _ends(
    plan: TablePlan,
    column: Column,
    values: Floats,
    read: Direction,
    stated: Scale | None,
    fellows: list[Floats],
) -> Scale:
    if read.ranks:
        return 1.0, float(np.nanmax(values))
    known = plan.recalled(column)
    if (
        not stated
        and known
        and known.scale
        and known.scale[0] <= np.nanmin(values) <= np.nanmax(values) <= known.scale[1]
    ):
        return known.scale[0], known.scale[1]
    return stated or usual_ends(
        np.concatenate(fellows) if any(each is values for each in fellows) else values
    )


def _reading(plan: TablePlan, column: Column, values: Floats, sittings: Ints, notes: Notes) -> Direction:
    """By the user's word, then the labels, a heading, the study that it joins, and last the numbers."""
    given, known, name = plan.corrections, plan.recalled(column), f'"{column.name}"'
    said = {fold(aspect): end for aspect, end in given.best.items()}
    best = said.get(fold(column.name)) or said.get("")
    if plan.layout in RANKED_LAYOUTS:
        return Direction(True, best == "low", Evidence.USER if best else Evidence.LAYOUT)
    if plan.verbatim and known:
        ranks = given.scores != "ratings" if given.scores else known.ranks
        return Direction(ranks, (best or known.best) == "low", Evidence.USER if best else known.best_by)
    titled = column.kind in _UNNAMED and has(_RANKS, plan.table.caption) and is_ranking(values, sittings)
    stated_ranks = column.kind == "rank" or column.wording.kind == "places" or titled
    guessing = not (given.scores or stated_ranks or column.wording.kind or column.wording.labels)
    share = ranked_share(values, sittings) if guessing else 0.0
    ranks = given.scores != "ratings" if given.scores else stated_ranks or share >= NEARLY_ALL
    if best:
        return Direction(ranks, best == "low", Evidence.USER)
    if stated := _stated(plan, column, ranks):
        if stated.low and not ranks:
            notes.warn(
                f"The file says that 1 is best in {name}, so its scale was turned round: higher is now liked more.",
                notes.remedy("Keep it as typed", best={column.name: "high"}),
            )
        return stated
    if known and _runs_as(known, column, ranks):
        return Direction(ranks or (known.ranks and not given.scores), known.best == "low", known.best_by)
    if share >= NEARLY_ALL:
        return _of_permutations(plan, column, sittings, notes)
    if ranks:
        notes.warn(
            f"{name} was read as ranks, where rank 1 is the best.",
            notes.remedy("High is best", best={column.name: "high"}),
        )
        return Direction(True, True, Evidence.USER if given.scores else Evidence.HEADING)
    if fold(column.name) not in map(fold, given.reverse):
        _ask_about_ratings(plan, column, values, sittings, notes, share if guessing else None)
    return Direction(False, False)


def _runs_as(known: Question, column: Column, ranks: bool) -> bool:
    """Whether a study's direction holds for this column. That of ranks holds only under the same heading."""
    same = fold(known.typed) == fold(column.name)
    return known.best is not None and (known.ranks and same if ranks else same or not known.ranks)


def _stated(plan: TablePlan, column: Column, ranks: bool) -> Direction | None:
    if column.wording.kind in ("liking", "reversed"):
        return Direction(ranks, column.wording.kind == "reversed", Evidence.LABELS)
    for text in (column.title, *([] if column.wording.kind else [plan.table.caption])):
        if says_low_is_best(text) or says_high_is_best(text):
            return Direction(ranks, says_low_is_best(text), Evidence.HEADING)
    return None


def _of_permutations(plan: TablePlan, column: Column, sittings: Ints, notes: Notes) -> Direction:
    """Numbers that run 1, 2, 3 within each sitting, under a heading that does not call them ranks."""
    usual = _has_usual_direction(plan, column, sittings)
    low = usual and (column.kind in _UNNAMED or has(r"prefer\w*", column.heading))
    runs = f'Each person\'s numbers in "{column.name}" run 1, 2, 3 and so on, ties apart'
    if fold(column.name) in map(fold, plan.corrections.reverse):
        return Direction(True, low)
    if usual:
        notes.ask(
            f"{runs}, so they were read as ranks, where {'rank 1' if low else 'the highest number'} is the best.",
            notes.remedy(
                "High is best" if low else "1 is best", **_best(plan, column, "high" if low else "low")
            ),
            notes.remedy("They are ratings", scores="ratings"),
        )
    else:
        _require_direction(plan, column, notes, f"{runs}, so they are ranks. Which end is the best?")
    return Direction(True, low)


def _ask_about_ratings(
    plan: TablePlan, column: Column, values: Floats, sittings: Ints, notes: Notes, share: float | None
) -> None:
    """Ratings are taken to have the highest as the best, unless there is a sign that they may not."""
    name, products, labels = f'"{column.name}"', plan.groups(Role.PRODUCT), column.wording.labels
    if share is not None and share >= MANY and not _ranked_by_chance(values, sittings, products, share):
        if not _is_significant(values, sittings):
            notes.ask(
                f"{name} was read as ratings, with high as best, but most people's numbers could be ranks.",
                notes.remedy("They are ranks, and 1 is best", scores="ranks"),
            )
            return
    elif share is None or not _never_tied(values, sittings, products):
        if _may_be_school_marks(plan, column, values):
            _require_direction(
                plan, column, notes, f"{name} could hold school marks. Is 1 or the highest number the best?"
            )
        elif (ends := column.wording.scale) and all(words := [labels.get(f"{end:g}") for end in ends]):
            text = f'In {name}, {ends[0]:g} is "{words[0]}" and {ends[1]:g} is "{words[1]}". Which end is the best?'
            _require_direction(plan, column, notes, text)
        return
    text = f"Most people's numbers in {name} could be ranks. Is 1 or the highest number the best?"
    _require_direction(plan, column, notes, text, scores="ranks")


def _ranked_by_chance(values: Floats, sittings: Ints, products: Ints, share: float) -> bool:
    """Whether ratings would often look as much like ranks: the same values, dealt out afresh within each product."""
    rng, own = np.random.default_rng(0), np.argsort(products, kind="stable")
    dealt = np.empty((SHUFFLES, len(values)))
    for each in dealt:
        each[own] = values[np.lexsort((rng.random(len(values)), products))]
    shares = np.array([ranked_share(each, sittings) for each in dealt])
    people = sittings.max() + 1
    return bool(share - shares.mean() < 3 * np.sqrt(shares.mean() * (1 - shares.mean()) / people))


def _has_usual_direction(plan: TablePlan, column: Column, sittings: Ints) -> bool:
    """Whether custom says which end of these ranks is best.

    Places under the products' names, or under "preference", count from the best. Triads from a larger set, under
    the clean form's own heading, are best-worst picks as a study scores them: 3 for the best and 1 for the worst.
    """
    triads = np.bincount(sittings).max() == 3 < plan.groups(Role.PRODUCT).max() + 1
    return not column.heading or has(r"prefer\w*", column.heading) or (triads and column.heading == "liking")


def _best(plan: TablePlan, column: Column, end: str) -> dict[str, dict[str, str]]:
    """The correction that says which end of this column is best. One of several is named."""
    return {"best": {"" if len(plan.having(Role.RATING)) == 1 else column.name: end}}


def _require_direction(
    plan: TablePlan, column: Column, notes: Notes, text: str, scores: str | None = None
) -> None:
    if_low = {"scores": scores} if scores and len(plan.having(Role.RATING)) == 1 else {}
    notes.require(
        text,
        notes.remedy("1 is best", **_best(plan, column, "low"), **if_low),
        notes.remedy("The highest is best", **_best(plan, column, "high")),
    )


def says_high_is_best(text: str) -> bool:
    low = r"1 (is )?(the )?(worst|least|dislike|pire|peor|schlecht\w*)"
    return has(f"{low}|higher is better|([2-9]|10) (is )?(the )?(best|like extremely)", text)


def _may_be_school_marks(plan: TablePlan, column: Column, values: Floats) -> bool:
    german = any(has(_GERMAN, other.heading) for other in plan.table.columns[:10])
    marks = np.nanmin(values, initial=1) >= 1 and np.nanmax(values, initial=1) <= 6
    return bool(german and marks and has(r"\w*note|\w*bewertung", column.heading))


def _ask_if_opposed(plan: TablePlan, likings: dict[Column, tuple[Floats, Direction]]) -> None:
    """Likings rise and fall together. Where some do not, one question asks about the odd ones out."""
    main = next(iter(likings.values()))[0]
    sides = {column: _side(values, main) for column, (values, _) in likings.items()}
    along, against = ([column for column in sides if sides[column] == side] for side in (1, -1))
    if not against or OPPOSED in plan.options.confirm:
        return

    def settled(side: list[Column]) -> tuple[bool, int]:
        return any(likings[column][1].known_by != Evidence.ASSUMED for column in side), len(side)

    odd, rest = (along, against) if settled(along) < settled(against) else (against, along)

    def turning(side: list[Column]) -> Remedy:
        ends = {column.name: "high" if likings[column][1].low else "low" for column in side}
        return plan.notes.remedy(f"Turn {names_of(side, 3)} round", best=ends)

    plan.notes.require(
        f"{names_of(odd)} {'runs' if len(odd) == 1 else 'run'} against {names_of(rest, 3)}: what is high in one is low "
        "in the other. Is 1 the best in one of them?",
        turning(odd),
        turning(rest),
        plan.notes.remedy(
            f"{names_of(odd, 3)} {'is' if len(odd) == 1 else 'are'} no liking",
            role={column.name: Role.OTHER for column in odd},
        ),
        confirm=("They are right as they are", OPPOSED),
    )


def _side(values: Floats, main: Floats) -> int:
    """1 where they clearly rise with the main rating, -1 where they clearly fall, and else 0."""
    both = ~np.isnan(values + main)
    if both.sum() < FEWEST_OPPOSED or not values[both].std() or not main[both].std():
        return 0
    r = np.corrcoef(values[both], main[both])[0, 1]
    return int(np.sign(r)) * bool(abs(r) > max(LEAST_OPPOSED, 3 / np.sqrt(both.sum())))
