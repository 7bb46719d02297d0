"""`palate launch`: the range of products that reaches most people."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument("--range", type=int, default=2, metavar="N", help="how many products to launch (2)")
    for flag, way in (("--include", "in"), ("--exclude", "out")):
        parser.add_argument(
            flag, action="append", default=[], metavar="PRODUCT", help=f"force a product {way}"
        )
    parser.add_argument(
        "--reach",
        choices=["favourites", "top-two-boxes"],
        default="favourites",
        help="who counts as reached: those who find a favourite (the default), or rate one in the top two boxes",
    )
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    parser.add_argument("--json", action="store_true", help="print the advice as JSON")


def run(args: Namespace) -> None:
    from palate.insights.launch.favourites import REACH, best_range
    from palate.insights.launch.top_boxes import ADDS, TOP_TWO_BOXES, Turf, turf
    from palate.insights.league.small_tests import small_test
    from palate.storage import load

    project = load(args.study)
    study, aspect = project.settings.exclusions.apply(project.study), args.aspect or project.aspect
    if not project.analyses and (kind := small_test(study, aspect)):
        raise InputError(f"{kind.reason} There is no range to advise: see its report instead.")
    advise = turf if args.reach == TOP_TWO_BOXES else best_range
    advice = advise(project.analysis(aspect).grouped, args.range, args.include, args.exclude)
    warn(advice.notes)
    if args.json:
        figures: dict[str, object] = {
            "range": list(advice.products),
            "reach": advice.reach,
            "reach_interval": list(advice.interval),
        }
        if isinstance(advice, Turf):
            figures["counted_reach"] = advice.counted
            figures["added_reach"] = dict(zip(advice.added["Product"], advice.added[ADDS], strict=True))
            figures["curve"] = [
                {"range": list(products), "reach": reach}
                for products, reach in zip(advice.ranges, advice.steps[REACH], strict=True)
            ]
        print(json.dumps(figures | {"warnings": list(advice.notes)}, indent=2))
    else:
        print(advice.finding, advice.steps.round(1).to_string(index=False), sep="\n\n")
