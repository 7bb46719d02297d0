"""Paired preference, and lists of winners and losers. The preferred product scores 2, the other 1, a tie 1.5."""

import re
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from palate import limits
from palate.arrays import Floats, Mask
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.layouts.matrix import assign_row_key
from palate.reading.layouts.products_in_cells import MOST_OPTIONS, add_scores, lengthen, picked
from palate.reading.roles.answers import ticks
from palate.reading.roles.keys import PRODUCT_KINDS, find_assessor
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, combine, distinct_share, unique_names
from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import RATING_KINDS, fold, has, preference_heading, says_no_preference

_SERVED = (
    "^((first|second|1 st|2 nd|left|right) ?(sample|product|option|served|tasted)?|"
    "(sample|product|served|tasted) (first|second|left|right))$"
)
_PLACES = {"first", "second", "left", "right"}
_HABIT = r"brands?|marques?|marcas?|marken?|usual\w*|normally|at home"
_ASPECT = "preference"
TYPO_LIKENESS = 0.65  # difflib's ratio
_PHRASE = re.compile(
    r"^(i |je |ich |yo )?((strongly|slightly|much|somewhat) )?(prefer(red|s)?|préfère|prefiero|bevorzuge):? (the )?|"
    r" (is )?(preferred|better)\.?$",
    re.IGNORECASE,
)
_KEY_ENTRY = re.compile(r"\b(\w{1,3}) ?= ?([^=]+?)(?=[\s,;/]+\w{1,3} ?=|[)\]]?$)")
_COUNT = (
    "^(counts?|tally|votes|wins|effectifs?|stimmen|votos|(preferred|chosen) by|(number|no|n) preferring)$"
)
_MAYBE_COUNT = (
    "^(n|total|freq|frequency|times|people|consumers|respondents|responses|nombre|anzahl|frecuencia|"
    "(number|no|n) of .*)$"
)
_SHARE = r"percent\w*|pct|share|proportion|pourcentage|prozent|porcentaje"
MOST_ANSWERS = 3  # two products, and no preference


def has_winners(plan: TablePlan) -> bool:
    winners, losers = _winners_and_losers(plan)
    return bool(winners and losers and set(map(fold, winners[0].labels)) - {"0", "1"} and not _ratings(plan))


def _winners_and_losers(plan: TablePlan) -> list[list[Column]]:
    sides = {Role.BEST: "winner", Role.WORST: "loser"}
    found = [[c for c in plan.free() if preference_heading(c.heading) == side] for side in sides.values()]
    given = plan.options.layout == "winner-loser"
    return [(plan.having(role) if given else []) or named for role, named in zip(sides, found, strict=True)]


def unfold_winners(plan: TablePlan) -> None:
    repeat_counted(plan)
    winners, losers = _winners_and_losers(plan)
    if not winners or not losers:
        raise plan.notes.refusal(
            "No columns name the winner and the loser. Mark them as the best and the worst pick.",
            plan.notes.control("role"),
        )
    winner, loser = winners[0], losers[0]
    plan.assign(Role.BEST, winner)
    plan.assign(Role.WORST, loser)
    tied = np.zeros(plan.rows, bool)
    for column in [c for c in plan.free() if c.ticked and says_no_preference(c.heading)]:
        tied |= ticks(column) == 1
        plan.assign(Role.OPTION, column)
    assign_row_key(plan, Role.CONSUMER)
    offered = np.column_stack([winner.text, loser.text])
    unnamed = no_preference(plan, winner) | no_preference(plan, loser) | (offered == "").any(axis=1)
    if (unusable := unnamed | (_folded(winner.text) == _folded(loser.text))).any():
        plan.notes.warn(f"Left out, as two products are not named: {plan.table.where(winner, unusable)}.")
        offered[unusable] = ""
        plan.leave_rows("they do not name two products", unusable)
    lengthen(plan, offered, _names(plan, [winner]), [np.where(tied[:, None], 1.5, [2.0, 1.0])])


def has_preference(plan: TablePlan) -> bool:
    return bool(_picks(plan) or _ticked_products(plan))


def _ratings(plan: TablePlan) -> list[Column]:
    """Where there are scores, a preference is only one more answer."""
    counts = count_column(plan)
    scored = [c for c in plan.free(*RATING_KINDS, "", "value") if c.scored and c is not counts]
    scored = [column for column in scored if not _is_pick(plan, column)]
    scales = [
        c
        for c in scored
        if len(c.steps) > 2 and c.steps[0] < 100 and preference_heading(c.heading) != "loser"
    ]
    unnamed = [
        c for c in scales if c.kind in ("", "value") and c.steps[0] <= 10 and not has(_SERVED, c.heading)
    ]
    named = [column for column in scales if column.kind not in ("", "value")]
    return plan.having(Role.RATING) or named or (unnamed if len(unnamed) > 1 else [])


