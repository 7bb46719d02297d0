"""The one path from people's files to a study of any kind, for the browser, the commands and Python."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import InputError, listing
from palate.kinds.kind import Kind, OwnLayouts
from palate.kinds.registry import DESCRIBING, KINDS, LIKING, named, recognised
from palate.reading.corrections import TABLES, Corrections, Role
from palate.reading.files.grid import Input
from palate.reading.notes import Note, Notes, Refusal, Remedy
from palate.reading.roles.plan import TablePlan
from palate.reading.study import sheets
from palate.reading.study.conflicts import conflicts
from palate.reading.study.descriptions import read_descriptions
from palate.reading.study.idle import idle_corrections
from palate.reading.study.joining import NO_IDS
from palate.reading.study.other_readings import odd_column, other_readings
from palate.reading.study.reading import Reading
from palate.study.build import assemble
from palate.study.questionnaire import Questionnaire
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.intervals.curves import Curves


def read_study(
    ratings: Input | None = None,
    products: Input | None = None,
    experts: Input | None = None,
    consumers: Input | None = None,
    corrections: Corrections | None = None,
    *,
    cata: Input | None = None,
    codebook: Input | None = None,
    like: Study | None = None,
    **options: Any,
) -> Study:
    """Read a study from paths, uploads or DataFrames, in any layout.

    Args:
        ratings: consumers' answers, or a workbook of all the tables. Without it, `experts` make a profile.
        cata: the consumers' ticked terms or intensities, where they are in a file of their own.
        codebook: labels for the questions and their codes.
        like: an earlier study, under whose questionnaire these are read, as a later wave or new people should be.
        **options: corrections, such as `layout="product-rows"`.

    Returns:
        The study. Its `questionnaire` says what each column means, its `left_out` what is not used, and its
        `warnings` hold the open questions.

    Raises:
        InputError: for a question with no safe default, naming the corrections that answer it; and for a correction
            that does not apply.
    """
    sources = dict(zip(TABLES, (ratings, products, experts, consumers, cata, codebook), strict=True))
    corrections = (corrections or Corrections()).changed(**options)
    reading = interpret_later(like, sources, corrections) if like else interpret(sources, corrections)
    return reading.require(strict=True)


def read_products(source: Input) -> pd.DataFrame:
    """A table of products on its own, indexed by product."""
    reading = Reading({"ratings": source}, Corrections())
    reading.open()
    plan = reading.start(
        "products", sheets.choose_sheets("products", reading.books["ratings"], Corrections(), NO_IDS)
    )
    return read_descriptions(plan, Role.PRODUCT, set())[0].rename_axis("product")


def read_curves(
    source: Input, corrections: Corrections | None = None, training: "Curves | None" = None
) -> "Curves":
    """Read curves and their labels. Whatever was guessed or left out is said in their notes.

    Args:
        training: for a file of test or new curves, the training curves, whose classes say what a label is.
    """
    given = (corrections or Corrections()).changed(kind="curves")
    reading = _attempt(Reading({"ratings": source}, given, training=training))
    if reading.refusal:
        raise Refusal(reading.refusal)
    curves: Curves = reading.result().curves
    return curves


def interpret(
    sources: Mapping[str, Input | None],
    corrections: Corrections | None = None,
    known: Questionnaire | None = None,
    own: Collection[str] = (),
) -> Reading:
    """Read the tables, given by their names in `TABLES`. Bad input is told in `refusal`, not raised.

    Args:
        known, own: the questionnaire that they are read under, and those of the tables that are its study's own.
    """
    given = {table: source for table, source in sources.items() if source is not None}
    start = Reading(given, corrections or Corrections(), known or Questionnaire(), own)
    reading = _again(start)
    if (
        not (refusal := reading.refusal)
        or not refusal.source
        or reading.kind not in ("", LIKING.name, "profile")
    ):
        return reading
    remedies = [
        each for each in refusal.remedies if "layout" not in each.options and _helps(start, refusal, each)
    ]
    if (plan := reading.plans.get("ratings")) and refusal.table == "ratings":
        if column := odd_column(reading.grids["ratings"], plan, refusal.text):
            text = f'"{column.name}" was left out, as its answers do not fit the rest of the table.'
            note = Note("warning", "", text, controls=(Notes("ratings", "").control("role"),))
            return _again(start, {"role": {column.name: Role.IGNORE}}, note)
        remedies = remedies or other_readings(reading.grids["ratings"], plan)
    remedies = remedies or [each for each in refusal.remedies if _helps(start, refusal, each)]
    reading.refusal = replace(refusal, remedies=tuple(remedies))
    return reading


def interpret_later(
    study: Study,
    sources: Mapping[str, Input | None],
    corrections: Corrections | None = None,
    aspect: str | None = None,
    any_scale: bool = False,
) -> Reading:
    """Read a later wave or new people under a study's questionnaire. Any conflict with it is a question.

    Args:
        any_scale: they are only to be typed into groups, so another scale does not stop the reading.
    """
    reading = interpret(sources, corrections, study.questionnaire.inherited())
    if later := reading.study:
        asked = conflicts(study, later, study.aspect(aspect), reading.plans.get("ratings"), any_scale)
        reading.notes += asked
        reading.content = replace(later, warnings=(*later.warnings, *map(str, asked)))
    return reading


def _again(start: Reading, options: Mapping[str, Any] | None = None, *notes: Note) -> Reading:
    corrections = start.corrections.plus(**options) if options else start.corrections
    return _attempt(Reading(start.sources, corrections, start.known, start.own, list(notes)))


def _attempt(reading: Reading) -> Reading:
    given = reading.corrections
    try:
        reading.open()
        kind = _kind(reading)
        reading.kind, reading.describe = kind.name, _descriptors
        if kind is LIKING and not (given.kind or given.aspect or reading.known):
            _offer_others(reading.plans["ratings"])
        reading.content = kind.read(reading)
        reading.idle = list(idle_corrections(reading, given, kind.takes, kind.title))
    except Refusal as error:
        reading.refusal = error.note
    except InputError as error:
        reading.refusal = Note("refusal", "", str(error), blocking=True)
    return reading


def _kind(reading: Reading) -> Kind:
    """As the user says, or else as the main table shows. That table is begun here, unless it holds experts' scores."""
    given = reading.corrections
    name = given.kind or ("profile" if given.profile else None)
    if name and named(name).main == "experts":
        return named(name)
    if not name and reading.main == "experts":
        return _experts_alone(reading)
    if reading.main != "ratings":
        raise InputError(f'A study of the kind "{name}" needs its answers as the ratings.')
    plan = reading.start("ratings", sheets.choose_sheets("ratings", reading.books["ratings"], given, {}))
    if name:
        return named(name)
    kind = recognised(plan)
    return LIKING if kind.main == "experts" and "experts" in reading.sources else kind


