"""Curves, band plots, the difference between two products, and peaks and areas."""

from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.charts.labels import clipped
from palate.charts.shapes import Line, Points, Scatter
from palate.charts.style import COLOURS, GREY, colour
from palate.errors import counted
from palate.findings.finding import Answer, Asked, Finding, needs, non_empty
from palate.findings.grades import probability_of_effect
from palate.findings.phrasing import capitalised, named, of_all
from palate.findings.subject import Subject
from palate.insights.overview import how_they_differ
from palate.insights.sensory.report import attributes
from palate.insights.temporal.statistics import FEATURES, Curves, Difference, curves, features_as_profile
from palate.stats.significance import LEVEL
from palate.study.questionnaire import Measure
from palate.study.study import Study

WHEN, PEAKS = (
    Asked.on("sequence", "What is felt, and when?"),
    Asked.on("features", "Do peak, time to peak or area differ?"),
)
WHEN_THEY_DIFFER = Asked.on("differences", "When do the products differ?")
FEWEST_PEOPLE = 6
"""With fewer, swapping their answers gives no p-value under 5%."""
ONE_PRODUCT = "There is one product, so nothing is compared."
TOO_FEW = f"To test single moments takes {FEWEST_PEOPLE} people or more."
TIME, MOST_CHARTS = "Time (s)", 12
PARTS = ("early", "midway", "late")


def of_ticks(subject: Subject) -> bool:
    return curves(subject.study).ticks


def _axis(found: Curves) -> str:
    return {
        Measure.DOMINANT: "Dominant in evaluations (%)",
        Measure.PRESENT: "Ticked in evaluations (%)",
    }.get(found.measure, "Mean intensity")


def _runs(on: Mask) -> list[tuple[int, int]]:
    """The first and last place of each unbroken stretch."""
    edges = np.flatnonzero(np.diff(np.r_[False, on, False]))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


def _span(found: Curves, run: tuple[int, int]) -> str:
    start, end = found.times[list(run)]
    return f"at {start:g} s" if start == end else f"from {start:g} to {end:g} s"


def _line(at: int, name: str, times: Floats, values: Floats) -> Line:
    return Line(colour(at), np.c_[times, values][np.isfinite(values)], name=name, dashed=at >= len(COLOURS))


def _chart(found: Curves, lines: list[Line], key: str, axis: str, top: float = 0) -> Scatter:
    lines = [each for each in lines if len(each.places)]
    heights = np.concatenate([[0, top], *(each.places[:, 1] for each in lines)])
    low, high = (
        np.array([found.times[0], 1.05 * heights.min()]),
        np.array([found.times[-1], 1.05 * heights.max() or 1]),
    )
    return Scatter([], low, high, key, lines, (TIME, axis), measured=True)


def _sequence(found: Curves, product: int) -> list[tuple[str, tuple[int, int]]]:
    """The attributes that lead in turn while they are above the line, and when. A lead of a moment does not count."""
    above, means = found.above[product], found.means[product]
    leaders = np.where(above.any(axis=0), np.where(above, means, -1).argmax(axis=0), -1)
    runs = sorted((run, name) for at, name in enumerate(found.attributes) for run in _runs(leaders == at))
    lasting = [(name, run) for run, name in runs if run[1] - run[0] + 1 > max(len(leaders) / 20, 1)]
    turns = ((name, [run for _, run in own]) for name, own in groupby(lasting, lambda each: each[0]))
    return [(name, (own[0][0], own[-1][1])) for name, own in turns]


def _story(found: Curves, product: int) -> str:
    name = named(found.products[product])
    if not (order := _sequence(found, product)):
        return f"In {name}, no attribute stays above the line of significance."
    turns = [f"{each}{' leads' * (not at)} {_span(found, run)}" for at, (each, run) in enumerate(order[:4])]
    return f"In {name}, {', then '.join(turns)}."


