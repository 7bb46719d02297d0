"""The options that name a study's files and correct how they are read, shared by the commands."""

import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from palate.commands.choice_options import add_role_options, stated
from palate.reading.corrections import OPTIONS, SHORTHANDS, TABLES, Corrections, flag, flags, quoted

if TYPE_CHECKING:
    from palate.reading.study.interpreter import Reading
    from palate.study.study import Study


def add_study_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ratings", metavar="RATINGS", help="consumers' ratings, or a workbook of all the tables"
    )
    parser.add_argument("--products", metavar="FILE", help="what describes each product")
    parser.add_argument("--experts", metavar="FILE", help="trained judges' scores")
    parser.add_argument("--consumers", metavar="FILE", help="what describes each consumer")
    parser.add_argument(
        "--cata", metavar="FILE", help="the consumers' ticked terms, if in a file of their own"
    )
    parser.add_argument("--codebook", metavar="FILE", help="labels for the questions and their codes")
    add_role_options(parser)
    add_corrections(parser)


def add_corrections(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "corrections to how the files are read",
        "Those from --sheet to --decimal apply to the ratings; for another table, put its name first, as in "
        "--products-sheet or --experts-role. A flag that names a column, line, sheet, text or id can be "
        "repeated.",
    )
    for name, (table, option) in OPTIONS.items():
        about = option.metadata
        settings: dict[str, Any] = {"help": about["help"] if table in (None, "ratings") else SUPPRESS}
        if about["shape"] is bool:
            settings["action"] = "store_true"
        else:
            settings["action"] = "store" if about["shape"] is str else "append"
            settings |= {"metavar": about["metavar"], "type": _pair if about["shape"] is dict else str}
        (parser if name in ("aspect", "weight") else group).add_argument(flag(name), **settings)
    for name, role in SHORTHANDS.items():
        group.add_argument(flag(name), action="append", metavar="NAME", help=f"short for --role NAME={role}")


def reading_from(args: Namespace) -> "Reading":
    """The study or the error, with every guess that led to it."""
    from palate.reading.study.interpreter import interpret

    corrections = Corrections.of(**{name: getattr(args, name) for name in (*OPTIONS, *SHORTHANDS)})
    reading = interpret({table: getattr(args, table, None) for table in TABLES}, corrections)
    args.aspect = args.aspect and reading.codebook.name(args.aspect)
    return reading


def study_from(args: Namespace) -> "Study":
    """The study, with `--aspect` as its default aspect and the roles that were given. Raises `InputError`."""
    return stated(args, reading_from(args).require())


def command_for(
    files: Mapping[str, str],
    corrections: Corrections,
    command: str = "inspect",
    powershell: bool = os.name == "nt",
) -> str:
    """The command that repeats an import. `files` holds file names by table."""
    ratings = files["ratings"]
    options = {table: files[table] for table in TABLES[1:] if table in files} | corrections.options()
    first = quoted(f"./{ratings}" if ratings.startswith("-") else ratings, powershell)
    return f"palate {command} {first} {flags(options, powershell)}".rstrip()


def _pair(text: str) -> tuple[str, str]:
    left, sign, right = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f'"{text}" needs an equals sign, as in Week=session')
    return left, right
