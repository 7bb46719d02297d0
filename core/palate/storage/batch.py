"""The files behind a study, with their corrections, so that the study can be changed later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from palate.errors import listing
from palate.kinds.reader import interpret
from palate.kinds.registry import kind_of
from palate.reading.corrections import (
    CONTROLS,
    NONE,
    OPTIONS,
    TABLES,
    Corrections,
    Role,
    option_name,
)
from palate.reading.files.grid import Source
from palate.reading.study.experts import WHOLE_PANEL
from palate.reading.study.ids import free_codes
from palate.reading.study.reading import Reading
from palate.reading.table.anonymous import plain_codes
from palate.reading.vocabulary import fold
from palate.study.questionnaire import ANSWERS, LeftOut, Measure, Questionnaire
from palate.study.study import Study

OF_THE_STUDY = (
    "map_product",
    "map_consumer",
    "pairs",
    "explain_only",
    "names",
    "keep_spellings",
    "label",
    "competitor",
    "control",
    "term",
)
"""These corrections outlive any one file. The rest were made for one, and go with it."""
CLEAN = {"header_line": 1, "separator": "comma", "decimal": ".", "encoding": "utf_8"}
LAYOUTS = {"ratings": "long", "products": "product-rows", "experts": "long", "consumers": "consumer-rows"}
Renames = dict[Role, dict[str, str]]
"""For consumers and for experts, the study's code for each code that one batch gave on its own."""
_TABLES = {Role.CONSUMER: "ratings", Role.EXPERT: "experts"}


@dataclass(frozen=True, eq=False)
class Batch:
    """The tables that are read together: a study's first ratings, or those of a later session.

    Attributes:
        sources: by table, as they were uploaded. Only `redaction.redacted` may take them to a disk.
        implied: the layout and roles of the tables that `of` wrote from a study. `warnings` and `left_out` are
            that study's.
        known: its own questionnaire, where the sources no longer show it: as they are the study's own tables, or have
            lost a title or a label on their way to the disk.
        under: in a later session, the questionnaire of the first files.
        same_people: in a later session, an id that was met before is the same person. None: she has not said.
        same_scale: she asked for a later session to be joined, though its ratings seem to be on another scale.
    """

    sources: dict[str, Source] = field(default_factory=dict)
    corrections: Corrections = field(default_factory=Corrections)
    implied: Corrections = field(default_factory=Corrections)
    warnings: tuple[str, ...] = ()
    same_people: bool | None = None
    same_scale: bool = False
    left_out: tuple[LeftOut, ...] = ()
    known: Questionnaire = field(default_factory=Questionnaire)
    under: Questionnaire = field(default_factory=Questionnaire)

    @classmethod
    def of(cls, study: Study) -> "Batch":
        """The study's own tables in place of its files, for one that came without them."""
        sources, implied = {}, _implied(study)
        for table, (frame, roles) in _clean_tables(study).items():
            text = frame.to_csv(index=False, lineterminator="\n")
            sources[table] = Source(f"{table} of this study.csv", text.encode(errors="replace"))
            how: dict[str, Any] = CLEAN | {"layout": LAYOUTS[table], "role": roles}
            implied |= {option_name(table, name): value for name, value in how.items()}
        given = Corrections.of(explain_only=study.explain_only)
        return cls(
            sources,
            given,
            Corrections.of(**implied),
            study.warnings,
            left_out=study.left_out,
            known=study.questionnaire,
        )

    @property
    def main(self) -> Source:
        """The ratings or, of a descriptive study, the experts' scores. Other tables may be its further sheets."""
        return self.sources.get("ratings") or self.sources["experts"]

    @property
    def rewritten(self) -> list[str]:
        """The tables that are the study's own, and not as they were uploaded."""
        return [table for table in TABLES if self.implied.tables[table].layout]

    @cached_property
    def reading(self) -> Reading:
        corrections = self.implied.plus(**self.corrections.options())
        reading = interpret(self.sources, corrections, self.known.plus(self.under), self.rewritten)
        if (study := reading.study) and self.rewritten:
            again = {str(note) for note in reading.notes if note.table in self.rewritten}
            warnings = dict.fromkeys([*self.warnings, *(w for w in study.warnings if w not in again)])
            reading.notes = [n for n in reading.notes if n.kind != "guess" or n.table not in self.rewritten]
            study = replace(study, warnings=tuple(warnings))
        if study:
            reading.content = replace(study, left_out=tuple(dict.fromkeys([*self.left_out, *study.left_out])))
        return reading

    def with_file(self, table: str, source: Source | None, **recalled: Any) -> tuple["Batch", list[str]]:
        """Add, replace or remove a file, and say which corrections went with it. Those `recalled` are its own."""
        sources = {name: each for name, each in self.sources.items() if name != table}
        stale = [
            name
            for name, (owner, _) in OPTIONS.items()
            if (owner or "ratings") == table and name not in OF_THE_STUDY
        ]
        gone = dict.fromkeys(stale)
        changed = replace(
            self,
            sources=sources | ({table: source} if source else {}),
            corrections=self.corrections.changed(**gone | recalled),
            implied=self.implied.changed(**gone),
            warnings=() if table == "ratings" else self.warnings,
            left_out=tuple(each for each in self.left_out if each.table != table),
            known=Questionnaire() if table == "ratings" else self.known,
            same_people=None if table == "ratings" else self.same_people,
            same_scale=self.same_scale and table != "ratings",
        )
        now = changed.corrections.options()
        lost = [
            CONTROLS[OPTIONS[name][1].name]
            for name, was in self.corrections.options().items()
            if now.get(name) != was
        ]
        sentences = [
            f"These corrections were for the earlier {table}, and no longer apply: {listing(lost, 20)}."
        ]
        changed, unmarked = changed._with_known_columns()
        return changed, (sentences if lost else []) + unmarked

    def _with_known_columns(self) -> tuple["Batch", list[str]]:
        """Without the marks "explain only" of columns that are gone, which would stop the reading."""
        marked = self.corrections.explain_only
        if not marked or self.reading.study:
            return self, []
        study = replace(self, corrections=self.corrections.changed(explain_only=None)).reading.study
        if study is None:
            return self, []
        left = [name for name in marked if name in study.description]
        gone = listing(name for name in marked if name not in left)
        sentence = f'There is no longer a column {gone} to be "{CONTROLS["explain_only"]}".'
        return replace(self, corrections=self.corrections.changed(explain_only=left)), [sentence]


