"""Ids stay as typed, but for typos of case, accents and spaces, and for people's names."""

import re
from collections import defaultdict
from difflib import get_close_matches

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Ints
from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.roles.cell_evidence import full_names, mostly
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, combine, first_rows
from palate.reading.vocabulary import fold

TYPO_LIKENESS = 0.8  # difflib's ratio
MOST_CLASHES = 0.2  # of the sittings in which two spellings of one id may meet
_MOST = {"product": limits.PRODUCTS, "consumer": limits.CONSUMERS, "expert": limits.CONSUMERS}


def joined(columns: list[Column]) -> tuple[Ints, np.ndarray]:
    """Each row's place among the ids, and the ids. Several columns make one id, with spaces between."""
    groups = combine(columns, len(columns[0]))
    rows = first_rows(groups)
    parts = zip(*(column.lexicon.texts[column.codes[rows]] for column in columns), strict=True)
    return groups, np.array([" ".join(filter(None, part)) for part in parts], object)


def read_ids(plan: Plan, role: Role, within: Ints | None = None, private: bool = False) -> np.ndarray:
    """An id for each row. Spellings are merged, unless both come in the same groups of `within`."""
    columns = plan.having(role)
    groups, ids = joined(columns)
    plan.refuse(columns[0], (ids == "")[groups], f"There is no {role}")
    counts = np.bincount(groups)
    renamed = role == Role.PRODUCT and plan.notes.table == "ratings"
    if renamed:
        _rename(plan, ids)
    if not plan.corrections.keep_spellings:
        _merge_spellings(plan, ids, counts, groups, within, private)
    limits.check(len(set(ids)), _MOST[role], f"{role}s", plan.notes.source)
    if role == Role.PRODUCT and plan.notes.table in ("ratings", "experts"):
        _ask_about_typos(plan, columns[0], ids, counts, groups)
    return ids[groups]


def _rename(plan: Plan, ids: np.ndarray) -> None:
    renames = plan.corrections.rename_product
    # A slip among the preferred products is respelt as the layout is undone, and so is no longer an id.
    typed = {*ids, *(label for column in plan.table.columns for label in column.labels)} if renames else ()
    if unknown := [old for old in renames if old not in typed]:
        raise plan.notes.refusal(
            f"There is no product {listing(unknown)} to rename. The products are {listing(ids, 12)}."
        )
    ids[:] = [renames.get(each) or each for each in ids]


def _merge_spellings(
    plan: Plan, ids: np.ndarray, counts: Ints, groups: Ints, within: Ints | None, private: bool
) -> None:
    alike = defaultdict(list)
    for place, text in enumerate(ids):
        alike[fold(text)].append(place)
    target = np.arange(len(ids))
    for places in alike.values():
        target[places] = max(places, key=lambda place: counts[place])
    if within is not None and (target != np.arange(len(ids))).any():
        # Someone who rated both "a" and "A" in one session was served two products.
        apart = pd.DataFrame({"within": within, "target": target[groups], "id": groups}).drop_duplicates()
        clashes = apart.duplicated(["within", "target"]).groupby(apart["target"]).mean()
        target = np.where(clashes.reindex(target).to_numpy() > MOST_CLASHES, np.arange(len(ids)), target)
    if merged := [(old, new) for old, new in zip(ids, ids[target], strict=True) if old != new]:
        shown = "; ".join(f'"{old}" as "{new}"' for old, new in merged[:6])
        examples = "" if private else f": {shown}; and more" if len(merged) > 6 else f": {shown}"
        plan.notes.warn(
            f"Spellings that differ only in case, accents, spaces or the form of a letter were merged{examples}.",
            plan.notes.remedy("Keep them apart", keep_spellings=True),
        )
        ids[:] = ids[target]


def _ask_about_typos(plan: Plan, column: Column, ids: np.ndarray, counts: Ints, groups: Ints) -> None:
    """A product that was served once or twice, and is spelt almost as a common one is."""
    served = pd.Series(counts).groupby(ids).sum()
    rare = served <= max(1, served.max() / 8)
    common = {fold(str(name)): str(name) for name in served.index[~rare & (served >= 4)]}
    for name in map(str, served.index[rare][:50]):
        digits = re.findall(r"[1-9]\d*", name)
        same_number = [other for other in common if re.findall(r"[1-9]\d*", other) == digits]
        numeric = name.replace(".", "").isdigit() and len(same_number) == 1
        close = same_number if numeric else get_close_matches(fold(name), same_number, 1, TYPO_LIKENESS)
        if not close or _lettered_alike(name, meant := common[close[0]]):
            continue
        if plan.notes.table != "ratings" and plan.corrections.map_product.get(name) == meant:
            ids[ids == name] = meant
            continue
        option = "rename_product" if plan.notes.table == "ratings" else "map_product"
        plan.notes.ask(
            f'"{name}" comes only on {plan.table.where(column, (ids == name)[groups])}, and may be a slip '
            f'for "{meant}". It was kept as a product of its own.',
            plan.notes.remedy(f'It is "{meant}"', **{option: {name: meant}}),
        )


def _lettered_alike(name: str, other: str) -> bool:
    """`Sample D` is no typo for `Sample A`."""
    return name.split()[:-1] == other.split()[:-1] and len(other.split()[-1]) == 1


def are_private(plan: Plan, role: Role) -> bool:
    """Whether the ids are names or addresses, which must give way to codes."""
    columns, notes = plan.having(role), plan.notes
    named = any(
        column.kind in ("personal", "name")
        and not mostly(lambda text: re.fullmatch(r"\D{0,10}\d+", text), column.labels)
        for column in columns
    )
    labels = columns[0].labels
    if plan.corrections.names:
        return plan.corrections.names == "replace"
    if named or full_names(labels):
        notes.warn(
            f"The {role}s are known only by name or e-mail address, so those were dropped and replaced by "
            "codes.",
            notes.remedy("Keep them as ids", names="keep"),
        )
        return True
    if mostly(lambda text: text.isalpha() and text.istitle() and len(text) > 2, labels):
        notes.guess(
            f"The {role}s' ids were kept as typed, though they may be names.",
            notes.remedy("Replace them by codes", names="replace"),
        )
    return False


def codes_for(ids: np.ndarray, letter: str) -> dict[str, str]:
    """`C01`, `C02` and so on, in order of appearance."""
    distinct = pd.unique(ids)
    return {name: f"{letter}{place + 1:0{len(str(len(distinct)))}}" for place, name in enumerate(distinct)}
