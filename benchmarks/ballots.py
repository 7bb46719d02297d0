"""`palate collect` under a room full of tasters, on loopback. It reads the server's memory as Linux gives it."""

import re
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlsplit

from benchmarks.measures import Table
from palate.ballots.store import Store
from palate.storage.tastings.answers import answers_table

TASTERS, ALONE, PRODUCTS = 300, 30, 10
ASKS = ("liking", "intent", "jar:Sweetness", "cata:sweet,sour,dry,creamy,fruity,bitter", "comment")
ANSWER = "q0=7&q1=4&q2=3&q3=1&q3=4&q4=Pleasant"


def run() -> Iterator[Table]:
    palate = [sys.executable, "-m", "palate.cli"]
    with TemporaryDirectory() as folder:
        plan = ["plan", f"--products={PRODUCTS}", f"--consumers={TASTERS + ALONE}", "--out", folder]
        subprocess.run([*palate, *plan, *(f"--ask={each}" for each in ASKS)], check=True, capture_output=True)
        with subprocess.Popen(
            [*palate, "collect", folder, "--port=0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = server.stdout.readline().split()[1] if server.stdout else ""
                alone = [each for _ in range(ALONE) for each in _taste(address, threading.Barrier(1))]
                together = threading.Barrier(TASTERS)
                with ThreadPoolExecutor(TASTERS) as pool:
                    crowd = [
                        each
                        for own in pool.map(_taste, [address] * TASTERS, [together] * TASTERS)
                        for each in own
                    ]
                peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
            finally:
                server.terminate()
        with Store(Path(folder)) as store:
            table = answers_table(store)
    answer, first, bare = (
        median(seconds for what, seconds in alone if what == name) for name in ("answer", "first", "bare")
    )
    waits = [seconds for what, seconds in crowd if what == "answer"]
    people = TASTERS + ALONE
    yield [
        ("Measure", "Result", "Target"),
        ("Rows given out, of one for each taster", f"{table['consumer'].nunique()} of {people}", "all"),
        ("Answers kept", f"{len(table):,} of {people * PRODUCTS:,}", "all"),
        (
            f"An answer among {TASTERS} at once: median, and 99th percentile",
            f"{median(waits):.2f} s, {quantiles(waits, n=100)[-1]:.2f} s",
            "",
        ),
        ("An answer by itself", f"{1000 * answer:.2f} ms", ""),
        ("Over the first page", f"{answer / first:.1f} times", "at most 3"),
        ("Over the server's bare *Not Found*", f"{answer / bare:.1f} times", "at most 3"),
        ("The server's peak memory", f"{int(peak) / 1024:.0f} MiB", "under 150"),
    ]


def _taste(address: str, start: threading.Barrier) -> list[tuple[str, float]]:
    """One taster who never pauses: the time of each request. Any error ends the benchmark."""
    parts, token, times = urlsplit(address), secrets.token_hex(16), []
    with closing(HTTPConnection(parts.netloc, timeout=60)) as connection:

        def ask(what: str, path: str, status: int, form: str | None = None) -> None:
            begun = perf_counter()
            connection.request("POST" if form else "GET", path, form and form.encode())
            response = connection.getresponse()
            response.read()
            times.append((what, perf_counter() - begun))
            if response.status != status:
                raise RuntimeError(f"A request for the {what} got the status {response.status}.")

        start.wait()
        ask("first", parts.path, 200)
        ask("seat", parts.path, 303, f"token={token}")
        for step in range(PRODUCTS):
            ask("sample", f"{parts.path}/{token}", 200)
            ask("answer", f"{parts.path}/{token}", 303, f"step={step}&{ANSWER}")
        ask("bare", "/", 404)
    return times