def same_data(one: Study, other: Study) -> bool:
    """Whether the results of one hold for the other."""
    return (
        one.ratings.sort_index(axis=1).equals(other.ratings.sort_index(axis=1))
        and one.products.equals(other.products)
        and (one.experts.equals(other.experts) or (one.experts.empty and other.experts.empty))
        and one.consumers.equals(other.consumers)
        and one.weight.equals(other.weight)
        and _facts(one) == _facts(other)
    )


def _facts(study: Study) -> tuple[object, ...]:
    others = [each for each in study.questionnaire.measuring(*ANSWERS) if each.column not in study.aspects]
    return (
        {(each.column, each.measure, each.ideal_of) for each in others},
        [(each.labels, each.language) for each in others if each.measure == Measure.COMMENT],
        study.aspects,
        study.explain_only,
        study.ranked,
        study.scales,
    )


def _implied(study: Study) -> dict[str, Any]:
    people = [list(study.consumers.index), list(study.experts["expert"].unique())]
    named = any(set(ids) - plain_codes(ids) - {WHOLE_PANEL} for ids in people)
    return {
        "aspect": study.aspect() or None,
        "weight": (NONE if study.consumers.shape[1] else None)
        if study.weights is None
        else study.weights.columns[0],
        "kind": kind_of(study).name if study.descriptive else None,
        "duplicates": "average" if len(study.ratings) else None,
        # These two would also hold for a table that is added, so they are set only where the study needs them.
        "names": "keep" if named else None,
        "keep_spellings": any(
            len(set(map(fold, ids))) < len(ids) for ids in (*people, list(study.products.index))
        ),
    }


def _clean_tables(study: Study) -> dict[str, tuple[pd.DataFrame, Mapping[str, str]]]:
    """Each table that holds anything, with the role of each of its columns."""
    answers = {each.column: Role(each.measure.role) for each in study.questionnaire.measuring(*ANSWERS)}
    tables: dict[str, Any] = {
        "ratings": (study.ratings, {name: answers.get(name, name) for name in study.ratings.columns})
    }
    if study.ratings.empty:
        del tables["ratings"]
    untasted = len(study.products) > study.ratings["product"].nunique()
    for table, key, usual in (
        ("products", "product", Role.DESCRIPTOR),
        ("consumers", "consumer", Role.DEMOGRAPHIC),
    ):
        frame = getattr(study, table)
        if table == "consumers" and study.weights is not None:
            frame = frame.join(study.weights)
        if frame.size or (table == "products" and untasted and study.experts.empty):
            roles = {name: Role.CATEGORY if kind == "str" else usual for name, kind in frame.dtypes.items()}
            tables[table] = frame.reset_index(), {key: key} | roles
    if len(study.experts):
        tables["experts"] = (
            study.experts,
            {
                n: Role.TRAIT if n in study.traits else Role.REPLICATE if n == "session" else n
                for n in study.experts.columns
            },
        )
    return {table: tables[table] for table in TABLES if table in tables}


def recoded(batch: Batch, role: Role) -> dict[str, str]:
    """The code that the batch gave for each id as typed."""
    plan = batch.reading.plans.get(_TABLES[role])
    return plan.codes if plan else {}


def renames(batches: Sequence[Batch]) -> list[Renames]:
    """Give codes to each batch's named people. Whoever came before keeps their code; others get a free one."""
    found: list[Renames] = [{} for _ in batches]
    for role in _TABLES if len(batches) > 1 else ():
        known, taken = dict[str, str](), set[str]()
        for batch, own in zip(batches, found, strict=True):
            study, codes = batch.reading.require(), recoded(batch, role)
            ids = set(study.consumers.index if role == Role.CONSUMER else study.experts["expert"])
            # An earlier session may have kept the names, as the user can ask.
            earlier = (
                {fold(each): each for each in sorted(taken)} | known if batch.same_people is not False else {}
            )
            first = not taken
            taken |= ids - set(codes.values())
            free = free_codes(role, len(ids), set(taken))
            own[role] = {
                code: code if first else earlier.pop(fold(typed), "") or next(free)
                for typed, code in codes.items()
            }
            known |= {fold(typed): own[role][code] for typed, code in codes.items()}
            taken |= set(own[role].values())
    return [{role: codes for role, codes in own.items() if codes} for own in found]


def renamed(study: Study, codes: Renames) -> Study:
    if not codes:
        return study
    consumers, experts = (codes.get(role, {}) for role in _TABLES)
    return replace(
        study,
        ratings=study.ratings.assign(consumer=study.ratings["consumer"].replace(consumers)),
        consumers=study.consumers.rename(index=consumers),
        experts=study.experts.assign(expert=study.experts["expert"].replace(experts)),
    )
