"""`palate shares`: shares of first choice on a shelf."""

import csv
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.options import chosen_subject


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .palate file")
    parser.add_argument(
        "--products", metavar="A,B,C", help="tasted ones, competitors or prototypes (as last chosen)"
    )
    parser.add_argument("--group", metavar="NAME", help='a group, or a subgroup such as "Region: North"')
    parser.add_argument("--aspect", metavar="NAME", help="where the study holds results for several")
    parser.add_argument("--json", action="store_true", help="print the shares as JSON")


def run(args: Namespace) -> None:
    from palate.insights.launch.shelf import COUNTED, NOT_SALES, SHARE, shares_of_shelf, shelf
    from palate.stats.significance import HIGH, LOW
    from palate.storage import load

    subject = chosen_subject(args, load(args.study), fitted=True)
    typed = next(csv.reader([args.products or ""], skipinitialspace=True))
    products = tuple(name.strip() for name in typed if name.strip()) or subject.choices.shelf
    found = shelf(subject.analysis, products, args.group)
    table = found.table
    if args.json:
        figures = {
            "shares": table[SHARE].to_dict(),
            "intervals": dict(zip(table.index, table[[LOW, HIGH]].to_numpy().tolist(), strict=True)),
            "counted": table[COUNTED].to_dict() if COUNTED in table else None,
            "takes_from": found.sources.to_dict("index"),
            "group": found.audience,
            "note": NOT_SALES,
        }
        print(json.dumps(figures, indent=2))
        return
    print(
        shares_of_shelf(subject.choosing(shelf=products), args.group), table.round(1).to_string(), sep="\n\n"
    )
