"""`palate assign`: type new people into a saved study's groups."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.commands.study_options import add_later_options, later_from, refuse_corrections
from palate.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument(
        "ratings", nargs="?", metavar="RATINGS", help="new people's ratings, of all the products or a few"
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=".csv or .xlsx; without RATINGS, the short test as .xlsx",
    )
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    add_later_options(parser)


def run(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.insights.liking import liking
    from palate.insights.newcomers.report import short_test_of
    from palate.insights.newcomers.typing import assign
    from palate.kinds.findings import finding_on
    from palate.reports.typing_workbook import typing_workbook
    from palate.storage import load

    if not args.ratings and args.out.suffix.lower() != ".xlsx":
        raise InputError(
            "Give the new people's RATINGS, or end --out in .xlsx for the short test as a workbook."
        )
    out, project = Out(args), load(args.study)
    fitted = project.analysis(args.aspect).grouped
    if not args.ratings:
        refuse_corrections(args, "no RATINGS were given")
        subject = project.subject(fitted)
        print(finding_on(subject, "Short test").finding)
        scale = liking(fitted.study, fitted.aspect).scale
        out.write({args.out.name: typing_workbook(short_test_of(subject), fitted.names, scale)})
        return
    newcomers = later_from(args, args.ratings, fitted.study, fitted.aspect, any_scale=True)
    typed = assign(fitted, newcomers)
    out.write_table(args.out.name, typed.table)
    warn([*newcomers.warnings, *typed.warnings])
