"""A value off its scale never enters a result. A few are gaps, named by line; many are a question."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.notes import Remedy
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column
from palate.reading.table.worded_scales import Scale
from palate.reading.vocabulary import fold
from palate.study.evident_scale import GAP_CODES, are_few, off_scale

_TOPS = (5, 7, 9, 10, 15, 20, 100)
MOST_DESCRIBED = 3  # columns that one question describes
OWN_SCALE = 0.25  # with more of its scores off the other traits' scale, a trait has its own


@dataclass(frozen=True, eq=False)
class Strays:
    """The cells of one column that do not fit its scale.

    Attributes:
        scale: the stated scale that they lie off; None where the other scores reveal it.
        rescaled: they are whole sittings of varied scores, as if those were on another scale.
    """

    column: Column
    values: Floats
    cells: Mask
    scale: Scale | None = None
    rescaled: bool = False

    @property
    def found(self) -> list[str]:
        return [f"{value:g}" for value in np.unique(self.values[self.cells])]

    @property
    def few(self) -> bool:
        """Several scores in the box next above the top suggest a longer scale, however small their share."""
        runs_on = self.scale is not None and (self.values == self.scale[1] + 1).sum() >= 3
        return are_few(self.cells, self.values) and not runs_on and not self.rescaled

    def described(self, plan: TablePlan) -> str:
        rest = self.values[np.isfinite(self.values) & ~self.cells]
        low, high = self.scale or (rest.min(), rest.max())
        return (
            f'"{self.column.name}" holds {listing(self.found)} on {plan.table.where(self.column, self.cells)}, '
            f"{'off its scale of' if self.scale else 'while its other scores run from'} {low:g} to {high:g}."
        )


def outside(values: Floats, scale: Scale) -> Mask:
    return (values < scale[0]) | (values > scale[1])


def fill_sittings(values: Floats, cells: Mask, sittings: Ints) -> bool:
    """Whether the cells are varied scores that make up whole sittings, as neither codes nor typos do."""
    sizes = np.bincount(sittings, np.isfinite(values))
    whole = (np.bincount(sittings, cells) > 0.6 * sizes) & (sizes >= 3)
    return len(np.unique(values[cells])) > 3 and bool(whole[sittings[cells]].mean() > 0.8)


def answer_on(plan: TablePlan, column: Column) -> str | None:
    """What the user said of the column's values off the scale: `gap` or `keep`."""
    return {fold(name): how for name, how in plan.options.off_scale.items()}.get(fold(column.name))


def without_strays(plan: TablePlan, strays: list[Strays]) -> dict[Column, Floats]:
    """Each column's values, with a gap for each stray that the user did not ask to keep."""
    notes = plan.notes
    kept = [
        each
        for each in strays
        if answer_on(plan, each.column) == "keep" or (plan.verbatim and not each.scale)
    ]
    found = [each for each in strays if each.cells.any() and each not in kept]
    many = [each for each in found if not each.few and not answer_on(plan, each.column)]
    for each in found:
        if each not in many:
            count = int(each.cells.sum())
            notes.warn(
                f"{each.described(plan)} {'It was read as a gap' if count == 1 else 'They were read as gaps'}.",
                notes.remedy("Keep as typed", off_scale={each.column.name: "keep"}),
            )
    if many:
        names, count = [each.column.name for each in many], sum(int(each.cells.sum()) for each in many)
        hint = " Whole sittings seem to be on another scale." if any(each.rescaled for each in many) else ""
        notes.require(
            f"{_described(plan, many)}{hint} Should these {counted(count, 'value')} be left out as gaps?",
            notes.remedy("Yes, they are gaps", off_scale=dict.fromkeys(names, "gap")),
            _as_scores(plan, many),
        )
    return {e.column: e.values if e in kept else np.where(e.cells, np.nan, e.values) for e in strays}


def _as_scores(plan: TablePlan, strays: list[Strays]) -> Remedy:
    """A stated scale is widened to hold its strays, so that an evident code beside them is still a gap."""
    scales, kept = {}, {}
    for each in strays:
        plausible = each.values[each.cells & ~off_scale(each.values)]
        if each.scale and len(plausible) and plan.roles[each.column] == Role.RATING:
            low, high = min(each.scale[0], np.floor(plausible.min())), max(each.scale[1], plausible.max())
            scales[each.column.name] = low, next((top for top in _TOPS if top >= high), high)
        else:
            kept[each.column.name] = "keep"
    if len(strays) == len(scales) == 1:
        label = "No, the scale is {:g} to {:g}".format(*next(iter(scales.values())))
    else:
        label = "No, they are scores"
    ends = [f"{name}={low:g}-{high:g}" for name, (low, high) in scales.items()]
    return plan.notes.remedy(label, **{k: v for k, v in {"scale": ends, "off_scale": kept}.items() if v})


def ask_about_codes(plan: TablePlan, doubts: list[Strays], blocking: bool = True) -> None:
    """Values that could be scores, but look like a code for no answer."""
    doubts = [each for each in doubts if each.cells.any() and answer_on(plan, each.column) != "keep"]
    if not doubts:
        return
    marks = [f"{each.column.name}={code}" for each in doubts for code in each.found]
    codes = list(dict.fromkeys(code for each in doubts for code in each.found))
    (plan.notes.require if blocking else plan.notes.ask)(
        f'{_described(plan, doubts)} Is {" or ".join(codes)} a code for "not tasted" or "no answer"?',
        plan.notes.remedy("Yes, it is a gap", missing=marks),
        confirm=("No, it is a score", f"score:{marks[0]}"),
    )


def _described(plan: TablePlan, strays: list[Strays]) -> str:
    others = [each.column.name for each in strays[MOST_DESCRIBED:]]
    sentences = [each.described(plan) for each in strays[:MOST_DESCRIBED]]
    return " ".join([*sentences, *([f"It is the same in {listing(others)}."] if others else [])])


def among_traits(scores: Mapping[Column, Floats], stated: Mapping[Column, Scale | None]) -> list[Strays]:
    """A trained panel's traits share one scale, so a trait that is mostly near 0 keeps its few high scores."""
    shared = off_scale(np.array(list(scores.values())), intensities=True)
    strays = []
    for (column, values), off in zip(scores.items(), shared, strict=True):
        own, coded = off_scale(values, intensities=True), np.isin(np.abs(values), GAP_CODES)
        if scale := stated[column]:
            strays.append(Strays(column, values, outside(values, scale), scale))
        elif (off & ~coded & (values >= 0)).sum() > OWN_SCALE * np.isfinite(values).sum():
            strays.append(Strays(column, values, own))
        else:
            cells = off | (own & coded)
            strays.append(Strays(column, values, cells & (cells.sum() < np.isfinite(values).sum())))
    return strays
