"""Sketches as PowerPoint's own charts, each with the sheet of numbers that Edit Data opens."""

from typing import Any

import numpy as np
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE, MSO_THEME_COLOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Inches, Pt

from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Line, Points, Scatter, Series
from palate.charts.style import ACCENT, GREY
from palate.reports.description import printable
from palate.reports.workbook import plain_sheet

Box = tuple[float, float, float, float]
"""Left, top, width and height, in inches."""
FONT, INK, RULE = "Arial", "#26202A", "#E6DFDD"
MUTED, PALE = "#6B646F", "#F7F3F1"
THEMED = {
    ACCENT: (MSO_THEME_COLOR.ACCENT_1, 1.0),
    INK: (MSO_THEME_COLOR.TEXT_1, 1.0),
    MUTED: (MSO_THEME_COLOR.TEXT_1, 0.7),
    RULE: (MSO_THEME_COLOR.TEXT_1, 0.15),
    PALE: (MSO_THEME_COLOR.TEXT_1, 0.05),
}
"""The colours that follow the deck's theme, with their opacity, so that they suit a light or a dark template.
A group keeps the colour that it has everywhere."""
PALE_OPACITY, PALE_BRIGHTNESS = 0.3, 0.5
LONGEST_LABEL, LONGEST_COMPOUND = 40, 56
"""In letters: a name, and one with a role or a figure after it."""
LEGEND_SHARE = 0.09
AXIS_ROOM, ROW_HEIGHT = 0.9, 1.3
"""The inches under a chart's bars, and a row's height over its name's size. Names that touch would be skipped."""
SIDES = {
    "middle right": XL_LABEL_POSITION.RIGHT,
    "middle left": XL_LABEL_POSITION.LEFT,
    "top center": XL_LABEL_POSITION.ABOVE,
    "bottom center": XL_LABEL_POSITION.BELOW,
}


def paint(target: Any, colour: str, pale: bool = False) -> None:
    if colour in THEMED:
        target.theme_color, opacity = THEMED[colour]
    else:
        target.rgb, opacity = RGBColor.from_string(colour[1:]), 1.0
    if (opacity := opacity * (PALE_OPACITY if pale else 1)) < 1:
        target._color._xClr.append(parse_xml(f'<a:alpha {nsdecls("a")} val="{round(100_000 * opacity)}"/>'))


def fill(area: Any, colour: str, pale: bool = False) -> None:
    area.solid()
    paint(area.fore_color, colour, pale)


def add_chart(slide: Any, sketch: Bars | Scatter, box: Box, scale: float = 1) -> None:
    """`scale` is that of the type."""
    chart = _bars(slide, sketch, box) if isinstance(sketch, Bars) else _scatter(slide, sketch, box)
    chart.font.size = Pt(12)
    paint(chart.font.color, INK)
    for sized in chart._chartSpace.xpath(".//*[@sz]"):
        sized.set("sz", str(100 * round(scale * int(sized.get("sz")) / 100)))
    keyed = _keyed(sketch)
    chart.has_title, chart.has_legend = False, bool(keyed)
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        for at, series in reversed(list(enumerate(chart.plots[0].series))):
            if series.name not in keyed:
                entry = (
                    f'<c:legendEntry {nsdecls("c")}><c:idx val="{at}"/><c:delete val="1"/></c:legendEntry>'
                )
                chart.legend._element[0].addnext(parse_xml(entry))


def _keyed(sketch: Bars | Scatter) -> set[str]:
    """The names in the legend. Labelled points need none, and nor does one series alone."""
    parts = [*sketch.series, *getattr(sketch, "lines", ())]
    names = {_label(each.name) for each in parts if each.name and not getattr(each, "labels", ())}
    return names if len(names) > 1 else set()


def _add(slide: Any, kind: XL_CHART_TYPE, box: Box, data: Any, rows: list[list[Any]]) -> Any:
    """The library's own sheet would run a name that starts with = as a formula, so `rows` replace it."""
    chart = slide.shapes.add_chart(kind, *map(Inches, box), data).chart
    chart.part.chart_workbook.update_from_xlsx_blob(plain_sheet(rows))
    return chart


def _label(text: str, most: int = LONGEST_LABEL) -> str:
    return clipped(printable(text), most)


