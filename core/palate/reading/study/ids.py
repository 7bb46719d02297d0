"""Ids stay as typed, but for typos of case, accents and spaces, and for people's ids that are no codes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import count

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Ints
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.roles.plan import TablePlan
from palate.reading.table.anonymous import SHORT_NUMBER, plain_codes
from palate.reading.table.column import Column, combine, first_rows
from palate.reading.table.table import names_of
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


def read_ids(
    plan: TablePlan, role: Role, within: Ints | None = None, private: bool = False, respell: bool = False
) -> np.ndarray:
    """An id for each row. Spellings are merged, unless both come in the same groups of `within`.

    The user's respellings of products are made in the ratings or, with `respell`, in the table that stands for them.
    """
    columns = plan.having(role)
    groups, ids = joined(columns)
    plan.refuse(columns[0], (ids == "")[groups], f"There is no {role}")
    counts = np.bincount(groups)
    if role == Role.PRODUCT and (plan.notes.table == "ratings" or respell):
        _rename(plan, ids)
    if not plan.corrections.keep_spellings:
        private |= role != Role.PRODUCT and bool(personal_ids(plan, role, ids))
        _merge_spellings(plan, ids, counts, groups, within, private)
    limits.check(len(set(ids)), _MOST[role], f"{role}s", plan.notes.source)
    if role == Role.PRODUCT and plan.notes.table in ("ratings", "experts"):
        _ask_about_typos(plan, columns[0], ids, counts, groups)
    return ids[groups]


def _rename(plan: TablePlan, ids: np.ndarray) -> None:
    renames = plan.corrections.rename_product
    # A slip among the preferred products is respelt as the layout is undone, and so is no longer an id.
    typed = {*ids, *(label for column in plan.table.columns for label in column.labels)} if renames else ()
    if unknown := [old for old in renames if old not in typed]:
        raise plan.notes.refusal(
            f"There is no product {listing(unknown)} to rename. The products are {listing(ids, 12)}."
        )
    ids[:] = [renames.get(each) or each for each in ids]


def _merge_spellings(
    plan: TablePlan, ids: np.ndarray, counts: Ints, groups: Ints, within: Ints | None, private: bool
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


def _ask_about_typos(plan: TablePlan, column: Column, ids: np.ndarray, counts: Ints, groups: Ints) -> None:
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


def personal_ids(plan: TablePlan, role: Role, ids: np.ndarray) -> list[str]:
    """List the ids that may name people, in order of appearance: all of them, where most are no plain codes."""
    distinct = list(pd.unique(ids))
    if plan.corrections.names:
        return distinct if plan.corrections.names == "replace" else []
    codes = plain_codes(distinct)
    if any(column.kind == "personal" for column in plan.having(role)):
        codes = {code for code in codes if sum(map(str.isdigit, code)) <= SHORT_NUMBER}
    return distinct if 2 * len(codes) < len(distinct) else [each for each in distinct if each not in codes]


def recode(plan: TablePlan, role: Role, ids: np.ndarray) -> None:
    """Put a code for each id that may be personal in `plan.codes`, and say so."""
    personal, everyone = personal_ids(plan, role, ids), set(ids)
    plan.codes = dict(zip(personal, free_codes(role, len(everyone), everyone - set(personal)), strict=False))
    if personal and not plan.corrections.names:
        column = names_of([column for column in plan.having(role) if column.heading]) or "the headings"
        plan.notes.warn(
            f"{counted(len(personal), role)} got a code in place of the id in {column}, which could be a "
            "name, an address or a telephone number.",
            plan.notes.remedy("Keep the ids as typed", names="keep"),
        )


def free_codes(role: Role, people: int, taken: Collection[str]) -> Iterator[str]:
    """`C01`, `C02` and so on (`E01` for experts), wide enough for that many people, without those taken."""
    used = set(map(fold, taken))
    codes = (f"{role[0].upper()}{number:0{len(str(people))}}" for number in count(1))
    return (code for code in codes if fold(code) not in used)
