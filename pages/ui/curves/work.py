"""The Curves page's files, settings and results, kept in the workspace, and the jobs that make the results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from palate.errors import InputError
from palate.intervals.classification import Classification, classify_curves
from palate.intervals.classifier import DEFAULTS, Method
from palate.intervals.curves import Curves
from palate.intervals.demo import demo_curves
from palate.intervals.experiments import Experiments, run_experiments
from palate.intervals.kept import AS_KEPT, KeptCurves, kept_file
from palate.kinds.reader import read_curves
from palate.progress import Progress
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from ui.state import jobs
from ui.state.registry import cached, current

CLASSIFYING, COMPARING = "curves", "curve_experiments"
REMEMBERED = 4


@dataclass(frozen=True)
class CurveFile:
    source: Source
    options: Corrections

    def read(self, training: "CurveFile | None" = None) -> Curves:
        """`training` is for a file of test or new curves, and says what a label is."""
        return cached(_read, self, training)


def _read(file: CurveFile, training: CurveFile | None) -> Curves:
    known = None
    with suppress(InputError):  # its own card says why it cannot be read
        known = training.read() if training else None
    return read_curves(file.source, file.options, known)


@dataclass(frozen=True)
class CurveFiles:
    train: CurveFile | None = None
    test: CurveFile | None = None
    demo: bool = False

    def read(self) -> tuple[Curves, Curves | None]:
        if self.train is None:
            return cached(demo_curves)
        return self.train.read(), self.test.read(self.train) if self.test else None

    def kept(self) -> tuple[Source | None, Source | None]:
        train, test = self.train, self.test
        return (
            kept_file(train.read(), train.source.name) if train else None,
            kept_file(test.read(train), test.source.name) if test else None,
        )


@dataclass(eq=False)
class CurveWork:
    """Results are filed under what they were made from, so none is ever shown for other files or settings,
    and taking back a wrong upload brings the earlier ones back."""

    inputs: CurveFiles = field(default_factory=CurveFiles)
    settings: Method = DEFAULTS
    results: dict[tuple[CurveFiles, Method], Classification] = field(default_factory=dict)
    comparisons: dict[CurveFiles, Experiments] = field(default_factory=dict)

    @classmethod
    def restored(cls, kept: KeptCurves) -> "CurveWork":
        """Its results are worked out again, in the background."""
        train, test = (CurveFile(each, AS_KEPT) if each else None for each in (kept.train, kept.test))
        work = cls(CurveFiles(train, test, kept.demo), kept.settings)
        if kept.classified:
            work._classify()
        if kept.draws:
            work._compare(kept.draws, kept.compared_with)
        return work

    @property
    def result(self) -> Classification | None:
        return self.results.get((self.inputs, self.settings))

    @property
    def experiments(self) -> Experiments | None:
        return self.comparisons.get(self.inputs)

    def use(self, inputs: CurveFiles) -> None:
        jobs.cancel(CLASSIFYING)
        jobs.cancel(COMPARING)
        self.inputs = inputs
        with suppress(
            InputError
        ):  # the page says why a file cannot be read, and the last good one stays kept
            train, test = inputs.kept()
            current().keep_curves(
                KeptCurves(train, test, inputs.demo, self.settings, self.result is not None)
            )

    def open_demo(self) -> None:
        self.use(CurveFiles(demo=True))
        self.classify()

    def open_table(self, table: pd.DataFrame) -> None:
        """A study's own curves, with their `curve` and `label`."""
        source = Source("curves of this study.csv", table.to_csv(index=False, lineterminator="\n").encode())
        self.use(CurveFiles(CurveFile(source, AS_KEPT)))
        self.classify()

    def classify(self, settings: Method | None = None) -> None:
        jobs.cancel(CLASSIFYING)
        self.settings = settings or self.settings
        _keep(settings=self.settings, classified=True)
        self._classify()

    def compare(self, draws: int) -> None:
        _keep(draws=draws, compared_with=self.settings)
        self._compare(draws, self.settings)

    def _classify(self) -> None:
        if self.result is None:
            task = partial(classify_curves, *self.inputs.read(), self.settings)
            _start(CLASSIFYING, task, self.results, (self.inputs, self.settings))

    def _compare(self, draws: int, base: Method) -> None:
        task = partial(run_experiments, *self.inputs.read(), draws, base=base)
        _start(COMPARING, task, self.comparisons, self.inputs)


def curve_work() -> CurveWork:
    workspace = current()
    if "curves" not in workspace.kept:
        workspace.kept["curves"] = CurveWork()  # stands, should the kept curves be refused
        if workspace.curves:
            workspace.kept["curves"] = CurveWork.restored(workspace.curves)
    work: CurveWork = workspace.kept["curves"]
    return work


def _keep(**changes: Any) -> None:
    if kept := current().curves:
        current().keep_curves(replace(kept, **changes))


def _start(kind: str, task: Callable[..., Any], shelf: dict[Any, Any], key: object) -> None:
    def work(progress: Progress) -> None:
        shelf[key] = task(progress=progress)
        for old in list(shelf)[:-REMEMBERED]:
            shelf.pop(old, None)

    jobs.start(kind, work)
