"""The trained panel's scores, from any layout to a row per expert, replicate and product."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.layouts.products_in_headings import Heading, crossed_headings, split_headings
from palate.reading.layouts.stacking import find_attribute, spread_attributes, stack, stack_repeats
from palate.reading.roles import answers
from palate.reading.roles.keys import counts_rows, find_assessor, find_other_key, separate_repeats
from palate.reading.roles.off_scale import among_traits, without_strays
from palate.reading.roles.plan import TablePlan, holds_weights
from palate.reading.roles.scales import given_scales, stated_in
from palate.reading.study.consumers_words import UNANSWERED, lists_only_ticks
from palate.reading.study.descriptions import SOME_OVERLAP, by_id, find_key, orient, overlap, state_roles
from palate.reading.study.ids import joined, read_ids, recode
from palate.reading.table.column import Column, combine, determines, occurrences, unique_names
from palate.reading.table.worded_scales import Scale
from palate.reading.vocabulary import SESSION_KINDS, fold, has
from palate.study.study import EXPERT_KEYS

WHOLE_PANEL = "panel"
CHANGED = 0.01
WHOLE_PASS = 0.9
"""Sessions that hold this share of the products are replicates, and cancel out."""
_AGES = "weeks?|days?|months?|semaines?|jours?|mois|semanas?|dias?|woche|tag|monat"
_NO_TRAITS = ("consumer", "product", "code", "id", "position", "summary", "part", "attribute", "name")


def read_experts(
    plan: TablePlan, products: Sequence[str], rata: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores, and what else the table says of each product. `products` are the ids known so far."""
    plan.options.check("experts")
    _unfold(plan, products)
    plan.assign(Role.REPLICATE, *(c for c in plan.free(*SESSION_KINDS) if 1 < len(c.labels) <= len(c) / 2))
    if plan.having(Role.EXPERT):
        separate_repeats(plan)
    plan.check_names()
    groups = plan.groups(Role.PRODUCT)
    if any(column.scored for column in plan.free() if column.kind != "rank"):
        # Beside scores, "Rank" is the place in the order of serving, as SensoMineR and FIZZ write it.
        plan.assign(
            Role.IGNORE, *(column for column in plan.free("rank") if len(column.heading.split()) == 1)
        )
    beside = {column.name for column in plan.table.columns} if plan.layout == "expert-rows" else set()
    rounds = plan.groups(Role.EXPERT, Role.REPLICATE)
    roles = {c: _role(c, groups, c.name in beside and determines(rounds, c)) for c in plan.free()}
    if plan.having(Role.EXPERT) and groups.any() and not plan.verbatim:
        _leave_facts_about_people(plan, [column for column, role in roles.items() if role == Role.TRAIT])
    for column, role in roles.items():
        plan.assign(role, column)
    state_roles(plan)
    if not (traits := plan.having(Role.TRAIT)):
        raise plan.notes.refusal(
            "There are no columns of scores. Add one for each attribute, or give this file as the products.",
            plan.notes.control("experts_kind"),
        )
    limits.check(len(traits), limits.DESCRIPTORS, "traits", plan.notes.source)
    scores = _scores(plan, traits, {} if products else given_scales(plan), rata)
    scored = ~np.isnan(scores).all(axis=0)
    if not scored.any():
        raise plan.notes.refusal("There are no scores under the headings. Choose the file that holds them.")
    plan.reshape(scored)
    if not products:
        _part_ages(plan, scores[:, scored].T)
    product = read_ids(plan, Role.PRODUCT, plan.groups(Role.EXPERT, Role.REPLICATE), respell=not products)
    expert = _experts(plan)
    keys = {"expert": expert, "replicate": _replicates(plan, expert, product), "product": product}
    days = [column for column in plan.having(Role.REPLICATE) if column.kind in ("session", "day")]
    if days:
        places, sessions = joined(days)
        served = (
            pd.Series(product).groupby([expert, places]).nunique()
            / pd.Series(product).groupby(expert).nunique().max()
        )
        keys |= {"session": sessions[places]} if served.mean() < WHOLE_PASS else {}
    names = unique_names([column.name for column in traits], [*EXPERT_KEYS, "session"])
    frame = pd.DataFrame(keys | dict(zip(names, scores[:, scored], strict=True)))
    frame = _with_unticked(plan, frame, names) if rata and not plan.verbatim else frame
    return frame, by_id(plan, product, plan.having(Role.DESCRIPTOR))


