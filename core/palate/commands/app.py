"""`palate app`: the dashboard, with the settings that keep it on this machine, from any folder."""

import os
import re
import runpy
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import urlsplit

from palate.errors import InputError
from palate.hosting import LOCAL_HOSTS, OPEN_BROWSER_VARIABLE, Hosting

HOST_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="by default 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="print the link, and do not open it")
    keeping = parser.add_mutually_exclusive_group()
    keeping.add_argument(
        "--library", type=Path, metavar="DIR", help="where studies are kept (your data folder)"
    )
    keeping.add_argument("--no-library", action="store_true", help="keep studies in memory only")
    team = parser.add_argument_group(
        "on a shared server",
        "With any of these there is no secret link, and every user has a list of their own.",
    )
    team.add_argument("--shared", action="store_true", help="several people use it, as through tunnels")
    team.add_argument(
        "--public-host", action="append", default=[], metavar="NAME", help="its name behind a proxy"
    )
    team.add_argument(
        "--public-origin",
        action="append",
        default=[],
        metavar="URL",
        help="its address in the browser, such as https://palate.example.org",
    )
    team.add_argument("--user-header", metavar="NAME", help="the header in which the proxy names the user")


def dashboard_folder() -> Path:
    """Inside an installed package, or the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / "dashboard" if (package / "dashboard").is_dir() else package.parents[1]


def run(args: Namespace) -> None:
    """Streamlit runs in this process, so that a signal ends it and no path passes through a shell."""
    options, hosting = server_options(args), hosting_from(args)
    os.environ.update(hosting.environment() | {OPEN_BROWSER_VARIABLE: "yes" if opens_browser(args) else ""})
    print(f"Studies are kept in {hosting.library or 'memory, until Palate stops'}.", file=sys.stderr)
    # Streamlit reads .streamlit/config.toml from the folder that it starts in.
    os.chdir(dashboard_folder())
    sys.argv = ["streamlit", "run", "app.py", *options]
    runpy.run_module("streamlit", run_name="__main__")


def opens_browser(args: Namespace) -> bool:
    """Not behind a proxy, nor where Streamlit's own variable says that there is no screen."""
    headless = os.environ.get("STREAMLIT_SERVER_HEADLESS", "").lower() in ("true", "1")
    return not any([args.no_browser, headless, args.public_host, args.public_origin, args.user_header])


def hosting_from(args: Namespace) -> Hosting:
    usual = Hosting.from_environment()
    folder = (
        None if args.no_library else args.library.expanduser().resolve() if args.library else usual.library
    )
    if folder and folder.is_file():
        raise InputError(f"{folder} is a file. Give the library a folder.")
    header = args.user_header or usual.user_header
    shared = any([args.shared, args.public_host, args.public_origin, header, usual.shared])
    return Hosting(folder, shared, header)


def server_options(args: Namespace) -> list[str]:
    """Streamlit's flags. It goes on listening on loopback, whatever its public name."""
    if args.port is not None and not 0 < args.port < 2**16:
        raise InputError(f"There is no port {args.port}. Choose one from 1 to 65535.")
    for host in args.public_host:
        if not HOST_NAME.fullmatch(host):
            raise InputError(f'"{host}" is not a host name. Give one such as palate.example.org.')
    origins = [origin.removesuffix("/") for origin in args.public_origin]
    for origin in origins:
        if not re.fullmatch(rf"https?://{HOST_NAME.pattern}(:\d+)?", origin):
            raise InputError(f'"{origin}" is not an origin. Give one such as https://palate.example.org.')
    hosts = [*args.public_host, *(urlsplit(origin).hostname for origin in origins)]
    origins += [f"https://{host}" for host in args.public_host]
    options = ["--server.headless=true"]  # or Streamlit would print prompts of its own
    options += [f"--server.port={args.port}"] if args.port else []
    if hosts:
        options += [f"--server.allowedHosts={host}" for host in dict.fromkeys([*LOCAL_HOSTS, *hosts])]
        options += [f"--server.corsAllowedOrigins={origin}" for origin in dict.fromkeys(origins)]
    return options
