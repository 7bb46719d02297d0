"""`palate predict`: scores for pairs of consumer and product."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.commands.study_options import add_corrections, corrections_from
from palate.errors import InputError, listing


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument(
        "queries", type=Path, metavar="QUERIES", help="a table with the columns consumer and product"
    )
    parser.add_argument(
        "--model", choices=["pooled", "personal", "segment", "market", "map"], default="pooled"
    )
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    add_corrections(parser, ("sheet", "header_line", "last_line", "skip_line", "encoding", "separator"))


def run(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.reading.study.queries import read_queries
    from palate.storage import load

    out = Out(args)
    analysis, queries = (
        load(args.study).analysis(args.aspect),
        read_queries(args.queries, corrections_from(args)),
    )
    try:
        scored = analysis.predict(queries, args.model)
    except InputError as error:
        raise InputError(f"{args.queries.name}: {error}") from error
    out.write_table(args.out.name, scored)
    if strangers := analysis.strangers(queries["consumer"]):
        warn([f"These consumers are not in the study, and get the market's scores: {listing(strangers)}."])
