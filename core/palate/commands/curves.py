"""`palate curves`: learn classes from one file of curves, and classify those of another."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from palate.commands.console import warn
from palate.commands.study_options import add_corrections, corrections_from
from palate.reading.corrections import OF_ANY_TABLE

if TYPE_CHECKING:
    from palate.intervals.classification import Classification

METHODS = ("ewi", "efi", "cum", "caim", "ameva", "dtw", "euclidean")
ROLES = {
    "label": "the class of each curve",
    "curve": "what names a curve",
    "time": "the time, in a long file",
    "value": "the value, in a long file",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("train", metavar="TRAIN", help="labelled curves to learn from")
    add("test", metavar="TEST", help="curves to classify; those with a label measure the accuracy")
    add("--method", choices=METHODS, default="efi", help="a discretiser or a baseline (default: efi)")
    add("--labels", type=int, default=3, metavar="N", help="bands for ewi, efi and cum (default: 3)")
    add("--neighbours", type=int, default=1, metavar="K", help="training curves that vote (default: 1)")
    add("--lambda", dest="lam", type=float, default=0.7, metavar="L", help="between 0 and 1 (default: 0.7)")
    add("--unscaled", action="store_true", help="the paper's kernel: no scaling by variance or length")
    add("--json", action="store_true", help="print the result as JSON")
    for role, holds in ROLES.items():
        add(
            f"--{role}-column",
            action="append",
            default=[],
            metavar="NAME",
            help=f"{holds}; short for --role NAME={role}",
        )
    add("--train-sheet", metavar="NAME", help="the sheet of TRAIN")
    add("--test-sheet", metavar="NAME", help="the sheet of TEST")
    add_corrections(parser, (OF_ANY_TABLE - {"kind"}) | {"layout", "trim_zeros"})


def run(args: Namespace) -> None:
    from palate.intervals.classification import classify_curves
    from palate.intervals.classifier import Method
    from palate.kinds.curves import summary_of
    from palate.kinds.reader import read_curves

    scaled = not args.unscaled
    settings = Method(args.method, args.labels, args.neighbours, args.lam, scale=scaled, normalise=scaled)
    roles = {name: role for role in ROLES for name in getattr(args, f"{role}_column")}
    given = corrections_from(args).plus(role=roles)
    train = read_curves(args.train, given.changed(sheet=args.train_sheet or args.sheet))
    test = read_curves(args.test, given.changed(sheet=args.test_sheet or args.sheet), train)
    result = classify_curves(train, test, settings)
    warn(result.notes)
    print(json.dumps(summary_of(result), indent=2, allow_nan=False) if args.json else _text(result))


def _text(result: "Classification") -> str:
    parts = [result.finding, result.accuracy.round(1).to_string(), result.confusion.to_string()]
    if result.cuts:
        parts.insert(1, "Cuts: " + ", ".join(f"{cut:.6g}" for cut in result.cuts))
    if len(result.unlabelled):
        parts.append("Unlabelled curves:\n" + result.unlabelled.round(0).to_string())
    return "\n\n".join(parts)
