"""`palate launch`: the range of products that reaches most people."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument("--range", type=int, default=2, metavar="N", help="how many products to launch (2)")
    for flag, way in (("--include", "in"), ("--exclude", "out")):
        parser.add_argument(
            flag, action="append", default=[], metavar="PRODUCT", help=f"force a product {way}"
        )
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    parser.add_argument("--json", action="store_true", help="print the advice as JSON")


def run(args: Namespace) -> None:
    from palate.insights.launch.favourites import best_range
    from palate.storage import load

    advice = best_range(load(args.study).analysis(args.aspect), args.range, args.include, args.exclude)
    warn(advice.notes)
    if args.json:
        figures = {
            "range": list(advice.products),
            "reach": advice.reach,
            "reach_interval": list(advice.interval),
        }
        print(json.dumps(figures | {"warnings": list(advice.notes)}, indent=2))
    else:
        print(advice.finding, advice.steps.round(1).to_string(index=False), sep="\n\n")
