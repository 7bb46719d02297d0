"""The processor time of `palate analyze`, beside that of the latest release in the same run."""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measures import Table
from palate.study.everyday import everyday
from palate.study.simulator import simulate
from palate.study.study import Study

RELEASE, HERE = "a63c393", Path(__file__).parents[1]
REPEATS = 3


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


def _written(study: Study, folder: Path) -> Path:
    folder.mkdir()
    study.ratings.to_csv(folder / "ratings.csv", index=False)
    study.description.to_csv(folder / "products.csv")
    return folder


def _processor_time(root: Path, panel: Path, work: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    files = (panel.resolve() / "ratings.csv", "--products", panel.resolve() / "products.csv")
    with TemporaryDirectory(dir=work) as out:
        command = [sys.executable, "-m", "palate.cli", "analyze", *map(str, files), "--out", out]
        subprocess.run(
            command, env=os.environ | {"PYTHONPATH": str(root / "core")}, check=True, capture_output=True
        )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
