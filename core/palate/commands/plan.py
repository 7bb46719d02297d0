"""`palate plan`: a balanced serving plan, with codes, a sheet to print and a workbook for the answers."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--products", required=True, metavar="N|A,B,C", help="their number, or their names")
    parser.add_argument("--consumers", type=int, required=True, metavar="N")
    parser.add_argument(
        "--per-session",
        type=int,
        metavar="K",
        help="by default all the products, shared out over the sessions",
    )
    parser.add_argument("--sessions", type=int, default=1, metavar="S")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def run(args: Namespace) -> None:
    from palate.planning.servings import serving_plan, typed_products
    from palate.reports.serving_sheets import answer_workbook, serving_sheet
    from palate.reports.tables import to_csv
    from palate.storage import write_atomically

    plan = serving_plan(
        typed_products(args.products), args.consumers, args.per_session, args.sessions, args.seed
    )
    files = {
        "servings.csv": to_csv(plan.servings),
        "serving-sheet.html": serving_sheet(plan),
        "answers.xlsx": answer_workbook(plan),
    }
    for name, data in files.items():
        write_atomically(args.out / name, data)
    warn(plan.warnings)
    print(plan.finding, plan.balance.to_string(), f"Wrote {', '.join(files)} to {args.out}.", sep="\n\n")
