"""`palate difference`: analyse or plan a difference test."""

import json
import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.errors import InputError

SHEET, ANSWERS = "serving-sheet.html", "answers.xlsx"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "answers", nargs="?", metavar="FILE", help="a row per answer, marked or beside its key"
    )
    parser.add_argument("--correct", type=int, metavar="N", help="how many answers were right")
    parser.add_argument("--of", type=int, metavar="N", help="of how many")
    tests = ["triangle", "tetrad", "duo-trio", "2-afc", "3-afc"]
    parser.add_argument(
        "--test", type=str.lower, choices=tests, help="by default the one that the file names"
    )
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


def run(args: Namespace) -> None:
    if args.plan:
        _plan(args)
        return
    from palate.commands.out import Out
    from palate.findings.difference import difference
    from palate.insights.difference import DifferenceTest
    from palate.reading.study.difference_answers import read_answers

    if [args.correct, args.of].count(None) != (2 if args.answers else 0):
        raise InputError("Give either a FILE of answers, or both --correct and --of.")
    if args.answers:
        answers = read_answers(args.answers)
        test = DifferenceTest.from_answers(args.test or answers.test or "", answers.table, args.limit)
        warn(
            [
                *answers.warnings,
                *[f"The file speaks of a {answers.test} test."] * (answers.test not in (None, test.test)),
            ]
        )
    else:
        test = DifferenceTest(args.test or "", args.correct, args.of, limit=args.limit)
    found = difference(test)
    if args.out:
        from palate.reports import FORMATS
        from palate.reports.assembly import difference_report

        if (kind := args.out.suffix.lower().lstrip(".")) not in FORMATS:
            raise InputError(
                f"{args.out.name} is not a kind of report. End its name in .html, .xlsx or .pptx."
            )
        Out(args).write({args.out.name: FORMATS[kind](difference_report(test))})
    d_prime, *interval = (
        None if math.isinf(each) else each for each in (test.d_prime, *test.d_prime_interval)
    )
    figures = {
        "test": test.test,
        "correct": test.correct,
        "of": test.of,
        "people": test.people,
        "p": test.p_value,
    }
    figures |= {"d_prime": d_prime, "p_similar": test.p_similar, "finding": found.finding}
    print(
        json.dumps({**figures, "d_prime_interval": interval, "points": found.points}, indent=2)
        if args.json
        else found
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
