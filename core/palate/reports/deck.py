"""The report as a PowerPoint deck: the decision, its story, and an appendix that ends with the methods. Each
slide's title is its finding. How to read a slide is in its speaker notes."""

from collections.abc import Iterable, Sequence
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER

from palate.charts.shapes import Bars, Scatter
from palate.charts.style import ACCENT
from palate.findings.finding import Finding, non_empty
from palate.reports.deck_charts import INK, MUTED, add_chart
from palate.reports.deck_template import (
    FOOT,
    Source,
    Template,
    box_of,
    own_template,
    placeholders,
    read_template,
    title_of,
)
from palate.reports.deck_text import add_grid, add_table, fitting_part, set_text, turned_to_fit, write
from palate.reports.description import UNDATED, Report, printable

MOST_POINTS, BRIEF_POINTS, SHORT_LIST = 4, 2, 8
METHODS = "Data and methods"
CHART_SHARE, GUTTER, LINE_HEIGHT = 0.72, 0.25, 0.36


def to_pptx(report: Report, template: Source | None = None) -> bytes:
    """Write a report as a PowerPoint deck, with charts that can be edited.

    Args:
        report: from `describe`.
        template: the path or the bytes of a .pptx or .potx file, whose look the deck then takes.

    Returns:
        The bytes of a .pptx file.
    """
    look = own_template() if template is None else read_template(template)
    properties = look.deck.core_properties
    properties.title, properties.last_modified_by = printable(report.title, 250), "Palate"
    properties.modified = UNDATED
    _cover(look, report)
    _summary(look, report)
    story, appendix = report.parts
    for section in story:
        _section(look, _slide(look, report, section.topic, section.finding), section, report.names)
    if report.told is not None:
        _divider(look, report, appendix)
    for section in appendix:
        _section(look, _slide(look, report, section.topic, section.finding), section, report.names)
    _closing(look, report)
    for slide in look.deck.slides:
        for unused in [shape for shape in slide.placeholders if not (shape.has_text_frame and shape.text)]:
            unused._element.getparent().remove(unused._element)
    return look.to_bytes()


def _cover(look: Template, report: Report) -> None:
    slide = look.add(look.cover)
    set_text(title_of(slide), report.title, 44 * look.scale)
    subtitle = " ".join(
        non_empty(report.objective and f"Objective: {report.objective.rstrip('.')}.", report.subtitle)
    )
    if below := placeholders(slide, (PP_PLACEHOLDER.SUBTITLE,)) or placeholders(
        slide, (PP_PLACEHOLDER.BODY,)
    ):
        set_text(below[0], subtitle, 20 * look.scale)
    else:
        left, top, width, height = box_of(title_of(slide))
        write(slide, (left, top + height + GUTTER, width, 1), [(subtitle, INK)], 20 * look.scale)


def _slide(look: Template, report: Report, topic: str, finding: str) -> Any:
    slide = look.add(look.page)
    set_text(title_of(slide), finding, 24 * look.scale)
    if look.own and topic:
        write(slide, (look.area[0], 0.38, look.area[2], 0.3), [(printable(topic, 90), ACCENT)], 13, bold=True)
    for footer in placeholders(slide, FOOT[:1]):
        footer.text = footer.text or printable(report.title, 90)
    return slide


