"""Every command, report and page as a whole process, beside the latest release in the same run."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measures import Table
from palate.study.demos import yoghurt_study
from palate.study.simulator import simulate
from palate.study.study import Study

RELEASE, HERE = "536fc3d", Path(__file__).parents[1]
SIZES = {
    "5,000 × 100": (5000, 100, 10),
    "943 × 1,682": (943, 1682, 106),
    "20,000 × 1,000": (20_000, 1000, 14),
}
"""Consumers, products, and ratings by each."""
READ = "in/ratings.csv --products in/products.csv --consumers in/consumers.csv"
TO_DECK = (f"analyze {READ} --out out", "report out/study.palate --out deck.pptx")
ON_A_STUDY = (
    f"inspect {READ}",
    "report out/study.palate --out report.html",
    "report out/study.palate --out report.xlsx",
    "launch out/study.palate",
    "shares out/study.palate",
    "improve out/study.palate",
    "predict out/study.palate in/ratings.csv --out predicted.csv",
    "assign out/study.palate in/ratings.csv --out typed.csv",
    "power --difference 0.5 --like out/study.palate",
)
ON_NONE = (
    "difference --correct 19 --of 48 --test triangle",
    "plan --products 10 --consumers 100 --out plan",
    "simulate --out simulated",
)
PAGES = """
import palate, pytest
from tests.pages import conftest as pages
pages.no_components.__wrapped__(patch := pytest.MonkeyPatch()), pages.no_library.__wrapped__(patch)
app = pages.open_page.__wrapped__()("data", palate.load("out/study.palate"))
from ui.menu import MENU
for page in [page for group in MENU.values() for page in group]:
    tabs = [each.label for each in pages.rerun(app.switch_page(f"{page}.py")).tabs]
    if "More" in tabs:
        tabs[-1:] = pages.rerun(app, **{f"{page}_tab": "More"}).selectbox(f"{page}_tab_more").options
    for tab in tabs:
        pages.rerun(app, **{f"{page}_tab": tab})
"""
METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=sys.stderr, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""
"""A small process stands between, as a child's peak memory starts from that of its parent."""


def run() -> Iterator[Table]:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        subprocess.run(["git", "archive", "--output", work / "release.tar", RELEASE], cwd=HERE, check=True)
        shutil.unpack_archive(work / "release.tar", work / "release")
        studies = {"120 × 10": yoghurt_study()} | {
            name: simulate(people, seed=31, products=products, sessions=1, per_session=each).study
            for name, (people, products, each) in SIZES.items()
        }
        for number, (size, study) in enumerate(studies.items()):
            sides = [
                (root, _written(study, work / f"{number}-{root.name}")) for root in (work / "release", HERE)
            ]
            commands = [*ON_A_STUDY * (number < 2), *ON_NONE * (not number)]
            yield [
                (size, "Processor time", f"Over {RELEASE}", "Peak memory", f"Over {RELEASE}"),
                _row("`analyze`", sides, _palate(TO_DECK[0])),
                _row("`report`, deck", sides, _palate(TO_DECK[1])),
                *(_row(_name(command), sides, _palate(command)) for command in commands),
                *([_row("Every tab of every page", sides, ["-c", PAGES])] if number < 2 else []),
            ]


def _palate(command: str) -> list[str]:
    return ["-m", "palate.cli", *command.split()]


def _name(command: str) -> str:
    name = command.split()[0]
    return f"`{name}`" + f", {command.rpartition('.')[2]}" * (name == "report")


def _written(study: Study, folder: Path) -> Path:
    (folder / "in").mkdir(parents=True)
    study.ratings[["consumer", "product", *study.aspects]].to_csv(folder / "in/ratings.csv", index=False)
    study.description.to_csv(folder / "in/products.csv")
    study.consumers.to_csv(folder / "in/consumers.csv")
    return folder


def _row(name: str, sides: Sequence[tuple[Path, Path]], arguments: list[str]) -> list[str]:
    before, now = (np.array(_usage(root, folder, arguments)) for root, folder in sides)
    ratios = now / before
    return [name, f"{now[0]:.1f} s", f"{ratios[0]:.2f}", f"{now[1]:,.0f} MiB", f"{ratios[1]:.2f}"]


def _usage(root: Path, folder: Path, arguments: list[str]) -> tuple[float, float]:
    """The seconds of processor time, and the peak MiB, of one Python process."""
    paths = os.pathsep.join(map(str, (root / "core", root, root / "pages")))
    done = subprocess.run(
        [sys.executable, "-c", METER, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, memory = map(float, done.stdout.split())
    return seconds, memory
