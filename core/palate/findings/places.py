"""Where each finding stands: on which page, and in which part of a report. Both follow this order.

A page draws a tab for each of `on_page(page, subject)`. For a small test (`small_tests.kind_of(subject)`) that
is the whole Overview, with its result first, and none of it needs a fit. Any other page first asks
`why_not(page, subject)`, and shows that one line instead of its tabs.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from palate.errors import InputError
from palate.findings import (
    comparison,
    drivers,
    launch,
    league,
    next_panel,
    panel,
    part_worths,
    penalties,
    predictions,
    recipe,
    small_tests,
    tastes,
)
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.preference_map import preference_map
from palate.findings.subject import Subject
from palate.insights.league.parity import why_no_parity

Part = Enum("Part", "SUMMARY BODY WORKBOOK NOWHERE")
"""Of a report. What is in the summary is in the body too, and the workbook has every table."""


FOR_PANELS = ("segments", "map", "profiles", "rankers", "launch", "models")
"""The pages that rest on people's tastes."""


def always(subject: Subject) -> bool:
    return True


def ranked(subject: Subject) -> bool:
    return subject.study.ranked


def comparable(subject: Subject) -> bool:
    return subject.once(why_no_parity, subject.study, subject.aspect) is None


def having(part: str) -> Callable[[Subject], bool]:
    """Whether the study has any of its `jar`, `cata` or `factors`."""
    return lambda subject: bool(getattr(subject.study, part))


@dataclass(frozen=True)
class Place:
    """`describe` takes a subject and, where there is `each`, one of the values that it gives for a report.
    `applies` says whether the study is of a kind that has this finding at all."""

    describe: Callable[..., Finding]
    page: str | None
    tab: str
    part: Part
    each: Callable[[Subject], Iterable[object]] | None = None
    applies: Callable[[Subject], bool] = always

    def findings(self, subject: Subject) -> list[Finding]:
        """Describe the findings of this place; the list is empty where the study lacks what they need."""
        try:
            options = [(value,) for value in self.each(subject)] if self.each else [()]
            return [subject.once(self.describe, subject, *values) for values in options]
        except Lacking:
            return []