def _divider(look: Template, report: Report, appendix: Sequence[Finding]) -> None:
    """The appendix's title, over its contents in two columns."""
    first, (left, top, width, height) = len(look.deck.slides) + 2, look.area
    topics = [*(each.topic for each in appendix), METHODS]
    lines = [(f"{number}.  {topic}", INK) for number, topic in enumerate(topics, first)]
    slide, half = _slide(look, report, "", "Appendix"), max(-(-len(lines) // 2), SHORT_LIST)
    for column, part in enumerate(filter(None, (lines[:half], lines[half:]))):
        write(slide, (left + column * width / 2, top, width / 2 - GUTTER, height), part, 16 * look.scale)


def _summary(look: Template, report: Report) -> None:
    """The recommendation is the title, under its grade. One answer needs no summary."""
    if len(lines := report.in_brief) < 2:
        return
    slide, rows = (
        _slide(look, report, " · ".join(non_empty("In brief", lines[0].badge)), report.recommendation),
        [],
    )
    graded = any(line.grade for line in lines)
    for line in lines:
        points = [line.gist] if line.gist else line.points[: BRIEF_POINTS if line is lines[0] else 1]
        sentences = [(line.sentence, INK), *((point, MUTED) for point in points)]
        grade = [[(line.badge, ACCENT if line.grade == "shown" else INK)]]
        rows.append([[(line.question, INK)], sentences, *(grade if graded else [])])
    left, top, width, height = look.area
    add_grid(slide, rows, (left, top, width, height - 0.45), 16 * look.scale, names=report.names)
    if graded:
        write(slide, (left, top + height - 0.35, width, 0.35), [(report.grades, MUTED)], 11 * look.scale)


def _section(look: Template, slide: Any, section: Finding, names: Sequence[str]) -> None:
    if section.notes:
        slide.notes_slide.notes_text_frame.text = "\n".join(map(printable, section.notes))
    if section.sketch:
        _beside_chart(look, slide, section.sketch, section.points, names)
    elif section.tables:
        _above_table(look, slide, section, names)
    elif all(": " in point for point in section.points):
        _facts(look, slide, [point.split(": ", 1) for point in section.points], 18)
    else:
        write(
            slide,
            look.area,
            [(each, INK) for each in section.points],
            20 * look.scale,
            bullets=True,
            names=names,
        )


def _beside_chart(
    look: Template, slide: Any, sketch: Bars | Scatter, points: Sequence[str], names: Sequence[str]
) -> None:
    left, top, width, height = look.area
    wide = CHART_SHARE * width
    add_chart(slide, sketch, (left, top, wide, height), look.scale)
    unseen = sketch.axes if isinstance(sketch, Scatter) and not sketch.measured else ()
    more = "Across: {}. Up: {}.".format(*unseen) if any(unseen) else ""
    side = (left + wide + GUTTER, top + 0.1, width - wide - GUTTER, height - 0.1)
    paragraphs = [(point, INK) for point in points[:MOST_POINTS]]
    write(
        slide,
        side,
        [*paragraphs, (" ".join(non_empty(sketch.caption, more)), MUTED)],
        14 * look.scale,
        names=names,
    )


def _above_table(look: Template, slide: Any, section: Finding, names: Sequence[str]) -> None:
    left, top, width, height = look.area
    notes, end, points = list(section.notes[:1]), top + height - 0.55, section.points
    if points:
        room = min(LINE_HEIGHT * sum(1 + len(point) // 130 for point in points) + 0.1, 0.4 * height)
        paragraphs = [(point, INK) for point in points]
        write(
            slide,
            (left, top, width, room - 0.1),
            paragraphs,
            15 * look.scale,
            bullets=len(points) > 1,
            names=names,
        )
        top += room
    table = fitting_part(whole := turned_to_fit(next(iter(section.tables.values()))))
    add_table(slide, table, (left, top, width, end - top), 16 * look.scale)
    cuts = [
        f"{shown:,} of {size:,} {what}"
        for shown, size, what in zip(table.shape, whole.shape, ("rows", "columns"), strict=True)
        if shown < size
    ]
    notes += [f"These are the first {' and '.join(cuts)}; the workbook has them all."] if cuts else []
    if notes:
        write(slide, (left, end + 0.1, width, 0.45), [(" ".join(notes), MUTED)], 12 * look.scale)


def _facts(look: Template, slide: Any, facts: Iterable[Sequence[str]], size: float) -> None:
    if rows := [[[(label, INK)], [(fact, INK)]] for label, fact in facts]:
        add_grid(slide, rows, look.area, size * look.scale)


def _closing(look: Template, report: Report) -> None:
    facts = {"Worth knowing": " ".join(report.cautions)} if report.cautions else {}
    facts |= {"Methods": report.methods} | report.about
    _facts(look, _slide(look, report, METHODS, "How these findings were made"), facts.items(), 14)
