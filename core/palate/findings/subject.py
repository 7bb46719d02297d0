"""What findings are drawn from."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.findings.choices import Choices, Trial
from palate.findings.finding import Lacking
from palate.memo import Memo, Remembering
from palate.models.fitted import Fitted
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.insights.comparison import Comparison

ROLES = ("competitors", "control", "designed")


@dataclass(frozen=True)
class Untasted:
    """What the user is trying out on Launch: the what-if, and a table of candidates, which counts by identity."""

    trial: Trial = field(default_factory=Trial)
    candidates: pd.DataFrame | None = field(default=None, compare=False)
    _identity: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_identity", id(self.candidates))


@dataclass(frozen=True)
class Subject(Remembering):
    """One aspect of a study, less its exclusions, and the analysis of it where there is one yet."""

    study: Study
    aspect: str
    fitted: Fitted | None = None
    choices: Choices = field(default_factory=Choices)
    comparisons: tuple["Comparison", ...] = ()
    untasted: Untasted = field(default_factory=Untasted)
    wave: Study | None = None

    @classmethod
    def of(cls, source: Study | Fitted, **given: Any) -> "Subject":
        """From the keywords of a call in Python: fields of `Choices`, and `ROLES` as `Study.stating` takes them."""
        roles = {name: given.pop(name) for name in ROLES if name in given}
        choices = Choices.of(given, ROLES)
        if isinstance(source, Study):
            return cls(source.stating(**roles), source.aspect(), None, choices)
        if (stated := source.source.stating(**roles)) is not source.source:
            source = replace(source, source=stated).prepared_as(source.training)
        return cls(source.study, source.aspect, source, choices)

    def choosing(self, **changes: Any) -> "Subject":
        return replace(self, choices=replace(self.choices, **changes))

    @property
    def memo(self) -> Memo:
        """A subject is made afresh for each view, so its findings are kept with what it is of."""
        return (self.fitted or self.study).memo

    @property
    def analysis(self) -> Fitted:
        if self.fitted is None:
            raise Lacking("This needs the analysis, which is not ready yet.")
        return self.fitted.grouped