def _is_pick(plan: TablePlan, column: Column) -> bool:
    """Whether the heading asks which product is preferred, and the cells are no scale."""
    if preference_heading(column.heading) != "winner" or not column.labels:
        return False
    if not column.scored or column.ticked:
        return len(column.labels) < len(column) or len(column) < MOST_OPTIONS
    if column.wording.numbers or not column.whole or not len(column.steps):
        return column.wording.kind in ("numbered", "places")
    paired = len(_options(plan, column)) > 1 or any(preference_heading(h) == "loser" for h in plan.names)
    return bool(paired or column.steps[-1] >= 100 or (len(column.steps) <= 3 and not plan.free("product")))


def _questions(plan: TablePlan) -> list[Column]:
    """The columns that ask for a preference. A favourite brand is the least likely to be about the tasting."""
    named = [c for c in plan.free() if _is_pick(plan, c) and c.kind not in ("admin", "choice")]
    # "Preferred" over ticks is a question only where a column says which product each row is about.
    named = [c for c in named if not c.ticked or answer_key(c) or plan.free(*PRODUCT_KINDS)]
    return sorted(named, key=lambda column: has(_HABIT, column.heading))


def offer_preference(plan: TablePlan) -> None:
    """Beside a column of scores for each product, a preference may be the answer that matters."""
    for column in [c for c in _questions(plan) if not has(_HABIT, c.heading)][:1]:
        products = chosen_products(plan, [decoded(column)])
        if len(products) == 2:
            headings = fold(" ".join(f"{c.above} {c.heading}" for c in plan.columns if c is not column))
            tell = plan.notes.guess if all(fold(each) in headings for each in products) else plan.notes.ask
            tell(
                f'The scores were analysed, and not the choice between {listing(products)} in "{column.name}".',
                plan.notes.remedy("Analyse the choice", layout="preference", role={column.name: Role.BEST}),
            )


def _picks(plan: TablePlan) -> list[Column]:
    if plan.having(Role.BEST):
        return plan.having(Role.BEST)
    if _ratings(plan):
        return []
    if is_tally(plan):
        return plan.columns[:1]
    if named := _questions(plan):
        first = set(map(fold, named[0].labels))
        alike = [column for column in named if first & set(map(fold, column.labels))]
        return alike if len(alike) == 1 or all(c.kind in RATING_KINDS for c in alike) else alike[:1]
    texts = [c for c in plan.free("", "value") if not c.scored and not c.ticked and c.recurs]
    pairs = [column for column in texts if len(chosen_products(plan, [column])) == 2]
    tied = [column for column in pairs if no_preference(plan, column).any()]
    bare = len(pairs) == 1 and not any(c.scored for c in plan.free("", "value")) and not plan.free("product")
    return tied[:1] or (pairs if bare else [])


def _ticked_products(plan: TablePlan) -> list[Column]:
    """A column for each product, of which each person ticks one."""
    columns = [c for c in plan.free() if c.ticked and c.kind in ("", "option", "liking", "food")]
    ranks = [c for c in plan.free("", "option") if c.scored and not c.ticked and (c.steps <= 10).any()]
    if _ratings(plan) or len(ranks) > 1 or plan.free("product") or not 1 < len(columns) <= MOST_OPTIONS:
        return []
    marks = np.nansum([ticks(column) for column in columns], axis=0)
    return columns if marks.max() == 1 and marks.mean() > 0.5 else []


def unfold_preference(plan: TablePlan) -> None:
    if not (picks := _picks(plan)):
        return _unfold_ticks(plan)
    plan.assign(Role.BEST, *picks)
    repeat_counted(plan)
    picks = [decoded(column) for column in plan.having(Role.BEST)]
    if not plan.options.layout and not preference_heading(picks[0].heading) and not plan.options.role:
        plan.notes.ask(f'"{picks[0].name}" was read as the product that each person preferred.')
    options, names = _options(plan, picks[0]), _names(plan, picks)
    if len(options) == 1 or picks[0].ticked:
        return _unfold_long(plan, picks, (options or plan.free(*PRODUCT_KINDS) or picks)[0], names)
    plan.assign(Role.OPTION, *options)
    assign_row_key(plan, Role.CONSUMER)
    offered = np.column_stack([c.text for c in options]) if options else _everything(plan, picks)
    scores = []
    for column in picks:
        tied = no_preference(plan, column)
        _note_ties(plan, list(dict.fromkeys(column.text[tied])), tied)
        scores.append(_scores(picked(plan, named_products(plan, column), offered), tied))
    return lengthen(plan, offered, names, scores)


