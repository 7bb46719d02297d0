"""Which range should be made?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.drawing import band, named_rows
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series, figures
from palate.charts.style import ACCENT, GREY, faded, plain, styled
from palate.errors import InputError, counted, listing
from palate.findings.finding import Finding, Lacking, non_empty
from palate.findings.grades import PASS, percent
from palate.findings.phrasing import named, of_a_sample
from palate.findings.subject import Subject
from palate.insights.launch.decision.standard import LAUNCH, standard_of
from palate.insights.launch.reach.favourites import favourites_range, random_reach, top_count, without
from palate.insights.launch.reach.search import (
    FAVOURITES,
    LEAST_REACH,
    REACH,
    TOP_TWO_BOXES,
    Field,
    Range,
    most_picked,
    probability_right,
)
from palate.insights.launch.reach.top_boxes import ADDS, ALONE, added_reach, reach_kinds, top_boxes_range
from palate.insights.launch.recipe.region import beyond_limits
from palate.insights.launch.what_if.outlook import adjustable, extrapolations
from palate.insights.league.report import gap, unlinked
from palate.insights.liking import liking
from palate.memo import once
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW
from palate.study.rating_scale import top_box
from palate.threads import one_thread

MEASURES = {TOP_TWO_BOXES: "top two boxes", FAVOURITES: "favourites"}
FURTHER_PRODUCT = {1: "a second", 2: "a third", 3: "a fourth"}
MOST_CANDIDATES = 15
MOST_CHANGES, NARROW_LABEL = 3, 20
LONGEST_RANGE = 40
WORTH_SAYING = 10
"""A difference in reach, in points."""


@dataclass(frozen=True, eq=False)
class Advice:
    """A range of products, and whom it reaches.

    Attributes:
        measure: `top-two-boxes` or `favourites`.
        reach, interval: in percent of consumers; the interval is 95%.
        probability: that the choice is right, in the sense that `claim` gives.
        steps: the range product by product, then the next best additions, with what each adds.
        groups: the range's reach in the market and each segment.
        missed: each consumer's chance of being reached, least first.
        points: why this size and these products, the weightiest first. `notes` say what could mislead.
        definition: what being reached means here.
    """

    products: tuple[str, ...]
    measure: str
    reach: float
    interval: tuple[float, float]
    probability: float
    claim: str
    steps: pd.DataFrame
    groups: pd.DataFrame
    missed: pd.DataFrame
    finding: str
    points: tuple[str, ...]
    notes: tuple[str, ...]
    definition: str


@dataclass(frozen=True, eq=False)
class Turf(Advice):
    """Advice from top-two-box ratings. Its `steps` are the curve: the best range of each size.

    Attributes:
        counted: the reach in this panel, before the luck of the choice is taken off.
        ranges: the products of each row of `steps`.
        added: by product, its reach alone, and what the range gains by it or would lose without it.
    """

    counted: float
    ranges: tuple[tuple[str, ...], ...]
    added: pd.DataFrame


def best_range(
    fitted: Fitted,
    size: int | None = 2,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    reach: str | None = None,
) -> Advice:
    """The range that reaches most people, as the Launch page gives it.

    Args:
        size: how many products; None lets Palate pick.
        include, exclude: products forced in and out. Competitors are always out.
        reach: `favourites` or `top-two-boxes`; by default the second, where the scale allows.

    Returns:
        Its reach in percent of consumers.
    """
    kinds = reach_kinds(fitted.study, fitted.aspect)
    if reach is not None and reach not in kinds:
        raise InputError(f'Reach cannot be counted as "{reach}" on this scale. Choose {listing(kinds)}.')
    return (turf if (reach or kinds[0]) == TOP_TWO_BOXES else by_favourites)(fitted, size, include, exclude)


@one_thread()
def turf(
    fitted: Fitted, size: int | None = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Turf:
    """TURF: the range in which most people rate a product in the top two boxes.

    Args:
        size: how many products; None lets Palate pick.
        include, exclude: products forced in and out. Competitors are always out.

    Returns:
        Its reach in percent of consumers, less the bootstrap optimism of the selected range.
    """
    scale, scale_note = top_box(fitted.study, fitted.aspect)
    if scale is None:
        raise InputError(f"{scale_note} Count favourites instead.")
    found = top_boxes_range(fitted, Field.of(fitted, size, include, exclude), size, scale.liked)
    modelled = (
        f"Not everyone tasted these products, so {found.modelled:.0%} of the ratings behind this reach are "
        "the model's estimates. The interval allows for that."
    )
    notes = [*_cautions(found), *[modelled] * int(found.modelled >= 0.005)]
    notes += of_a_sample(len(found.people), len(np.unique(fitted.ratings.consumer)))
    definition = (
        f"A person is reached if they rate at least one product of the range {scale.top}, the {scale.name}. "
        "The best of many ranges owes some of its count to luck, which is measured by resampling the panel "
        f"and taken off. Intervals are 95%.{'' if fitted.study.weights is None else ' People are weighted.'}"
    )
    return Turf(
        **vars(_advice(found, TOP_TWO_BOXES, scale.name, _turf_points(found), notes, definition)),
        counted=found.reached.percent(found.products),
        ranges=found.ranges,
        added=added_reach(found.reached, found.field.candidates, found.products),
    )


def by_favourites(
    fitted: Fitted, size: int | None = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Advice:
    """The range that holds a favourite of most people. It takes what `turf` does."""
    found = favourites_range(fitted, Field.of(fitted, size, include, exclude), size)
    on_sale = int(found.field.on_sale.sum())
    random = random_reach(on_sale, found.size)
    no_better = (
        f"This is not clearly better than {counted(found.size, 'product')} picked at random, which would reach "
        f"{random:.0f}%."
    )
    notes = [*_still_on_sale(found), *_cautions(found), *[no_better] * (found.estimate[1] <= random < 100)]
    notes += of_a_sample(len(found.people), int(fitted.suite.usable.sum()))
    definition = (
        "A person is reached if the range holds their first choice, as on the shelf. Intervals are 95%."
        if (top := top_count(on_sale)) == 1
        else f"A person is reached if the range holds one of their own top {top} of the {on_sale:,} products. The 95% "
        "intervals allow for doubt about each person's taste, and for the panel being a sample."
    )
    return _advice(found, FAVOURITES, FAVOURITES, [], notes, definition)


def _advice(
    found: Range, measure: str, in_words: str, points: list[str], notes: list[str], definition: str
) -> Advice:
    reach, low, high = found.estimate
    return Advice(
        found.products,
        measure,
        reach,
        (low, high),
        *probability_right(found.fitted, found.field, found.reached, found.products),
        found.steps,
        found.by_group(),
        found.by_person(),
        _sentence(found, in_words),
        (*non_empty(_winner_left_out(found), *points[:1], _competitor(found), _size(found)), *points[1:]),
        tuple(notes),
        definition,
    )


def _sentence(found: Range, measure: str) -> str:
    share, low, high = found.estimate
    names, one = named(found.products, 6), found.size == 1
    reach = f"about {share:.0f}% of consumers ({low:.0f}% to {high:.0f}%) by {measure}"
    if not found.picked:
        return f"{named(found.products, 6, opening=True)} would reach {reach}."
    if one and found.products[0] == found.fitted.study.roles.control:
        return f"Keep the control: {names} reaches {reach}."
    if one:
        enough = (adds := _next_adds(found)) is not None and adds < LEAST_REACH
        return f"{'One product is enough' if enough else 'The best single product'}: {names} reaches {reach}."
    return f"The best range is {names}: together they reach {reach}."


def _cautions(found: Range) -> list[str]:
    fitted, ids, notes = found.fitted, found.field.ids, []
    if len(left_out := ids[~found.field.on_sale].intersection(fitted.study.ours)):
        notes.append(
            f"Products that nobody tasted count only if forced in. That leaves out {named(left_out)}."
        )
    if untasted := [name for name in found.products if name not in ids[fitted.ratings.tasted]]:
        notes.append(f"Nobody tasted {named(untasted)}, so this advice rests on attributes alone.")
        if fitted.training.preparation.columns:
            reasons = extrapolations(fitted, adjustable(fitted).loc[untasted])
            notes += [
                f"{named(str(name), opening=True)} is an extrapolation: {why}."
                for name, why in reasons.items()
                if why
            ]
    return [*notes, *filter(None, [unlinked(liking(fitted.study, fitted.aspect))])]


def _next_adds(found: Range) -> float | None:
    return (
        found.curve[found.size + 1][1] - found.curve[found.size][1] if found.size + 1 in found.curve else None
    )


def _size(found: Range) -> str | None:
    """Why no more products or, where the user chose the size, that fewer may do."""
    differ = found.fitted.evidence.tastes_differ
    if not found.picked:
        products, reach = next(
            step for step in found.curve.values() if step[1] > found.curve[found.size][1] - LEAST_REACH
        )
        if len(products) < found.size:
            return f"{named(products, opening=True)} alone would do about as well, with {reach:.0f}%."
        noise = "Tastes were not shown to differ, so one product may be enough: noise alone adds reach."
        return noise if found.size > 1 and not differ else None
    if (adds := _next_adds(found)) is None:
        return None
    further = f"{FURTHER_PRODUCT.get(found.size, 'a further').capitalize()} product would add"
    if adds < LEAST_REACH:
        return f"{further} only {counted(int(adds), 'point')}." if adds >= 1 else f"{further} nothing."
    if found.size == most_picked(found.fitted, found.field) and differ:
        return f"{further} {adds:.0f} points."
    reason = "few people would like it clearly better" if differ else "tastes were not shown to differ"
    return f"{further} {adds:.0f} points, but {reason}: noise in the ratings alone adds reach."


def _winner_left_out(found: Range) -> str | None:
    """Of ours. What the user forced out needs no reason."""
    estimate, products = liking(found.fitted.study, found.fitted.aspect), found.products
    winner = estimate.best_of(found.field.candidates)
    free = [name for name in products if name not in found.field.ids[found.field.forced]]
    if winner is None or winner in products or not free:
        return None
    swapped = {out: found.reached.percent([winner, *(set(products) - {out})]) for out in free}
    out = max(swapped, key=swapped.__getitem__)
    loss = round(found.reached.percent(products) - swapped[out])
    whose = "" if winner == estimate.leader else " of those that could be advised"
    opening = f"{named(winner, opening=True)} has the best mean{whose}"
    if loss < 1:
        return f"{opening}, and would do about as well in place of {named(out)}."
    if estimate.people[winner] < estimate.ratings.shape[0] / 10:
        reason = f"only {counted(int(estimate.people[winner]), 'consumer')} tasted it"
    elif found.size == 1:
        reason = f"{named(out)} has more keen fans"
    elif found.reached.percent([winner]) > found.reached.percent([out]):
        reason = "the rest of the range already reaches many of its fans"
    else:
        reason = "it has fewer keen fans"
    return (
        f"{opening}, but {reason}: in place of {named(out)} it would lose {counted(loss, 'point')} of reach."
    )


def _competitor(found: Range) -> str | None:
    estimate = liking(found.fitted.study, found.fitted.aspect)
    rival, ours = estimate.best_of(found.fitted.study.roles.competitors), estimate.best_of(found.products)
    if rival is None:
        return None
    reach = f"reaches {found.reached.percent([rival]):.0f}%"
    sentence = f"The best competitor, {named(rival)}, {reach}"
    if rival == estimate.leader:
        sentence = f"{named(rival, opening=True)} is left out as a competitor. It {reach}"
    if ours is None or not estimate.comparable.all():
        return f"{sentence}."
    side = "ahead of" if estimate.means[rival] > estimate.means[ours] else "behind"
    return f"{sentence}, and its mean is {gap(estimate, rival, ours)} {side} {named(ours)}."


def _still_on_sale(found: Range) -> list[str]:
    """One of ours that is forced out may stay on sale, or may never be made. Says so where that matters."""
    field = found.field
    if not (left_out := field.on_sale & ~field.allowed & field.ids.isin(found.fitted.study.ours)).any():
        return []
    best, (reach, low, high) = without(found, left_out)
    return [
        f"This is with {named(field.ids[left_out])} still on sale, to take the people who love "
        f"{'it' if left_out.sum() == 1 else 'them'} most. Otherwise {named(best)} would reach about "
        f"{reach:.0f}% by favourites ({low:.0f}% to {high:.0f}%)."
    ] * (reach >= found.estimate[0] + WORTH_SAYING)


def _turf_points(found: Range) -> list[str]:
    """The first explains a corrected figure, and is empty where there is none."""
    count, points = found.reached.percent(found.products), []
    if found.runner_up:
        lead = round(count - found.reached.percent(found.runner_up))
        standing = f"is {counted(lead, 'point')} behind" if lead > 0 else "does as well"
        if lead < 0:
            standing = f"counts {counted(-lead, 'point')} more, which could be chance, and has a lower mean"
        points.append(f"The next best choice, {named(found.runner_up)}, {standing}.")
    if count - found.estimate[0] >= 1:
        return [
            f"The plain count in this panel is {count:.0f}%, but a winner tends to do worse next time.",
            *points,
        ]
    return ["", *points]


def step_labels(products: Iterable[str]) -> list[str]:
    return [f"+ {product}" if row else product for row, product in enumerate(products)]


def reach_axis(advice: Advice) -> str:
    return f"Reach by {MEASURES[advice.measure]} (%)"


def range_labels(ranges: Sequence[Sequence[str]]) -> list[list[str]]:
    """The lines that name each range of a curve: what it adds to the one before, and what it drops."""
    labels = []
    for before, held in pairwise([(), *ranges]):
        new, gone = (
            [name for name in one if name not in other] for one, other in ((held, before), (before, held))
        )
        if len(new) > MOST_CHANGES:
            labels.append([counted(len(held), "product")])
        elif len(new) == len(held):
            labels.append(step_labels(new))
        else:
            labels.append([*(f"+ {name}" for name in new), *(f"less {name}" for name in gone)])
    return labels


def turf_chart(advice: Turf) -> go.Figure:
    """The reach of the best range of each size, beside what each product adds to the chosen range."""
    steps, added = advice.steps, advice.added.head(MOST_CANDIDATES)
    figure = make_subplots(cols=2, column_widths=[0.55, 0.45], horizontal_spacing=0.2)
    figure.add_trace(
        band(steps["Size"], steps[LOW], steps[HIGH], faded(GREY, 0.2), name="95% interval"), 1, 1
    )
    curve = go.Scatter(
        x=steps["Size"],
        y=steps[REACH],
        mode="lines+markers+text",
        cliponaxis=False,
        text=[f"<b>{reach:.0f}%</b>" for reach in steps[REACH]],
        textposition="top center",
        line={"color": GREY},
        marker={
            "color": np.where(steps["Chosen"], ACCENT, GREY),
            "size": np.where(steps["Chosen"], 15, 9),
            "opacity": 1,
        },
        hovertext=list(map(plain, steps["Products"])),
        hoverinfo="text",
    )
    bars = go.Bar(
        x=added[ADDS],
        y=added.index,
        orientation="h",
        marker_color=np.where(added["In the range"], ACCENT, faded(GREY, 0.55)),
        text=[f"{points:.0f}" for points in added[ADDS]],
        textposition="outside",
        cliponaxis=False,
        hovertext=[
            f"{plain(name)}: {alone:.0f}% alone" for name, alone in added[["Product", ALONE]].to_numpy()
        ],
        hoverinfo="text",
    )
    figure.add_traces([curve, bars], 1, [1, 2])
    return styled(
        figure,
        400,
        showlegend=False,
        xaxis={"title": "Products in the best range", "tickvals": steps["Size"]},
        yaxis={"title": reach_axis(advice), "range": [0, 109], "tickvals": np.arange(0, 101, 25)},
        xaxis2={"title": "Points added to this range", "range": [0, 1.15 * max(added[ADDS].max(), 1)]},
        yaxis2=named_rows([clipped(name, NARROW_LABEL) for name in added["Product"]]),
    )


def reach_bars(advice: Advice) -> Bars:
    steps = advice.steps
    return Bars(
        step_labels(steps["Product"]),
        [Series(REACH, ACCENT, figures(steps, REACH), steps["In the range"].tolist())],
        reach_axis(advice),
        "Each bar adds a product to those before it. Pale ones lie beyond the range.",
        limits=(0, 100),
        upright=True,
        percents=True,
    )


def turf_bars(advice: Turf) -> Bars:
    """Ranges are named in full where they fit, and otherwise by what each changes in the one before."""
    steps, labels = advice.steps, list(advice.steps["Products"])
    if max(map(len, labels)) > LONGEST_RANGE:
        labels = [" ".join(lines) for lines in range_labels(advice.ranges)]
    return Bars(
        labels,
        [Series(REACH, ACCENT, figures(steps, REACH), steps["Chosen"].tolist())],
        reach_axis(advice),
        "Each bar is the best range with one product more. The solid one is advised.",
        limits=(0, 100),
        percents=True,
    )


def advised_range(subject: Subject) -> Advice:
    """The range for the user's choices, as pages, reports and `palate launch` all give it.

    Unless she chose, Palate picks the size, and reach is by top two boxes where the scale allows.
    """
    chosen, kinds = subject.choices, reach_kinds(subject.study, subject.aspect)
    reach = chosen.reach if chosen.reach in kinds else None
    barred = _barred(subject)
    if barred and set(subject.study.tasted.intersection(subject.study.ours)) <= {*barred, *chosen.exclude}:
        raise InputError("None of your tasted products is within the limits that were set under Best recipe.")
    exclude = tuple(dict.fromkeys([*chosen.exclude, *barred, *_not_passing(subject)]))
    return subject.memo(best_range, subject.analysis, chosen.size, chosen.include, exclude, reach)


def _not_passing(subject: Subject) -> list[str]:
    """A range is advised among the products that pass the standard, where they are enough for the size asked for."""
    standard, chosen = standard_of(subject), subject.choices
    passing = standard.those(PASS) if standard else []
    allowed = {*passing, *chosen.include}
    if not passing or len(allowed) < (chosen.size or 1):
        return []
    return [name for name in subject.study.tasted.intersection(subject.study.ours) if name not in allowed]


def standard_note(subject: Subject, advice: Advice) -> str | None:
    """How a range stands to the action standard."""
    if (standard := standard_of(subject)) is None:
        return None
    if short := [
        name for name in advice.products if name not in [*standard.those(PASS), *standard.benchmarks]
    ]:
        return f"Not shown to meet the standard, to {standard.words}: {named(short)}."
    return "It is chosen among the products that meet the standard." if _not_passing(subject) else None


def _barred(subject: Subject) -> list[str]:
    """A product that breaks the user's limits is no candidate, unless she forces it in."""
    return [
        each
        for each in beyond_limits(subject.study, subject.choices.brief)
        if each not in subject.choices.include
    ]


