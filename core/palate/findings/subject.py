"""What findings are drawn from, and the statistics that several of them share."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from palate.findings.choices import Choices, Trial
from palate.findings.finding import Lacking
from palate.models.fitted import Fitted
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.insights.comparison import Comparison

REMEMBERED = 200
T = TypeVar("T")


class Memo:
    """Calls a function once for given arguments. Tables and other unhashables count by identity."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._results: OrderedDict[tuple[Any, ...], tuple[Any, Any]] = OrderedDict()

    def __call__(self, work: Callable[..., T], *arguments: Any) -> T:
        key = (work, *(id(each) if type(each).__hash__ is None else each for each in arguments))
        with self._lock:
            known = self._results.pop(key, None)
        known = known or (work(*arguments), arguments)  # holding the arguments keeps their ids from reuse
        with self._lock:
            self._results[key] = known
            while len(self._results) > REMEMBERED:
                self._results.popitem(last=False)
        return known[0]


@dataclass(frozen=True)
class Untasted:
    """What the user is trying out on Launch: the what-if, and a table of candidates, which counts by identity."""

    trial: Trial = field(default_factory=Trial)
    candidates: pd.DataFrame | None = field(default=None, compare=False)
    _identity: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_identity", id(self.candidates))


@dataclass(frozen=True)
class Subject:
    """One aspect of a study, less its exclusions, and the analysis of it where there is one yet."""

    study: Study
    aspect: str
    fitted: Fitted | None = None
    choices: Choices = field(default_factory=Choices)
    comparisons: tuple["Comparison", ...] = ()
    once: Memo = field(default_factory=Memo)
    untasted: Untasted = field(default_factory=Untasted)
    wave: Study | None = None

    @property
    def analysis(self) -> Fitted:
        if self.fitted is None:
            raise Lacking("This needs the analysis, which is not ready yet.")
        return self.fitted.grouped
