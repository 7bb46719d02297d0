"""The tables of a reading, joined into a study."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from palate.errors import InputError, counted, listing
from palate.reading.comments.terms import OF_COMMENTS, term_shares
from palate.reading.corrections import NONE, TABLES, Role
from palate.reading.files.grid import Grid, named_sheet
from palate.reading.notes import Notes, Remedy
from palate.reading.roles.keys import other_ids
from palate.reading.roles.plan import TablePlan, chosen_weights
from palate.reading.study import sheets
from palate.reading.study.consumers_words import as_descriptors, beside, read_cata
from palate.reading.study.descriptions import read_descriptions
from palate.reading.study.experts import read_experts
from palate.reading.study.ids import personal_ids
from palate.reading.study.matching import match_ids, report
from palate.reading.study.ratings import Rated
from palate.reading.study.reading import Reading
from palate.reading.vocabulary import fold
from palate.study.build import assemble
from palate.study.questionnaire import Questionnaire
from palate.study.roles import doubtful_competitors
from palate.study.study import Study, is_factor

Ids = Mapping[str, set[str]]
"""The ids of the main table, folded, by key."""
NO_IDS: Ids = {"product": set(), "consumer": set()}


def with_other_tables(reading: Reading, rated: Rated) -> Study:
    """The consumers' answers with the tables that were given beside them, or that stand on other sheets."""
    known = {key: set(map(fold, [*rated.ratings[key].unique(), *ids])) for key, ids in rated.aliases.items()}
    chosen, plan = _other_sheets(reading, TABLES[1:-1], known), reading.plans["ratings"]
    if not plan.options.sheet:
        taken = [grid for grids in chosen.values() for grid in grids]
        unused = [
            grid for grid in sheets.usable(reading.spare("ratings"), reading.corrections) if grid not in taken
        ]
        sheets.note_unused(unused, reading.grids["ratings"], known, plan.notes)
    plans = {table: reading.start(table, chosen[table]) for table in TABLES if table in chosen}
    studies = {
        table: described
        for table, own in plans.items()
        if table != "consumers" and (described := reading.describe(reading, own)) is not None
    }
    rated = _with_words(reading, rated, plans["cata"]) if "cata" in plans.keys() - studies.keys() else rated
    ratings, experts, recoded = rated.ratings, None, plan.codes
    facts = {"product": [rated.products], "consumer": [rated.consumers]}
    aliases = {key: dict(found) for key, found in rated.aliases.items()}
    for table in [table for table in plans if table != "cata" or table in studies]:
        key = Role.CONSUMER if table == "consumers" else Role.PRODUCT
        plan, ids = plans[table], list(ratings[key].unique())
        private = key == "consumer" and bool(recoded)
        if table in studies:
            described = studies[table]
        elif table == "experts":
            experts, described = read_experts(
                plan, [*ids, *aliases[key]], reading.corrections.experts_kind == "rata"
            )
        else:
            described, rows = read_descriptions(plan, key, set(map(fold, [*ids, *aliases[key]])), private)
            private |= key == "consumer" and bool(personal_ids(plan, key, rows))
        paired = _paired(reading, plan, key, list(described.index), ids, aliases[key], private)
        match = reading.matches[table]
        if table == "products" and table not in studies:
            codes = other_ids(plan, key, rows) | dict(zip(rows, rows, strict=True))
            aliases[key] |= {code: paired[each] for code, each in codes.items()}
        elif experts is not None and table == "experts":
            experts["product"] = experts["product"].map(paired)
        elif private:
            described = described.drop(index=match.unmatched)
            plan.leave_rows("they are of people who rated nothing", pd.Index(rows).isin(match.unmatched))
            plan.codes = dict.fromkeys(match.unmatched, "")
            plan.codes |= {own: recoded.get(each, each) for own, each in match.pairs.items()}
        facts[key].insert(0, described.rename(index=paired).groupby(level=0, sort=False).first())
    notes = reading.plans["ratings"].notes
    products, consumers = (_merged(facts[key], key, notes) for key in facts)
    if recoded:
        codes = {each: recoded.get(each, each) for each in consumers["consumer"]}
        ratings, consumers = (t.assign(consumer=t["consumer"].map(codes)) for t in (ratings, consumers))
    ours = [plan for table, plan in reading.plans.items() if table not in studies]
    about_people = [column for plan in ours for column in plan.having(Role.DEMOGRAPHIC)]
    weight = chosen_weights(about_people, reading.corrections.weight, notes)
    return with_words_as_descriptors(
        _study(reading, rated.questionnaire, ratings, products, experts, consumers, weight)
    )