def _leave_facts_about_people(plan: TablePlan, traits: list[Column]) -> None:
    """A number that is each person's own whatever the product, as an age or a survey weight is."""
    people = plan.groups(Role.EXPERT)
    varied = [c for c in traits if len(c.steps) > 1]
    facts = [c for c in varied if c.filled.mean() > WHOLE_PASS and c.constant_within(people)]
    if len(facts) == len(varied):
        return
    for column in facts:
        if holds_weights(column, None):
            plan.notes.warn(
                f'"{column.name}" seems to hold survey weights. In a profile everyone counts alike.'
            )
    plan.leave("it describes the people and not the products", *facts)


def _with_unticked(plan: TablePlan, frame: pd.DataFrame, terms: list[str]) -> pd.DataFrame:
    """An export that lists only what was ticked has no row for a serving to which nothing applied."""
    every = pd.MultiIndex.from_product([frame[key].unique() for key in EXPERT_KEYS], names=EXPERT_KEYS)
    absent = ~every.isin(pd.MultiIndex.from_frame(frame[EXPERT_KEYS]))
    if "session" in frame or UNANSWERED in plan.options.confirm or not absent.any():
        return frame
    if not lists_only_ticks(frame[terms] > 0, absent):
        return frame
    plan.notes.warn(
        f"Every row has a term, so the {counted(int(absent.sum()), 'serving')} without a row count as having none.",
        plan.notes.remedy("They were not served", confirm=[UNANSWERED]),
    )
    return pd.concat([frame, pd.DataFrame(0.0, every[absent], terms).reset_index()], ignore_index=True)


def _part_ages(plan: TablePlan, scores: np.ndarray) -> None:
    """Weeks or days that count from 0, or over which the products change, are ages of the products."""
    for column in plan.having(Role.REPLICATE) if plan.having(Role.EXPERT) else ():
        if not has(_AGES, column.heading) or column.name in plan.options.role:
            continue
        from palate.stats.profile_anova import changing  # SciPy is slow to import

        keys = plan.groups(Role.EXPERT), plan.groups(Role.PRODUCT), combine([column], plan.rows)
        changed = (changing(*keys, scores) < CHANGED).any()
        if changed or np.nanmin(column.numbers, initial=1) == 0:
            why = "the products change along it" if changed else "it starts at 0"
            plan.notes.ask(
                f'"{column.name}" was read as the age of the products, as {why}. Each product at each age is a sample '
                "of its own.",
                plan.offer("They are replicates", column, Role.REPLICATE),
                None
                if plan.corrections.kind
                else plan.notes.remedy("Find the shelf life", kind="shelf-life"),
            )
            plan.roles[column] = Role.PRODUCT


def _unfold(plan: TablePlan, products: Sequence[str]) -> None:
    known = set(map(fold, products))
    person = find_assessor(plan)
    key = find_key(plan, Role.PRODUCT, known)
    keyed = bool(key) and (key[0].kind == "product" or overlap(list(joined(key)[1]), known) > SOME_OVERLAP)
    headings = (
        {} if keyed and plan.options.layout != "expert-rows" else _product_headings(plan, person, products)
    )
    if plan.options.layout in (None, "expert-rows") and headings:
        plan.layout = "expert-rows"
        plan.assign(Role.EXPERT, person or next((c for c in plan.free()[:1] if c not in headings), None))
        plan.assign(Role.TRAIT, *headings)
        stack(plan, headings, Role.PRODUCT)
    elif plan.options.layout == "expert-rows":
        raise plan.notes.refusal("The headings name none of the rated products. Choose another layout.")
    else:
        plan.assign(Role.EXPERT, person)
        orient(plan, Role.PRODUCT, known, "long")
        if not person and plan.layout != "transposed":
            plan.assign(Role.EXPERT, find_other_key(plan, plan.having(Role.PRODUCT)[0]))
        stack_repeats(plan)
    if plan.layout == "attribute-rows" or (plan.layout == "expert-rows" and find_attribute(plan)):
        spread_attributes(plan)


