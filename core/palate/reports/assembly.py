"""The placed findings, gathered into a report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from palate import __version__
from palate.analysis import Analysis
from palate.errors import InputError, counted
from palate.findings.finding import WHAT, Finding, non_empty
from palate.findings.grades import MEANING
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights import sample, sources
from palate.insights.cautions import cautions, reading_warnings, weighting
from palate.insights.comparison import report as comparison
from palate.insights.comparison.cross_validation import Comparison
from palate.insights.difference import report as difference
from palate.insights.difference.statistics import DifferenceTest
from palate.insights.league import parity
from palate.insights.newcomers.report import WAVE
from palate.insights.tastes import report as tastes
from palate.kinds.findings import answers, kind_in, places_of
from palate.kinds.outputs import check_choices
from palate.kinds.places import STORY, Part, has_standard
from palate.models.fitted import Fitted
from palate.models.settings import SETTINGS
from palate.reports.description import Report, Takeaway
from palate.study.exclusions import Exclusions
from palate.study.questionnaire import in_brief
from palate.study.study import Study
from palate.threads import one_thread

MOST_BOLD, MOST_TOLD = 100, 10
"""With the cover and the decision, a story has at most twelve slides."""
WEIGHING = (tastes.market, comparison.trust)
"""These weigh the evidence, which is for the analyst."""
SIMULATED = "Simulated data: no real people tasted these products."
SETTING_NAMES = {name: each.label.lower() for name, each in SETTINGS.items() if name != "seed"}
SEGMENTS_FROM = {
    "pooled": (
        "Segments are claimed only if they fit people left out of the fit better than one smooth spread of "
        "tastes, and stand apart."
    ),
    "tree": (
        "A tree splits people by how alike their own rankers are, and a split is kept only if it recurs in other "
        "parts of the panel."
    ),
}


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


@one_thread()
def report_on(subject: Subject, exclusions: Exclusions | None = None) -> Report:
    """`exclusions` are stated for a small test, which has no analysis to take them from."""
    warnings = non_empty(weighting(subject.study))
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
    topics: dict[str, str] = {}
    for place in [place for place in places_of(subject) if place.part != Part.WORKBOOK]:
        for found in [found for found in place.findings(subject) if found.telling]:
            points = [*(each for each in found.cautions if each not in warned), *found.points]
            warned.update(found.cautions)
            sections.append(replace(found, points=points, cautions=(), headline=place.part == Part.SUMMARY))
            if not found.aside:
                topics.setdefault(place.tab, found.topic)
    return Report(
        subject.choices.title.strip() or default_title(subject.study.name),
        subtitle(subject),
        sections,
        warnings,
        made,
        f"{direction(subject.study, subject.aspect)} {how}".lstrip(),
        _answers(subject, sections) if kind.cards else (),
        MEANING * kind.cards,
        partial(_working, subject),
        subject.choices.objective,
        subject.choices.omitted,
        [name for name in map(named, subject.study.products.index[:MOST_BOLD]) if len(name) > 1],
        _story(topics, bool(subject.aspect)),
    ).moving(subject.choices.story, subject.choices.appendix)


def _story(topics: dict[str, str], of_liking: bool) -> list[str]:
    """`topics` are by tab. A story that is too long loses the slides before its last."""
    told = list(topics.values())
    if of_liking:
        told = [topics[tabs[0]] for each in STORY if (tabs := [tab for tab in each if tab in topics])]
    return told if len(told) <= MOST_TOLD else [*told[: MOST_TOLD - 1], told[-1]]


@one_thread()
def _working(subject: Subject) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The tables and the remarks that only the workbook has."""
    tables, remarks = dict[str, pd.DataFrame](), list(reading_warnings(subject.study))
    for place in places_of(subject):
        for found in place.findings(subject):
            if place.part == Part.WORKBOOK or not found.telling:
                tables |= found.tables
                if place.page == "panel" or place.describe in WEIGHING or not found.telling:
                    remarks.append(found.finding)
            tables |= found.details
    tables |= sample.questionnaire_tables(subject.study)
    return {name: table for name, table in tables.items() if len(table)}, remarks


