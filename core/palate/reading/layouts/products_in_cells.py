"""Layouts whose cells name products: best and worst, first and second choice, and a product before its answers."""

import re
from collections import defaultdict

import numpy as np

from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.layouts.matrix import assign_row_key
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.layouts.stacking import stack
from palate.reading.roles.answers import ticks
from palate.reading.roles.keys import PRODUCT_KINDS, find_product
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, occurrences, unique_names
from palate.reading.table.table import names_of
from palate.reading.vocabulary import fold, kind, says_no_preference, words

MOST_OPTIONS = 12  # that everyone can be taken to have tasted
_PICK = re.compile(
    r"\b(best|worst|pos|neg|most|least|liked|preferred|meilleure?|pire|mejor|peor|beste[rs]?|schlechteste[rs]?|option|sample|product|variety|le|el)\b"
)
_SIDES = {0: ("first", "1st", "left"), 1: ("second", "2nd", "right")}
_TURN = re.compile(
    r"(?<![^\W_])(first|second|third|fourth|fifth|sixth|premier|deuxi[eè]me|troisi[eè]me|primer[ao]?|segund[ao]|tercer[ao]?|"
    r"erste|zweite|dritte|[a-h]$)(?![^\W_])|^Q\d+|\d+(st|nd|rd|th)?",
    re.IGNORECASE,
)


def _best_and_worst(plan: TablePlan) -> list[list[Column]]:
    """A column such as `best_notes` beside the picks names none of their products."""
    bests, worsts = (plan.having(role) or plan.free(role) for role in (Role.BEST, Role.WORST))
    offered = {
        fold(text) for column in [*plan.free("option"), *bests[:1], *worsts[:1]] for text in column.labels
    }
    return [
        [
            c
            for c in picks
            if c in plan.roles or c.ticked or not c.labels or offered & set(map(fold, c.labels))
        ]
        for picks in (bests, worsts)
    ]


def has_best_worst(plan: TablePlan) -> bool:
    best, worst = _best_and_worst(plan)
    rated = any(column.scored for column in plan.free("overall", "liking")) or _repeated(plan)
    return bool(best and worst) and (
        bool(plan.having(Role.BEST)) or (not rated and _names_products(plan, best[0], worst[0]))
    )


def _names_products(plan: TablePlan, best: Column, worst: Column) -> bool:
    """Beside a column of scores for each product, a favourite is only one more answer."""
    headings = {fold(column.heading) for column in plan.columns if column.scored and column.kind != "option"}
    return (best.ticked and worst.ticked) or not headings & set(map(fold, best.labels))


def unfold_best_worst(plan: TablePlan) -> None:
    """The best scores 3, the worst 1 and the others 2. A pick such as "Tie" singles none out."""
    bests, worsts = _best_and_worst(plan)
    if not bests or len(bests) != len(worsts):
        raise plan.notes.refusal(
            "Each column of best picks needs one of worst picks. Give them the roles best and worst."
        )
    plan.assign(Role.BEST, *bests)
    plan.assign(Role.WORST, *worsts)
    assign_row_key(plan, Role.CONSUMER)
    names = [" ".join(_PICK.sub("", words(column.heading)).split()) for column in bests]
    names = unique_names([name if len(names) > 1 and name else "liking" for name in names], plan.names)
    if bests[0].ticked and (product := find_product(plan, plan.having(Role.CONSUMER)[0])):
        plan.assign(Role.PRODUCT, product)
        pairs = zip(bests, worsts, strict=True)
        scores = [2 + np.nan_to_num(ticks(best)) - np.nan_to_num(ticks(worst)) for best, worst in pairs]
        add_scores(plan, names, scores)
        return
    offered = _offered(plan, [*bests, *worsts])
    scores = []
    for best, worst in zip(bests, worsts, strict=True):
        top, bottom = picked(plan, best, offered), picked(plan, worst, offered)
        if (same := (top & bottom).any(axis=1)).any():
            plan.notes.warn(f"Left out, as the best is also the worst: {plan.table.where(best, same)}.")
        answered = (top.any(axis=1) | bottom.any(axis=1)) & ~same
        scores.append(np.where(answered[:, None], 2.0 + top - bottom, np.nan))
    lengthen(plan, offered, names, scores)


