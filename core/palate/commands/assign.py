"""`palate assign`: type new people into a saved study's groups."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.commands.study_options import add_corrections, reading_from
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
        help="a CSV file; without RATINGS, the short test as .xlsx",
    )
    add_corrections(parser)


def run(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.findings.places import finding_on
    from palate.findings.working_with_groups import short_test_of
    from palate.insights.liking import liking
    from palate.insights.tastes.newcomers import assign
    from palate.reports.assembly import subject_of
    from palate.reports.tables import to_csv
    from palate.reports.typing_workbook import typing_workbook
    from palate.storage import load

    if not args.ratings and args.out.suffix.lower() != ".xlsx":
        raise InputError(
            "Give the new people's RATINGS, or end --out in .xlsx for the short test as a workbook."
        )
    out, project = Out(args), load(args.study)
    aspect, args.aspect = (
        args.aspect,
        None,
    )  # it names the study's; the new file may call its one rating otherwise
    fitted = project.analysis(aspect).grouped
    if not args.ratings:
        subject = subject_of(project, aspect)
        print(finding_on(subject, "Short test").finding)
        scale = liking(fitted.study, fitted.aspect).scale
        out.write({args.out.name: typing_workbook(short_test_of(subject), fitted.names, scale)})
        return
    newcomers = reading_from(args).require()
    typed = assign(fitted, newcomers)
    out.write({args.out.name: to_csv(typed.table)})
    warn([*newcomers.warnings, *typed.warnings])
