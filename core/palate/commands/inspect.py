"""`palate inspect`: what was read, without fitting anything."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from palate.commands.console import warn
from palate.commands.study_options import add_study_options, reading_from
from palate.study.questionnaire import ANSWERS, Measure, Question

SHOWN = (
    "consumers", "products", "sessions", "ratings", "judgments", "experts", "mean_rating", "aspects",
    "check_all_that_apply", "descriptors", "factors", "demographics", "competitors", "control", "tests", "curves",
    "points", "classes",
)  # fmt: skip


def add_arguments(parser: ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: Namespace) -> None:
    from palate.kinds.registry import named

    reading = reading_from(args)
    guesses = [str(note) for note in reading.notes if note.kind == "guess"]
    known = {"kind": reading.kind or None, "questions": [note.as_question() for note in reading.questions]}
    if args.json and not reading.settled and (reading.questions or reading.kind):
        print(json.dumps(known, indent=2))
    content = reading.result()
    summary: dict[str, Any] = named(reading.kind).inspect(content, None)
    entries, gone = summary.pop("questionnaire"), summary.pop("left_out")
    warn(summary["warnings"])
    if args.json:
        meanings = {
            "questionnaire": [each.summary() for each in entries],
            "left_out": list(map(asdict, gone)),
        }
        print(json.dumps(summary | known | meanings | {"guesses": guesses}, indent=2))
        return
    lines = [("kind", reading.kind), *((key, _shown(summary[key])) for key in SHOWN if summary.get(key))]
    lines += [
        ("column", _meaning(each)) for each in entries.measuring(*ANSWERS) if each.measure != Measure.CATA
    ]
    lines += [("left out", f"{each.what}: {each.why}") for each in gone]
    for label, text in [*lines, *(("guess", guess) for guess in guesses)]:
        print(f"{label.replace('_', ' '):<13}{text}")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(
            " ".join(f"{k} {v}" for k, v in each.items() if v) if isinstance(each, dict) else each
            for each in value
        )
    return (
        f"{value:.4g}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)
    )


def _meaning(question: Question) -> str:
    parts = [f"{question.measure} ({question.known_by})"]
    parts += [f"{ends[0]:g} to {ends[1]:g} ({question.scale_by})"] if (ends := question.scale) else []
    parts += [f"{question.best} is best ({question.best_by})"] if question.best else []
    return f"{question.column}: {', '.join(parts)}"
