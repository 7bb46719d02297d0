"""A small picture for each answer of the Overview."""

from collections.abc import Callable
from dataclasses import replace

from palate.charts.drivers import SPAN
from palate.charts.groups import group_colours
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT
from palate.errors import counted
from palate.findings import drivers, launch, league
from palate.findings.finding import Finding
from palate.findings.overview.answer import Answer
from palate.findings.sensory import profile_of
from palate.findings.subject import Subject
from palate.insights.group_means import group_means
from palate.insights.panel.experts import check_experts
from palate.insights.panel.panel_words import AGREEMENT
from palate.insights.tastes import certainty, verdict_words


def picture(ask: Callable[[Subject], Answer], subject: Subject) -> Bars | None:
    """The leading bars of the finding that the answer rests on."""
    answer = subject.once(ask, subject)
    draw = {
        "winner": lambda: _names_only(subject.once(league.league_table, subject)),
        "groups": lambda: _subgroups(subject, answer.sentence) or _sizes(subject),
        "drivers": lambda: _market_only(subject.once(drivers.drivers_of_liking, subject).sketch),
        "advice": lambda: (
            _sizes_of_range(subject.once(launch.range_of_products, subject).sketch)
            if answer.products
            else None
        ),
        "differences": lambda: _clearest(subject) if subject.study.ratings.empty else None,
        "panel": lambda: _agreement(subject),
    }.get(answer.topic)
    sketch = draw() if draw and answer.answered else None
    return sketch if isinstance(sketch, Bars) else None


def _subgroups(subject: Subject, sentence: str) -> Bars | None:
    """Where the answer is a demographic: its subgroups' mean liking of the product that parts them most."""
    parted = certainty.demographic(analysis := subject.analysis)
    if not parted or verdict_words.demographic_sentence(analysis, parted) not in sentence:
        return None
    compared = group_means(analysis.study, analysis.aspect, parted.levels)
    if (gap := compared.widest_gap()) is None:
        return None
    means = compared.means.T[gap.product].dropna().sort_values(ascending=False)
    axis = f"Liking of {clipped(gap.product, 12)}"
    return Bars(list(means.index), [Series.bare(axis, ACCENT, means)], axis, "")


def _sizes(subject: Subject) -> Bars:
    analysis = subject.analysis
    shares = 100 * analysis.shares
    colours = group_colours(analysis.names)
    series = [
        Series.bare(name, colours[name], shares.where(shares.index == name, 0)) for name in analysis.names
    ]
    return Bars(
        [name.removeprefix("Likes ") for name in analysis.segmentation.given_names],
        series,
        "People (%)",
        "",
        percents=True,
        stacked=True,
    )


def _names_only(means: Finding) -> Bars | None:
    if not isinstance(means.sketch, Bars):
        return None
    names = list(means.tables[means.topic].index[: len(means.sketch.categories)])
    return replace(means.sketch, categories=names, axis=means.sketch.axis.partition(" (n =")[0])


def _market_only(bars: object) -> Bars | None:
    if not isinstance(bars, Bars):
        return None
    names = [name.removesuffix(SPAN) for name in bars.categories]
    return replace(
        bars, categories=names, series=[replace(bars.series[0], colour=ACCENT)], axis="Effect (points)"
    )


def _sizes_of_range(bars: object) -> Bars | None:
    if not isinstance(bars, Bars):
        return None
    sizes = [counted(size + 1, "product") for size in range(len(bars.categories))]
    return replace(bars, categories=sizes, axis="Reach (%)")


def _clearest(subject: Subject) -> Bars:
    found = profile_of(subject)
    spans = found.means.max() - found.means.min()
    series = replace(Series.bare("Span", ACCENT, spans), solid=spans.index.isin(found.differing).tolist())
    return Bars(list(spans.index), [series], "Range (points)", "")


def _agreement(subject: Subject) -> Bars | None:
    if (check := subject.study.once(check_experts)) is None:
        return None
    series = Series.bare(AGREEMENT, ACCENT, check.experts[AGREEMENT])
    return Bars(list(check.experts.index), [series], "Agreement, lowest first", "")