def _bars(slide: Any, bars: Bars, box: Box) -> Any:
    data: Any = CategoryChartData()
    data.categories = names = [
        _label(name, LONGEST_COMPOUND if ": " in name else LONGEST_LABEL) for name in bars.categories
    ]
    columns = [
        [None if np.isnan(value) else round(value, 4) for value in each.figures[:, 0].tolist()]
        for each in bars.series
    ]
    for each, values in zip(bars.series, columns, strict=True):
        data.add_series(_label(each.name), values)
    rows = [["", *(_label(each.name) for each in bars.series)], *map(list, zip(names, *columns, strict=True))]
    kind = XL_CHART_TYPE.COLUMN_CLUSTERED if bars.upright else XL_CHART_TYPE.BAR_CLUSTERED
    chart = _add(slide, XL_CHART_TYPE.BAR_STACKED if bars.stacked else kind, box, data, rows)
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = max(25 if bars.stacked else 60, 400 // len(names)), False
    for drawn, each in zip(plot.series, bars.series, strict=True):
        _style_bars(drawn, each)
    size = 12 if bars.upright else int(np.clip(72 * (box[3] - AXIS_ROOM) / (ROW_HEIGHT * len(names)), 7, 12))
    if bars.stacked:
        plot.has_data_labels = plot.data_labels.show_value = True
        plot.data_labels.number_format, plot.data_labels.number_format_is_linked = '[>=5]0;""', False
        plot.data_labels.font.size = Pt(size - 1)
        paint(plot.data_labels.font.color, "#000000")  # the tints are pale on any template
    elif bars.percents:
        plot.has_data_labels = True
        labels = plot.data_labels
        bare = np.isnan(bars.series[0].figures[:, 1]).all()  # a whisker would run through a label at the end
        labels.show_value = True
        labels.position = XL_LABEL_POSITION.OUTSIDE_END if bare else XL_LABEL_POSITION.INSIDE_BASE
        labels.number_format, labels.number_format_is_linked = '0"%"', False
        labels.font.size, labels.font.bold = Pt(16 if len(names) <= 8 else 12), True
        labels._element.find(qn("c:txPr")).addprevious(_backing())
    _style_axes(chart, bars, size)
    return chart


def _backing() -> Any:
    """The slide's own colour behind a label, so that it can be read on bars, dots and lines."""
    shade = '<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>'
    return parse_xml(f"<c:spPr {nsdecls('c', 'a')}>{shade}</c:spPr>")


def _style_bars(drawn: Any, series: Series) -> None:
    drawn.invert_if_negative = False
    fill(drawn.format.fill, series.colour)
    for place, solid in enumerate(series.solid or []):
        if not solid:
            fill(drawn.points[place].format.fill, series.colour, pale=True)
    for point in drawn._element.findall(qn("c:dPt")):  # or PowerPoint draws a pale negative bar in white
        point[0].addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    value, low, high = series.figures.T
    if np.isnan(low).all():
        return
    ends = "".join(
        f'<c:{end}><c:numLit><c:ptCount val="{len(value)}"/>'
        + "".join(
            f'<c:pt idx="{place}"><c:v>{length:.4f}</c:v></c:pt>'
            for place, length in enumerate(np.nan_to_num(lengths))
        )
        + f"</c:numLit></c:{end}>"
        for end, lengths in (("plus", high - value), ("minus", value - low))
    )
    whiskers = (
        f'<c:errBars {nsdecls("c", "a")}><c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap '
        f'val="1"/>{ends}<c:spPr><a:ln w="12700"><a:solidFill><a:schemeClr '
        'val="tx1"/></a:solidFill></a:ln></c:spPr></c:errBars>'
    )
    drawn._element.find(qn("c:cat")).addprevious(parse_xml(whiskers))


def _style_axes(chart: Any, bars: Bars, size: int) -> None:
    names, values = chart.category_axis, chart.value_axis
    names.tick_label_position, names.reverse_order = XL_TICK_LABEL_POSITION.LOW, not bars.upright
    names.tick_labels.font.size = Pt(size)
    every_label = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="1"/>')
    names._element.insert_element_before(every_label, "c:noMultiLvlLbl")
    names.major_tick_mark = XL_TICK_MARK.NONE
    figures = np.r_[bars.baseline, *(each.figures.ravel() for each in bars.series)]
    low, high = bars.limits or (np.nanmin(figures), np.nanmax(figures))
    _scale(values, low, max(high, low + 0.01), bars.axis)
    values.crosses_at = bars.baseline
    if not bars.upright:  # a reversed list of names takes the other axis to the top
        values.tick_label_position = XL_TICK_LABEL_POSITION.HIGH


def _scale(axis: Any, low: float, high: float, title: str) -> None:
    """Round ticks from `low` to `high`, with a faint grid."""
    rough = max(high - low, 1e-3 * abs(high), 1e-9) / 10
    step = min(size for size in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough)) if size >= rough)
    ends = np.floor(low / step) * step, max(np.ceil(high / step), np.floor(low / step) + 1) * step
    axis.minimum_scale, axis.maximum_scale = (float(f"{end:.10g}") for end in ends)
    axis.major_unit, axis.major_tick_mark = float(step), XL_TICK_MARK.NONE
    axis.tick_labels.number_format = f"0.{'0' * max(-int(np.floor(np.log10(step))), 0)}".rstrip(".")
    axis.tick_labels.number_format_is_linked = False
    paint(axis.major_gridlines.format.line.color, RULE)
    axis.format.line.fill.background()
    axis.axis_title.text_frame.text = printable(title, 80) or " "
    font = axis.axis_title.text_frame.paragraphs[0].runs[0].font
    font.size, font.bold = Pt(12), False


