"""`palate compare`: every model on the same folds."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.console import reporter, warn
from palate.commands.options import add_settings_options, settings_from
from palate.commands.study_options import add_study_options, study_from


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument(
        "--protocol",
        action="append",
        default=[],
        choices=["10-fold", "inverse-10-fold", "2-fold"],
        help="also run this protocol of the papers, over pairs",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_settings_options(parser, grouping=False)


def run(args: Namespace) -> None:
    from palate.commands.out import Out
    from palate.insights.comparison.cross_validation import compare
    from palate.insights.comparison.report import paper_layout
    from palate.reports.tables import to_csv

    out = Out(args, [f"{name}.csv" for name in ("comparison", *args.protocol)])
    study, settings = study_from(args), settings_from(args)
    honest = compare(study, args.aspect, settings, progress=reporter())
    out.write({"comparison.csv": to_csv(honest.table)})
    warn([*study.warnings, *honest.notes])
    print(honest.finding)
    for protocol in dict.fromkeys(args.protocol):
        aspects = [args.aspect] if args.aspect else study.aspects
        found = [
            compare(study, aspect, settings, protocol.replace("inverse-", "inverse "), reporter())
            for aspect in aspects
        ]
        out.write({f"{protocol}.csv": to_csv(paper_layout(found))})
        warn(f"{protocol}: {note}" for note in found[0].notes)
