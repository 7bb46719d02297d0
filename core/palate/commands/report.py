"""`palate report`: a saved study as a page, a workbook or a deck."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from palate.commands.choice_options import add_choice_options, choices_from, stated
from palate.commands.console import warn
from palate.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="ending in .html, .xlsx or .pptx"
    )
    parser.add_argument(
        "--range", type=int, metavar="N", help="how many products to recommend (as last chosen, or 2)"
    )
    parser.add_argument(
        "--reach",
        choices=["favourites", "top-two-boxes"],
        help="who counts as reached (as last chosen, or top two boxes where the scale allows)",
    )
    parser.add_argument("--title", default="", metavar="TEXT", help="by default the study's name")
    parser.add_argument(
        "--template",
        type=Path,
        metavar="FILE",
        help="a .pptx or .potx file for the deck's look (as saved)",
    )
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    add_choice_options(parser)


def run(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.reports import FORMATS, to_pptx
    from palate.reports.assembly import report_on, subject_of
    from palate.storage import load
    from palate.storage.revision import applicable

    if (kind := args.out.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{args.out.name} is not a kind of report. End its name in .html, .xlsx or .pptx.")
    if args.template and kind != "pptx":
        raise InputError(f"A template is for a deck, and {args.out.name} is none. End its name in .pptx.")
    out = Out(args)
    project = load(args.study)
    project = project.describing(stated(args, project.study))
    subject = subject_of(project, args.aspect)
    kept, lapsed = applicable(project.choices, subject.study, subject.fitted)
    warn(lapsed)
    chosen = choices_from(args, subject.study, subject.aspect, kept)
    report = report_on(replace(subject, choices=chosen), project.settings.exclusions)
    template = args.template or (project.template.data if project.template else None)
    out.write({args.out.name: to_pptx(report, template) if kind == "pptx" else FORMATS[kind](report)})