def what_and_when(subject: Subject) -> Answer:
    found = curves(subject.study)
    if not found.ticks:
        peak, when = np.moveaxis(found.features(found.means), -1, 0)[:2]
        product, attribute = np.unravel_index(np.nan_to_num(peak).argmax(), peak.shape)
        needs(peak[product, attribute] > 0, "Nothing was felt.")
        of = f" of {found.attributes[attribute]}" * (len(found.attributes) > 1)
        sentence = (
            f"The mean curve{of} rises highest in {named(found.products[product])}: to "
            f"{peak[product, attribute]:.1f}, at "
            f"{when[product, attribute]:g} s."
        )
        return Answer(WHEN, sentence, "overview", graded=False)
    stories = [_story(found, at) for at in range(len(found.products))]
    if len(stories) == 1:
        return Answer(WHEN, stories[0], "overview", graded=False)
    led: dict[str, list[str]] = {}
    for at, name in enumerate(found.products):
        if order := _sequence(found, at):
            lengths = pd.Series([run[1] - run[0] + 1 for _, run in order], [each for each, _ in order])
            led.setdefault(str(lengths.groupby(level=0).sum().idxmax()), []).append(name)
    if not led:
        return Answer(
            WHEN,
            "No attribute stays above the line of significance in any product.",
            "overview",
            graded=False,
        )
    clauses = [
        f"{attribute}{' leads longest' * (not at)} in {named(led[attribute], 2)}"
        for at, attribute in enumerate(sorted(led, key=lambda each: -len(led[each]))[:3])
    ]
    return Answer(WHEN, capitalised(f"{'; '.join(clauses)}."), "overview", stories, graded=False)


def _gaps(found: Curves, pair: tuple[str, str], difference: Difference) -> list[str]:
    """A sentence on each stretch that differs, the clearest first."""
    clear, stretches = difference.p() < LEVEL, []
    for at, name in enumerate(found.attributes):
        for sign, (more, less) in ((1, pair), (-1, pair[::-1])):
            for run in _runs(clear[at] & (sign * difference.z[at] > 0)):
                within = slice(run[0], run[1] + 1)
                size = np.abs(difference.gap[at, within]).max()
                how = {Measure.DOMINANT: "dominant more often", Measure.PRESENT: "ticked more often"}.get(
                    found.measure, "stronger"
                )
                what = capitalised(name)
                by = f"{size:.0f} percentage points" if found.ticks else f"{size:.1f} points"
                sentence = f"{what} is {how} in {named(more)} than in {named(less)} {_span(found, run)}, by up to {by}."
                stretches.append((difference.rank((at, within)), sentence))
    return [sentence for _, sentence in sorted(stretches)]


def how_curves_differ(subject: Subject) -> Answer:
    found, answer = curves(subject.study), partial(Answer, WHEN_THEY_DIFFER, page="overview")
    if not found.differences:
        return answer(ONE_PRODUCT, answered=False)
    if len(found.weight) < FEWEST_PEOPLE:
        return answer(TOO_FEW, answered=False)
    differing = [pair for pair, each in found.differences.items() if each.p(all_pairs=True).min() < LEVEL]
    if not differing:
        return answer(
            "No two products differ significantly at any one moment.",
            points=["That does not show that they are the same."],
        )
    difference = found.differences[differing[0]]
    count = f"{of_all(len(differing), len(found.differences), 'pair')} of products differ at some time."
    return answer(
        _gaps(found, differing[0], difference)[0],
        points=[capitalised(count)] * (len(found.differences) > 1),
        probability=probability_of_effect(difference.p(all_pairs=True).min()),
        products=differing[0],
    )


def charted(subject: Subject) -> list[str]:
    """A chart has one product's attributes or, of intensities, one attribute's products."""
    found = curves(subject.study)
    return list(found.products if found.ticks else found.attributes)


def reported(subject: Subject) -> list[str]:
    return charted(subject)[:MOST_CHARTS]


def temporal_table(study: Study) -> pd.DataFrame:
    """`temporal.csv`."""
    found = curves(study)
    index = pd.MultiIndex.from_product(
        [found.products, found.attributes, found.times], names=["product", "attribute", "time"]
    )
    if not found.ticks:
        return pd.DataFrame({"intensity": found.means.ravel()}, index).reset_index()
    chance, line = (np.broadcast_to(each[:, None], found.means.shape).ravel() for each in found.lines)
    return pd.DataFrame(
        {"share": found.means.ravel(), "chance": chance, "significance": line}, index
    ).reset_index()


