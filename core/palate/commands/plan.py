"""`palate plan`: a balanced serving plan, with codes, a ballot, a sheet to print and a workbook for the answers."""

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from palate.commands.console import reporter, warn
from palate.errors import InputError

SERVINGS, SHEET, ANSWERS, BALLOT = "servings.csv", "serving-sheet.html", "answers.xlsx", "ballot.json"
QUESTIONS = (
    "on the ballot: liking[:TEXT], intent, jar:ATTRIBUTE, cata:A,B,C, intensity:ATTRIBUTE, comment, about:TEXT=A,B,C, "
    "rata:A,B,C, accept, rank, sort or difference; by default liking"
)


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
    parser.add_argument(
        "--ask",
        action="append",
        default=[],
        metavar="QUESTION",
        help=QUESTIONS,
    )
    parser.add_argument("--title", metavar="TEXT", help="which tasters see")
    parser.add_argument("--notice", metavar="TEXT", help="on consent and allergens")
    parser.add_argument("--pause", type=int, default=0, metavar="SECONDS", help="between samples")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def run(args: Namespace) -> None:
    from palate.ballots.ballot import Ballot, parse_asks
    from palate.ballots.plan_files import read_servings
    from palate.ballots.store import FILE, Store, has_answers
    from palate.commands.out import Out
    from palate.planning.servings import serving_plan, typed_products
    from palate.progress import part
    from palate.reports.lab_sheets import answer_workbook, serving_sheet
    from palate.reports.tables import to_csv
    from palate.storage.tastings.setup import check_products

    ballot = Ballot(
        parse_asks(args.ask), args.title or Ballot.title, args.notice or Ballot.notice, args.pause
    ).checked()
    if has_answers(args.out):
        raise InputError(
            f"People have answered the test in {args.out}, so it cannot change. Give --out another name."
        )
    out = Out(args, [SERVINGS, SHEET, ANSWERS, BALLOT])
    progress = reporter()
    plan = serving_plan(
        typed_products(args.products),
        args.consumers,
        args.per_session,
        args.sessions,
        args.seed,
        part(progress, 0, 0.7),
    )
    check_products(ballot, plan.products)
    progress(0.7, "Writing the sheet and the workbook")
    files = {
        SERVINGS: to_csv(plan.servings),
        SHEET: serving_sheet(plan),
        ANSWERS: answer_workbook(plan),
        BALLOT: ballot.to_json().encode(),
    }
    kept = _replaced_plan(args.out, files[SERVINGS])
    out.write(kept | files)
    if (args.out / FILE).is_file():  # a server that is running must not keep the old codes
        with Store(args.out) as store:
            store.define(ballot, read_servings(args.out / SERVINGS))
    warn(
        f"This plan replaces another, with other orders and codes. Do not mix their sheets. The earlier one is "
        f"kept as {args.out / name}."
        for name in kept
    )
    warn(plan.warnings)
    print(plan.finding, plan.balance.to_string(), f"Wrote {', '.join(files)} to {args.out}.", sep="\n\n")


def _replaced_plan(folder: Path, servings: bytes) -> dict[str, bytes]:
    """A different plan that is in the folder, under a free name. Cups and ballots may already carry its codes."""
    path = folder / SERVINGS
    if not path.exists() or (earlier := path.read_bytes()) in (servings, b""):
        return {}
    names = (f"earlier-servings-{number}.csv" for number in count(1))
    return {next(name for name in names if not (folder / name).exists()): earlier}
