"""`palate report`: a saved study as a page, a workbook or a deck."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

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
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")


def run(args: Namespace) -> None:
    from palate.findings.subject import Subject
    from palate.reports import FORMATS
    from palate.reports.assembly import report_on
    from palate.storage import load, write_atomically

    if (kind := args.out.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{args.out.name} is not a kind of report. End its name in .html, .xlsx or .pptx.")
    project = load(args.study)
    analysis = project.analysis(args.aspect)
    given = {"size": args.range, "reach": args.reach, "title": args.title or None}
    chosen = replace(project.choices, **{name: value for name, value in given.items() if value is not None})
    report = report_on(Subject(analysis.study, analysis.aspect, analysis, chosen, project.comparisons))
    write_atomically(args.out, FORMATS[kind](report))
