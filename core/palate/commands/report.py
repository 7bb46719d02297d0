"""`palate report`: a saved study as a page, a workbook or a deck."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from palate.commands.console import warn
from palate.commands.options import (
    OF_RANGE,
    add_choice_options,
    add_choices,
    add_role_options,
    chosen_subject,
)
from palate.commands.study_options import add_later_options, later_from, refuse_corrections
from palate.errors import InputError, listing


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="ending in .html, .xlsx or .pptx"
    )
    add_choices(parser, *OF_RANGE, "title", "objective", "omitted", "story", "appendix")
    parser.add_argument(
        "--template",
        type=Path,
        metavar="FILE",
        help="a .pptx or .potx file for the deck's look (as saved)",
    )
    parser.add_argument("--wave", type=Path, metavar="RATINGS", help="a later wave, to say what changed")
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    add_role_options(parser)
    add_choice_options(parser)
    add_later_options(parser)


def run(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.kinds.findings import finding_on
    from palate.reports import FORMATS, to_pptx
    from palate.reports.assembly import difference_report, report_on
    from palate.storage import load, load_work

    if (kind := args.out.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{args.out.name} is not a kind of report. End its name in .html, .xlsx or .pptx.")
    if args.template and kind != "pptx":
        raise InputError(f"A template is for a deck, and {args.out.name} is none. End its name in .pptx.")
    out = Out(args)
    work, template = load_work(args.study), args.template
    if not args.wave:
        refuse_corrections(args, "no --wave was given")
    if work.differences and not work.project and not args.wave:
        report = difference_report(work.differences, args.title or "")
    else:
        project = work.project or load(args.study)
        subject = chosen_subject(args, project)
        if args.wave:
            subject = replace(
                subject, wave=(wave := later_from(args, args.wave, subject.study, subject.aspect))
            )
            project.analysis(args.aspect)  # which says why a small test has no waves
            warn([*wave.warnings, *finding_on(subject, "What changed").cautions])
        report = report_on(subject, project.settings.exclusions)
        topics = [each.topic for each in report.sections]
        if unknown := [name for name in (*(args.story or ()), *(args.appendix or ())) if name not in topics]:
            raise InputError(
                f"This report has no topic {listing(unknown)}. Choose from {listing(topics, 40)}."
            )
        template = template or (project.template.data if project.template else None)
    out.write({args.out.name: to_pptx(report, template) if kind == "pptx" else FORMATS[kind](report)})
