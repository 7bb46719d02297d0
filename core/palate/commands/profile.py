"""`palate profile`: a trained panel's scores as a study of their own."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from palate.commands.choice_options import add_letter_options, add_role_options, choices_from, stated
from palate.commands.console import warn
from palate.commands.study_options import add_corrections, reading_from

if TYPE_CHECKING:
    from palate.study.study import Study

FILES = ("profile.csv", "attributes.csv", "assessors.csv", "feedback.html", "summary.json", "study.palate")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("experts", metavar="EXPERTS", help="the assessors' scores")
    parser.add_argument("--products", metavar="FILE", help="what else describes each product")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_role_options(parser)
    add_letter_options(parser)
    add_corrections(parser)


def run(args: Namespace) -> None:
    write_profile(args, stated(args, reading_from(args).require()))


def write_profile(args: Namespace, study: "Study") -> None:
    from palate.commands.out import Out
    from palate.findings.overview import answers
    from palate.findings.panel import expert_check
    from palate.findings.subject import Subject
    from palate.insights.choices import Choices
    from palate.reports.lab_sheets import feedback_sheets
    from palate.reports.outputs import profile_tables
    from palate.reports.tables import to_csv
    from palate.storage import Project, to_bytes

    out, choices = Out(args, FILES), choices_from(args, study, "", Choices())
    subject = Subject(study, "", choices=choices)
    check, found = expert_check(subject), answers(subject)
    tables = profile_tables(study, choices.corrected) | {"assessors": check.experts.reset_index()}
    summary = {
        "experts": len(check.experts),
        "products": study.counts()["products"],
        "attributes": len(check.traits),
        "answers": [answer.summary() for answer in found],
        "warnings": list(study.warnings),
    }
    files = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
    files |= {"feedback.html": feedback_sheets(check), "summary.json": json.dumps(summary, indent=2).encode()}
    out.write(files | {"study.palate": to_bytes(Project(study, choices=choices))})
    warn(study.warnings)
    print(*found, sep="\n")