def constraints(subject: Subject) -> list[str]:
    """What the user forced, so that a reader does not take the range for the best of all."""
    chosen, barred = subject.choices, _barred(subject)
    forced = [each for each in beyond_limits(subject.study, chosen.brief) if each in chosen.include]
    return non_empty(
        f"Left out, as beyond the limits of the recipe: {named(barred)}." if barred else None,
        f"Beyond the limits of the recipe, but forced in: {named(forced)}." if forced else None,
        f"The range was made to include {named(chosen.include)}." if chosen.include else None,
        f"The range was made to leave out {named(chosen.exclude)}." if chosen.exclude else None,
    )


@once
def range_of_products(subject: Subject) -> Finding:
    try:
        advice = advised_range(subject)
    except InputError as error:
        raise Lacking(str(error)) from error
    counted = advice if isinstance(advice, Turf) else None
    added = {"What each product adds": counted.added} if counted else {}
    probability = percent(advice.probability)
    which = named(advice.products) if len(advice.products) == 1 else "this range"
    sure = non_empty(
        None if probability is None else f"For {which}, the chance that {advice.claim} is {probability}%."
    )
    standard, sentence = standard_of(subject), advice.finding
    if premature := bool(standard and standard.action != LAUNCH):
        sentence = (
            f"Nothing is ready to launch. As they are, {named(advice.products, 6)} would reach about "
            f"{advice.reach:.0f}% of consumers by {MEASURES[advice.measure]}."
        )
    return Finding(
        "Best range (TURF)" if counted else "Best range",
        sentence,
        [
            *non_empty(standard_note(subject, advice)),
            *constraints(subject),
            *advice.points,
            *sure * (not premature),
        ],
        cautions=advice.notes,
        notes=[advice.definition],
        figure=partial(turf_chart, counted) if counted else None,
        sketch=turf_bars(counted) if counted else reach_bars(advice),
        tables={"Range": advice.steps, "Reach by group": advice.groups, **added},
        details={"Chance of being reached": advice.missed},
        aside=premature,
    )