def curves_of(subject: Subject, name: str) -> Finding:
    found = curves(subject.study)
    at = charted(subject).index(name)
    means = pd.DataFrame(
        found.means[at].T if found.ticks else found.means[:, at].T,
        pd.Index(found.times, name=TIME),
        found.attributes if found.ticks else found.products,
    )
    lines = [
        _line(place, str(each), found.times, own.to_numpy())
        for place, (each, own) in enumerate(means.items())
    ]
    if found.ticks:
        lines += [
            Line(GREY, np.c_[found.times, each[at]], name=label, width=1.5, dashed=dashed)
            for each, label, dashed in zip(
                found.lines, ("Chance", "Significance"), (True, False), strict=True
            )
        ]
        even = (
            f"1 in {len(found.attributes)}"
            if found.measure == Measure.DOMINANT
            else "the ticks of that moment, spread evenly"
        )
        key = f"Chance is {even}. The line of significance holds for one moment, and is crossed now and then by luck."
        topic, sentence = f"Curves of {named(name)}", _story(found, at)
    else:
        unfinished = int(np.isnan(found.values[:, at, -1]).sum())
        key = (
            "Each line is a product's mean."
            + f" {counted(unfinished, 'record')} stopped early, and count only until then." * bool(unfinished)
        )
        top = means.max().idxmax()
        topic, sentence = (
            f"Curves of {name}",
            (
                f"The mean curve rises highest in {named(str(top))}: to {means[top].max():.1f}, at "
                f"{means[top].idxmax():g} s."
            ),
        )
    top_of_all = float(np.nanmax(found.means if found.ticks else found.means[:, at], initial=0))
    return Finding(
        topic,
        sentence,
        sketch=_chart(found, lines, key, _axis(found), top_of_all),
        details={topic: means.rename_axis(columns=None)},
    )


def band_plot(subject: Subject) -> Finding:
    found, answer = curves(subject.study), what_and_when(subject)
    edges = np.r_[found.times[0], (found.times[1:] + found.times[:-1]) / 2, found.times[-1]]
    lines, heads, rows, lane = list[Line](), [], [], 0.0
    for product, name in enumerate(found.products):
        heads.append([found.times[0], lane := lane - 1.6])
        lane -= 0.3
        onsets = {at: on.argmax() for at, on in enumerate(found.above[product]) if on.any()}
        for at in sorted(onsets, key=onsets.__getitem__):
            lane -= 1
            for run in _runs(found.above[product, at]):
                first = not any(each.name == found.attributes[at] for each in lines)
                places = np.c_[edges[[run[0], run[1] + 1]], [lane] * 2]
                lines.append(
                    Line(
                        colour(at),
                        places,
                        name=found.attributes[at] * first,
                        width=7,
                        dashed=at >= len(COLOURS),
                    )
                )
                rows.append((name, found.attributes[at], *found.times[list(run)]))
    needs(lines, answer.sentence)
    names = Points(
        "",
        GREY,
        np.array(heads),
        True,
        [(clipped(named(name, opening=True)), "middle right") for name in found.products],
        marked=False,
    )
    key = "A band shows when an attribute is above the line of significance."
    box = np.array([found.times[0], lane - 1]), np.array([found.times[-1], -0.5])
    table = pd.DataFrame(rows, columns=["Product", "Attribute", "From (s)", "To (s)"]).set_index("Product")
    sketch = Scatter([names], *box, key, lines, (TIME, ""), measured=True, height=int(110 - 12 * lane))
    return Finding("Band plot", answer.sentence, sketch=sketch, details={"Bands": table})


def _pairs(subject: Subject) -> dict[str, tuple[str, str]]:
    return {
        f"{named(one, opening=True)} against {named(other)}": (one, other)
        for one, other in curves(subject.study).differences
    }


def pairs(subject: Subject) -> list[str]:
    return list(_pairs(subject))


def clearest_pair(subject: Subject) -> list[str]:
    return pairs(subject)[:1]


def difference_of(subject: Subject, name: str = "") -> Finding:
    needs(name, ONE_PRODUCT)
    found, pair = curves(subject.study), _pairs(subject)[name]
    difference = found.differences[pair]
    sentences, clear = _gaps(found, pair, difference), difference.p() < LEVEL
    lines = [
        replace(_line(at, each, found.times, difference.gap[at]), width=1)
        for at, each in enumerate(found.attributes)
    ]
    dots = [
        Points("", colour(at), np.c_[found.times, difference.gap[at]][on], names=[each] * on.sum())
        for at, (each, on) in enumerate(zip(found.attributes, clear, strict=True))
        if on.any()
    ]
    key = (
        f"Above 0 is more in {named(pair[0])}. Dots mark a significant difference, allowing for all the "
        "attributes and times."
    )
    none = f"{named(pair, opening=True)} do not differ significantly at any one moment."
    none = TOO_FEW if len(found.weight) < FEWEST_PEOPLE else none
    lucky = sentences and difference.p(all_pairs=True).min() >= LEVEL
    return Finding(
        "Difference between two products",
        sentences[0] if sentences else none,
        sentences[1:6],
        [
            "Each person is compared with herself."
            if difference.paired
            else "Few had both, so the two groups of people are compared."
        ],
        sketch=replace(
            _chart(
                found,
                lines,
                key,
                "Difference (percentage points)" if found.ticks else "Difference in intensity",
            ),
            series=dots,
        ),
        cautions=non_empty(
            f"Among {len(found.differences):,} pairs, one could show this by chance." if lucky else None
        ),
        details={
            "Difference at each time": pd.DataFrame(
                difference.gap.T, pd.Index(found.times, name=TIME), list(found.attributes)
            )
        },
    )


