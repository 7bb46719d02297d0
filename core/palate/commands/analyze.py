"""`palate analyze`: the whole analysis, to a folder."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import reporter, warn
from palate.commands.settings_options import add_settings_options, settings_from
from palate.commands.study_options import add_study_options, study_from


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument(
        "--factor",
        action="append",
        metavar="NAME",
        help="a factor or numeric descriptor for the decile scores (every factor)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_settings_options(parser)


def run(args: Namespace) -> None:
    from palate.analysis import analyze
    from palate.insights.drivers.deciles import levels_of
    from palate.insights.tastes.verdict import headline
    from palate.reports.tables import to_csv
    from palate.storage import to_bytes, write_atomically

    study, settings = study_from(args), settings_from(args)
    for factor in args.factor or []:
        levels_of(study, factor)  # a misspelt name is refused before the wait
    analysis = analyze(study, args.aspect, settings, progress=reporter())
    summary = analysis.summary()
    outputs = {
        "summary.json": json.dumps(summary, indent=2).encode(),
        "segments.csv": to_csv(analysis.segments),
        "map.csv": to_csv(analysis.map),
        "deciles.csv": to_csv(analysis.deciles(args.factor)),
        "study.palate": to_bytes(analysis),
    }
    for name, data in outputs.items():
        write_atomically(args.out / name, data)
    warn(summary["warnings"])
    print(headline(analysis))
