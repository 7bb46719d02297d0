"""`palate power`: how many people the next panel needs."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from palate.commands.console import reporter, warn
from palate.commands.study_options import add_corrections, corrections_from, refuse_corrections
from palate.errors import InputError

ONE_EACH = "In that study each person tasted one product, so this is the number of people for each product."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--difference", type=float, required=True, metavar="D", help="in rating points")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--spread",
        type=float,
        metavar="S",
        help="the standard deviation of one person's difference between two products",
    )
    source.add_argument(
        "--like", type=Path, metavar="STUDY", help="take the spread from a .palate or ratings file"
    )
    parser.add_argument("--power", type=float, default=0.8, help="the chance of showing the difference (0.8)")
    parser.add_argument("--alpha", type=float, default=0.05, help="the level of the two-sided test (0.05)")
    parser.add_argument(
        "--tasted", type=int, nargs=2, metavar=("K", "N"), help="each person tastes K of N products"
    )
    parser.add_argument(
        "--settle",
        choices=["segments", "drivers"],
        help="also simulate larger panels after an analysed study",
    )
    parser.add_argument("--aspect", metavar="NAME", help="where the study has several")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    add_corrections(parser, but=("aspect",))


def run(args: Namespace) -> None:
    from palate.insights.next_panel.power import driver_power, segment_power
    from palate.insights.next_panel.report import power_to_settle
    from palate.kinds.reader import read_study
    from palate.planning.panel_size import panel_size, spread_of
    from palate.storage import Project, load

    spread, project, warnings = args.spread, None, list[str]()
    if args.like and args.like.suffix.lower() != ".palate":
        project = Project(read_study(args.like, corrections=corrections_from(args), aspect=args.aspect))
        warnings += project.study.warnings
    else:
        refuse_corrections(args, "no file of ratings was given")
        project = args.like and load(args.like)
    if project:
        study, aspect = project.kept, args.aspect or project.aspect
        spread = spread_of(study, aspect)
        warnings += [ONE_EACH] * int(study.coded(aspect).sitting_sizes.max() == 1)
    size = panel_size(args.difference, spread, args.power, args.alpha, args.tasted)
    figures: dict[str, Any] = {"consumers": size.consumers, "spread": spread, "warnings": warnings}
    sentences = [f"{size.finding} {size.note}"]
    if args.settle:
        if project is None:
            raise InputError("--settle simulates panels after a study. Give an analysed one with --like.")
        simulate = segment_power if args.settle == "segments" else driver_power
        power = simulate(project.analysis(args.aspect), reporter())
        warnings += power.cautions
        figures["chances"] = power.table.set_axis(
            ["consumers", "products", "chance", "low", "high"], axis=1
        ).to_dict("records")
        sentences += [power_to_settle(power).finding, power.table.round().astype(int).to_string(index=False)]
    warn(warnings)
    print(json.dumps(figures, indent=2) if args.json else "\n\n".join(sentences))