def differences_table(study: Study) -> pd.DataFrame:
    """`differences.csv`: the times at which a pair differs."""
    found, rows = curves(study), []
    for pair, each in found.differences.items():
        p_values, overall = each.p(), each.p(all_pairs=True)
        rows += [
            (*pair, found.attributes[a], found.times[t], each.gap[a, t], p_values[a, t], overall[a, t])
            for a, t in np.argwhere(p_values < LEVEL)
        ]
    return pd.DataFrame(
        rows, columns=["first", "second", "attribute", "time", "difference", "p", "p_all_pairs"]
    )


def features_table(study: Study) -> pd.DataFrame:
    """`features.csv`: of the mean curve or, for intensities, the mean of each person's own."""
    found = curves(study)
    if found.ticks:
        values = found.features(found.means)
    else:
        means = features_as_profile(study).description
        values = means.reindex(index=found.products, columns=found.feature_names).to_numpy()
    index = pd.MultiIndex.from_product([found.products, found.attributes], names=["product", "attribute"])
    return pd.DataFrame(
        values.reshape(-1, len(FEATURES)), index, [each.replace(" ", "_") for each in FEATURES]
    ).reset_index()


def _as_profile(subject: Subject) -> Subject:
    needs(not of_ticks(subject) and len(subject.study.tasted) > 1, ONE_PRODUCT)
    return Subject(features_as_profile(subject.study), "", choices=subject.choices)


def _of_features(sentence: str) -> str:
    return sentence.replace("attribute", "feature")


def how_features_differ(subject: Subject) -> Answer:
    found = how_they_differ(_as_profile(subject))
    return replace(found, question=PEAKS, page="overview", sentence=_of_features(found.sentence))


def peaks(subject: Subject) -> Finding:
    if not of_ticks(subject) and len(subject.study.tasted) > 1:
        found = attributes(_as_profile(subject))
        notes = [
            "These are read from each person's own curve. Survey weights are not used here."
            if subject.study.weights is not None
            else "These are read from each person's own curve.",
            *map(_of_features, found.notes),
        ]
        return replace(
            found, topic="Peak, time to peak and area", finding=_of_features(found.finding), notes=notes
        )
    table, unit = features_table(subject.study), "%" * of_ticks(subject)
    top = table.sort_values("peak", ascending=False, kind="stable").iloc[0]
    needs(top["peak"] > 0, "Nothing was felt.")
    headings = [
        "Product",
        "Attribute",
        f"Peak{' (%)' * bool(unit)}",
        "Time to peak (s)",
        f"Area ({unit or 'intensity'} × s)",
    ]
    return Finding(
        "Peak, time to peak and area",
        (
            f"The highest peak is that of {top['attribute']} in {named(str(top['product']))}: "
            f"{top['peak']:.{0 if unit else 1}f}{unit}, at {top['time_to_peak']:.3g} s."
        ),
        tables={"Peaks and areas": table.set_axis(headings, axis=1).set_index("Product")},
    )


def descriptors(study: Study, method: str) -> pd.DataFrame:
    """Of ticks, each attribute's mean share in each third of the time. Of intensities, the features."""
    found = curves(study)
    if not found.ticks:
        return features_as_profile(study).description.add_suffix(f" ({method} panel)")
    thirds = np.stack(
        [part.mean(axis=-1) for part in np.array_split(found.means, len(PARTS), axis=-1)], axis=-1
    )
    names = [f"{name}, {part} (% of {method} panel)" for name in found.attributes for part in PARTS]
    return pd.DataFrame(thirds.reshape(len(found.products), -1), found.products, names)


def labelled_curves(study: Study, attribute: str = "") -> pd.DataFrame:
    """A row for each time-intensity curve, with its product as the label, as the Curves page and command read them."""
    found = curves(study)
    values = found.values[:, list(found.attributes).index(attribute) if attribute else 0]
    table = pd.DataFrame(values.round(6), columns=[f"{each:g}" for each in found.times])
    table.insert(0, "label", found.products[found.product])
    return (
        table[np.isfinite(values).sum(axis=1) > 1]
        .rename(index=lambda at: f"curve {at + 1}")
        .rename_axis("curve")
        .reset_index()
    )
