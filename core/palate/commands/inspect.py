"""`palate inspect`: what was read, without fitting anything."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from palate.commands.choice_options import stated
from palate.commands.console import warn
from palate.commands.study_options import add_study_options, reading_from


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: Namespace) -> None:
    reading = reading_from(args)
    guesses = [str(note) for note in reading.notes if note.kind == "guess"]
    questions = [note.as_question() for note in reading.questions]
    if args.json and questions and reading.study is None:
        print(json.dumps({"questions": questions}, indent=2))
    summary: dict[str, Any] = stated(args, reading.require()).summary(args.aspect) | {
        "guesses": guesses,
        "questions": questions,
    }
    warn(summary["warnings"])
    if args.json:
        print(json.dumps(summary, indent=2))
        return
    for key in ("consumers", "products", "sessions", "ratings", "judgments", "experts"):
        print(f"{key:<13}{summary[key]:,}")
    if summary["aspect"]:
        print(f"{'mean rating':<13}{summary['mean_rating']:.4g} ({summary['aspect']})")
    for key in ("aspects", "descriptors", "factors", "demographics"):
        print(f"{key:<13}{', '.join(summary[key]) or 'none'}")
    for key, names in (("competitors", summary["competitors"]), ("control", [summary["control"]])):
        if any(names):
            print(f"{key:<13}{', '.join(names)}")
    for guess in guesses:
        print(f"{'guess':<13}{guess}")
