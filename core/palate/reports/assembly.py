"""The placed findings, gathered into a report."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from palate.analysis import Analysis
from palate.findings.places import PLACES, Part
from palate.findings.subject import Subject
from palate.insights.cautions import cautions, reading_warnings
from palate.insights.choices import Choices
from palate.insights.comparison.cross_validation import Comparison
from palate.reports.about import about, methods, subtitle
from palate.reports.description import Report


def describe(
    analysis: Analysis,
    size: int = 2,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    comparisons: Sequence[Comparison] = (),
    title: str = "",
) -> Report:
    """`size`, `include` and `exclude` are those of `best_range`. Comparisons of models join the workbook."""
    choices = Choices(size, tuple(include), tuple(exclude), title)
    return report_on(Subject(analysis.study, analysis.aspect, analysis, choices, tuple(comparisons)))


def report_on(subject: Subject) -> Report:
    sections, analysis = [], subject.analysis
    appendix: dict[str, pd.DataFrame] = {}
    for place in PLACES:
        for found in place.findings(subject) if place.part != Part.NOWHERE else ():
            if place.part == Part.WORKBOOK:
                appendix |= found.tables
            else:
                points = [*found.cautions, *found.points]
                sections.append(
                    replace(found, points=points, cautions=(), headline=place.part == Part.SUMMARY)
                )
            appendix |= found.details
    return Report(
        subject.choices.title.strip() or default_title(subject.study.name),
        subtitle(analysis),
        sections,
        {name: table for name, table in appendix.items() if len(table)},
        [*cautions(analysis), *reading_warnings(subject.study)],
        about(analysis),
        methods(analysis),
    )


def default_title(name: str) -> str:
    """A file's name as a heading."""
    words = name.replace("_", " ").strip() or name
    return words[:1].upper() + words[1:]