def _offered(plan: TablePlan, picks: list[Column]) -> np.ndarray:
    """The products on each row."""
    named = {fold(label) for column in picks for label in column.labels}
    options = plan.having(Role.OPTION) or plan.free("option")
    options = options or [
        c
        for c in plan.free("", *PRODUCT_KINDS)
        if len(named & set(map(fold, c.labels))) > 1 or (not c.scored and len(c.heading) == 1)
    ]
    if len(options) > 1:
        plan.assign(Role.OPTION, *options)
        return np.column_stack([column.text for column in options])
    products = sorted({label for column in picks for label in column.lexicon.texts[column.answers]})
    if len(products) > MOST_OPTIONS:
        raise plan.notes.refusal(
            "No columns say which products each person was offered. Give them the role option."
        )
    plan.notes.ask(
        "No columns say which products were offered, so everyone was taken to have tasted "
        f"{listing(products, MOST_OPTIONS)}. If that is wrong, add a column for each option."
    )
    return np.tile(np.array(products, object), (plan.rows, 1))


def picked(plan: TablePlan, column: Column, offered: np.ndarray) -> np.ndarray:
    """A pick names its product, or gives its place as a letter, a number or the option's heading."""
    folded = np.frompyfunc(fold, 1, 1)
    picks = folded(column.text)[:, None]
    by_name = (folded(offered) == picks) & (picks != "")
    headings = [fold(option.heading) for option in plan.having(Role.OPTION)]
    by_place = np.zeros_like(by_name)
    for place, heading in enumerate(headings):
        by_place[:, place] = np.isin(
            picks[:, 0], [chr(97 + place), str(place + 1), heading, *_SIDES.get(place, ())]
        )
    by_place &= offered != ""
    found = max(by_name, by_place, key=lambda found: found.any(axis=1).sum())
    ties = [label for label in column.labels if says_no_preference(label)]
    unknown = column.filled & ~found.any(axis=1) & ~np.isin(column.text, ties)
    fault = f'"{column.name}" holds {listing(dict.fromkeys(column.text[unknown]))}'
    if unknown.any():
        raise plan.notes.refusal(
            f"{fault} on {plan.table.where(column, unknown)}, which is not among the products offered there. "
            "Correct it.",
            plan.skipping(column, unknown),
            plan.notes.remedy(
                "Treat as missing", missing=list(dict.fromkeys(column.text[unknown]))[:MOST_OPTIONS]
            ),
        )
    return np.asarray(found)


def has_choices(plan: TablePlan) -> bool:
    columns = plan.free("choice")
    return len(columns) > 1 and not any(column.scored for column in plan.free("overall", "liking"))


def unfold_choices(plan: TablePlan) -> None:
    """Turn columns of first, second and later choices into scores, the first the highest."""
    columns = plan.having(Role.OPTION) or plan.free("choice")
    if len(columns) < 2:
        raise plan.notes.refusal(
            "No columns hold the first and second choice. Give them the role option, best first."
        )
    plan.assign(Role.OPTION, *columns)
    assign_row_key(plan, Role.CONSUMER)
    if not plan.options.layout and all(c.scored and c.steps.max(initial=0) <= len(columns) for c in columns):
        plan.notes.ask(
            f"{names_of(columns)} were read as holding the number of the product in each place.",
            plan.notes.remedy(
                "Each is a product, and holds its rank", layout="consumer-rows", scores="ranks"
            ),
        )
    offered = np.column_stack([np.where(column.filled, column.text, "") for column in columns])
    scores = np.tile(np.arange(len(columns), 0.0, -1), (plan.rows, 1))
    lengthen(plan, offered, unique_names(["liking"], plan.names), [scores])


