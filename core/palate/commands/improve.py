"""`palate improve`: the best recipe within what was tasted."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from palate.commands.console import warn
from palate.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    many = partial(parser.add_argument, action="append", default=[])
    many("--vary", metavar="NAME", help="a descriptor that can change; by default the designed ones")
    parser.add_argument("--mixture", action="store_true", help="they are shares of one total")
    many("--limit", metavar="NAME=LOW:HIGH", help="keep one within these; either end may be left out")
    many("--cost", metavar="NAME=PRICE", help="the price of one unit of an ingredient")
    parser.add_argument("--ceiling", type=float, metavar="COST", help="the most that a recipe may cost")
    parser.add_argument("--group", metavar="NAME", help="please one group, and not the whole market")
    parser.add_argument(
        "--start", metavar="PRODUCT", help="count changes from it, and not from your best tasted"
    )
    parser.add_argument("--aspect", metavar="NAME", help="where the study has several")
    parser.add_argument("--json", action="store_true", help="print the recipe as JSON")


def run(args: Namespace) -> None:
    from palate.findings.choices import applicable
    from palate.insights.launch import Brief, Cost, Limit, best_recipe
    from palate.storage import load

    brief = Brief(
        tuple(args.vary),
        args.mixture,
        tuple(Limit(*_limit(text)) for text in args.limit),
        tuple(Cost(*_cost(text)) for text in args.cost),
    )
    brief = replace(brief, ceiling=args.ceiling, group=args.group, start=args.start)
    project = load(args.study)
    study, aspect = project.kept, args.aspect or project.aspect
    kept, lapsed = applicable(project.choices, study, project.analyses.get(study.aspect(aspect)))
    if brief == Brief():
        brief = kept.brief
        warn(
            [
                *lapsed,
                *(["This follows the brief that was saved with the study."] if brief != Brief() else []),
            ]
        )
    recipe = best_recipe(project.analysis(args.aspect) if brief.group else study, brief, aspect)
    warn(recipe.warnings)
    if args.json:
        print(json.dumps(recipe.summary(), indent=2))
    else:
        print(
            recipe.finding,
            *recipe.points,
            "",
            recipe.table.to_string(float_format="{:.4g}".format),
            sep="\n",
        )


def _limit(text: str) -> tuple[str, float | None, float | None]:
    name, _, ends = text.rpartition("=")
    try:
        low, high = (float(end) if end.strip() else None for end in ends.split(":"))
    except ValueError:
        name = ""
    if not name:
        raise InputError(
            f'"{text}" is not a limit. Write --limit NAME=LOW:HIGH, as in sugar=2.5:8 or sugar=:8.'
        )
    return name, low, high


def _cost(text: str) -> tuple[str, float]:
    name, _, price = text.rpartition("=")
    try:
        return name, float(price)
    except ValueError:
        raise InputError(f'"{text}" is not a cost. Write --cost NAME=PRICE, as in sugar=0.25.') from None
