"""Where each finding stands: on which page, and in which part of a report. Both follow this order.

Each kind of study names its list, and a page draws a tab for each of those places that is its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum

import pandas as pd

from palate.findings.finding import Finding, Lacking
from palate.findings.subject import Subject
from palate.insights import sample
from palate.insights.cata import report as cata
from palate.insights.cluster_tree import cluster_tree, members
from palate.insights.comments import report as comments
from palate.insights.comparison import report as comparison
from palate.insights.deciles.report import all_deciles, decile_scores, reported_factors
from palate.insights.drivers import part_worths
from palate.insights.drivers.penalties import report as penalties
from palate.insights.drivers.pls import pls_circle
from palate.insights.drivers.report import attribute_scatter, drivers_of_liking, leading_attributes
from palate.insights.groups.report import best_and_worst, groups_finding, who_is_who
from palate.insights.groups.solutions import solutions_side_by_side, where_tastes_differ
from palate.insights.launch import shelf
from palate.insights.launch.decision import report as decision
from palate.insights.launch.reach import report as launch
from palate.insights.launch.recipe import report as recipe
from palate.insights.launch.what_if import report as predictions
from palate.insights.league import small_tests
from palate.insights.league.parity import against_benchmark, benchmarks, why_no_parity
from palate.insights.league.report import league_table, rank_test, raw_means
from palate.insights.newcomers.report import typed_people, typing_test, what_changed
from palate.insights.next_panel import report as next_panel
from palate.insights.panel import report as panel
from palate.insights.rankers import rankers
from palate.insights.sensory import report as sensory
from palate.insights.tastes.preference_map.report import preference_map
from palate.insights.tastes.report import evidence, market, taste_axes
from palate.insights.topline import report as topline
from palate.insights.topline.statistics import parts_of_liking

Part = Enum("Part", "SUMMARY BODY WORKBOOK")
"""Of a report. What is in the summary is in the body too, and the workbook has every table."""
WITH_DEFAULTS = (
    against_benchmark,
    recipe.recipe_finding,
    predictions.changed_product,
    topline.subgroups_side_by_side,
    solutions_side_by_side,
    decile_scores,
)
"""These can be described even where a report leaves them out."""


def always(subject: Subject) -> bool:
    return True


def ranked(subject: Subject) -> bool:
    return subject.study.ranked


def comparable(subject: Subject) -> bool:
    return why_no_parity(subject.study, subject.aspect) is None


def having(part: str) -> Callable[[Subject], bool]:
    """Whether the study has any of its `jar`, `cata` or `factors`."""
    return lambda subject: bool(getattr(subject.study, part))


@dataclass(frozen=True)
class Place:
    """`describe` takes a subject and, where there is `each`, one of the values that it gives for a report.
    `applies` says whether the study is of a kind that has this finding at all.

    Attributes:
        pick: a page lets her pick the value, under this label and from among these.
        tolerance: a page lets her set the tolerance beside it, and explains it so.
        curves: gives the study's labelled curves for that value, which one click takes to the Curves page.
    """

    describe: Callable[..., Finding]
    page: str | None
    tab: str
    part: Part
    each: Callable[[Subject], Iterable[object]] | None = None
    applies: Callable[[Subject], bool] = always
    pick: tuple[str, Callable[[Subject], Iterable[str]]] | None = None
    tolerance: str = ""
    curves: Callable[..., pd.DataFrame] | None = None

    def findings(self, subject: Subject) -> list[Finding]:
        """Describe the findings of this place; the list is empty where the study lacks what they need."""
        try:
            options = [(value,) for value in self.each(subject)] if self.each else [()]
            return [subject.memo(self.describe, subject, *values) for values in options]
        except Lacking:
            return []


def described(subject: Subject) -> bool:
    return bool(len(subject.study.consumers.columns))


def on_a_scale(subject: Subject) -> bool:
    return not subject.study.ranked


def has_standard(subject: Subject) -> bool:
    return bool(subject.aspect) and decision.decision(subject) is not None


def has_parts(subject: Subject) -> bool:
    return bool(parts_of_liking(subject.study))


def of_comments(page: str) -> list[Place]:
    written, pick = comments.has_comments, ("Term", comments.terms)
    return [
        Place(comments.terms_by_product, page, "Comments", Part.BODY, applies=written),
        Place(comments.typical_words, page, "Words for each", Part.BODY, applies=written),
        Place(comments.word_map, page, "Map of words", Part.BODY, applies=written),
        Place(comments.words_and_liking, page, "Words and liking", Part.BODY, applies=comments.has_liking),
        Place(comments.quotations, page, "Quotations", Part.BODY, comments.leading_term, written, pick),
    ]


WHO = Place(sample.who_took_part, None, "Who took part", Part.BODY)
SAMPLE = Place(sample.who_took_part, "topline", "Who took part", Part.BODY)
BENCHMARK = Place(against_benchmark, "overview", "Against a benchmark", Part.SUMMARY, benchmarks, comparable)
TOPLINE = [
    Place(topline.topline_finding, "topline", "Topline", Part.BODY, applies=on_a_scale),
    Place(topline.spread, "topline", "Spread", Part.BODY, topline.main_question, on_a_scale),
]
SUBGROUPS = Place(
    topline.subgroups_side_by_side,
    "topline",
    "Subgroups",
    Part.BODY,
    topline.dividing_demographics,
    described,
)
CARRYING = Place(topline.what_carries_liking, "topline", "What carries liking", Part.BODY, applies=has_parts)
PROFILE = [
    Place(sensory.attributes, "sensory", "Profile", Part.BODY, applies=sensory.has_profile),
    Place(sensory.what_marks_each, "sensory", "What marks each", Part.BODY, applies=sensory.has_profile),
    Place(sensory.pca, "sensory", "PCA", Part.BODY, applies=sensory.has_map),
    Place(sensory.against_control, "sensory", "Against the control", Part.BODY, applies=sensory.has_control),
]
TERMS = [
    Place(cata.cata_shares, "sensory", "CATA", Part.BODY, applies=having("cata")),
    Place(cata.typical_terms, "sensory", "Terms for each", Part.BODY, applies=having("cata")),
    Place(cata.cata_map, "sensory", "CATA map", Part.BODY, applies=having("cata")),
]
TERMS_AND_LIKING = [
    *TERMS,
    Place(cata.must_have_terms, "sensory", "Must-haves", Part.BODY, applies=cata.has_ideal_terms),
    Place(penalties.ticked_terms, "sensory", "CATA lifts", Part.BODY, applies=having("cata")),
    Place(penalties.lifts_of_each, None, "Lifts by product", Part.WORKBOOK, applies=having("cata")),
    Place(cata.ideal_gaps, "sensory", "Gaps from the ideal", Part.BODY, applies=cata.has_ideal_intensities),
    *of_comments("sensory"),
]
EXPERTS = [
    Place(panel.experts_finding, "panel", "Experts", Part.WORKBOOK),
    Place(panel.traits_finding, "panel", "Attributes", Part.WORKBOOK),
]
CONSUMERS = [
    Place(panel.consumers_finding, "panel", "Consumers", Part.WORKBOOK),
    Place(panel.order_finding, "panel", "Serving order", Part.WORKBOOK),
]
DECISION = [
    Place(decision.against_standard, "launch", "Decision", Part.BODY),
    Place(decision.what_to_change, None, "What to change", Part.BODY),
    Place(decision.next_steps, None, "Next steps", Part.BODY),
]
PANEL_PLACES = [
    SAMPLE,
    Place(league_table, "overview", "Mean liking", Part.SUMMARY),
    Place(raw_means, "overview", "Raw means", Part.WORKBOOK),
    Place(rank_test, "overview", "Rank test", Part.BODY, applies=ranked),
    *TOPLINE,
    BENCHMARK,
    Place(market, "overview", "The market", Part.WORKBOOK),
    SUBGROUPS,
    Place(groups_finding, "segments", "Groups", Part.SUMMARY),
    Place(who_is_who, "profiles", "Who they are", Part.BODY),
    Place(solutions_side_by_side, "segments", "Solutions", Part.BODY, where_tastes_differ),
    Place(taste_axes, "segments", "How tastes differ", Part.BODY),
    Place(typing_test, "segments", "Short test", Part.BODY),
    Place(what_changed, None, "What changed", Part.SUMMARY),
    Place(typed_people, "segments", "New people", Part.WORKBOOK),
    Place(cluster_tree, "tree", "Cluster tree", Part.WORKBOOK),
    Place(evidence, "segments", "Evidence", Part.WORKBOOK),
    Place(members, "segments", "Members", Part.WORKBOOK),
    Place(rankers, "rankers", "Rankers", Part.WORKBOOK),
    Place(preference_map, "map", "Map", Part.BODY),
    CARRYING,
    Place(drivers_of_liking, "profiles", "Drivers", Part.SUMMARY),
    Place(attribute_scatter, None, "Scatter plots", Part.BODY, leading_attributes),
    Place(part_worths.design_factors, "profiles", "Design factors", Part.BODY),
    Place(decile_scores, "deciles", "Deciles", Part.BODY, reported_factors),
    Place(all_deciles, None, "All deciles", Part.WORKBOOK),
    Place(pls_circle, "profiles", "PLS", Part.WORKBOOK),
    Place(best_and_worst, "profiles", "In brief", Part.WORKBOOK),
    Place(penalties.just_about_right, "profiles", "JAR penalties", Part.BODY, applies=having("jar")),
    Place(penalties.penalties_of_each, None, "JAR by product", Part.BODY),
    *PROFILE,
    Place(sensory.external_preference_map, "sensory", "External map", Part.BODY, applies=sensory.has_map),
    *TERMS_AND_LIKING,
    *DECISION,
    Place(launch.range_of_products, "launch", "Best range", Part.SUMMARY),
    Place(recipe.recipe_finding, "launch", "Best recipe", Part.SUMMARY, recipe.in_reports),
    Place(shelf.shares_of_shelf, "launch", "Shelf", Part.BODY, shelf.whole_market),
    Place(
        predictions.untasted_prototypes, "launch", "Prototypes", Part.BODY, applies=predictions.has_prototypes
    ),
    Place(predictions.changed_product, "launch", "What if", Part.BODY, predictions.if_changed),
    Place(predictions.candidates, "launch", "Untasted candidates", Part.BODY),
    Place(next_panel.what_to_taste, "plan", "Next prototypes", Part.WORKBOOK),
    Place(comparison.trust, "overview", "How far to trust it", Part.WORKBOOK),
    *EXPERTS,
    *CONSUMERS,
    Place(comparison.models_compared, "models", "Models", Part.WORKBOOK, comparison.current_comparisons),
]
SMALL_TEST_PLACES = [
    Place(small_tests.result, "overview", "Result", Part.SUMMARY),
    SAMPLE,
    *TOPLINE,
    BENCHMARK,
    replace(DECISION[0], page="overview"),
    *DECISION[1:],
    SUBGROUPS,
    CARRYING,
    Place(part_worths.design_factors, "overview", "Design factors", Part.SUMMARY, applies=having("factors")),
    Place(penalties.just_about_right, "overview", "JAR penalties", Part.SUMMARY, applies=having("jar")),
    Place(penalties.penalties_of_each, None, "JAR by product", Part.BODY),
    *PROFILE,
    *TERMS_AND_LIKING,
    *EXPERTS,
    *CONSUMERS,
]
PROFILE_PLACES = [Place(sample.what_was_profiled, None, "What was tested", Part.BODY), *PROFILE, *EXPERTS]
CATA_PLACES = [WHO, *TERMS, *of_comments("sensory"), *PROFILE]
STORY = (
    ("Who took part", "What was tested"),
    ("Decision",),
    ("Mean liking", "Result"),
    ("What changed",),
    ("Groups", "Subgroups", "How tastes differ"),
    ("Map",),
    ("Drivers", "Design factors", "What carries liking"),
    ("What to change", "JAR penalties"),
    ("Best range",),
    ("Best recipe",),
    ("Next steps",),
)
"""The story of a study of liking. Each slide is the first of these tabs that the study has a finding for."""
