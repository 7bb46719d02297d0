"""`palate analyze`: the whole analysis, to a folder."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from palate.commands.choice_options import add_choice_options, choices_from
from palate.commands.console import reporter, warn
from palate.commands.profile import write_profile
from palate.commands.settings_options import add_settings_options, settings_from
from palate.commands.study_options import add_study_options, study_from

TABLES = (
    "segments groups solutions map deciles drivers effects league penalties lifts part_worths parity topline "
    "subgroups cata profile attributes"
)
FILES = (*(f"{name}.csv" for name in TABLES.split()), "summary.json", "study.palate")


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
    from palate.analysis import analyze
    from palate.commands.out import Out
    from palate.findings.overview import answers
    from palate.findings.subject import Subject
    from palate.insights.choices import Choices
    from palate.insights.drivers.deciles import levels_of
    from palate.insights.league.small_tests import outcome
    from palate.insights.tastes.verdict_words import headline
    from palate.reports import outputs
    from palate.reports.tables import to_csv
    from palate.storage import Project, to_bytes

    out = Out(args, FILES)
    source, settings = study_from(args), settings_from(args)
    if source.descriptive:
        write_profile(args, source)
        return
    project = Project(source, settings, aspect := source.aspect(args.aspect))
    study = project.kept
    for factor in args.factor or []:
        levels_of(study, factor)  # a misspelt name is refused before the wait
    project = replace(project, choices=choices_from(args, study, aspect, Choices()))
    small = outcome(study, aspect)
    if small and not len(study.coded(aspect).judgments):
        summary, tables = outputs.unfitted_summary(study, aspect, settings), outputs.unfitted_tables(study)
        sentence, groups = small.finding, None
    else:
        analysis = analyze(source, aspect, settings, progress=reporter())
        summary, tables = analysis.summary(project.choices), outputs.fitted_tables(analysis, args.factor)
        sentence, groups = small.finding if small else headline(analysis), analysis.grouped.membership
        project = project.holding(analysis)
    if small:
        summary |= {"test": small.kind.value, "finding": small.finding}
        summary["answers"] = [each.summary() for each in answers(Subject(study, aspect))]
        summary["warnings"] = [*study.warnings, *settings.exclusions.describe()]
    tables |= outputs.classical_tables(study, aspect, project.choices, groups)
    files = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
    files |= {"summary.json": json.dumps(summary, indent=2).encode(), "study.palate": to_bytes(project)}
    out.write(files)
    warn(summary["warnings"])
    print(sentence)
