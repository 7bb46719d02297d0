"""`palate app`: the dashboard, with the settings that keep it on this machine, from any folder."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="by default 8501, or the next free one")


def dashboard_folder() -> Path:
    """Inside an installed package, or the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / "dashboard" if (package / "dashboard").is_dir() else package.parents[1]


def run(args: Namespace) -> None:
    if args.port is not None and not 0 < args.port < 2**16:
        raise InputError(f"There is no port {args.port}. Choose one from 1 to 65535.")
    # Streamlit reads .streamlit/config.toml from the folder that it starts in.
    os.chdir(dashboard_folder())
    port = [f"--server.port={args.port}"] if args.port else []
    os.execv(sys.executable, [sys.executable, "-m", "streamlit", "run", "app.py", *port])
