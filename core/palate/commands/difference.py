"""`palate difference`: analyse or plan a difference test."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.commands.study_options import add_corrections, corrections_from, reading_from, refuse_corrections
from palate.errors import InputError
from palate.reading.corrections import OF_ANY_TABLE

SHEET, ANSWERS = "serving-sheet.html", "answers.xlsx"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ratings", nargs="?", metavar="FILE", help="the answers: marked, beside their key, or counted"
    )
    parser.add_argument("--correct", type=int, metavar="N", help="how many answers were right")
    parser.add_argument("--of", type=int, metavar="N", help="of how many")
    parser.add_argument(
        "--limit", type=float, metavar="PERCENT", help="similar means that fewer than this tell them apart"
    )
    parser.add_argument(
        "--plan", choices=["difference", "similarity"], help="plan a test of this, for --limit"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of a plan's codes and orders")
    parser.add_argument(
        "--out", type=Path, metavar="FILE|DIR", help="a report (.html, .xlsx, .pptx), or a plan's folder"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_corrections(parser, (OF_ANY_TABLE - {"kind"}) | {"test"})


def run(args: Namespace) -> None:
    args.test = corrections_from(args).test
    if args.plan or not args.ratings:
        refuse_corrections(args, "no FILE is read", but=["test"])
    if args.plan:
        _plan(args)
        return
    from palate.insights.difference.report import in_words, summary
    from palate.insights.difference.statistics import DifferenceTest

    if [args.correct, args.of].count(None) != (2 if args.ratings else 0):
        raise InputError("Give either a FILE of answers, or both --correct and --of.")
    if args.ratings:
        comparisons = reading_from(args, kind="difference").result()
        tests = comparisons.tests(args.limit)
        warn(comparisons.warnings)
    else:
        tests = (DifferenceTest(args.test or "", args.correct, args.of, limit=args.limit),)
    if args.out:
        from palate.commands.out import Out
        from palate.reports import FORMATS
        from palate.reports.assembly import difference_report

        if (kind := args.out.suffix.lower().lstrip(".")) not in FORMATS:
            raise InputError(
                f"{args.out.name} is not a kind of report. End its name in .html, .xlsx or .pptx."
            )
        Out(args).write({args.out.name: FORMATS[kind](difference_report(tests))})
    print(
        json.dumps(summary(tests), indent=2)
        if args.json
        else "\n\n".join(str(in_words(each)) for each in tests)
    )


def _plan(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.planning.difference import difference_plan
    from palate.reports.lab_sheets import answer_workbook, difference_sheet

    if not args.test or args.limit is None or args.seed < 0:
        raise InputError(
            "A plan needs --test, --limit and a seed of 0 or more. The limit is a percent of people, such as 30."
        )
    plan = difference_plan(args.test, args.limit, args.plan == "similarity", args.seed)
    if args.out:
        Out(args, [SHEET, ANSWERS]).write({SHEET: difference_sheet(plan), ANSWERS: answer_workbook(plan)})
    print(
        json.dumps({"tasters": len(plan.servings), "finding": plan.finding}, indent=2)
        if args.json
        else plan.finding
    )
