"""Labelled curves, such as spectra or time-intensity records, to be classified."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from palate.kinds.kind import Kind, Outputs
from palate.reading.corrections import OF_ANY_TABLE, Role
from palate.reading.curves.columns import CurveTable, holds_curves
from palate.reading.curves.layouts import read_long, read_wide
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.study.questionnaire import LeftOut, Measure, Questionnaire

if TYPE_CHECKING:
    from palate.intervals.classification import Classification
    from palate.intervals.curves import Curves


@dataclass(frozen=True, eq=False)
class CurveSet:
    """What a file of curves holds. The notes of `curves` are the reading's too."""

    curves: "Curves"
    questionnaire: Questionnaire
    left_out: tuple[LeftOut, ...]


class CurveKind(Kind):
    name, title, page = "curves", "a set of curves", "curves"
    takes = OF_ANY_TABLE | {"layout", "trim_zeros"}
    tables = ("accuracy",)

    def by_headings(self, plan: TablePlan) -> bool:
        return not plan.options.layout and holds_curves(plan)

    def read(self, reading: Reading) -> CurveSet:
        from palate.intervals.curves import closing_zeros, make_curves

        plan = _one_headed_sheet(reading)
        table = CurveTable.of(plan, reading.training)
        values, classes = read_long(table) if table.is_long else read_wide(table)
        if spare := [grid for grid in reading.spare() if not plan.options.sheet]:
            plan.notes.warn(
                f"The workbook has {len(spare) + 1} sheets, and only this one was read.",
                plan.notes.control("sheet"),
            )
        if reading.corrections.trim_zeros:
            values = values.mask(closing_zeros(values.to_numpy()))
        curves, left_out = make_curves(values, classes, plan.notes.source), reading.finish()
        notes = [note.sentence for note in reading.notes if note.text]
        measures = {Role.LABEL: Measure.LABEL, Role.TIME: Measure.TIME, Role.VALUE: Measure.INTENSITY}
        entries = [plan.question(c, c.name, measures[role]) for role in measures for c in plan.having(role)]
        heading = next((column.heading for column in plan.having(Role.LABEL)), None)
        curves = replace(
            curves, notes=(*notes, *curves.notes), label_heading=heading, impersonal=table.impersonal()
        )
        return CurveSet(curves, Questionnaire(tuple(entries)), left_out)

    def inspect(self, content: CurveSet, aspect: str | None) -> dict[str, Any]:
        curves = content.curves
        return {
            "curves": len(curves.values),
            "points": curves.values.shape[1],
            "classes": list(curves.classes.dropna().unique()),
            "questionnaire": content.questionnaire,
            "left_out": content.left_out,
            "warnings": list(curves.notes),
        }

    def results(self, content: CurveSet) -> Outputs:
        from palate.intervals.classification import classify_curves
        from palate.intervals.kept import KeptCurves, kept_file

        found = classify_curves(content.curves)
        kept = KeptCurves(kept_file(content.curves, "curves.csv"), classified=True)
        return Outputs(
            summary_of(found), {"accuracy": found.accuracy.reset_index()}, [found.finding], {"curves": kept}
        )


def _one_headed_sheet(reading: Reading) -> TablePlan:
    """Sheets of the same form may be the training and the test curves. Times as headings may look like data."""
    plan = reading.plans["ratings"]
    grids = reading.grids["ratings"] if plan.options.sheet else reading.books["ratings"][:1]
    if grids != reading.grids["ratings"]:
        reading.restart("ratings")
        plan = reading.start("ratings", grids)
    if not plan.table.header_line and plan.options.header_line is None:
        reading.restart("ratings")
        reading.corrections = reading.corrections.changed(header_line=int(plan.table.lines[0]))
        plan = reading.start("ratings", grids)
    return plan


def summary_of(result: "Classification") -> dict[str, Any]:
    """What `palate curves --json` prints. `accuracy` is null without labelled test curves."""
    import json

    chosen = result.accuracy.iloc[0]
    tables = {"methods": result.accuracy, "predictions": result.predictions}
    return {
        "accuracy": None if result.cross_validated else chosen["accuracy"],
        "accuracy_interval": None if result.cross_validated else [chosen["low"], chosen["high"]],
        "cuts": result.cuts,
        "finding": result.finding,
        "cross_validated": result.cross_validated,
        **{name: json.loads(table.reset_index().to_json(orient="records")) for name, table in tables.items()},
        "warnings": result.notes,
    }
