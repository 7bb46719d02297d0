"""The ballot servers that this dashboard has started. Each is a process of its own, which ends with the dashboard."""

import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from palate.ballots.listening import LOOPBACK
from palate.errors import InputError

MOST_SERVERS = 8


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    host: str
    address: str


_RUNNING: dict[Path, Server] = {}
_LOCK = threading.RLock()


def running(folder: Path) -> Server | None:
    server = _RUNNING.get(folder)
    return server if server and server.process.poll() is None else None


def start(folder: Path, session: int, host: str = LOOPBACK) -> None:
    """Open the test, in place of any server that it has."""
    command = [sys.executable, "-m", "palate.cli", "collect", str(folder), "--until-input-ends"]
    with _LOCK, TemporaryFile() as errors:
        stop(folder)
        if sum(map(bool, map(running, _RUNNING))) >= MOST_SERVERS:
            raise InputError(f"{MOST_SERVERS} tests are open already. Close one first.")
        process = subprocess.Popen(
            [*command, "--host", host, "--session", str(session)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        )
        if not (line := process.stdout.readline().decode() if process.stdout else ""):
            process.communicate()
            errors.seek(0)
            raise InputError(errors.read().decode(errors="replace").strip().removeprefix("palate: "))
        _RUNNING[folder] = Server(process, host, line.removeprefix("URL:").strip())


def stop(folder: Path) -> None:
    with _LOCK:
        if server := _RUNNING.pop(folder, None):
            server.process.communicate()
