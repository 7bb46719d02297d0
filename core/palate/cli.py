"""The `palate` command. Each subcommand is a module of `palate.commands`, which imports its libraries only to run."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from palate import __version__
from palate.commands.console import tolerate_any_text
from palate.errors import InputError

COMMANDS = {
    "app": "open the dashboard",
    "inspect": "show how the files are read",
    "analyze": "fit every model, and write the results",
    "predict": "score consumers and products from a saved study",
    "compare": "compare the models on held-out data",
    "launch": "choose the range of products with the widest reach",
    "assign": "type new people into a saved study's groups",
    "shares": "simulate shares of first choice on a shelf",
    "improve": "find the best recipe within what was tasted",
    "plan": "write a balanced serving plan, with codes and a workbook for the answers",
    "collect": "serve a plan's ballots to tasters' phones, or export their answers",
    "power": "say how many people the next panel needs",
    "profile": "analyse a trained panel's scores, with no consumers",
    "difference": "analyse or plan a triangle, tetrad, duo-trio, 2-AFC or 3-AFC test",
    "report": "write a report as HTML, Excel or PowerPoint",
    "curves": "classify curves with the interval kernel",
    "simulate": "write a simulated beef panel, with its truth",
}
BAD_INPUT = 2


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="palate", description="Market segments, maps and launch advice from sensory panels."
    )
    top.add_argument("--version", action="version", version=f"palate {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        module = import_module(f"palate.commands.{name}")
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    tolerate_any_text()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `one_thread`, but before idle threads are started
    gc.set_threshold(50_000)  # loading the libraries would set off one needless collection after another
    atexit.register(gc.freeze)  # and so would leaving
    args = parser().parse_args(arguments)
    try:
        args.run(args)
    except InputError as error:
        print(f"palate: {error}", file=sys.stderr)
        return BAD_INPUT
    except OSError as error:
        print(
            f"palate: {error.filename2 or error.filename} cannot be used: {error.strerror}. Check the path.",
            file=sys.stderr,
        )
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
