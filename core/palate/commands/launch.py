"""`palate launch`: the range of products that reaches most people."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import warn
from palate.commands.options import OF_RANGE, add_choices, add_role_options, chosen_subject


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    add_choices(parser, *OF_RANGE, "must", "margin")
    add_role_options(parser)
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    parser.add_argument("--json", action="store_true", help="print the advice as JSON")


def run(args: Namespace) -> None:
    from palate.findings.grades import grade, percent
    from palate.insights.launch.decision.report import decision, decision_summary
    from palate.insights.launch.reach.report import Turf, advised_range, range_of_products
    from palate.insights.launch.reach.search import REACH
    from palate.insights.launch.reach.top_boxes import ADDS
    from palate.storage import load

    subject = chosen_subject(args, load(args.study), fitted=True)
    advice = advised_range(subject)
    warn(advice.notes)
    if args.json:
        figures: dict[str, object] = {
            "range": list(advice.products),
            "reach": advice.reach,
            "reach_interval": list(advice.interval),
            "measure": advice.measure,
            "chance": percent(advice.probability),
            "grade": grade(advice.probability),
            "decision": decision_summary(subject),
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
        if decided := decision(subject):
            print(decided.finding, *decided.points, sep="\n", end="\n\n")
        found = range_of_products(subject)
        print(found.finding, *found.points, sep="\n", end="\n\n")
        print(advice.steps.round(1).to_string(index=False))
