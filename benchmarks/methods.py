"""The methods without a winner: their speed, how often they claim what is not there, and their ellipses."""

import contextlib
import io
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import palate
from benchmarks.measures import Table
from palate.cli import main
from palate.insights.arrangements.statistics import arrangements
from palate.study import method_demos as demos

PEOPLE, NULL_STUDIES, MAPS = 100, 100, 60


def lots(people: int) -> pd.DataFrame:
    table = demos.cata(people)[["Person", "Product"]].replace(demos.NAMES[0], "Control")
    return table.assign(Difference=np.random.default_rng(0).integers(0, 8, len(table)))


TABLES: dict[str, Callable[..., pd.DataFrame]] = {"difference-from-control": lots}
TABLES |= {kind: table for kind, (_, table) in demos.TABLES.items()}
OVER_TIME = ("tds", "tcata", "time-intensity")


def _file(kind: str, people: int, folder: Path) -> Path:
    table = TABLES[kind](people, products=10) if kind in OVER_TIME else TABLES[kind](people)
    table.to_csv(path := folder / f"{people}.csv", index=False)
    return path


def _in_process(arguments: list[str]) -> float:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if main(arguments):
            raise RuntimeError(arguments)
    return time.process_time() - start


def _as_a_process(*arguments: str) -> float:
    """The median of five."""
    spent = [sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])]
    for _ in range(5):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        spent.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
    return float(np.median(np.diff(spent)))


def speed() -> Table:
    bare = _as_a_process("-c", "import pandas")
    rows: Table = [
        ("100 people", "`analyze`", "With 1,000 people", "As a process (target: 2 s)", "Over `import pandas`")
    ]
    for kind in TABLES:
        with tempfile.TemporaryDirectory() as name:
            usual, large = (
                ["analyze", str(_file(kind, people, Path(name))), "--kind", kind, "--out", f"{name}/out"]
                for people in (PEOPLE, 10 * PEOPLE)
            )
            _, once, tenfold = map(_in_process, (usual, usual, large))
            whole = _as_a_process("-m", "palate.cli", *usual)
        rows.append(
            (
                f"`{kind}`",
                f"{once:.2f} s",
                f"{tenfold / once:.1f} times",
                f"{whole:.1f} s",
                f"{whole / bare:.1f} times",
            )
        )
    return rows


def _without_differences(kind: str, seed: int) -> pd.DataFrame:
    """The demo's table, with each person's products under each other's names."""
    rng, table = np.random.default_rng([seed, 1]), TABLES[kind](seed=seed)
    if kind == "sorting":
        table = table.melt("Product", var_name="Person", value_name="Group")
    names, person = table["Product"].unique(), table["Person" if "Person" in table else "Consumer"]
    orders = rng.random((person.nunique(), len(names))).argsort(axis=1)
    return table.assign(Product=names[orders[pd.factorize(person)[0], pd.factorize(table["Product"])[0]]])


def false_claims() -> Table:
    rows: Table = [(f"{NULL_STUDIES} studies whose products do not differ", "Graded likely", "Graded shown")]
    for kind in demos.TABLES:
        studies = (
            palate.read_study(_without_differences(kind, seed), kind=kind) for seed in range(NULL_STUDIES)
        )
        topics = ("differences", "marks", "alike", "features", "longest")
        grades = [
            {each.grade for each in palate.answer(study).answers if each.topic in topics} for study in studies
        ]
        shown = sum("shown" in each for each in grades)
        rows.append((f"`{kind}`", str(sum(bool(each - {"unclear"}) for each in grades) - shown), str(shown)))
    return rows


def ellipses() -> Table:
    rows: Table = [("Ellipses", "Hold the place that 2,000 people give")]
    for kind, people in (("sorting", 30), ("napping", 15)):
        found = [
            arrangements(palate.read_study(TABLES[kind](size, seed)))
            for seed, size in enumerate([2000, *[people] * MAPS])
        ]
        truth, *maps = (each for each in found if each)
        held = []
        for each in maps:
            places, true = (one.places.to_numpy()[:, :2] for one in (each, truth))
            left, _, right = np.linalg.svd(true.T @ places)
            gaps = true @ left @ right * np.linalg.norm(places) / np.linalg.norm(true) - places
            for gap, ring in zip(gaps, each.outlines, strict=True):
                held.append(gap @ np.linalg.solve(2 * np.cov(ring[:-1].T, ddof=0), gap) < 1)
        rows.append((f"`{kind}`, {people} people", f"{np.mean(held):.0%}"))
    return rows


def run() -> Iterator[Table]:
    yield speed()
    yield false_claims()
    yield ellipses()
