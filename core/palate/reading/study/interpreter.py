"""The one path from people's files to a study, for the browser, the commands and Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import PurePath
from typing import Any

import pandas as pd

from palate.errors import InputError
from palate.reading.corrections import TABLES, Corrections, Role
from palate.reading.files.grid import Grid, Input, Source, load, named_sheet, read_grids
from palate.reading.layouts.difference_tests import DIFFERENCE_TEST
from palate.reading.notes import Note, Notes, Refusal, Remedy
from palate.reading.roles.keys import other_ids
from palate.reading.roles.personal import without_personal
from palate.reading.roles.plan import Plan, are_weights
from palate.reading.study import sheets
from palate.reading.study.codebook import Codebook, read_codebook
from palate.reading.study.consumers_words import as_descriptors, beside, read_cata
from palate.reading.study.descriptions import read_descriptions
from palate.reading.study.experts import read_experts
from palate.reading.study.ids import personal_ids
from palate.reading.study.matching import Match, match_ids, report
from palate.reading.study.other_readings import Gist, doubt, odd_column, other_readings
from palate.reading.study.ratings import Rated, plan_ratings, read_ratings
from palate.reading.vocabulary import fold
from palate.study.build import build_study
from palate.study.study import Study, is_factor

WHOLE_READING = "reading"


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
    codebook: Codebook = field(default_factory=Codebook)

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
    ratings: Input | None = None,
    products: Input | None = None,
    experts: Input | None = None,
    consumers: Input | None = None,
    corrections: Corrections | None = None,
    *,
    cata: Input | None = None,
    codebook: Input | None = None,
    **options: Any,
) -> Study:
    """Read a study from paths, uploads or DataFrames, in any layout.

    Args:
        ratings: consumers' ratings, or a workbook of all the tables. Without it, `experts` make a descriptive study.
        cata: the consumers' ticked terms or intensities, where they are in a file of their own.
        codebook: labels for the questions and their codes.
        **options: corrections, such as `layout="product-rows"`.

    Returns:
        The study. Warnings and open questions are in its `warnings`; `interpret` gives the routine guesses too.

    Raises:
        InputError: for a question with no safe default. It names the corrections that answer it.
    """
    sources = dict(zip(TABLES, (ratings, products, experts, consumers, cata, codebook), strict=True))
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
    given = {table: source for table, source in sources.items() if source is not None}
    reading = _attempt(given, corrections or Corrections())
    if not (refusal := reading.refusal) or not refusal.source:
        return reading
    remedies = [
        each for each in refusal.remedies if "layout" not in each.options and _helps(given, reading, each)
    ]
    plan = reading.plans.get("ratings")
    if plan and refusal.table == "ratings" and plan.layout != DIFFERENCE_TEST:
        if column := odd_column(reading.grids["ratings"], plan, refusal.text):
            return _without(given, reading.corrections, column.name)
        remedies = remedies or other_readings(reading.grids["ratings"], plan)
    remedies = remedies or [each for each in refusal.remedies if _helps(given, reading, each)]
    reading.refusal = replace(refusal, remedies=tuple(remedies))
    return reading


def _attempt(sources: Mapping[str, Input], corrections: Corrections, notes: Sequence[Note] = ()) -> Reading:
    reading = Reading(corrections, notes=list(notes))
    try:
        reading.draft = _read(reading, sources)
    except Refusal as error:
        reading.refusal = error.note
    except InputError as error:
        reading.refusal = Note("refusal", "", str(error), blocking=True)
    reading.study = None if any(note.blocking for note in reading.notes) else reading.draft
    return reading


def _helps(sources: Mapping[str, Input], reading: Reading, remedy: Remedy) -> bool:
    """Whether a remedy gives a study, or gets as far as another fault that has a remedy or lies in another table."""
    before, after = reading.refusal, _attempt(sources, reading.corrections.plus(**remedy.options)).refusal
    if before is None or after is None:
        return True
    return after.text != before.text and (bool(after.remedies or after.unread) or after.table != before.table)


def _without(sources: Mapping[str, Input], corrections: Corrections, column: str) -> Reading:
    text = f'"{column}" was left out, as its answers do not fit the rest of the table.'
    control = Notes("ratings", "").control("role")
    return _attempt(
        sources,
        corrections.plus(role={column: Role.IGNORE}),
        [Note("warning", "", text, controls=(control,))],
    )


def _grids(reading: Reading, table: str, source: Input) -> list[Grid]:
    options = reading.corrections.tables[table]
    return read_grids(source, options.encoding, options.separator)


def _start(reading: Reading, table: str, grids: list[Grid]) -> Plan:
    reading.grids[table] = grids
    name = grids[0].name if len(grids) == 1 else grids[0].file
    notes = Notes(table, name, reading.notes, reading.corrections.tables[table].confirm)
    if not reading.corrections.tables[table].sheet:
        sheets.note_sheets(table, grids, notes)
    reading.plans[table] = sheets.start_plan(grids, reading.corrections, notes, reading.codebook)
    return reading.plans[table]


def _read(reading: Reading, sources: Mapping[str, Input]) -> Study:
    if reading.corrections.profile and "ratings" in sources:
        sources = {"experts" if table == "ratings" else table: source for table, source in sources.items()}
    if "ratings" not in sources:
        return _descriptive(reading, sources)
    paths = {source for source in sources.values() if isinstance(source, str | PathLike)}
    name, loaded = _name(sources["ratings"]), {path: load(path) for path in sorted(paths, key=str)}
    # One workbook may be given for several tables, and is unpacked once.
    sources = {t: loaded[s] if isinstance(s, str | PathLike) else s for t, s in sources.items()}
    corrections, book = reading.corrections, _grids(reading, "ratings", sources["ratings"])
    book = _take_codebook(reading, sources, book)
    if wanted := corrections.aspect:  # it may be given by its label
        typed = [old for old, new in reading.codebook.names.items() if fold(new) == fold(wanted)]
        corrections = reading.corrections = corrections.changed(aspect=typed[0]) if typed else corrections
    plan = _start(reading, "ratings", sheets.choose_sheets("ratings", book, corrections, {}))
    plan_ratings(plan)
    rated = read_ratings(plan)
    _weigh(reading, plan, rated)
    known = {key: set(map(fold, [*rated.ratings[key].unique(), *ids])) for key, ids in rated.aliases.items()}
    spare = [grid for grid in book if grid not in reading.grids["ratings"]]
    found = sheets.other_tables(spare, corrections, known)
    chosen = {}
    for table in TABLES[1:-1]:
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


def _take_codebook(reading: Reading, sources: Mapping[str, Input], book: list[Grid]) -> list[Grid]:
    """Read the labels into the reading. Returns the workbook's other sheets."""
    if "codebook" in sources:
        grids = _grids(reading, "codebook", sources["codebook"])
        own = sheets.codebook_sheets(grids, reading.corrections) or grids[:1]
    else:
        own = sheets.codebook_sheets(book, reading.corrections)
    found = read_codebook(_start(reading, "codebook", own)) if own else Codebook()
    reading.codebook = found.with_typed(reading.corrections)
    return [grid for grid in book if grid not in own]


