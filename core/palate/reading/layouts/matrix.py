"""Ratings as a matrix: a row per consumer and a column per product, or the other way round."""

from dataclasses import replace

import numpy as np

from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.layouts.products_in_headings import Heading, split_headings
from palate.reading.layouts.stacking import stack
from palate.reading.roles.cell_evidence import MOST, NEARLY_ALL, mostly
from palate.reading.roles.direction import rows_are_rankings
from palate.reading.roles.keys import counts_rows, find_assessor, find_product
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, distinct_share, free_name
from palate.reading.table.table import sums_up
from palate.reading.vocabulary import (
    SESSION_KINDS,
    fold,
    has,
    kind,
    person_label,
    product_label,
    rating_words,
)

_PLAIN = ("", "option", "food", "product", "tally", "choice", "best", "worst")
_NEVER = ("summary", "consumer", "personal", "name", "id", "attribute", "part", "position", *SESSION_KINDS)
_BACKGROUND = ("demographic", "admin", "result", "code")


def row_labels(plan: TablePlan) -> Column | None:
    """The first column, if it names the rows. A running number before it does not."""
    kinds = ("", "id", "name", "code", "personal", "product", "food")
    columns = [column for column in plan.free()[:8] if column.kind in kinds]
    if len(columns) > 1 and counts_rows(columns[0]) and not columns[0].heading:
        second = columns[1]
        if not second.scored and distinct_share(second) == 1 and second.kind != "personal":
            del columns[0]
    for column in columns:
        rising = (np.diff(column.numbers) > 0).all()
        blind_codes = len(column.steps) == len(column) and column.steps.min() >= 100 and column.whole
        labels = column.kind == "id" or not column.heading or not column.scored or rising or blind_codes
        may_recur = (not column.heading and not column.scored) or column.kind in ("personal", "name")
        if labels and (may_recur or distinct_share(column) > NEARLY_ALL):
            return column
        if column.scored and column.kind == "":
            break
    texts = [column for column in plan.free() if not column.scored and column.labels]
    return texts[0] if len(texts) == 1 and not texts[0].heading and distinct_share(*texts) == 1 else None


def guess_orientation(plan: TablePlan, corner: Column | None) -> str:
    """Guess whether rows are people: by the labels on either side, or else as people outnumber products."""
    labels = corner.labels if corner else []
    across = [c.above or c.heading for c in plan.free() if c is not corner and c.scored]
    for_rows = [(person_label, labels), (product_label, across), (rating_words, across)]
    votes = 2 * sum(mostly(test, texts, MOST) for test, texts in for_rows)
    votes -= 2 * (mostly(person_label, across, MOST) + mostly(product_label, labels, MOST))
    votes += 2 * (corner is None or corner.kind == "personal" or bool(plan.free("demographic")))
    named = corner is not None and corner.kind in ("product", "food")
    votes -= named
    larger = len(labels) >= len(set(across))
    people_in_rows = votes > 0 if votes else larger
    layout, other = ("consumer-rows", "product-rows") if people_in_rows else ("product-rows", "consumer-rows")
    lopsided = max(len(labels), len(across)) >= max(20, 4 * min(len(labels), len(across)))
    numbered = mostly(lambda text: has(r"\d+", text), across)
    unsure = (abs(votes) == 1 and (larger or not numbered)) if votes else not lopsided
    if unsure or (named and people_in_rows):
        rows, columns = ("consumers", "products") if people_in_rows else ("products", "consumers")
        plan.notes.ask(
            f"The table does not make clear which side is which. Its {len(labels):,} rows were read as "
            f"{rows}, and its {len(across):,} columns as {columns}.",
            plan.notes.remedy(f"The rows are {columns}", layout=other),
        )
    return layout


