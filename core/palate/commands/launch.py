"""`palate launch`: the range of products that reaches most people."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from palate.commands.choice_options import add_range_options, add_role_options, chosen_subject, stated
from palate.commands.console import warn
from palate.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    add_range_options(parser)
    add_role_options(parser)
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    parser.add_argument("--json", action="store_true", help="print the advice as JSON")


def run(args: Namespace) -> None:
    from palate.findings.grades import grade, percent
    from palate.insights.launch.reach.report import Turf, advised_range, range_of_products
    from palate.insights.launch.reach.search import REACH
    from palate.insights.launch.reach.top_boxes import ADDS
    from palate.kinds.findings import kind_in
    from palate.storage import load

    project = load(args.study)
    subject = chosen_subject(args, project)
    if reason := kind_in(subject).no_tastes:
        if subject.aspect not in project.analyses:
            raise InputError(f"{reason} There is no range to advise: see its report instead.")
        subject = replace(
            subject, fitted=project.describing(stated(args, project.study)).analysis(subject.aspect)
        )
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
        print(advice.finding, *range_of_products(subject).points, sep="\n", end="\n\n")
        print(advice.steps.round(1).to_string(index=False))