def _unfold_ticks(plan: TablePlan) -> None:
    if not (columns := _ticked_products(plan)):
        raise plan.notes.refusal(
            "No column holds the preferred product. Mark it as the best pick.", plan.notes.control("role")
        )
    plan.assign(Role.OPTION, *columns)
    assign_row_key(plan, Role.CONSUMER)
    marks = np.column_stack([ticks(column) == 1 for column in columns])
    neither = np.array([says_no_preference(column.heading) for column in columns])
    headings = np.array([without_phrase(column.name) for column in columns], object)
    tied = marks[:, neither].sum(axis=1) > 0
    _note_ties(plan, list(headings[neither]), tied)
    offered = np.tile(headings[~neither], (plan.rows, 1))
    lengthen(plan, offered, _names(plan, columns[:1]), [_scores(marks[:, ~neither], tied)])


def _unfold_long(plan: TablePlan, picks: list[Column], product: Column, names: list[str]) -> None:
    """A row for each product, on which the preferred one is ticked or named."""
    plan.assign(Role.PRODUCT, product)
    assign_row_key(plan, Role.CONSUMER)
    sittings = combine([*plan.having(Role.CONSUMER), *plan.free("session", "replicate")], plan.rows)
    scores = []
    for column in picks:
        won = (
            ticks(column) == 1
            if column.ticked
            else _folded(named_products(plan, column).text) == _folded(product.text)
        )
        wins, sizes = np.bincount(sittings, won)[sittings], np.bincount(sittings)[sittings]
        answered = np.bincount(sittings, column.filled | no_preference(plan, column))[sittings] > 0
        scores.append(np.where(answered, np.where(wins % sizes == 0, 1.5, 1.0 + won), np.nan))
    plan.reshape(np.arange(plan.rows), without=plan.having(Role.BEST))
    add_scores(plan, names, scores)


def _names(plan: TablePlan, picks: list[Column]) -> list[str]:
    own = {column.name for column in picks}
    others = [name for name in plan.names if name not in own]
    return unique_names([column.name for column in picks] if len(picks) > 1 else [_ASPECT], others)


def _options(plan: TablePlan, pick: Column) -> list[Column]:
    """The columns that name the products which were served."""
    named = set(map(fold, pick.labels))
    free = [column for column in plan.free() if not preference_heading(column.heading)]
    headed = [c for c in free if c.kind == "option" or has(_SERVED, c.heading)]
    sharing = [c for c in free if c.kind in PRODUCT_KINDS and len(named & set(map(fold, c.labels))) > 1]
    lettered = [c for c in free if len(c.heading) == 1 and not c.scored]
    return plan.having(Role.OPTION) or next((g for g in (headed, lettered) if len(g) > 1), sharing[:1])


def _everything(plan: TablePlan, picks: list[Column]) -> np.ndarray:
    """Without a word on what was served, everyone tasted every product that someone preferred."""
    products, notes = chosen_products(plan, picks), plan.notes
    if not 2 <= len(products) <= MOST_OPTIONS:
        raise notes.refusal(
            f'"{picks[0].name}" names {counted(len(products), "product")}, and nothing says which were served. '
            'Add the columns "Sample 1" and "Sample 2".'
        )
    if len(products) > 2:
        rarest = products[-1]
        meant = get_close_matches(rarest, products[:-1], 1, TYPO_LIKENESS)
        # Among the codes 1, 2 and 3, the last is the likely one for no preference, however often it is given.
        odd = "3" if set(products) == {"1", "2", "3"} else rarest
        notes.ask(
            f"No columns say which products were served, so everyone was taken to have chosen among "
            f"{listing(products, MOST_OPTIONS)}.",
            *(notes.remedy(f'"{rarest}" is "{each}"', rename_product={rarest: each}) for each in meant),
            notes.remedy(f'"{odd}" means no preference', no_preference=[odd]),
            notes.remedy(f'Treat "{odd}" as missing', missing=[odd]),
        )
    elif set(map(fold, products)) <= _PLACES or (set(products) == {"1", "2"} and plan.free("position")):
        notes.ask(
            f"{listing(products)} were read as the products. That is right only if everyone met them in the same "
            'order; otherwise add the columns "Sample 1" and "Sample 2".'
        )
    return np.tile(np.array(sorted(products), object), (plan.rows, 1))


