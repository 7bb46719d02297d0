"""The one-page answers, each with a small picture. A kind of study says which of them it gives."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series, group_colours
from palate.charts.style import ACCENT
from palate.errors import InputError, counted
from palate.findings.choices import Brief
from palate.findings.finding import (
    ALIKE,
    BEATS,
    DIFFER,
    TRUSTED,
    WHAT,
    WHO,
    WHY,
    WINNER,
    Answer,
    Finding,
    Lacking,
    non_empty,
)
from palate.findings.grades import UNCLEAR, grade, probability_of_effect
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights.cata.report import cata_shares
from palate.insights.cata.statistics import cata
from palate.insights.drivers.report import SPAN, drivers_of, drivers_of_liking
from palate.insights.group_means import group_means, means_of
from palate.insights.groups.report import glance, group_lines, groups_sentence
from palate.insights.launch.decision.report import against_standard, decision
from palate.insights.launch.reach.report import advised_range, constraints, range_of_products
from palate.insights.launch.recipe.report import (
    Recipe,
    brief_sentences,
    calls_for_recipe,
    impossible,
    recipe_of,
)
from palate.insights.league.parity import against_control
from palate.insights.league.report import league, league_table
from palate.insights.league.small_tests import SmallTest, outcome
from palate.insights.liking import liking
from palate.insights.panel.experts import AGREEMENT, check_experts
from palate.insights.panel.report import expert_check
from palate.insights.sensory.report import attributes, design_costs, profile_of, what_marks_each
from palate.insights.tastes import axes, certainty
from palate.insights.tastes.report import (
    axes_sentence,
    demographic_sentence,
    pooled_sentence,
    subgroup_name,
    why_no_groups,
    working_note,
)
from palate.insights.topline.subgroups import Subgroups
from palate.models.fitted import Fitted
from palate.models.pooled.verdict import RECURS
from palate.stats.significance import CORRECTED

MOST_LISTED = 5
LOOSE = "Another panel might be cut in other places."
MOST_POINTS = 2


def winner(subject: Subject) -> Answer:
    """Name the best liked product, or ours that beat the control. It needs no fit, and answers small tests too."""
    study, aspect = subject.study, subject.aspect
    table, small = league(study, aspect), subject.memo(outcome, study, aspect)
    question, products, cautions = WINNER, tuple(liking(study, aspect).leaders), non_empty(table.caution)
    challenge = (
        None
        if small and small.kind is not SmallTest.MONADIC
        else against_control(study, aspect, subject.choices.margin)
    )
    if small and not challenge:
        sentence, probability, points = small.finding, small.probability, list(small.points)
        products = tuple(small.table.index[:1])
    elif challenge:
        question, products = BEATS, challenge.products
        sentence, probability = challenge.finding, challenge.probability
        rival_leads = (
            table.table.index[0] in study.roles.competitors and table.table.index[0] != study.roles.control
        )
        points = [*challenge.points, *non_empty(table.finding if rival_leads else None), *cautions]
    else:
        sentence, probability, points = table.finding, table.probability, [*table.points, *cautions]
    return Answer(question, sentence, "overview", points, probability, products)


def who_likes_what(subject: Subject) -> Answer:
    """The segments come first, then a demographic, then working groups, and else the verdict."""
    analysis = subject.analysis
    parted = certainty.demographic(analysis)
    if analysis.n_segments == 1 or not analysis.groups_are_real:
        return _without_groups(subject, parted)
    lines, favourites = group_lines(analysis, glance(subject)), means_of(analysis).favourites
    given = dict(zip(analysis.names, analysis.segmentation.given_names, strict=True))
    gist = _favourites({given[name]: product for name, product in favourites.items()}, "group") or ""
    backed = analysis.settings.method == "pooled" and not analysis.segmentation.working
    sentence, loose = (
        groups_sentence(analysis),
        LOOSE if analysis.segmentation.stability.min() < RECURS else None,
    )
    if parted and not backed:
        lead, lines = demographic_sentence(analysis, parted), [sentence, *lines]
        return _answer(
            lead, probability_of_effect(parted.p_order), non_empty(*lines, loose), favourites.values(), gist
        )
    probability = (certainty.probability_of_verdict if backed else certainty.probability_of_groups)(analysis)
    also = demographic_sentence(analysis, parted) if parted else None
    return _answer(sentence, probability, non_empty(*lines, loose, also), favourites.values(), gist)


def _without_groups(subject: Subject, parted: Subgroups | None) -> Answer:
    analysis = subject.analysis
    sentence, probability = (
        pooled_sentence(analysis),
        certainty.probability_of_verdict(analysis),
    )
    asked = working_note(analysis) if analysis.segmentation.working else None
    if parted and analysis.evidence.count == 1:
        favourites = group_means(analysis.study, analysis.aspect, parted.levels).favourites
        called = {subgroup_name(parted, level): product for level, product in favourites.items()}
        points = non_empty(_favourites(called, "subgroup"), asked)
        return _answer(sentence, probability_of_effect(parted.p_order), points, favourites.values())
    leading = axes.leading_axes(analysis)
    how = axes_sentence(leading) if leading else None
    return _answer(sentence, probability, non_empty(how, asked or _why_no_groups(analysis)))


def _why_no_groups(analysis: Fitted) -> str | None:
    return why_no_groups(analysis) if analysis.evidence.tastes_differ else None


def _favourites(favourites: dict[str, str], noun: str) -> str | None:
    """`favourites` are by what each set of people is called."""
    if len(set(favourites.values())) == 1:
        return f"{named(set(favourites.values()), opening=True)} is the favourite of every {noun}."
    each = [f"{named(product)} ({who})" for who, product in favourites.items()]
    return f"Favourites: {'; '.join(each)}." if len(each) <= MOST_LISTED else None


def _answer(
    sentence: str,
    probability: float | None,
    points: list[str],
    products: Iterable[str] = (),
    gist: str | None = None,
) -> Answer:
    return Answer(WHO, sentence, "segments", points, probability, tuple(dict.fromkeys(products)), gist=gist)


def why(subject: Subject) -> Answer:
    driving = drivers_of(subject)
    if driving.table.empty:
        how = "Add the experts' scores, or a table that describes the products."
        return Answer(
            WHY, driving.finding, "data", non_empty(None if driving.graded.families else how), answered=False
        )
    return Answer(WHY, driving.finding, "profiles", driving.brief, driving.probability)


def what_to_make(subject: Subject) -> Answer:
    """The decision, where there is a standard. Otherwise a new recipe that is likely to beat the best tasted
    product, or else the range."""
    recipe, no_recipe = _recipe(subject)
    if found := decision(subject):
        better = (
            recipe.headline
            if recipe and recipe.twin is None and grade(recipe.probability) != UNCLEAR
            else None
        )
        points, graded = [*found.points, *non_empty(better, no_recipe)], found.probability is not None
        return Answer(WHAT, found.finding, "launch", points, found.probability, found.products, graded=graded)
    try:
        advice = advised_range(subject)
    except InputError as error:  # choices, limits or roles that leave no range
        if recipe and subject.choices.brief != Brief():
            return Answer(
                WHAT,
                recipe.headline,
                "launch",
                [*brief_sentences(subject.choices.brief), str(error)],
                recipe.probability,
            )
        return Answer(WHAT, str(error), "launch", non_empty(no_recipe), answered=False)
    if recipe and recipe.twin is None and grade(recipe.probability) != UNCLEAR:
        tasted = [
            *brief_sentences(subject.choices.brief),
            f"Of the tasted products: {advice.finding}",
            *constraints(subject),
        ]
        return Answer(WHAT, recipe.headline, "launch", tasted, recipe.probability)
    points = [
        *non_empty(no_recipe),
        *constraints(subject),
        *advice.points[:MOST_POINTS],
        *non_empty(recipe.headline if recipe else None),
    ]
    return Answer(WHAT, advice.finding, "launch", points, advice.probability, advice.products)


def _recipe(subject: Subject) -> tuple[Recipe | None, str | None]:
    """The recipe or, where the user asked for one that cannot be made, the reason."""
    try:
        return recipe_of(subject) if calls_for_recipe(subject) else None, None
    except Lacking as lack:
        return None, impossible(subject, lack)


def how_they_differ(subject: Subject) -> Answer:
    found, described = profile_of(subject), attributes(subject)
    probability = probability_of_effect(found.tests[CORRECTED].min()) if found.differing else None
    points = [
        *described.points[:1],
        *non_empty(what_marks_each(subject).finding if found.differing else None),
        *described.cautions,
    ]
    return Answer(DIFFER, described.finding, "sensory", points, probability)


def how_terms_differ(subject: Subject) -> Answer:
    found, described = cata(subject.study), cata_shares(subject)
    probability = probability_of_effect(found.tests[CORRECTED].min()) if found.differing else None
    note = "Nobody was asked for liking, so no product wins and none is advised."
    return Answer(DIFFER, described.finding, "sensory", [*described.points, note], probability)


def which_are_alike(subject: Subject) -> Answer:
    found = profile_of(subject)
    if not np.isfinite(found.detectable):
        return Answer(
            ALIKE, "The products cannot be compared, so none can be called alike.", "sensory", answered=False
        )
    if not found.alike:
        pairs = "that one team scored" if found.team.nunique() > 1 else "of products"
        sentence = f"Every pair {pairs} differs on some attribute. The closest are {named(found.nearest)}."
        return Answer(ALIKE, sentence, "sensory", graded=False)
    distances = found.distances
    closest, *rest = sorted(found.alike, key=lambda pair: distances[pair[0]][pair[1]])
    others = [f"Nor were {named(pair)}." for pair in rest[:3]]
    missed = f"That does not make them the same: gaps of up to {found.detectable:.1f} points could have been missed."
    more = non_empty(f"So it is with {len(found.alike) - 4:,} more pairs." if len(found.alike) > 4 else None)
    sentence = f"{named(closest, opening=True)} were not significantly different on any attribute."
    return Answer(ALIKE, sentence, "sensory", [*others, *more, missed], graded=False)


def can_it_be_trusted(subject: Subject) -> Answer:
    check = expert_check(subject)
    agreement = check.experts[AGREEMENT].dropna()
    typical = (
        f"A typical assessor agrees with the others at r = {agreement.median():.2f}."
        if len(agreement)
        else None
    )
    return Answer(
        TRUSTED, check.finding, "panel", non_empty(typical, *design_costs(subject.study)), graded=False
    )


def picture(ask: Callable[[Subject], Answer], subject: Subject) -> Bars | None:
    """The leading bars of the finding that the answer rests on."""
    answer = subject.memo(ask, subject)
    draw = {
        "winner": lambda: _names_only(league_table(subject)),
        "groups": lambda: _subgroups(subject, answer.sentence) or _sizes(subject),
        "drivers": lambda: _market_only(drivers_of_liking(subject).sketch),
        "advice": lambda: _advice(subject) if answer.products else None,
        "differences": lambda: _clearest(subject) if subject.study.ratings.empty else None,
        "panel": lambda: _agreement(subject),
    }.get(answer.topic)
    sketch = draw() if draw and answer.answered else None
    return sketch if isinstance(sketch, Bars) else None


def _subgroups(subject: Subject, sentence: str) -> Bars | None:
    """Where the answer is a demographic: its subgroups' mean liking of the product that parts them most."""
    parted = certainty.demographic(analysis := subject.analysis)
    if not parted or demographic_sentence(analysis, parted) not in sentence:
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
        list(analysis.segmentation.given_names),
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
    start = means.sketch.baseline
    return replace(means.sketch, categories=names, axis=f"From the average ({start:.1f})")


def _market_only(bars: object) -> Bars | None:
    if not isinstance(bars, Bars):
        return None
    names = [name.removesuffix(SPAN) for name in bars.categories]
    return replace(
        bars, categories=names, series=[replace(bars.series[0], colour=ACCENT)], axis="Effect (points)"
    )


def _advice(subject: Subject) -> Bars | None:
    if (found := decision(subject)) is None:
        return _sizes_of_range(range_of_products(subject).sketch)
    bars = against_standard(subject).sketch
    assert isinstance(bars, Bars)
    names = list(found.standard.probability.index[: len(bars.categories)])
    return replace(bars, categories=names, axis="From the standard")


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
    if (check := check_experts(subject.study)) is None:
        return None
    series = Series.bare(AGREEMENT, ACCENT, check.experts[AGREEMENT])
    return Bars(list(check.experts.index), [series], "Agreement, lowest first", "")
