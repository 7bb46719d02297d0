"""`palate analyze`: the whole analysis, to a folder."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from palate.commands.console import reporter, warn
from palate.commands.options import (
    add_choice_options,
    add_settings_options,
    settings_from,
    stated,
    with_choices,
)
from palate.commands.study_options import add_study_options, reading_from
from palate.errors import InputError
from palate.reading.corrections import flag

if TYPE_CHECKING:
    from palate.kinds.kind import Kind, Outputs
    from palate.reading.study.reading import Reading
    from palate.storage import Work
    from palate.study.study import Study

SUMMARY, STUDY, FEEDBACK = "summary.json", "study.palate", "feedback.html"


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument(
        "--factor",
        action="append",
        metavar="NAME",
        help="a factor or numeric descriptor for the decile scores (every factor)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_choice_options(parser)
    add_settings_options(parser)


def run(args: Namespace) -> None:
    write_results(args, reading_from(args))


def write_results(args: Namespace, reading: "Reading") -> None:
    """Of any kind of study. A folder holds those of one kind, so that no file of another is left standing in it."""
    from palate.commands.out import Out
    from palate.kinds.registry import LIKING, named
    from palate.reports.tables import to_csv
    from palate.storage import Work, work_to_bytes

    content = reading.result()
    kind = named(reading.kind)
    names = [*(f"{name}.csv" for name in kind.tables), SUMMARY, STUDY]
    out = Out(args, names, "" if kind.name in (LIKING.name, args.command) else kind.name)
    if reading.study:
        results, work, files = _of_study(args, stated(args, reading.study))
    else:
        _refuse_flags(args, kind)
        results, files = kind.results(content), {}
        work = Work(**results.work)
    summary = {"kind": kind.name} | results.summary
    files |= {f"{name}.csv": to_csv(table) for name, table in results.tables.items()}
    out.write(files | {SUMMARY: json.dumps(summary, indent=2).encode(), STUDY: work_to_bytes(work)})
    warn(summary["warnings"])
    print(*results.lines, sep="\n")


def _of_study(args: Namespace, source: "Study") -> tuple["Outputs", "Work", dict[str, bytes]]:
    from palate.analysis import analyze, can_be_fitted
    from palate.insights.panel.report import expert_check
    from palate.kinds.registry import kind_of
    from palate.reports.lab_sheets import feedback_sheets
    from palate.storage import Project, Work
    from palate.study.bands import levels_of

    settings, aspect, factors = settings_from(args), source.aspect(), vars(args).get("factor")
    project = Project(source, settings, aspect or None)
    study, kind = project.kept, kind_of(project.kept, aspect)
    _refuse_flags(args, kind)
    for factor in factors or []:
        levels_of(study, factor)  # a misspelt name is refused before the wait
    project = replace(project, choices=with_choices(args, project.subject()).choices)
    fit = analyze(source, aspect, settings, progress=reporter()) if can_be_fitted(study, aspect) else None
    subject = project.subject(fit)
    results = kind.results(subject)
    summary = (
        results.summary | {"method": settings.method, "seed": settings.seed} if aspect else results.summary
    )
    if "warnings" in summary:
        summary["warnings"] = [*results.summary["warnings"], *settings.exclusions.describe()]
    if fit:
        results = replace(results, tables=fit.tables(factors) | results.tables)
        summary, project = fit.summary(project.choices) | summary, project.holding(fit)
    sheets = {FEEDBACK: feedback_sheets(expert_check(subject))} if "assessors" in results.tables else {}
    return replace(results, summary=summary), Work(project), sheets


def _refuse_flags(args: Namespace, kind: "Kind") -> None:
    """Those that only other kinds take. A script may give every study a seed, so that one is only remarked on."""
    from palate.kinds.registry import KINDS

    given = vars(args) | {"corrected": vars(args).get("corrected") is False}
    others = dict.fromkeys(name for each in KINDS for name in each.choices if name not in kind.choices)
    for name in filter(given.get, others):
        idle = (
            f"{flag('uncorrected' if name == 'corrected' else name)} does not apply, as this is {kind.title}."
        )
        if name != "seed":
            raise InputError(f"{idle} Leave it out.")
        warn([f"{idle} Its results are the same in every run."])