def _scatter(slide: Any, scatter: Scatter, box: Box) -> Any:
    data: Any = XyChartData()
    rows: list[list[Any]] = []
    # LibreOffice drops a first series that is not the longest.
    parts: list[Points | Line] = [*scatter.lines, *sorted(scatter.series, key=lambda each: bool(each.labels))]
    parts.insert(0, parts.pop(max(range(len(parts)), key=lambda at: len(parts[at].places))))
    for each in parts:
        name = _label(each.name) or "Line"
        series, places = data.add_series(name), each.places.round(8).tolist()
        for x, y in places:
            series.add_data_point(x, y)
        rows += [["", name], *places, []]
    chart = _add(slide, XL_CHART_TYPE.XY_SCATTER, box, data, rows)
    named = any(each.labels for each in scatter.series)
    for drawn, each in zip(chart.plots[0].series, parts, strict=True):
        if isinstance(each, Line):
            _style_line(drawn, each)
        else:
            _style_points(drawn, each, pale=named and not each.labels)
    if scatter.measured:
        axes = (chart.category_axis, chart.value_axis)
        for axis, low, high, title in zip(axes, scatter.low, scatter.high, scatter.axes, strict=True):
            _scale(axis, low, high, title)
            axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
            axis.visible = axis.has_major_gridlines = bool(title)
    else:
        _equal_scales(chart, scatter, box)
    return chart


def _equal_scales(chart: Any, scatter: Scatter, box: Box) -> None:
    """Fix the share of the frame that the plot takes, and give its hidden axes that shape."""
    top = LEGEND_SHARE if _keyed(scatter) else 0.01
    plot = {"x": 0.01, "y": top, "w": 0.98, "h": 0.99 - top}
    inches = np.array([box[2] * plot["w"], box[3] * plot["h"]])
    reach = inches * ((scatter.high - scatter.low) / inches).max() * 0.505
    for axis, middle, half in zip(
        (chart.category_axis, chart.value_axis), (scatter.low + scatter.high) / 2, reach, strict=True
    ):
        axis.minimum_scale, axis.maximum_scale = float(middle - half), float(middle + half)
        axis.has_major_gridlines = axis.visible = False
    shares = "".join(f'<c:{name} val="{share}"/>' for name, share in plot.items())
    area = chart._chartSpace.chart.plotArea
    for layout in area.findall(qn("c:layout")):
        area.remove(layout)
    area.insert(
        0,
        parse_xml(
            f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/>'
            f'<c:yMode val="edge"/>{shares}</c:manualLayout></c:layout>'
        ),
    )


def _style_line(drawn: Any, line: Line) -> None:
    drawn.marker.style, stroke = XL_MARKER_STYLE.NONE, drawn.format.line
    stroke.width = Pt(line.width or (2 if line.name else 0.75))
    fill(stroke.fill, line.colour, pale=not (line.arrow or line.name or line.width))
    if line.dashed:
        stroke.dash_style = MSO_LINE.DASH
    if line.width:
        stroke._ln.set("cap", "flat")
    if line.arrow:
        stroke._ln.append(parse_xml(f'<a:tailEnd {nsdecls("a")} type="triangle"/>'))


def _style_points(drawn: Any, points: Points, pale: bool) -> None:
    marker = drawn.marker
    marker.style = XL_MARKER_STYLE.SQUARE if points.square else XL_MARKER_STYLE.CIRCLE
    small = points.square or len(points.places) > 300
    marker.size = 8 if points.labels and points.square else 4 if small else 5
    fill(marker.format.fill, INK if points.labels and points.square else points.colour)
    if pale:  # LibreOffice draws a marker opaque
        marker.format.fill.fore_color.brightness = PALE_BRIGHTNESS
    marker.format.line.fill.background()
    if not points.marked:
        marker.style = XL_MARKER_STYLE.NONE
    for place, (text, side) in enumerate(points.labels):
        if not text:
            continue
        label = drawn.points[place].data_label
        label.text_frame.text, label.position = _label(text), SIDES[side]
        label.text_frame.word_wrap = False
        label._dLbl.find(qn("c:tx")).addnext(_backing())
        font = label.text_frame.paragraphs[0].runs[0].font
        font.size, font.bold = Pt(11 if len(points.labels) <= 12 else 9), points.square
        paint(font.color, MUTED if points.colour == GREY and not points.square else INK)
