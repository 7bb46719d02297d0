"""Where each finding stands: on which page, and in which part of a report. Both follow this order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from palate.findings import answers, comparison, drivers, launch, league, panel, tastes
from palate.findings.finding import Finding, Lacking
from palate.findings.map import preference_map
from palate.findings.subject import Subject

Part = Enum("Part", "SUMMARY BODY WORKBOOK NOWHERE")
"""Of a report. What is in the summary is in the body too, and the workbook has every table."""


@dataclass(frozen=True)
class Place:
    """`describe` takes a subject and, where there is `each`, one of the values that it gives for a report."""

    describe: Callable[..., Finding]
    page: str | None
    tab: str
    part: Part
    each: Callable[[Subject], Iterable[object]] | None = None

    def findings(self, subject: Subject) -> list[Finding]:
        """None where the study lacks what they need."""
        try:
            options = [(value,) for value in self.each(subject)] if self.each else [()]
            return [subject.once(self.describe, subject, *values) for values in options]
        except Lacking:
            return []


PLACES = [
    Place(tastes.market, "overview", "The market", Part.SUMMARY),
    Place(league.league_table, "overview", "League table", Part.SUMMARY),
    Place(league.raw_means, "overview", "Raw means", Part.WORKBOOK),
    Place(tastes.cluster_tree, "segments", "Cluster tree", Part.WORKBOOK),
    Place(tastes.evidence, "segments", "Evidence", Part.WORKBOOK),
    Place(tastes.members, "segments", "Members", Part.WORKBOOK),
    Place(tastes.rankers, "rankers", "Rankers", Part.WORKBOOK),
    Place(tastes.who_is_who, "profiles", "Who they are", Part.BODY),
    Place(preference_map, "map", "Map", Part.BODY),
    Place(drivers.decile_scores, "profiles", "Deciles", Part.BODY, drivers.telling_factors),
    Place(drivers.all_deciles, None, "All deciles", Part.WORKBOOK),
    Place(drivers.drivers_of_liking, "profiles", "Drivers", Part.SUMMARY),
    Place(tastes.best_and_worst, "profiles", "In brief", Part.WORKBOOK),
    Place(answers.just_about_right, "profiles", "Just about right", Part.BODY),
    Place(answers.ticked_terms, "profiles", "Ticked terms", Part.BODY),
    Place(launch.range_of_products, "launch", "Best range", Part.SUMMARY),
    Place(comparison.trust, "overview", "How far to trust it", Part.SUMMARY),
    Place(panel.experts, "panel", "Experts", Part.WORKBOOK),
    Place(panel.traits, "panel", "Traits", Part.WORKBOOK),
    Place(panel.profiles, "panel", "Sensory map", Part.NOWHERE),
    Place(panel.consumers, "panel", "Consumers", Part.WORKBOOK),
    Place(panel.serving_order, "panel", "Serving order", Part.WORKBOOK),
    Place(comparison.compared_models, "models", "Models", Part.WORKBOOK, comparison.current_comparisons),
]