def profile_of(reading: Reading, guessed: bool, rata: bool = False) -> Study:
    """A trained panel's profile, with no consumers. The main file holds it, as the user said or as was `guessed`."""
    if {"ratings", "experts"} <= set(reading.sources):
        raise InputError(
            "A profile is one file of scores, and two were given. Leave out the ratings or the experts."
        )
    reading.restart("ratings")
    reading.corrections = reading.corrections.of_experts()
    plan = reading.start(
        "experts", sheets.choose_sheets("experts", reading.books[reading.main], reading.corrections, NO_IDS)
    )
    experts, described = read_experts(plan, [], rata)
    if experts["expert"].nunique() < 2 or len(described) < 2:
        raise plan.notes.refusal(
            "A profile needs at least two assessors and two products: with one assessor, a difference between "
            "products cannot be told from that person's own view. Add the others, or say which column names them.",
            plan.notes.control("role", "COLUMN=expert"),
        )
    if guessed:
        plan.notes.ask(
            f"{counted(experts['expert'].nunique(), 'person', 'people')} scored {len(plan.having(Role.TRAIT)):,} "
            "attributes, and no "
            "heading speaks of liking, so this was read as a trained panel's profile. It names no winner.",
            plan.notes.remedy("Yes, it is a profile", kind="profile"),
            plan.notes.remedy("No, these are consumers' liking", kind="liking"),
            confirm=False,
        )
    facts, ids = [described], list(described.index)
    known = {"product": set(map(fold, ids)), "consumer": set[str]()}
    if grids := _other_sheets(reading, ("products",), known).get("products"):
        own = reading.start("products", grids)
        table = read_descriptions(own, Role.PRODUCT, known["product"])[0]
        facts.insert(0, table.rename(index=_paired(reading, own, Role.PRODUCT, list(table.index), ids, {})))
    return _study(reading, Questionnaire(), None, _merged(facts, "product", plan.notes), experts)


def _other_sheets(reading: Reading, tables: tuple[str, ...], known: Ids) -> dict[str, list[Grid]]:
    """The sheets of each table: in the file that was given for it, as named, or among the sheets that are left."""
    corrections, chosen = reading.corrections, {}
    for table in tables:
        if table in reading.sources:
            chosen[table] = sheets.choose_sheets(table, reading.books[table], corrections, known)
        elif titles := corrections.tables[table].sheet:
            books = [grid for book in reading.books.values() for grid in book]
            chosen[table] = [named_sheet(books, title) for title in titles]
    taken = {grid.name for grids in chosen.values() for grid in grids}
    spare = [grid for grid in reading.spare() if grid.name not in taken and grid.sheet is not None]
    found = sheets.other_tables(spare, corrections, known)
    return {table: grids for table, grids in found.items() if table in tables} | chosen


def _study(
    reading: Reading,
    answers: Questionnaire,
    ratings: pd.DataFrame | None,
    products: pd.DataFrame,
    experts: pd.DataFrame | None,
    consumers: pd.DataFrame | None = None,
    weight: str | None = None,
) -> Study:
    """The checked study under its labels, with the roles of its products, its warnings and what it leaves out."""
    codebook, given = reading.codebook, reading.corrections
    typed = {fold(codebook.name(name)): name for name in (*products, *(() if experts is None else experts))}
    explain_only = [typed.get(fold(name), name) for name in given.explain_only]
    study = assemble(
        answers.plus(reading.described()), ratings, products, experts, consumers, explain_only, weight
    )
    main = reading.plans.get("ratings") or reading.plans["experts"]
    study = codebook.applied(study, main.having(Role.PRODUCT)[0].name, given.rename_product)
    if given.competitor or given.control:
        study = study.stating(given.competitor or None, given.control)
    elif doubts := doubtful_competitors(study.products):
        main.notes.ask(
            f"{listing(doubts)} {'was taken for a competitor' if len(doubts) == 1 else 'were taken for competitors'}, "
            f"as the file says {listing(dict.fromkeys(doubts.values()), 2)}. A competitor is never "
            "advised. Is that right?",
            main.notes.remedy("Yes, a competitor's", competitor=list(study.roles.competitors)),
            main.notes.remedy(
                "No, ours", competitor=[c for c in study.roles.competitors if c not in doubts] or [NONE]
            ),
            main.notes.remedy("Ours, and the control", competitor=[NONE], control=min(doubts))
            if len(study.roles.competitors) == 1
            else None,
            confirm=False,
        )
    left_out = reading.finish()
    warnings = (*reading.warnings, *study.warnings)
    return replace(study, name=reading.name, warnings=warnings, left_out=(*left_out, *study.left_out))


