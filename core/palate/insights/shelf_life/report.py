"""When people reject each product, which keeps longest, and when the scores have changed by the tolerance."""

from dataclasses import replace
from functools import partial
from math import prod

import numpy as np
import pandas as pd

from palate.charts.shapes import Line, Points, Scatter
from palate.charts.style import ACCENT, COLOURS, GREY, colour
from palate.errors import counted
from palate.findings.finding import Answer, Asked, Finding, needs, non_empty
from palate.findings.grades import UNCLEAR, grade, probability_of_effect
from palate.findings.phrasing import amount, capitalised, in_words, named
from palate.findings.subject import Subject
from palate.insights.shelf_life.statistics import (
    SHARES,
    Life,
    Rejection,
    Trend,
    Z,
    chance_of_longest,
    rejections,
    trends,
    unit_of,
)
from palate.stats.cluster_robust import FEWEST_PEOPLE
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW
from palate.study.questionnaire import Measure
from palate.study.study import Study

KEEPS, LONGEST = Asked.on("shelf life", "How long does it keep?"), Asked.on("longest", "Which keeps longest?")
CHANGES = Asked.on("change", "When have the scores changed?")
NEARNESS = "The grade is the chance that the true age is within a quarter of the one given."
TOO_FEW = f"That needs answers from {FEWEST_PEOPLE} people or more, at two ages."
MOST_LINES = len(COLOURS)


def has_verdicts(subject: Subject) -> bool:
    return bool(rejections(subject.study))


def has_scores(subject: Subject) -> bool:
    return bool(subject.study.questionnaire.measuring(Measure.OTHER, Measure.INTENSITY))


def _age(age: float) -> str:
    return f"{age:.{0 if age >= 100 else 1 if age >= 2 else 2}f}".removesuffix(".00").removesuffix(".0")


def _when(life: Life, oldest: float, unit: str, interval: bool = True) -> str:
    """Such as `after 15.7 days (13 to 18.9)`."""
    if life.beyond:
        sure = f" (at least {_age(life.low)})" * bool(interval and life.low < oldest)
        return f"not within the {_age(oldest)} {unit} tested{sure}"
    most = f"over {_age(oldest)}" if np.isnan(life.high) else _age(life.high)
    if np.isnan(life.time):
        return f"somewhere between {_age(life.low)} and {most} {unit}"
    return f"after {_age(life.time)} {unit}" + f" ({_age(life.low)} to {most})" * interval


def _in_order(study: Study) -> dict[str, Rejection]:
    """The products that enough people count for, the shortest life first."""
    found = {name: each for name, each in rejections(study).items() if len(each.after) >= FEWEST_PEOPLE}
    lives = {name: each.life(SHARES[0]) for name, each in found.items()}
    return {name: found[name] for name in sorted(found, key=lambda name: _order(lives[name]))}


def _order(life: Life) -> tuple[bool, float]:
    return life.beyond, life.low if np.isnan(life.time) else life.time


def _cautions(study: Study) -> list[str]:
    found, unit = _in_order(study), unit_of(study)
    few = [name for name in rejections(study) if name not in found]
    unfit = [name for name, each in found.items() if each.misfit is not None]
    early = [
        name
        for name, each in found.items()
        if each.life(SHARES[0]).time < min(filter(None, each.seen.index), default=0)
    ]
    fussy = [
        name for name, each in found.items() if each.left_out >= SHARES[0] * (each.left_out + len(each.after))
    ]
    return non_empty(
        f"Fewer than {FEWEST_PEOPLE} people count for {named(few)}, which is too few."
        if few and found
        else None,
        f"Over a quarter of people rejected even the fresh sample of {named(fussy)}, and are left out."
        if fussy
        else None,
        f"The curve of {named(unfit)} departs from what people said at {_age(found[unfit[0]].misfit or 0)} {unit}. "
        "Go by the shares at each age."
        if unfit
        else None,
        f"For {named(early)}, a quarter reject before the first stored sample. Taste younger ones."
        if early
        else None,
    )