def _weigh(reading: Reading, plan: Plan, rated: Rated) -> None:
    """Ask about a doubtful reading, and offer the sound ones. Its lesser questions wait for the answer."""
    if (why := doubt(plan, rated)) and WHOLE_READING not in plan.options.confirm:
        if others := other_readings(reading.grids["ratings"], plan, Gist.of(rated)):
            reading.notes[:] = [note for note in reading.notes if note.kind != "question"]
        ask = plan.notes.require if others else plan.notes.ask
        ask(f"{why} Is that reading right?", *others, confirm=("It was read rightly", WHOLE_READING))


def _descriptive(reading: Reading, sources: Mapping[str, Input]) -> Study:
    """A trained panel's profile, with no consumers."""
    if "experts" not in sources:
        raise InputError(
            "There are no ratings yet. Add the file of consumers' ratings, or a trained panel's scores."
        )
    known, corrections = {"product": set[str](), "consumer": set[str]()}, reading.corrections
    book = _take_codebook(reading, sources, _grids(reading, "experts", sources["experts"]))
    plan = _start(reading, "experts", sheets.choose_sheets("experts", book, corrections, known))
    experts, described = read_experts(plan, [])
    if experts["expert"].nunique() < 2 or len(described) < 2:
        raise plan.notes.refusal(
            "A profile needs at least two assessors and two products: with one assessor, a difference between "
            "products cannot be told from that person's own view. Add the others, or say which column names them.",
            plan.notes.control("role", "COLUMN=expert"),
        )
    facts, ids = [described], list(described.index)
    if "products" in sources:
        known["product"] = set(map(fold, ids))
        grids = sheets.choose_sheets(
            "products", _grids(reading, "products", sources["products"]), corrections, known
        )
        table = read_descriptions(plan := _start(reading, "products", grids), Role.PRODUCT, known["product"])[
            0
        ]
        facts.insert(0, table.rename(index=_paired(reading, plan, Role.PRODUCT, list(table.index), ids, {})))
    reading.notes[:] = without_personal(reading.notes, reading.plans.values())
    warnings = [str(note) for note in reading.notes if note.kind != "guess"]
    study = build_study(
        None, _merged(facts, "product"), experts, name=_name(sources["experts"]), warnings=warnings
    )
    return reading.codebook.applied(study)


