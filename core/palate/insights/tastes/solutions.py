"""Two to five groups side by side. Each is a cut through the same fitted tastes, scored on the same hidden pairs."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from palate.errors import InputError
from palate.insights.tastes.certainty import groups_gain
from palate.insights.tastes.names import with_names
from palate.models.fitted import Fitted
from palate.models.regrouping import with_groups
from palate.models.training import MOST_SOLUTIONS
from palate.threads import one_thread

COLUMNS = ["groups", "group", "share", "stability", "gain"]


@dataclass(frozen=True, eq=False)
class Solutions:
    """`fits` are by their number of groups. `recommended` is Palate's own choice, which may be 1."""

    fits: dict[int, Fitted]
    recommended: int

    @property
    def table(self) -> pd.DataFrame:
        """`COLUMNS`, a row for each group: its share from 0 to 1, and the solution's gain in points of pair error."""
        rows = [
            (count, name, share, stability, groups_gain(fit).percent)
            for count, fit in self.fits.items()
            for name, share, stability in zip(
                fit.names,
                fit.shares,
                fit.segmentation.stability,
                strict=True,
            )
        ]
        return pd.DataFrame(rows, columns=COLUMNS)


def solutions(fitted: Fitted, named: bool = True) -> Solutions:
    """Cut the pooled model's tastes into each number of groups that they allow. A cluster tree has none.

    Args:
        named: name the groups that are not in use for what sets them apart, which takes longer than numbering them.
    """
    current, fits = fitted.grouped, {}
    if fitted.settings.method != "pooled":
        return Solutions({}, current.n_segments)
    with one_thread():
        for count in range(2, MOST_SOLUTIONS + 1):
            with suppress(InputError):
                own = current if count == current.n_segments else with_groups(current, count)
                fits[count] = (with_names(own) if named else own).grouped
        default = current if fitted.settings.segments is None else with_groups(current, None).grouped
    return Solutions(fits, default.n_segments)