def unfold_matrix(plan: TablePlan) -> None:
    keys = Role.CONSUMER, Role.PRODUCT
    down, across = keys if plan.layout == "consumer-rows" else keys[::-1]
    assign_row_key(plan, down)
    traits = _take_demographic_rows(plan) if down == Role.PRODUCT else None
    headings = _rating_headings(plan, across)
    if len({heading.item for heading in headings.values()}) < 2:
        named = [column for column in plan.columns if column.kind == across and column.labels]
        raise plan.no_ratings() if named else plan.no_column(across)
    inherited = {
        headings[c].aspect: plan.roles[c]
        for c in headings
        if plan.roles.get(c) in (Role.JAR, Role.CATA, Role.COMMENT)
    }
    plan.assign(Role.RATING, *headings)
    items = {fold(heading.item) for heading in headings.values()}
    for column in plan.free():
        # A favourite among the tasted products is an outcome of the tasting, and says nothing of who someone is.
        favourite = not column.scored and len(items & set(map(fold, column.labels))) > max(
            1, len(column.labels) / 2
        )
        unnamed = not column.heading and column.kind not in (*SESSION_KINDS, "attribute", "part")
        if column.kind == "summary" or unnamed or favourite:
            plan.assign(Role.IGNORE, column)
        elif column.scored and column.kind in ("", "tally") and distinct_share(*plan.having(down)) == 1:
            plan.assign(Role.DEMOGRAPHIC if down == Role.CONSUMER else Role.DESCRIPTOR, column)
    if across == Role.PRODUCT:
        products = dict.fromkeys(heading.item for heading in headings.values())
        plan.notes.guess(f"The products are in the headings: {listing(products, 30)}.")
    for column in stack(plan, headings, across):
        if column.name in inherited:
            plan.assign(inherited[column.name], column)
    if traits:
        _add_demographics(plan, headings, traits)


def assign_row_key(plan: TablePlan, role: Role) -> None:
    """Find the column that names the rows. Without one, as in an anonymous survey, each row is one consumer."""
    named = find_assessor(plan) if role == Role.CONSUMER else find_product(plan, None)
    usable = named and (role == Role.CONSUMER or not named.scored or named is plan.columns[0])
    if key := named if usable else row_labels(plan):
        plan.assign(role, key)
    elif role == Role.CONSUMER:
        plan.derive(role, "Row", [str(row + 1) for row in range(plan.rows)], np.arange(plan.rows))
        plan.notes.guess("No column names the consumers, so each row was read as one and numbered.")
    else:
        raise plan.no_column(role)


def _rating_headings(plan: TablePlan, across: str) -> dict[Column, Heading]:
    given = plan.having(Role.RATING, Role.JAR, Role.CATA, Role.COMMENT)
    free = [c for c in plan.free() if c.kind not in _NEVER and (c.heading or c.scored)]
    rates = [c for c in free if rating_words(f"{c.above} {c.heading}") and c.scored and c.kind != "admin"]
    asked = [c for c in free if c.kind not in _BACKGROUND or c in rates]
    split = split_headings(sorted([*given, *asked], key=lambda column: column.origins[0]))
    if split and any(column.scored for column in split):
        split = {column: heading for column, heading in split.items() if kind(heading.item) != "summary"}
        if any(heading.item not in f"{column.above} {column.heading}" for column, heading in split.items()):
            plan.notes.ask(
                "The same questions come several times and name no product, so the products were numbered in "
                "turn. That is right only if everyone met them in the same order; otherwise add a product "
                "column before each set."
            )
        aspect = next(iter(split.values())).aspect if split else ""
        return split | {c: Heading(c.heading or c.name, aspect) for c in given if c not in split}
    title = plan.table.titles[0]
    aspect = title if len(plan.table.titles) == 1 and kind(title) in ("aspect", "liking of", "rank") else ""
    columns = sorted([*given, *_plain_columns(plan, free, across)], key=lambda column: column.origins[0])
    return {column: Heading(column.heading or column.name, aspect) for column in columns}


def _plain_columns(plan: TablePlan, free: list[Column], across: str) -> list[Column]:
    """The columns that share one scale. The others describe the rows."""
    scored = [column for column in free if column.scored and column.kind in _PLAIN]
    if not scored:
        return _unknown_wording(free)
    if sum(bool(column.wording.numbers) for column in scored) > len(scored) / 2:
        scored = [column for column in scored if column.wording.numbers]
    if rows_are_rankings(scored) and len(scored) == len([c for c in free if c.kind not in _BACKGROUND]):
        return scored
    scored = _without_summaries(plan, scored)
    lows, highs = np.array(
        [np.nanquantile(c.scores, [0.1, 0.8], method="nearest") if len(c.steps) else [0, 0] for c in scored]
    ).T
    low, high = np.quantile(lows, 0.25, method="lower"), np.quantile(highs, 0.5, method="lower")
    top = np.quantile([column.steps.max(initial=0) for column in scored], 0.5, method="lower")
    reach = max(top - low, 4)

    def on_scale(column: Column) -> bool:
        ceiling = max(top + reach * 0.6, high)
        return column.scored and (
            not len(column.steps) or low - reach <= np.nanmedian(column.scores) <= ceiling
        )

    chosen = [column for column in scored if on_scale(column)] or scored
    first, last = chosen[0].origins[0], chosen[-1].origins[0]
    described = Role.DEMOGRAPHIC if across == Role.PRODUCT else Role.DESCRIPTOR
    as_item, as_description = f"It is a {across}", "It describes the rows"
    for column in [c for c in free if c not in set(chosen) and c not in plan.roles]:
        inside = first < column.origins[0] < last
        if not column.scored:
            # Typos can outnumber the scores of a product that few people tasted.
            if inside and column.kind in _PLAIN and len(column.steps):
                chosen.append(column)
        elif on_scale(column) and (inside or (column.kind == "aspect" and " " in column.heading)):
            chosen.append(column)
            plan.notes.ask(
                f'"{column.name}" was read as a {across}, as it stands among them.',
                plan.offer(as_description, column, described),
            )
        elif (
            column.kind not in _BACKGROUND and (on_scale(column) or column.kind in _PLAIN) and len(chosen) > 1
        ):
            plan.assign(described, column)
            plan.notes.ask(
                f'"{column.name}" was not read as a {across}, as it is unlike the others.',
                plan.offer(as_item, column, Role.RATING),
            )
    for column in _coded_demographics(chosen, top) if across == Role.PRODUCT else []:
        chosen.remove(column)
        plan.assign(described, column)
        plan.notes.ask(
            f'"{column.name}" was not read as a product, as its numbers look like codes.',
            plan.offer(as_item, column, Role.RATING),
        )
    return chosen