def how_long(subject: Subject) -> Answer:
    found, unit = _in_order(subject.study), unit_of(subject.study)
    needs(has_verdicts(subject), "Nobody was asked to accept or reject.")
    if not found:
        lost = sum(each.left_out for each in rejections(subject.study).values())
        why = f" Those who rejected the fresh sample do not count, and {lost:,} did." * bool(lost)
        return Answer(KEEPS, f"No shelf life can be given. {TOO_FEW}{why}", "overview", answered=False)
    lives = {name: [each.life(share) for share in SHARES] for name, each in found.items()}
    told = list(found) if len(found) <= 3 else [next(iter(found)), next(reversed(found))]

    def when(name: str, at: int, interval: bool = True) -> str:
        return _when(lives[name][at], found[name].oldest, unit, interval)

    if len(found) > 1:
        sentence = f"A quarter of people reject {in_words(f'{named(name)} {when(name, 0, False)}' for name in told)}."
        points = [
            f"{named(name, opening=True)}: a quarter {when(name, 0)}; half {when(name, 1)}." for name in found
        ]
    elif (first := lives[told[0]][0]).beyond:
        sentence = (
            f"Fewer than a quarter of people reject it at {_age(found[told[0]].oldest)} {unit}, the "
            "oldest sample."
        )
        points = [f"Its shelf life is at least {_age(first.low)} {unit}. To find its end, store it longer."]
    else:
        sentence, points = (
            f"A quarter of people reject it {when(told[0], 0)}.",
            [f"Half do so {when(told[0], 1)}."],
        )
    return Answer(
        KEEPS,
        sentence,
        "overview",
        [*_cautions(subject.study), *points, *[NEARNESS] * any(lives[name][0].time > 0 for name in told)],
        prod(lives[name][0].probability for name in told),
    )


def which_longest(subject: Subject) -> Answer:
    found, answer = _in_order(subject.study), partial(Answer, LONGEST, page="overview")
    needs(len(found) > 1, "Only one product has a shelf life.")
    if len(lasting := [name for name, each in found.items() if each.life(SHARES[0]).beyond]) > 1:
        return answer(
            f"{named(lasting, opening=True)} outlast the test, so it cannot tell which keeps longest."
        )
    best, next_best = list(found)[:-3:-1]
    sentence = f"{named(best, opening=True)} keeps longest."
    if grade(chance := chance_of_longest(found, best)) == UNCLEAR:
        sentence = f"{named(best, opening=True)} may keep longest, but {named(next_best)} could too."
    point = "Products are compared by the age at which a quarter of people reject them."
    return answer(sentence, points=[point], probability=chance, products=(best,))


def shelf_life_table(study: Study) -> pd.DataFrame:
    """`shelf_life.csv`."""
    rows = [
        (
            name,
            round(100 * share),
            life.time,
            life.low,
            life.high,
            life.beyond,
            each.oldest,
            len(each.after),
            each.left_out,
        )
        for name, each in rejections(study).items()
        for share in SHARES
        for life in [each.life(share)]
    ]
    return pd.DataFrame(
        rows,
        columns=[
            "product",
            "rejected",
            "time",
            "low",
            "high",
            "beyond_oldest",
            "oldest",
            "people",
            "left_out",
        ],
    )


def _colours(study: Study, products: list[str]) -> list[str]:
    """A product has the same colour in each chart, while there are enough."""
    order = list(study.tasted) if len(study.tasted) <= MOST_LINES else products
    return [colour(order.index(name)) if len(order) > 1 else ACCENT for name in products]


