"""What should be made?"""

from functools import partial

from palate.charts.launch import reach_bars, turf_bars, turf_chart
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking, non_empty
from palate.findings.subject import Subject
from palate.insights.grades import percent
from palate.insights.launch.advice import Advice
from palate.insights.launch.best import best_range
from palate.insights.launch.top_boxes import Turf, reach_kinds
from palate.insights.phrasing import named


def advised_range(subject: Subject) -> Advice:
    """The range for the user's choices, as pages, reports and `palate launch` all give it.

    Unless she chose, Palate picks the size, and reach is by top two boxes where the scale allows.
    """
    chosen, kinds = subject.choices, subject.once(reach_kinds, subject.study, subject.aspect)
    reach = chosen.reach if chosen.reach in kinds else None
    return subject.once(best_range, subject.analysis, chosen.size, chosen.include, chosen.exclude, reach)


def constraints(subject: Subject) -> list[str]:
    """What the user forced, so that a reader does not take the range for the best of all."""
    chosen = subject.choices
    return non_empty(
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
