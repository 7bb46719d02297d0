"""What should be made?"""

from functools import partial

from palate.charts.launch import reach_bars, turf_bars, turf_chart
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking, non_empty
from palate.findings.subject import Subject
from palate.insights.grades import percent
from palate.insights.launch.advice import Advice
from palate.insights.launch.best import best_range
from palate.insights.launch.recipe_region import beyond_limits
from palate.insights.launch.top_boxes import Turf, reach_kinds
from palate.insights.phrasing import named


def advised_range(subject: Subject) -> Advice:
    """The range for the user's choices, as pages, reports and `palate launch` all give it.

    Unless she chose, Palate picks the size, and reach is by top two boxes where the scale allows.
    """
    chosen, kinds = subject.choices, subject.once(reach_kinds, subject.study, subject.aspect)
    reach = chosen.reach if chosen.reach in kinds else None
    barred = _barred(subject)
    if barred and set(subject.study.tasted.intersection(subject.study.ours)) <= {*barred, *chosen.exclude}:
        raise InputError("None of your tasted products is within the limits that were set under Best recipe.")
    exclude = tuple(dict.fromkeys([*chosen.exclude, *barred]))
    return subject.once(best_range, subject.analysis, chosen.size, chosen.include, exclude, reach)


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


def range_of_products(subject: Subject) -> Finding:
    try:
        advice = advised_range(subject)
    except InputError as error:
        raise Lacking(str(error)) from error
    counted = advice if isinstance(advice, Turf) else None
    added = {"What each product adds": counted.added} if counted else {}
    probability = percent(advice.probability)
    sure = non_empty(None if probability is None else f"The chance that {advice.claim} is {probability}%.")
    return Finding(
        "Best range (TURF)" if counted else "Best range",
        advice.finding,
        [*constraints(subject), *advice.points, *sure],
        cautions=advice.notes,
        notes=[advice.definition],
        figure=partial(turf_chart, counted) if counted else None,
        sketch=turf_bars(counted) if counted else reach_bars(advice),
        tables={"Range": advice.steps, "Reach by group": advice.groups, **added},
        details={"Chance of being reached": advice.missed},
    )