BENCHMARK = Place(
    league.against_benchmark, "overview", "Against a benchmark", Part.SUMMARY, league.benchmarks, comparable
)
PLACES = [
    Place(league.league_table, "overview", "League table", Part.SUMMARY),
    Place(league.raw_means, "overview", "Raw means", Part.WORKBOOK),
    Place(league.rank_test, "overview", "Rank test", Part.BODY, applies=ranked),
    BENCHMARK,
    Place(tastes.market, "overview", "The market", Part.SUMMARY),
    Place(tastes.groups, "segments", "Groups", Part.SUMMARY),
    Place(tastes.taste_axes, "segments", "How tastes differ", Part.BODY),
    Place(tastes.cluster_tree, "segments", "Cluster tree", Part.WORKBOOK),
    Place(tastes.evidence, "segments", "Evidence", Part.WORKBOOK),
    Place(tastes.members, "segments", "Members", Part.WORKBOOK),
    Place(tastes.rankers, "rankers", "Rankers", Part.WORKBOOK),
    Place(tastes.who_is_who, "profiles", "Who they are", Part.BODY),
    Place(preference_map, "map", "Map", Part.BODY),
    Place(drivers.decile_scores, "profiles", "Deciles", Part.BODY, drivers.telling_factors),
    Place(drivers.all_deciles, None, "All deciles", Part.WORKBOOK),
    Place(drivers.drivers_of_liking, "profiles", "Drivers", Part.SUMMARY),
    Place(drivers.attribute_scatter, None, "Scatter plots", Part.BODY, drivers.leading_attributes),
    Place(drivers.pls_circle, "profiles", "PLS", Part.WORKBOOK),
    Place(tastes.best_and_worst, "profiles", "In brief", Part.WORKBOOK),
    Place(part_worths.designed_factors, "profiles", "Designed factors", Part.BODY),
    Place(penalties.just_about_right, "profiles", "Just about right", Part.BODY),
    Place(penalties.penalties_of_each, None, "Penalties by product", Part.BODY),
    Place(penalties.ticked_terms, "profiles", "Ticked terms", Part.BODY),
    Place(penalties.lifts_of_each, None, "Lifts by product", Part.BODY),
    Place(launch.range_of_products, "launch", "Best range", Part.SUMMARY),
    Place(recipe.recipe_finding, "launch", "Best recipe", Part.SUMMARY, recipe.in_reports),
    Place(predictions.prototypes, "launch", "Prototypes", Part.BODY, applies=predictions.has_prototypes),
    Place(predictions.changed_product, "launch", "What if", Part.BODY, predictions.if_changed),
    Place(predictions.candidates, "launch", "Untasted candidates", Part.BODY),
    Place(next_panel.what_to_taste, "plan", "Next prototypes", Part.WORKBOOK),
    Place(comparison.trust, "overview", "How far to trust it", Part.SUMMARY),
    Place(panel.experts, "panel", "Experts", Part.WORKBOOK),
    Place(panel.traits, "panel", "Traits", Part.WORKBOOK),
    Place(panel.profiles, "panel", "Sensory map", Part.NOWHERE),
    Place(panel.consumers, "panel", "Consumers", Part.WORKBOOK),
    Place(panel.serving_order, "panel", "Serving order", Part.WORKBOOK),
    Place(comparison.compared_models, "models", "Models", Part.WORKBOOK, comparison.current_comparisons),
]
WITH_DEFAULTS = (league.against_benchmark, recipe.recipe_finding, predictions.changed_product)
"""These can be described even where a report leaves them out."""
AT_THE_BACK = (tastes.market, comparison.trust)
"""These weigh the evidence, so a report puts them after the findings and before its methods."""
SMALL_TEST_PLACES = [
    Place(small_tests.result, "overview", "Result", Part.SUMMARY),
    BENCHMARK,
    Place(
        part_worths.designed_factors, "overview", "Designed factors", Part.SUMMARY, applies=having("factors")
    ),
    Place(penalties.just_about_right, "overview", "Just about right", Part.SUMMARY, applies=having("jar")),
    Place(penalties.penalties_of_each, None, "Penalties by product", Part.BODY),
    Place(penalties.ticked_terms, "overview", "Ticked terms", Part.SUMMARY, applies=having("cata")),
    Place(penalties.lifts_of_each, None, "Lifts by product", Part.BODY),
    *(place for place in PLACES if place.page == "panel"),
]


def places_of(subject: Subject) -> list[Place]:
    """List the places whose findings apply to this kind of study."""
    return [
        place
        for place in (SMALL_TEST_PLACES if small_tests.kind_of(subject) else PLACES)
        if place.applies(subject)
    ]


def finding_on(subject: Subject, topic: str, of: str | None = None) -> Finding:
    """The finding whose tab is called `topic`. Where a report has several, that `of` one value, or else the first."""
    places = {place.tab.casefold(): place for place in places_of(subject)}
    if not (place := places.get(topic.casefold())):
        raise InputError(
            f'This study has no "{topic}". Ask for one of: {", ".join(each.tab for each in places.values())}.'
        )
    if of is not None and not place.each:
        raise InputError(f'There is only one "{place.tab}", so leave out "{of}".')
    try:
        options = [of] if of is not None else list(place.each(subject))[:1] if place.each else []
        needs(
            options or not place.each or place.describe in WITH_DEFAULTS,
            f'Say what "{place.tab}" should be of.',
        )
        return subject.once(place.describe, subject, *options)
    except Lacking as lacking:
        raise InputError(str(lacking)) from None


def on_page(page: str, subject: Subject) -> list[Place]:
    return [place for place in places_of(subject) if place.page == page]


def why_not(page: str, subject: Subject) -> str | None:
    """Why a page does not apply to this study; None where it does."""
    kind = small_tests.kind_of(subject)
    return kind.reason if kind and page in FOR_PANELS else None