def _experts_alone(reading: Reading) -> Kind:
    """A profile, unless it shows itself to be a study that has no experts' scores."""
    grids = sheets.choose_sheets("experts", reading.books["experts"], reading.corrections, NO_IDS)
    plan = sheets.start_plan(grids, reading.corrections.of_experts(), Notes("experts", grids[0].name))
    if isinstance(kind := _describing(plan), OwnLayouts):
        raise plan.notes.refusal(
            f"This is {kind.title}. Give it as the ratings, or add the ratings whose products it describes.",
            plan.notes.remedy("Analyse it by itself", kind=kind.name),
        )
    return kind or named("profile")


def _offer_others(plan: TablePlan) -> None:
    fresh = plan.afresh()
    for kind in [kind for kind in KINDS if kind.may_be(fresh)]:
        plan.notes.ask(
            f"This was read as consumers' liking, but it could be {kind.title}.",
            plan.notes.remedy(f"It is {kind.title}", kind=kind.name),
            plan.notes.remedy("It is liking", kind=LIKING.name),
            confirm=False,
        )


def _describing(plan: TablePlan) -> Kind | None:
    if (name := plan.corrections.experts_kind) and plan.notes.table == "experts":
        if (kind := named(name)) not in DESCRIBING:
            raise InputError(
                f"--experts-kind cannot be {name}. Choose from {listing((k.name for k in DESCRIBING), 20)}."
            )
        return kind
    kinds = [] if plan.options.layout else [kind for kind in DESCRIBING if isinstance(kind, OwnLayouts)]
    found = next((kind for kind in kinds if kind.by_headings(plan)), None)
    for kind in [kind for kind in kinds if not found and plan.notes.table == "experts" and kind.may_be(plan)]:
        plan.notes.ask(
            f"This was read as a trained panel's scores, but it could be {kind.title}.",
            plan.notes.remedy(f"It is {kind.title}", experts_kind=kind.name),
        )
    return found


def _descriptors(reading: Reading, plan: TablePlan) -> pd.DataFrame | None:
    """See `Reading.describe`."""
    if plan.verbatim or not isinstance(kind := _describing(plan), OwnLayouts):
        return None
    reading.kinds[plan.notes.table], rated = kind.name, kind.rated(plan)
    study = assemble(rated.questionnaire, rated.ratings)
    for column in plan.having(Role.DEMOGRAPHIC, Role.DESCRIPTOR):
        plan.roles[column] = Role.IGNORE
    plan.notes.warn(
        f"The products are described by {kind.title}, and not by a trained panel's scores: "
        f"{kind.tested(study, '')} Open that file by itself to see how far they agree."
    )
    return kind.descriptors(study).round(4)


def _helps(start: Reading, before: Note, remedy: Remedy) -> bool:
    """Whether a remedy gives a study, or gets as far as another fault that has a remedy or lies in another table."""
    if (after := _again(start, remedy.options).refusal) is None:
        return True
    return after.text != before.text and (bool(after.remedies or after.unread) or after.table != before.table)
