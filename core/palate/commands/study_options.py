"""The options that name a study's files and correct how they are read, shared by the commands."""

import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from palate.commands.options import stated
from palate.errors import InputError
from palate.reading.corrections import (
    OPTIONS,
    SHORTHANDS,
    TABLES,
    Corrections,
    flag,
    flags,
    has_optional_key,
    quoted,
)

if TYPE_CHECKING:
    from palate.reading.study.reading import Reading
    from palate.study.study import Study


_PROMINENT = ("aspect", "weight", "competitor", "control", "kind", "test")


def add_study_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ratings",
        metavar="RATINGS",
        help="the answers, of any kind of study; or a workbook of all the tables",
    )
    parser.add_argument("--products", metavar="FILE", help="what describes each product")
    parser.add_argument("--experts", metavar="FILE", help="trained judges' scores")
    parser.add_argument("--consumers", metavar="FILE", help="what describes each consumer")
    parser.add_argument(
        "--cata", metavar="FILE", help="the consumers' ticked terms, if in a file of their own"
    )
    parser.add_argument("--codebook", metavar="FILE", help="labels for the questions and their codes")
    add_corrections(parser)


def add_corrections(
    parser: ArgumentParser, only: Collection[str] | None = None, but: Collection[str] = ()
) -> None:
    """The flags of every correction, or of these `only`, which are then for the main file alone."""
    group = parser.add_argument_group(
        "corrections to how the files are read",
        "Those from --sheet to --decimal apply to the main file; for another table, put its name first, as in "
        "--products-sheet or --experts-role. A flag that names a column, line, sheet, text or id can be "
        "repeated.",
    )
    names = [name for name in OPTIONS if name not in but and (only is None or name in only)]
    for name in names:
        table, option = OPTIONS[name]
        about = option.metadata
        settings: dict[str, Any] = {"help": about["help"] if table in (None, "ratings") else SUPPRESS}
        if about["shape"] is bool:
            settings["action"] = "store_true"
        else:
            settings["action"] = "store" if about["shape"] is str else "append"
            pair = partial(_pair, has_optional_key(option))
            settings |= {"metavar": about["metavar"], "type": pair if about["shape"] is dict else str}
        settings |= {"action": "extend", "nargs": "+"} if name == "competitor" else {}
        (parser if name in _PROMINENT else group).add_argument(flag(name), **settings)
    for name, role in SHORTHANDS.items() if only is None else ():
        group.add_argument(flag(name), action="append", metavar="NAME", help=f"short for --role NAME={role}")
    parser.set_defaults(corrections=[*names, *(SHORTHANDS if only is None else ())])


def corrections_from(args: Namespace) -> Corrections:
    given = {name: getattr(args, name) for name in args.corrections}
    return Corrections.of(**{name: value for name, value in given.items() if value is not False})


def reading_from(args: Namespace, **settled: Any) -> "Reading":
    """The content or the error, with every guess that led to it. The command itself has `settled` some corrections."""
    from palate.kinds.reader import interpret

    sources = {table: getattr(args, table, None) for table in TABLES}
    reading = interpret(sources, corrections_from(args).changed(**settled))
    args.aspect = None  # it is now the study's main one, under whatever name it was asked for
    return reading


def study_from(args: Namespace) -> "Study":
    """The study, with `--aspect` as its main aspect. Raises `InputError`."""
    return stated(args, reading_from(args).require(strict=True))


def later_from(
    args: Namespace, source: Path | str, study: "Study", aspect: str, any_scale: bool = False
) -> "Study":
    """A later wave or new people, read under the study's questionnaire. Raises `InputError`."""
    from palate.kinds.reader import interpret_later

    sources = {"ratings": source, "codebook": args.codebook}
    return interpret_later(study, sources, corrections_from(args), aspect, any_scale).require(strict=True)


def add_later_options(parser: ArgumentParser) -> None:
    """The flags for reading later ratings. The aspect and the products' roles are the study's own."""
    parser.add_argument("--codebook", metavar="FILE", help="labels, where the study's own do not hold")
    add_corrections(parser, but=("aspect", "competitor", "control"))


def refuse_corrections(args: Namespace, why: str, but: Collection[str] = ()) -> None:
    """For a command that was given no file to read."""
    given = [*corrections_from(args).options(), *(["codebook"] if vars(args).get("codebook") else [])]
    if idle := [name for name in given if name not in but]:
        raise InputError(f"{flag(idle[0])} does not apply, as {why}. Leave it out.")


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


def _pair(optional_key: bool, text: str) -> tuple[str, str]:
    left, sign, right = text.rpartition("=")
    if not sign and not optional_key:
        raise ArgumentTypeError(f'"{text}" needs an equals sign, as in Week=session')
    return left, right
