"""What a finding says, whatever form it takes. All text here is plain; each form escapes it in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import drawn
from palate.charts.shapes import Bars, Scatter
from palate.findings import notebook


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """One answer: a tab of a page, a slide, or a part of the web report.

    Attributes:
        finding: the answer, in one sentence.
        points: sentences that support it. `notes` say how to read it, and `cautions` what could mislead.
        figure, sketch: its picture as a live chart, and as one that PowerPoint can edit. A sketch alone is both,
            and its caption leads the notes.
        tables: by name. A slide without a sketch shows the first.
        headline: it also stands in a report's summary.
        details: tables too long to read. A page folds them away, and of reports only the workbook has them.
        telling: False where it tells no more than chance, or another finding, does. Of reports, only the workbook
            then has it.
    """

    topic: str
    finding: str
    points: Sequence[str] = ()
    notes: Sequence[str] = ()
    figure: Callable[[], go.Figure] | None = None
    sketch: Bars | Scatter | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    headline: bool = False
    cautions: Sequence[str] = ()
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    telling: bool = True

    def __post_init__(self) -> None:
        if self.sketch and not self.figure:
            object.__setattr__(self, "figure", partial(drawn, self.sketch))
            object.__setattr__(self, "notes", non_empty(self.sketch.caption, *self.notes))

    def __repr__(self) -> str:
        return "\n- ".join([f"{self.topic}: {self.finding}", *self.cautions, *self.points])

    def _repr_html_(self) -> str:
        return notebook.html("finding", self, notebook.MOST_ROWS)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if self.figure:
            display(self.figure())


class Lacking(Exception):
    """A finding needs something that the study lacks. The message says what, and `page` is where it is given."""

    def __init__(self, message: str, page: str | None = None) -> None:
        super().__init__(message)
        self.page = page


def needs(present: object, otherwise: str, page: str | None = None) -> None:
    if not present:
        raise Lacking(otherwise, page)


def non_empty(*sentences: str | None) -> list[str]:
    """Keep the sentences that are neither None nor empty."""
    return [sentence for sentence in sentences if sentence]