def _product_headings(
    plan: TablePlan, person: Column | None, products: Sequence[str]
) -> dict[Column, Heading]:
    """Products in the headings, with the traits beside them or in a column of their own."""
    scored = [c for c in plan.free() if c.scored and c is not person and c.kind not in SESSION_KINDS]
    if split := split_headings([c for c in scored if c.above or c.kind != "id"], products):
        rated = overlap([h.item for h in split.values()], set(map(fold, products))) > SOME_OVERLAP
        return split if rated or not products or any(column.above for column in split) else {}
    if person and not products and (crossed := crossed_headings(scored)):
        return crossed
    if person and find_attribute(plan) and len(scored) > 1:
        return {column: Heading(column.name) for column in scored if column.kind != "summary"}
    return {}


def _role(column: Column, products: np.ndarray, stacked: bool) -> Role:
    """`stacked`: it stood beside the columns that the products were taken from, so it is no score of one."""
    if column.kind == "personal" or (column.kind == "name" and not determines(products, column)):
        return Role.PERSONAL
    row_numbers = counts_rows(column) and len(column) > 20
    timed_trait = column.scored and column.heading.casefold() in ("start", "end", "time")
    admin = column.kind == "admin" and not timed_trait
    if column.kind in (*_NO_TRAITS, *SESSION_KINDS) or not len(column.answers) or row_numbers or admin:
        return Role.IGNORE
    if column.scored and stacked:
        return Role.IGNORE
    if column.scored:
        return (
            Role.TRAIT if column.heading or column.kind == "value" or not counts_rows(column) else Role.IGNORE
        )
    return Role.DESCRIPTOR if len(column.labels) > 1 and column.constant_within(products) else Role.IGNORE


def _scores(plan: TablePlan, traits: list[Column], given: Mapping[str, Scale], rata: bool) -> np.ndarray:
    """Traits by rows, without the values off their scale. `given` are the user's scales."""
    scores = {column: answers.scores(plan, column) for column in traits}
    scores = answers.unticked_as_zero(plan, scores, rata) if plan.having(Role.EXPERT) else scores
    gaps = np.isnan(list(scores.values()))
    if gaps.any():
        plan.notes.warn(
            f"The scores have {counted(int(gaps.sum()), 'gap')}, on "
            f"{plan.table.where(traits[0], np.flatnonzero(gaps.any(axis=0)))}."
        )
    if plan.having(Role.EXPERT):  # without experts, the columns are measurements on scales of their own
        stated = {c: given.get(fold(c.name)) or given.get("") or stated_in(c.title) for c in traits}
        scores = without_strays(plan, among_traits(scores, stated))
    return np.array(list(scores.values()))


def _experts(plan: TablePlan) -> np.ndarray:
    if not plan.having(Role.EXPERT):
        plan.notes.warn("No column names the expert, so the scores were read as the whole panel's.")
        return np.full(plan.rows, WHOLE_PANEL, object)
    ids = read_ids(plan, Role.EXPERT, plan.groups(Role.PRODUCT, Role.REPLICATE))
    recode(plan, Role.EXPERT, ids)
    return np.array([plan.codes.get(each, each) for each in ids], object)


def _replicates(plan: TablePlan, expert: np.ndarray, product: np.ndarray) -> np.ndarray:
    """A replicate is one pass through the products, however many sessions it took."""
    pairs = combine([pd.factorize(expert)[0], pd.factorize(product)[0]], plan.rows)
    turn = occurrences(pairs)
    columns = plan.having(Role.REPLICATE)
    for column in columns:
        complete = len(column.labels) == turn.max() + 1 and column.codes.all()
        if complete and not occurrences(combine([pairs, column], plan.rows)).any():
            return column.text
    if columns and (again := occurrences(combine([pairs, *columns], plan.rows)) > 0).any():
        plan.notes.warn(
            f"Duplicates: an expert scored a product again on {plan.table.where(columns[0], again)}. They "
            "count as further replicates."
        )
    elif turn.any() and not columns:
        plan.notes.guess("Experts scored products more than once, so the replicates were numbered in turn.")
    return (turn + 1).astype(str).astype(object)
