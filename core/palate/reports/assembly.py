"""The placed findings, gathered into a report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from palate import __version__
from palate.analysis import Analysis
from palate.errors import InputError, counted
from palate.findings.finding import WHAT, Finding, non_empty
from palate.findings.grades import MEANING
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights import sample as questionnaire
from palate.insights.cautions import cautions, reading_warnings, weighting
from palate.insights.comparison import report as comparison
from palate.insights.comparison.cross_validation import Comparison
from palate.insights.difference import report as difference
from palate.insights.difference.statistics import DifferenceTest
from palate.insights.league import parity as league
from palate.insights.newcomers.report import WAVE
from palate.insights.tastes import report as tastes
from palate.kinds.findings import answers, kind_in, places_of
from palate.kinds.outputs import check_choices
from palate.kinds.places import Part
from palate.reports.about import SIMULATED, about, about_data, direction, methods, subtitle
from palate.reports.description import Line, Report
from palate.study.exclusions import Exclusions
from palate.study.study import Study

MOST_BOLD = 100
WEIGHING = (tastes.market, comparison.trust)
"""These weigh the evidence, which is for the analyst."""


def describe(
    analysis: Analysis | Study,
    size: int | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    comparisons: Sequence[Comparison] = (),
    title: str = "",
    **choices: Any,
) -> Report:
    """Gather the findings into a report.

    Args:
        analysis: or, for a test that needs no fit, the study itself.
        size, include, exclude: of the range, and the products forced in and out. Without a size, Palate picks.
        comparisons: of models; they join the workbook.
        **choices: further fields of `Choices`, such as `benchmark="Control"`, or `competitors`, `control` and
            `designed`.

    Returns:
        What `to_html`, `to_xlsx` and `to_pptx` write.
    """
    subject = Subject.of(analysis, size=size, include=include, exclude=exclude, title=title, **choices)
    check_choices(subject)
    return report_on(replace(subject, comparisons=tuple(comparisons)))


def report_on(subject: Subject, exclusions: Exclusions | None = None) -> Report:
    """`exclusions` are stated for a small test, which has no analysis to take them from."""
    warnings, remarks = non_empty(weighting(subject.study)), reading_warnings(subject.study)
    if not (kind := kind_in(subject)).needs_fit:
        exclusions = subject.fitted.settings.exclusions if subject.fitted else exclusions
        made = about_data(subject.study, subject.aspect, exclusions) | {"Version": f"Palate {__version__}"}
        how = kind.methods
    elif subject.fitted is None:
        raise InputError("A report on a full panel needs its analysis. Analyse the study first.")
    else:
        analysis = subject.analysis
        warnings, made, how = cautions(analysis), about(analysis), methods(analysis)
    sections, warned = [], set[str]()  # a caution stands with the first finding that it concerns
    appendix: dict[str, pd.DataFrame] = {}
    for place in places_of(subject):
        for found in place.findings(subject):
            if place.part == Part.WORKBOOK or not found.telling:
                appendix |= found.tables
                remarks += (
                    [found.finding]
                    if place.page == "panel" or place.describe in WEIGHING or not found.telling
                    else []
                )
            else:
                points = [*(each for each in found.cautions if each not in warned), *found.points]
                warned.update(found.cautions)
                sections.append(
                    replace(found, points=points, cautions=(), headline=place.part == Part.SUMMARY)
                )
            appendix |= found.details
    return Report(
        subject.choices.title.strip() or default_title(subject.study.name),
        subtitle(subject),
        sections,
        {
            name: table
            for name, table in (appendix | questionnaire.questionnaire_tables(subject.study)).items()
            if len(table)
        },
        warnings,
        made,
        f"{direction(subject.study, subject.aspect)} {how}".lstrip(),
        _answers(subject, sections) if kind.cards else (),
        MEANING * kind.cards,
        remarks,
        subject.choices.objective,
        subject.choices.omitted,
        [name for name in map(named, subject.study.products.index[:MOST_BOLD]) if len(name) > 1],
    )


def difference_report(tests: Sequence[DifferenceTest], title: str = "") -> Report:
    """One page on each comparison of a difference test."""
    found, about = list(map(difference.difference, tests)), {"Version": f"Palate {__version__}"}
    tried = f"{counted(sum(test.of for test in tests), 'answer')}. {SIMULATED * tests[0].simulated}".strip()
    topic = found[0].topic if len(found) == 1 else "Difference tests"
    return Report(title or topic, tried, found, {}, [], about, difference.METHODS)


def _answers(subject: Subject, sections: Sequence[Finding]) -> list[Line]:
    """The Overview's, with what to make first. One that only asks for more data is not for a client."""
    found = sorted(answers(subject), key=lambda answer: answer.question != WHAT)
    # Which assessor is out of line is a remark for the analyst, so the panel's agreement stands for that answer.
    found = [
        replace(each, sentence=each.points[0], points=each.points[1:])
        if each.topic == "panel" and each.points
        else each
        for each in found
    ]
    lines = [
        Line(each.question, each.sentence, each.grade if each.graded else None, each.points, each.badge)
        for each in found
        if each.answered
    ]
    return lines + [
        Line(each.topic, each.finding) for each in sections if each.topic in (league.AGAINST, WAVE)
    ]


def default_title(name: str) -> str:
    """A file's name as a heading."""
    words = name.replace("_", " ").strip() or name
    return words[:1].upper() + words[1:]
