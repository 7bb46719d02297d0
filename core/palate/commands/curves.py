"""`palate curves`: learn classes from one file of curves, and classify those of another."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from palate.intervals.classification import Classification

METHODS = ("ewi", "efi", "cum", "caim", "ameva", "dtw", "euclidean")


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
    add = parser.add_argument_group("corrections to how the files are read").add_argument
    add("--layout", choices=("wide", "long"), help="a row per curve, or a row per point")
    add("--label-column", metavar="NAME", help="the class of each curve")
    add("--curve-column", action="append", default=[], metavar="NAME", help="what names a curve; repeatable")
    add("--time-column", metavar="NAME", help="the time, in a long file")
    add("--value-column", metavar="NAME", help="the value, in a long file")
    add("--train-sheet", metavar="NAME", help="the sheet of TRAIN")
    add("--test-sheet", metavar="NAME", help="the sheet of TEST")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--missing", action="append", default=[], metavar="TEXT", help="a mark for a gap; repeatable")
    add("--trim-zeros", action="store_true", help="the zeros that end a curve are padding")
    add("--encoding", help="of text files, such as cp1252")
    add("--separator", help="comma, semicolon, tab, bar or space")


def run(args: Namespace) -> None:
    from palate.intervals.classification import classify_curves
    from palate.intervals.classifier import Settings
    from palate.intervals.reading.files import CurveOptions, read_curves

    scaled = not args.unscaled
    settings = Settings(args.method, args.labels, args.neighbours, args.lam, scale=scaled, normalise=scaled)
    options = CurveOptions(
        layout=args.layout,
        label=args.label_column,
        curve=args.curve_column,
        time=args.time_column,
        value=args.value_column,
        decimal=args.decimal,
        missing=args.missing,
        encoding=args.encoding,
        separator=args.separator,
        trim_zeros=args.trim_zeros,
    )
    train = read_curves(args.train, replace(options, sheet=args.train_sheet))
    test = read_curves(args.test, replace(options, sheet=args.test_sheet, label_optional=True), train)
    result = classify_curves(train, test, settings)
    for note in result.notes:
        print(f"Warning: {note}", file=sys.stderr)
    print(json.dumps(_summary(result), indent=2, allow_nan=False) if args.json else _text(result))


def _summary(result: "Classification") -> dict[str, Any]:
    """`accuracy` is that of TEST, so it is null where TEST has no labels."""
    chosen = result.accuracy.iloc[0]
    return {
        "accuracy": None if result.cross_validated else chosen["accuracy"],
        "accuracy_interval": None if result.cross_validated else [chosen["low"], chosen["high"]],
        "cuts": result.cuts,
        "finding": result.finding,
        "cross_validated": result.cross_validated,
        "methods": _records(result.accuracy),
        "predictions": _records(result.predictions),
        "warnings": result.notes,
    }


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return json.loads(table.reset_index().to_json(orient="records"))


def _text(result: "Classification") -> str:
    parts = [result.finding, result.accuracy.round(1).to_string(), result.confusion.to_string()]
    if result.cuts:
        parts.insert(1, "Cuts: " + ", ".join(f"{cut:.6g}" for cut in result.cuts))
    if len(result.unlabelled):
        parts.append("Unlabelled curves:\n" + result.unlabelled.round(0).to_string())
    return "\n\n".join(parts)