def _paired(
    reading: Reading,
    plan: Plan,
    key: Role,
    own: list[str],
    ids: list[str],
    aliases: dict[str, str],
    private: bool = False,
) -> dict[str, str]:
    """The rated id for each of a table's `own`."""
    table = plan.notes.table
    match = reading.matches[table] = match_ids(table, key, own, ids, aliases, reading.corrections)
    report(match, reading.corrections, plan.notes, private)
    # An id that the user paired otherwise must keep clear of the rated one of its name.
    taken = {*match.pairs.values(), *match.lacking}
    return {each: f"{each} (not rated)" if each in taken else each for each in match.unmatched} | match.pairs


def _with_words(reading: Reading, rated: Rated, grids: list[Grid]) -> Rated:
    """The ratings with the answers of the CATA table beside them."""
    plan, recoded = _start(reading, "cata", grids), reading.plans["ratings"].codes
    known = {key: list(rated.ratings[key].unique()) for key in rated.aliases}
    words, ids = read_cata(plan, {key: [*known[key], *rated.aliases[key]] for key in known}, bool(recoded))
    for key in (Role.CONSUMER, Role.PRODUCT):
        private = key == Role.CONSUMER and bool(recoded)
        paired = _paired(reading, plan, key, list(ids[key].unique()), known[key], rated.aliases[key], private)
        plan.codes |= {own: recoded.get(each, "") for own, each in paired.items()} if private else {}
        ids[key] = ids[key].map(paired)
    if words.intensities and not plan.options.sheet and len(grids[0].sheets) > 1:
        plan.notes.ask(
            "Its people are the consumers, so its scores were read as their own perceived intensities.",
            Remedy("They are a trained panel", {"experts_sheet": [grid.sheet for grid in grids]}),
        )
    words = beside(rated.ratings, words, ids, plan)
    return replace(
        rated,
        ratings=pd.concat([rated.ratings, words.table], axis=1),
        cata=[*rated.cata, *words.cata],
        intensities=[*rated.intensities, *words.intensities],
        ideals=rated.ideals | words.ideals,
    )


def _join(reading: Reading, rated: Rated, chosen: Mapping[str, list[Grid]], name: str) -> Study:
    rated = _with_words(reading, rated, chosen["cata"]) if "cata" in chosen else rated
    ratings, experts, recoded = rated.ratings, None, reading.plans["ratings"].codes
    facts = {"product": [rated.products], "consumer": [rated.consumers]}
    aliases = {key: dict(found) for key, found in rated.aliases.items()}
    for table in [table for table in TABLES[1:4] if table in chosen]:
        key = Role.CONSUMER if table == "consumers" else Role.PRODUCT
        plan, ids = _start(reading, table, chosen[table]), list(ratings[key].unique())
        private = key == "consumer" and bool(recoded)
        if table == "experts":
            experts, described = read_experts(plan, [*ids, *aliases[key]])
        else:
            described, rows = read_descriptions(plan, key, set(map(fold, [*ids, *aliases[key]])), private)
            private |= key == "consumer" and bool(personal_ids(plan, key, rows))
        paired = _paired(reading, plan, key, list(described.index), ids, aliases[key], private)
        match = reading.matches[table]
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
    labels = {
        fold(reading.codebook.name(name)): name for name in (*products, *(() if experts is None else experts))
    }
    study = build_study(
        ratings, products, experts, consumers, jar=rated.jar, cata=rated.cata,
        explain_only=[labels.get(fold(name), name) for name in reading.corrections.explain_only],
        ranked=rated.ranked, name=name, scales=rated.scales, intensities=rated.intensities, ideals=rated.ideals,
        weight=_weight(consumers, reading.corrections),
        warnings=[str(note) for note in reading.notes if note.kind != "guess"],
    )  # fmt: skip
    return _described(reading.codebook.applied(study, reading.plans["ratings"].having(Role.PRODUCT)[0].name))


def _weight(consumers: pd.DataFrame, corrections: Corrections) -> str | None:
    if wanted := corrections.weight:
        return next((name for name in consumers.columns if fold(name) == fold(wanted)), wanted)
    numbers = consumers.select_dtypes("number")
    return next((name for name in numbers.columns if are_weights(name, numbers[name].to_numpy())), None)


def _described(study: Study) -> Study:
    """Where nothing was measured of the products, the consumers' own words describe them."""
    measured = [name for name, column in study.description.items() if not is_factor(column)]
    words = as_descriptors(study.ratings, study.cata, study.intensities)
    if measured or study.traits or words.empty or len(words) < 3 or set(words) & set(study.products):
        return study
    return replace(study, products=study.products.join(words))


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