def rejection_curves(subject: Subject) -> Finding:
    found, unit, answer = _in_order(study := subject.study), unit_of(study), how_long(subject)
    needs(found, answer.sentence)
    oldest, drawn = max(each.oldest for each in found.values()), dict(list(found.items())[:MOST_LINES])
    lines, dots = (
        [Line(GREY, np.c_[[0, oldest], [100 * share] * 2], width=1, dashed=True) for share in SHARES],
        [],
    )
    for at, (name, each) in enumerate(drawn.items()):
        shade, seen = (
            _colours(study, list(drawn))[at],
            np.c_[each.seen.index, 100 * each.seen["share"]],
        )
        ages = np.linspace(0, each.oldest, 60)
        lines.append(Line(shade, np.c_[ages, 100 * each.fit.failed(ages)] if each.fit else seen, name=name))
        if each.fit and len(drawn) <= 3:
            lines += [
                Line(shade, np.c_[ages[1:], 100 * each.fit.failed(ages[1:], side * Z)]) for side in (-1, 1)
            ]
        dots.append(Points("", shade, seen, names=[name] * len(seen)))
    headings = {"rejected": "Rejected by (%)", "time": capitalised(unit), "low": LOW, "high": HIGH}
    headings |= {"beyond_oldest": "Beyond the oldest sample", "people": "People who count"}
    shares = pd.DataFrame({name: 100 * each.seen["share"] for name, each in found.items()})
    left_out, wavering = (
        sum(getattr(each, name) for each in found.values()) for name in ("left_out", "wavering")
    )
    return Finding(
        "Shelf life",
        answer.sentence,
        notes=non_empty(
            f"Left out for rejecting the fresh sample: {counted(left_out, 'series', 'series')} of answers."
            if left_out
            else None,
            f"In {counted(wavering, 'series', 'series')}, an older sample was accepted after a "
            "younger one was rejected; "
            "the age of rejection then lies anywhere between."
            if wavering
            else None,
            "No age beyond the oldest sample is given.",
        ),
        sketch=Scatter(
            dots,
            np.zeros(2),
            np.array([oldest * 1.01, 100]),
            f"These are the {MOST_LINES} that keep least. " * (len(found) > MOST_LINES)
            + "Dots are the shares who said no, and a curve is the Weibull fit."
            + " Thin lines are its 95% band." * (len(drawn) <= 3),
            lines,
            (f"Age ({unit})", "People who reject it (%)"),
            measured=True,
        ),
        tables={
            "Shelf life": shelf_life_table(study)
            .set_index("product")
            .rename_axis("Product")[list(headings)]
            .rename(columns=headings)
        },
        details={"Rejected at each age (%)": shares.rename_axis(capitalised(unit))},
        cautions=_cautions(study),
    )


def _moves(trend: Trend) -> str:
    return "falls" if trend.largest < 0 else "rises"


def _limiting(found: list[Trend], limit: float) -> dict[str, tuple[Trend, Life]]:
    """By product, the score that passes the limit first, the shortest life first. A change by chance sets no limit."""
    first = {}
    for product in dict.fromkeys(each.product for each in found):
        lives = [(each, each.life(limit)) for each in found if each.product == product]
        real = [(each, life) for each, life in lives if each.p < LEVEL and not life.beyond]
        lasting = [(each, each.outlasting(limit)) for each, _ in lives]
        trend, life = min(lasting, key=lambda pair: pair[1].low)
        never = trend, replace(life, probability=prod(own.probability for _, own in lasting))
        first[product] = min(real, key=lambda pair: pair[1].time, default=never)
    return dict(sorted(first.items(), key=lambda item: _order(item[1][1])))


def when_changed(subject: Subject) -> Answer:
    found, limit, unit = trends(subject.study), subject.choices.tolerance, unit_of(subject.study)
    needs(has_scores(subject), "There are no scores.")
    answer, several = partial(Answer, CHANGES, page="overview"), len({each.product for each in found}) > 1
    if not found:
        return answer(f"No change can be measured. {TOO_FEW}", answered=False)

    def of(trend: Trend) -> str:
        return trend.attribute + f" of {named(trend.product)}" * several

    rising = [of(each) for each in found if each.liked and each.largest > 0 and each.p < LEVEL]
    doubt = non_empty(
        f"Check the scale: {in_words(rising)} rises with age, and only a fall counts." if rising else None
    )
    if not limit:
        ask = "Set your tolerance, the largest change that you would accept, to get a shelf life."
        if (top := min(found, key=lambda each: each.p)).p >= LEVEL:
            return answer("No score changes significantly with age.", points=[ask])
        sentence = (
            f"{capitalised(of(top))} {_moves(top)} by {amount(top.largest, 'point')} within "
            f"{_age(top.ages[-1])} {unit}."
        )
        return answer(sentence, points=[*doubt, ask], probability=probability_of_effect(top.p))
    first, size = _limiting(found, limit), f"{limit:g} point{'s' * (limit != 1)}"
    sentences = [
        f"No score{f' of {named(trend.product)}' * several} is shown to change by {size} within the "
        f"{_age(trend.ages[-1])} "
        f"{unit} tested."
        + f" {capitalised(trend.attribute)} could, from {_age(life.low)}."
        * bool(life.low < trend.ages[-1])
        if life.beyond
        else (
            f"{capitalised(of(trend))} {_moves(trend) if not trend.liked else 'falls'} by {size} "
            f"{_when(life, trend.ages[-1], unit)}."
        )
        for trend, life in first.values()
    ]
    life = next(iter(first.values()))[1]
    return answer(
        sentences[0],
        points=[*doubt, *sentences[1:], *[NEARNESS] * (not life.beyond)],
        probability=life.probability,
    )


