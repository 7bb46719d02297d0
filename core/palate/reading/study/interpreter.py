"""The one path from people's files to a study, for the browser, the commands and Python."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import PurePath
from typing import Any

import pandas as pd

from palate.errors import InputError
from palate.reading.corrections import TABLES, Corrections, Role
from palate.reading.files.grid import Grid, Input, Source, load, named_sheet, read_grids
from palate.reading.notes import Note, Notes, Refusal
from palate.reading.roles.keys import other_ids
from palate.reading.roles.personal import without_personal
from palate.reading.roles.plan import Plan
from palate.reading.study import sheets
from palate.reading.study.descriptions import read_descriptions
from palate.reading.study.experts import read_experts
from palate.reading.study.ids import personal_ids
from palate.reading.study.matching import Match, match_ids, report
from palate.reading.study.ratings import Rated, plan_ratings, read_ratings
from palate.reading.vocabulary import fold
from palate.study.build import build_study
from palate.study.study import Study


@dataclass(eq=False)
class Reading:
    """How far the files could be read, and every guess on the way.

    Attributes:
        study: None where there is a `refusal`, or a blocking question.
        draft: the study as it is read so far, whatever questions are open. It is for previews, never for results.
        grids, plans: by table, the sheets that were read and how they were understood.
        matches: by table, how its ids were paired with those of the ratings.
    """

    corrections: Corrections
    study: Study | None = None
    draft: Study | None = None
    refusal: Note | None = None
    notes: list[Note] = field(default_factory=list)
    grids: dict[str, list[Grid]] = field(default_factory=dict)
    plans: dict[str, Plan] = field(default_factory=dict)
    matches: dict[str, Match] = field(default_factory=dict)

    @property
    def questions(self) -> list[Note]:
        """What the user can settle with one choice, blocking questions first. A refusal with a remedy is one."""
        refused = [self.refusal] if self.refusal and self.refusal.remedies else []
        asked = [note for note in self.notes if note.kind == "question"]
        return sorted([*refused, *asked], key=lambda note: not note.blocking)

    def require(self) -> Study:
        """The study. Raises `InputError` if there is none, with the refusal or the questions and their flags."""
        if self.study is None:
            stops = [self.refusal] if self.refusal else [note for note in self.notes if note.blocking]
            raise InputError("\n".join(map(str, stops)))
        return self.study


def read_study(
    ratings: Input,
    products: Input | None = None,
    experts: Input | None = None,
    consumers: Input | None = None,
    corrections: Corrections | None = None,
    **options: Any,
) -> Study:
    """Read paths, uploads or DataFrames. `options` are corrections, such as `layout="product-rows"`.

    Warnings and open questions are in `study.warnings`; `interpret` gives the routine guesses too.
    A question with no safe default raises `InputError`, which names the corrections that answer it.
    """
    sources = dict(zip(TABLES, (ratings, products, experts, consumers), strict=True))
    return interpret(sources, (corrections or Corrections()).changed(**options)).require()


def read_products(source: Input, **options: Any) -> pd.DataFrame:
    """A table of products on its own, indexed by product. Corrections are named as in `products_sheet`."""
    reading = Reading(Corrections.of(**options))
    known = {"product": set[str](), "consumer": set[str]()}
    grids = sheets.choose_sheets("products", _grids(reading, "products", source), reading.corrections, known)
    return read_descriptions(_start(reading, "products", grids), Role.PRODUCT, set())[0].rename_axis(
        "product"
    )


def interpret(sources: Mapping[str, Input | None], corrections: Corrections | None = None) -> Reading:
    """Read the tables, given by their names in `TABLES`. Bad input is told in `refusal`, not raised."""
    reading = Reading(corrections or Corrections())
    try:
        reading.draft = _read(reading, {t: source for t, source in sources.items() if source is not None})
    except Refusal as error:
        reading.refusal = error.note
    except InputError as error:
        reading.refusal = Note("refusal", "", str(error), blocking=True)
    reading.study = None if any(note.blocking for note in reading.notes) else reading.draft
    return reading


def _grids(reading: Reading, table: str, source: Input) -> list[Grid]:
    options = reading.corrections.tables[table]
    return read_grids(source, options.encoding, options.separator)


def _start(reading: Reading, table: str, grids: list[Grid]) -> Plan:
    reading.grids[table] = grids
    name = grids[0].name if len(grids) == 1 else grids[0].file
    notes = Notes(table, name, reading.notes, reading.corrections.tables[table].confirm)
    if not reading.corrections.tables[table].sheet:
        sheets.note_sheets(table, grids, notes)
    reading.plans[table] = sheets.start_plan(grids, reading.corrections, notes)
    return reading.plans[table]


def _read(reading: Reading, sources: Mapping[str, Input]) -> Study:
    if "ratings" not in sources:
        raise InputError("There are no ratings yet. Add the file of consumers' ratings.")
    paths = {source for source in sources.values() if isinstance(source, str | PathLike)}
    name, loaded = _name(sources["ratings"]), {path: load(path) for path in sorted(paths, key=str)}
    # One workbook may be given for several tables, and is unpacked once.
    sources = {t: loaded[s] if isinstance(s, str | PathLike) else s for t, s in sources.items()}
    corrections, book = reading.corrections, _grids(reading, "ratings", sources["ratings"])
    plan = _start(reading, "ratings", sheets.choose_sheets("ratings", book, corrections, {}))
    plan_ratings(plan)
    rated = read_ratings(plan)
    known = {key: set(map(fold, [*rated.ratings[key].unique(), *ids])) for key, ids in rated.aliases.items()}
    spare = [grid for grid in book if grid not in reading.grids["ratings"]]
    found = sheets.other_tables(spare, corrections, known)
    chosen = {}
    for table in TABLES[1:]:
        if table in sources:
            same_book = sources[table] is sources["ratings"] and book[0].sheet is not None
            grids = book if same_book else _grids(reading, table, sources[table])
            chosen[table] = sheets.choose_sheets(table, grids, corrections, known)
        elif titles := corrections.tables[table].sheet:
            chosen[table] = [named_sheet(book, title) for title in titles]
    taken = {grid.name for grids in chosen.values() for grid in grids}
    chosen = {table: grids for table, grids in found.items() if grids[0].name not in taken} | chosen
    taken |= {grid.name for grids in chosen.values() for grid in grids}
    if not corrections.tables["ratings"].sheet:
        unused = [grid for grid in sheets.usable(spare, corrections) if grid.name not in taken]
        sheets.note_unused(unused, reading.grids["ratings"], plan.notes)
    return _join(reading, rated, chosen, name)


def _join(reading: Reading, rated: Rated, chosen: Mapping[str, list[Grid]], name: str) -> Study:
    ratings, experts, recoded = rated.ratings, None, reading.plans["ratings"].codes
    facts = {"product": [rated.products], "consumer": [rated.consumers]}
    aliases = {key: dict(found) for key, found in rated.aliases.items()}
    for table in [table for table in TABLES[1:] if table in chosen]:
        key = Role.CONSUMER if table == "consumers" else Role.PRODUCT
        plan, ids = _start(reading, table, chosen[table]), list(ratings[key].unique())
        private = key == "consumer" and bool(recoded)
        if table == "experts":
            experts, described = read_experts(plan, [*ids, *aliases[key]])
        else:
            described, rows = read_descriptions(plan, key, set(map(fold, [*ids, *aliases[key]])), private)
            private |= key == "consumer" and bool(personal_ids(plan, key, rows))
        match = reading.matches[table] = match_ids(
            table, key, list(described.index), ids, aliases[key], reading.corrections
        )
        report(match, reading.corrections, plan.notes, private)
        # An id that the user paired otherwise must keep clear of the rated one of its name.
        taken = {*match.pairs.values(), *match.lacking}
        unpaired = {each: f"{each} (not rated)" if each in taken else each for each in match.unmatched}
        paired = unpaired | match.pairs
        if table == "products":
            codes = other_ids(plan, key, rows) | dict(zip(rows, rows, strict=True))
            aliases[key] |= {code: paired[each] for code, each in codes.items()}
        elif experts is not None and table == "experts":
            experts["product"] = experts["product"].map(paired)
        elif private:
            described = described.drop(index=match.unmatched)
            plan.codes = dict.fromkeys(match.unmatched, "")
            plan.codes |= {own: recoded.get(each, each) for own, each in match.pairs.items()}
        facts[key].insert(0, described.rename(index=paired).groupby(level=0, sort=False).first())
    products, consumers = (_merged(facts[key], key) for key in facts)
    if recoded:
        codes = {each: recoded.get(each, each) for each in consumers["consumer"]}
        ratings, consumers = (t.assign(consumer=t["consumer"].map(codes)) for t in (ratings, consumers))
    reading.notes[:] = without_personal(reading.notes, reading.plans.values())
    return build_study(
        ratings, products, experts, consumers, jar=rated.jar, cata=rated.cata,
        explain_only=reading.corrections.explain_only, ranked=rated.ranked, name=name, scales=rated.scales,
        warnings=[str(note) for note in reading.notes if note.kind != "guess"],
    )  # fmt: skip


def _merged(tables: list[pd.DataFrame], key: str) -> pd.DataFrame:
    """Of columns with the same name, the first table's wins."""
    merged = pd.concat(tables, axis=1)
    return merged.loc[:, ~merged.columns.duplicated()].rename_axis(key).reset_index()


def _name(source: Input) -> str:
    """A file called `ratings` goes by its folder's name."""
    if isinstance(source, pd.DataFrame):
        return "Study"
    path = PurePath(source.name if isinstance(source, Source) else source)
    return (path.parent.name.strip(".") if path.stem.casefold() == "ratings" else path.stem) or "Study"