def lengthen(plan: TablePlan, offered: np.ndarray, names: list[str], scores: list[np.ndarray]) -> None:
    """Reshape a row per set of products to a row per product, with its score on each named aspect."""
    rows, places = np.nonzero(offered != "")
    if not len(rows):
        raise plan.notes.refusal("The columns of options name no products. Choose other columns.")
    turn = occurrences(plan.groups(Role.CONSUMER))[rows]
    pairs = plan.layout in ("preference", "winner-loser")
    if pairs:
        plan.notes.guess(
            "The preferred product scores 2 and any other 1. With no preference, each scores 1.5."
        )
    several = turn.any() and (pairs or not plan.having(Role.SESSION))
    plan.reshape(rows, without=plan.having(Role.OPTION, Role.BEST, Role.WORST))
    plan.derive(Role.PRODUCT, "Option", offered[rows, places], np.arange(len(rows)))
    if several:  # a pick says nothing about the products of the person's other sets
        plan.derive(Role.SESSION, "Set", [str(n + 1) for n in range(turn.max() + 1)], turn)
    add_scores(plan, names, [score[rows, places] for score in scores])


def add_scores(plan: TablePlan, names: list[str], scores: list[np.ndarray]) -> None:
    for name, score in zip(names, scores, strict=True):
        steps, index = np.unique(score, return_inverse=True)
        texts = ["" if np.isnan(step) else f"{step:g}" for step in steps]
        plan.add(column := plan.columns[0].holding(texts, index, name, kind(name) or "aspect"))
        plan.assign(Role.RATING, column)


def has_servings(plan: TablePlan) -> bool:
    return bool(_repeated(plan))


def _repeated(plan: TablePlan) -> dict[str, list[Column]]:
    """Questions that come once for each product column, by their common heading. The products come first."""
    stems = defaultdict(list)
    for column in plan.columns:
        if plan.roles.get(column) != Role.IGNORE:
            stem = " ".join(_TURN.sub(" ", column.heading).replace("_", " ").split()).strip(" .-:#()")
            stems[stem].append(column)
    for stem in sorted(stems, key=lambda stem: (kind(stem) != "product", stems[stem][0].scored)):
        columns = stems[stem]
        shared = not columns[0].scored and not kind(stem) and set(columns[0].labels) & set(columns[-1].labels)
        if not (kind(stem) in PRODUCT_KINDS or shared) or not 1 < len(columns) < 200:
            continue
        cells = np.sort(np.column_stack([column.codes for column in columns]))
        side_by_side = len(stems.get(plan.columns[0].heading, [])) == len(columns)
        if not side_by_side and ((np.diff(cells) == 0) & (cells[:, 1:] != 0)).any(axis=1).mean() > 0.1:
            continue
        alike = {
            other: stems[other] for other in stems if len(stems[other]) == len(columns) and other != stem
        }
        if not any(group[0].scored for group in alike.values()):
            alike = _by_place(plan, columns)
        if alike:
            return {stem or "product": columns} | alike
    return {}


def _by_place(plan: TablePlan, products: list[Column]) -> dict[str, list[Column]]:
    """Answers under headings such as `Q4` belong to the product column before them."""
    places = np.array([plan.columns.index(column) for column in products])
    width = int(places[1] - places[0])
    if (np.diff(places) != width).any() or places[-1] + width > len(plan.columns):
        return {}
    groups = [[plan.columns[place] for place in places + offset] for offset in range(1, width)]
    return {group[0].name: group for group in groups} if any(group[0].scored for group in groups) else {}


def unfold_servings(plan: TablePlan) -> None:
    if not (groups := _repeated(plan)):
        raise plan.notes.refusal("No set of columns comes once for each product. Choose another layout.")
    product = next(iter(groups))
    keyed = [stem for stem in groups if kind(stem) == "consumer"]
    if not keyed:
        assign_row_key(plan, Role.CONSUMER)
    headings: dict[Column, Heading] = {}
    for stem, group in groups.items():
        headings |= {column: Heading(str(turn), stem or "liking") for turn, column in enumerate(group)}
        plan.assign(
            Role.PRODUCT if stem == product else Role.CONSUMER if stem in keyed else Role.RATING, *group
        )
    stacks = stack(plan, headings, None)
    plan.assign(Role.PRODUCT, stacks[0])
    plan.assign(Role.CONSUMER, *[column for column in stacks if column.kind == "consumer"][:1])