def _note_ties(plan: TablePlan, wordings: list[str], tied: Mask) -> None:
    if tied.any():
        answers = counted(int(tied.sum()), "answer")
        plan.notes.warn(f"Read as no preference, which is a tie: {listing(wordings)}, in {answers}.")


def _scores(won: Mask, tied: Mask) -> Floats:
    return np.where(tied[:, None], 1.5, np.where(won.any(axis=1, keepdims=True), 1.0 + won, np.nan))


def _folded(texts: np.ndarray) -> np.ndarray:
    return np.frompyfunc(fold, 1, 1)(texts)


def without_phrase(text: str) -> str:
    """`I prefer the New` gives `New`."""
    return _PHRASE.sub("", text)


def answer_key(column: Column) -> dict[str, str]:
    """The key in a heading such as `Preferred (1 = New, 2 = Current)`, if it explains every answer."""
    key = dict(_KEY_ENTRY.findall(column.heading[:300]))
    complete = set(column.lexicon.texts[column.answers]) <= key.keys()
    return key if complete and not any(text.casefold() in TICKS for text in key.values()) else {}


def decoded(column: Column) -> Column:
    """The column with its codes spelt out as its heading explains them."""
    if not (key := answer_key(column)):
        return column
    codes, index = np.unique(column.codes, return_inverse=True)
    spelt = column.holding([key.get(text, "") for text in column.lexicon.texts[codes]], index, "", "")
    return replace(column, codes=spelt.codes, lexicon=spelt.lexicon)


def no_preference(plan: TablePlan, column: Column) -> Mask:
    given = set(map(fold, plan.corrections.no_preference))
    if set(column.labels) == {"0", "1", "2"}:
        given.add("0")
    return np.isin(column.text, [t for t in column.labels if fold(t) in given or says_no_preference(t)])


def named_products(plan: TablePlan, column: Column) -> Column:
    """The answers as products, with the user's respellings; empty where they name none."""
    codes, index = np.unique(column.codes, return_inverse=True)
    texts = ["" if t in plan.options.missing else without_phrase(t) for t in column.lexicon.texts[codes]]
    texts = [text.rstrip(".!") if text.rstrip(".!") in texts else text for text in texts]
    renames = plan.corrections.rename_product
    merges = {old: new for old, new in renames.items() if new in texts and new not in renames}
    named = column.filled & ~no_preference(plan, column)
    texts = ["", *(merges.get(text, text) for text in texts)]
    return column.holding(texts, np.where(named, index + 1, 0), column.name, column.kind)


def chosen_products(plan: TablePlan, picks: list[Column]) -> list[str]:
    """The products that the answers name, the most often chosen first."""
    answers = np.concatenate([named_products(plan, column).text for column in picks])
    texts, counts = np.unique(answers, return_counts=True)
    spellings: dict[str, str] = {}
    for text in filter(None, texts[np.argsort(-counts, kind="stable")]):
        spellings.setdefault(fold(text), text)
    return list(spellings.values())


def count_column(plan: TablePlan) -> Column | None:
    """The column that says how many people gave each answer."""
    first, *others = plan.columns
    numeric = [c for c in others if c not in plan.roles and c.scored and c.whole and (c.steps >= 0).all()]
    if not numeric or find_assessor(plan) or first.kind == "id":
        return None
    # "Frequency" may be how often someone eats the food, unless no answer has two rows.
    once = distinct_share(first, *(column for column in others if not column.scored)) == 1
    counts = (c for c in numeric if has(_COUNT, c.heading) or (once and has(_MAYBE_COUNT, c.heading)))
    return next(counts, None)


def is_tally(plan: TablePlan) -> bool:
    """Whether the table holds nothing but a few answers, their counts and perhaps their shares."""
    if plan.rows > MOST_ANSWERS or not (counts := count_column(plan)):
        return False
    return all(c is counts or "%" in c.heading or has(_SHARE, c.heading) for c in plan.columns[1:])


def repeat_counted(plan: TablePlan) -> None:
    if not (counts := count_column(plan)):
        return
    times = np.nan_to_num(counts.numbers)
    limits.check(int(times.sum()), limits.CONSUMERS, "consumers", plan.notes.source)
    if not times.any():
        raise plan.notes.refusal(f'"{counts.name}" counts nobody. Fill it in.')
    plan.notes.warn(
        f'"{counts.name}" was read as the number of people who gave each answer.',
        plan.offer("It is not", counts, Role.IGNORE),
    )
    plan.assign(Role.COUNT, counts)
    plan.reshape(np.repeat(np.arange(plan.rows), times.astype(int)))
    plan.derive(Role.CONSUMER, "Person", [str(row + 1) for row in range(plan.rows)], np.arange(plan.rows))