def difference_report(tests: Sequence[DifferenceTest], title: str = "") -> Report:
    """One page on each comparison of a difference test."""
    found, about = list(map(difference.difference, tests)), {"Version": f"Palate {__version__}"}
    tried = f"{counted(sum(test.of for test in tests), 'answer')}. {SIMULATED * tests[0].simulated}".strip()
    topic = found[0].topic if len(found) == 1 else "Difference tests"
    return Report(title or topic, tried, found, [], about, difference.METHODS)


def _answers(subject: Subject, sections: Sequence[Finding]) -> list[Takeaway]:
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
        Takeaway(
            each.question,
            each.sentence,
            each.grade if each.graded else None,
            each.points,
            each.badge,
            each.gist,
        )
        for each in found
        if each.answered
    ]
    further = (WAVE,) if has_standard(subject) else (parity.AGAINST, WAVE)
    return lines + [Takeaway(each.topic, each.finding) for each in sections if each.topic in further]


def default_title(name: str) -> str:
    """A file's name as a heading."""
    words = name.replace("_", " ").strip() or name
    return words[:1].upper() + words[1:]


def subtitle(subject: Subject) -> str:
    sentence = kind_in(subject).tested(subject.study, subject.aspect)
    return f"{sentence} {SIMULATED}" if subject.study.simulated else sentence


def direction(study: Study, aspect: str) -> str:
    """A sentence of the methods, where the best end of the scale is the low one or was only assumed."""
    if study.descriptive or not (question := study.question(aspect)).best:
        return ""
    if question.direction_is_assumed:
        end = "lower" if question.best == "low" else "higher"
        return f"Nothing in the file says which end of {aspect} is best: {end} numbers were assumed to mean liked more."
    turned = question.best == "low" and not question.ranks
    return f"In the file, the lowest number of {aspect} is the best; here its scale is turned round." * turned


def about_data(study: Study, aspect: str, exclusions: Exclusions | None) -> dict[str, str]:
    """That nothing was left out is said only where the exclusions are known."""
    gone = " ".join([*in_brief(study.left_out), *(exclusions.describe() if exclusions else ())])
    counts = study.counts(aspect) | {
        "attributes": len(study.descriptors),
        "experts": study.experts["expert"].nunique(),
    }
    data = ", ".join(counted(count, name[:-1]) for name, count in counts.items() if count)
    return (
        {
            "Data": f"{study.name}: {data}. {SIMULATED}" if study.simulated else f"{study.name}: {data}.",
        }
        | ({"Aspect": aspect} if aspect else {})
        | ({"Left out": gone or "Nothing"} if gone or exclusions else {})
    )


def about(analysis: Fitted) -> dict[str, str]:
    settings = analysis.settings
    return about_data(analysis.study, analysis.aspect, settings.exclusions) | {
        "Settings": "; ".join(
            f"{label}: {_worded(getattr(settings, name))}" for name, label in SETTING_NAMES.items()
        ),
        "Seed": str(settings.seed),
        "Version": f"Palate {analysis.version}",
    }


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def methods(analysis: Fitted) -> str:
    working = (
        "Working groups cut a smooth spread of tastes where that predicts better than one taste for all. "
    )
    return (
        "Ratings are compared only within one person's one session, so harsh and generous raters count "
        "alike. A pooled model learns one shared taste and each person's departure from it, without filling "
        f"in any rating. {SEGMENTS_FROM[analysis.settings.method]} "
        f"{working * analysis.grouped.segmentation.working}{sources.of_all(analysis)} "
        "Reach by top two boxes is counted from the ratings; "
        "favourites, and what a person did not taste, are worked out over many tastes that their ratings leave "
        f"plausible. Errors are measured on {analysis.accuracy.held_out} hidden from the "
        "models. Intervals are 95%, and tests are corrected for their number."
    )
