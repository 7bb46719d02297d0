"""How long people wait, in the browser and on the command line, beside the first release in the same run."""

import os
import resource
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.measures import Table
from palate.study.everyday import everyday
from palate.study.simulator import simulate
from palate.study.study import Study

RELEASE, HERE = "5ce2111", Path(__file__).parents[1]
PAGES = ("Segments", "Map", "Profiles", "Launch")
REPEATS, VISITS = 5, 2
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
FINDING = "[data-testid=stMain] h5"
AT_REST = """title => document.title.startsWith(title)
    && document.querySelector('[data-testid=stMain] h2')?.innerText.startsWith(title)
    && document.querySelector('[data-testid=stMain] h5')
    && !document.querySelector('[data-test-script-state=running], [data-stale=true], [data-testid=stProgress]')"""


def run(folder: Path | None) -> Iterator[Table]:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        subprocess.run(["git", "archive", "--output", work / "release.tar", RELEASE], cwd=HERE, check=True)
        shutil.unpack_archive(work / "release.tar", work / "release")
        roots = (work / "release", HERE)
        panels = {
            "Everyday size": _written(everyday(segments=2).study, work / "everyday"),
            **({"coffee_cotter": folder / "coffee_cotter"} if folder else {}),
            "Beef size": _written(simulate().study, work / "beef"),
        }
        table: Table = [("Processor time of `palate analyze`", RELEASE, "Now", "Ratio (target: at most 1)")]
        for name, panel in panels.items():
            trials = [[_processor_time(root, panel, work) for root in roots] for _ in range(REPEATS)]
            before, now = map(min, zip(*trials, strict=True))
            table.append((name, f"{before:.1f} s", f"{now:.1f} s", f"{now / before:.2f}"))
        yield table
        table = [
            (
                "In the browser",
                "First finding (target: a third)",
                "Revisited page over its first time (a fifth)",
            )
        ]
        for name, panel in panels.items():
            visits = [[_visit(root, panel) for root in roots] for _ in range(VISITS)]
            before, now, first, again = (
                median(each[root][figure] for each in visits)
                for root, figure in ((0, 0), (1, 0), (1, 1), (1, 2))
            )
            table.append(
                (
                    name,
                    f"{now / before:.2f} ({now:.1f} s against {before:.1f} s)",
                    f"{again / first:.2f} ({again:.2f} s against {first:.2f} s)",
                )
            )
        yield table


def _written(study: Study, folder: Path) -> Path:
    folder.mkdir()
    study.ratings.to_csv(folder / "ratings.csv", index=False)
    study.description.to_csv(folder / "products.csv")
    return folder


def _start(root: Path, home: Path, *arguments: object) -> subprocess.Popen[bytes]:
    settings = {
        "PYTHONPATH": str(root / "core"),
        "XDG_DATA_HOME": str(home),
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    command = [sys.executable, "-m", "palate.cli", *map(str, arguments)]
    silence = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=home, env=os.environ | settings, stdout=silence, stderr=silence)


def _processor_time(root: Path, panel: Path, work: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    files = (panel.resolve() / "ratings.csv", "--products", panel.resolve() / "products.csv")
    if _start(root, work, "analyze", *files, "--out", "results").wait():
        raise RuntimeError(f"palate analyze failed on {panel}.")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


@contextmanager
def _dashboard(root: Path) -> Iterator[Page]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        library = ("--library", home) if root == HERE else ()
        server = _start(root, Path(home), "app", "--port", port, *library)
        try:
            while server.poll() is None and not _listening(port):
                time.sleep(0.1)
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}")
            yield page
        finally:
            server.terminate()
            server.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _visit(root: Path, panel: Path) -> tuple[float, float, float]:
    """Seconds from Analyse to the first finding; and the mean time of a page, on a first visit and a second."""
    with _dashboard(root) as page:
        for table in ("ratings", "products"):
            picker = page.locator(f".st-key-upload_{table} input[type=file]")
            picker.set_input_files(panel / f"{table}.csv")
            picker.wait_for(state="detached")
            page.wait_for_function(AT_REST, arg="Data")
        page.wait_for_timeout(1000)
        start = time.perf_counter()
        page.get_by_role("button", name="Analyse").click()
        page.locator(
            FINDING, has_not_text="consumers gave"
        ).first.wait_for()  # not the Data page's own sentence
        finding = time.perf_counter() - start
        page.wait_for_function(AT_REST, arg="Overview")
        first, again = (sum(_turn(page, title) for title in PAGES) / len(PAGES) for _ in range(2))
    return finding, first, again


def _turn(page: Page, title: str) -> float:
    page.wait_for_timeout(1000)
    start = time.perf_counter()
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).dispatch_event("click")
    page.wait_for_function(AT_REST, arg=title)
    return time.perf_counter() - start