def change_table(subject: Subject) -> pd.DataFrame:
    """`change.csv`. Without a tolerance it has no times."""
    limit, rows = subject.choices.tolerance, []
    for each in trends(subject.study):
        life = each.life(limit) if limit else Life(np.nan, np.nan, np.nan, False, np.nan)
        rows.append(
            (
                each.product,
                each.attribute,
                each.change[-1],
                each.p,
                each.bent,
                life.time,
                life.low,
                life.high,
                each.ages[-1],
            )
        )
    return pd.DataFrame(
        rows, columns=["product", "attribute", "change", "p", "bent", "time", "low", "high", "oldest"]
    )


def scores_by_clarity(subject: Subject) -> list[str]:
    """The one that sets the shelf life first, or else the one that changes most clearly."""
    found, limit = sorted(trends(subject.study), key=lambda each: each.p), subject.choices.tolerance
    first = [trend for trend, _ in _limiting(found, limit).values()] if limit else []
    return list(dict.fromkeys(each.attribute for each in (*first[:1], *found)))


def leading_score(subject: Subject) -> list[str]:
    return scores_by_clarity(subject)[:1]


def change_with_age(subject: Subject, attribute: str = "") -> Finding:
    found = [each for each in trends(subject.study) if each.attribute == attribute][:MOST_LINES]
    needs(found, f"No change can be measured. {TOO_FEW}")
    limit, unit, oldest = (
        subject.choices.tolerance,
        unit_of(subject.study),
        max(each.ages[-1] for each in found),
    )
    shades = _colours(subject.study, [each.product for each in found])
    levels = [-limit, limit][: 1 if found[0].liked else 2] if limit else []
    lines = [
        Line(shade, np.c_[each.ages, each.change], name=each.product)
        for shade, each in zip(shades, found, strict=True)
    ]
    lines += [Line(GREY, np.c_[[0, oldest], [level] * 2], width=1, dashed=True) for level in levels]
    dots = [
        Points("", shade, np.c_[each.ages, each.means], names=[each.product] * len(each.ages))
        for shade, each in zip(shades, found, strict=True)
    ]
    heights = np.vstack([*(each.places for each in lines), *(each.places for each in dots)])[:, 1]
    room = 0.08 * max(np.ptp(heights), 1)
    headings = {"attribute": "Score", "change": "Change by the oldest sample", "p": CORRECTED}
    headings |= {"time": f"{capitalised(unit)} to the tolerance", "low": LOW, "high": HIGH} if limit else {}
    table = (
        change_table(subject)
        .set_index("product")
        .rename_axis("Product")[list(headings)]
        .rename(columns=headings)
    )
    return Finding(
        "Change with age",
        when_changed(subject).sentence,
        notes=non_empty(
            "Where the change clearly bends, the means are joined instead."
            if any(each.bent for each in found)
            else None
        ),
        sketch=Scatter(
            dots,
            np.array([0, heights.min() - room]),
            np.array([oldest * 1.01, heights.max() + room]),
            "Dots are means, and a line is the fitted trend."
            + " A dashed line is the tolerance." * bool(limit),
            lines,
            (f"Age ({unit})", f"Change in {attribute} (points)"),
            measured=True,
        ),
        tables={"Change with age": table},
    )