def _paired(
    reading: Reading,
    plan: TablePlan,
    key: Role,
    own: list[str],
    ids: list[str],
    aliases: dict[str, str],
    private: bool = False,
) -> dict[str, str]:
    """The rated id for each of a table's `own`."""
    table, given = plan.notes.table, reading.corrections
    if key == Role.PRODUCT:  # a product that was respelt keeps its partner
        respelt = given.rename_product
        given = replace(
            given, map_product={old: respelt.get(new) or new for old, new in given.map_product.items()}
        )
        aliases = aliases | {old: new for old, new in respelt.items() if new in ids}
    match = reading.matches[table] = match_ids(table, key, own, ids, aliases, given)
    report(match, given, plan.notes, private)
    # An id that the user paired otherwise must keep clear of the rated one of its name.
    taken = {*match.pairs.values(), *match.lacking}
    return {each: f"{each} (not rated)" if each in taken else each for each in match.unmatched} | match.pairs


def _with_words(reading: Reading, rated: Rated, plan: TablePlan) -> Rated:
    """The ratings with the answers of the CATA table beside them."""
    grids, recoded = reading.grids["cata"], reading.plans["ratings"].codes
    known = {key: list(rated.ratings[key].unique()) for key in rated.aliases}
    words, ids = read_cata(plan, {key: [*known[key], *rated.aliases[key]] for key in known}, bool(recoded))
    for key in (Role.CONSUMER, Role.PRODUCT):
        private = key == Role.CONSUMER and bool(recoded)
        paired = _paired(reading, plan, key, list(ids[key].unique()), known[key], rated.aliases[key], private)
        plan.codes |= {own: recoded.get(each, "") for own, each in paired.items()} if private else {}
        ids[key] = ids[key].map(paired)
    if plan.having(Role.INTENSITY) and not plan.options.sheet and len(grids[0].sheets) > 1:
        plan.notes.ask(
            "Its people are the consumers, so its scores were read as their own perceived intensities.",
            Remedy("They are a trained panel", {"experts_sheet": [grid.sheet for grid in grids]}),
        )
    words = beside(rated.ratings, words, ids, plan)
    ratings = pd.concat([rated.ratings, words.table], axis=1)
    return replace(rated, ratings=ratings, questionnaire=rated.questionnaire.plus(words.questionnaire))


def with_words_as_descriptors(study: Study) -> Study:
    """Where nothing was measured of the liked products, the consumers' own words describe them."""
    if study.comments:  # those of an earlier reading were of other people or merges
        study = replace(
            study, products=study.products.loc[:, ~study.products.columns.str.endswith(OF_COMMENTS)]
        )
    measured = [name for name, column in study.description.items() if not is_factor(column)]
    words = as_descriptors(study.ratings, study.cata, study.intensities)
    if study.comments and study.aspects and not words.size:
        words = term_shares(study)
    if (
        measured
        or study.traits
        or study.descriptive
        or words.empty
        or len(words) < 3
        or set(words) & set(study.products)
    ):
        return study
    return replace(study, products=study.products.join(words))


def _merged(tables: list[pd.DataFrame], key: str, notes: Notes) -> pd.DataFrame:
    """Of columns with the same name, the first table's wins."""
    merged = pd.concat(tables, axis=1)
    again = merged.columns.duplicated()
    notes.leave("column", merged.columns[again], f"the {key}s' own table has a column of that name")
    return merged.loc[:, ~again].rename_axis(key).reset_index()