def _coded_demographics(columns: list[Column], top: float) -> list[Column]:
    """Columns at either end that keep to the lowest few numbers, as a coded demographic does."""

    def coded(column: Column) -> bool:
        rows = int(column.filled.sum())
        most = float(column.steps.max(initial=0))
        return rows >= 8 and top >= 5 and (most <= 2 or (rows >= 25 and most <= top / 2 + 0.5))

    usual = [place for place, column in enumerate(columns) if not coded(column)]
    if len(usual) in (0, 1, len(columns)) or rows_are_rankings(columns):
        return []
    return [*columns[: usual[0]], *columns[usual[-1] + 1 :]]


def _without_summaries(plan: TablePlan, columns: list[Column]) -> list[Column]:
    """A mean or a total at the side may have any heading, or none."""
    for column in columns[:-4:-1]:
        others = [other for other in columns if other is not column]
        if len(others) > 1 and (column.kind == "tally" or not column.heading or not column.whole):
            data = np.array(
                [c.scores for c in others if c.kind != "tally" and c.heading] or [others[0].scores]
            )
            if any(sums_up(column.scores, data[skip:]) for skip in range(min(4, len(data) - 1))):
                plan.leave("it sums up other columns", column)
                plan.notes.warn(
                    f'"{column.name}" was left out as a summary of the other columns.',
                    plan.offer("Keep as data", column, Role.RATING),
                )
                columns = others
    return columns


def _unknown_wording(free: list[Column]) -> list[Column]:
    """Columns that share their words are a scale, whose numbers the user will be asked for."""
    columns = [column for column in free if column.kind in _PLAIN and 1 < len(column.labels) < 12]
    shared = set(columns[-1].labels) if columns else set()
    return [column for column in columns if len(shared & set(column.labels)) > 1]


def _take_demographic_rows(plan: TablePlan) -> list[tuple[str, dict[str, str]]]:
    """Under a column per consumer, rows such as `Age` describe the people."""
    key = plan.having(Role.PRODUCT)[0]
    labels = [t for t in key.labels[:3000] if kind(t) in ("demographic", "personal") and not has(r"\d+", t)]
    about = np.isin(key.text, labels) & ~np.isin(plan.table.lines[key.rows], plan.options.keep_line)
    if not about.any() or about.all():
        return []
    plan.notes.warn(
        f"Read as describing the consumers, not as products: {listing(key.text[about])}.",
        plan.notes.remedy("They are products", keep_line=plan.table.lines[key.rows[about]].tolist()),
    )
    traits = [
        (key.text[row], {c.heading: c.lexicon.texts[c.codes[row]] for c in plan.columns})
        for row in np.flatnonzero(about)
    ]
    plan.spent.append(key.rows[about])
    plan.reshape(~about)
    return traits


def _add_demographics(
    plan: TablePlan, headings: dict[Column, Heading], traits: list[tuple[str, dict[str, str]]]
) -> None:
    person = plan.having(Role.CONSUMER)[-1]
    typed = {heading.item: column.heading for column, heading in headings.items()}
    for title, answers in traits:
        name = free_name(title, plan.names)
        texts = [answers.get(typed.get(item, ""), "") for item in person.lexicon.texts]
        plan.add(replace(person.holding(texts, person.codes, name, kind(title)), heading=title))
