"""`palate simulate`: a simulated beef panel in the clean form, with its truth beside it."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

FILES = ("ratings.csv", "products.csv", "experts.csv", "consumers.csv", "truth.csv")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--consumers", type=int, default=171, metavar="N")
    parser.add_argument("--segments", type=int, default=2, metavar="K")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--products", type=int, default=303, metavar="N")
    add = partial(parser.add_argument, type=float)
    add("--distance", default=1.0, help="half the gap between segments: 1 is strong, 0.6 weak")
    add("--spread", help="of tastes within a segment; 0.4 to 0.7 in one segment is a continuum")
    add("--dropout", default=0.0, help="the share of servings after a person's ninth that are missed")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def run(args: Namespace) -> None:
    import pandas as pd

    from palate.commands.out import Out
    from palate.reports.tables import to_csv
    from palate.study.simulator import simulate

    out = Out(args, FILES)
    shape = {name: getattr(args, name) for name in ("products", "distance", "spread", "dropout")}
    market = simulate(args.consumers, args.segments, args.seed, **shape)
    study = market.study
    tables = {
        "ratings": study.ratings,
        "products": study.products.reset_index(),
        "experts": study.experts,
        "consumers": study.consumers.reset_index(),
        "truth": pd.DataFrame({"consumer": study.consumers.index, "segment": market.segment + 1}),
    }
    out.write({f"{name}.csv": to_csv(table) for name, table in tables.items()})
    print(f"Wrote a simulated panel of {len(study.consumers):,} consumers to {args.out}.")
