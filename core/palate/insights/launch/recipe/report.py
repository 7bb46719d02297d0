"""Which recipe should be made?"""

from functools import partial
from typing import Any

import pandas as pd

from palate.errors import InputError
from palate.findings.choices import Brief
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.grades import grade, percent
from palate.findings.phrasing import in_words, named
from palate.findings.subject import Subject
from palate.insights.launch.prediction import gap, probability_words, score, smoothing
from palate.insights.launch.recipe.chart import moves_chart, surface_chart
from palate.insights.launch.recipe.search import Peak
from palate.insights.launch.variables import NO_NUMBERS, changeable, set_by_design
from palate.insights.liking import UNLINKED, liking
from palate.models.fitted import Fitted
from palate.study.study import Study

MOST_NAMED = 5
MOST_MOVES = 3
LEAST_MOVE = 0.05
"""Of a descriptor's tasted range."""
WHOLE_PROFILE = "Aim for the whole profile, not for one attribute."
AT_END = 0.002
SMOOTHS = "The surface smooths the tasted products' mean liking."


class Recipe(Peak):
    """The best recipe for a brief: its `values`, its `gain` over the league's leader, and what is said of it."""

    @property
    def grade(self) -> str:
        """The grade of the claim that the recipe beats the league's leader."""
        return grade(self.probability)

    @property
    def table(self) -> pd.DataFrame:
        return _table(self)

    @property
    def finding(self) -> str:
        return _finding(self)

    @property
    def headline(self) -> str:
        """The finding without its figures of doubt, for a summary."""
        return _headline(self)

    @property
    def points(self) -> list[str]:
        """What supports the finding."""
        return _points(self)

    @property
    def warnings(self) -> list[str]:
        return _warnings(self)

    def summary(self) -> dict[str, Any]:
        """What `palate improve --json` prints."""
        return {
            "recipe": self.values.to_dict(),
            "gain": self.gain,
            "gain_interval": list(self.interval),
            "rating": None if self.ranked else self.prediction.rating,
            "rating_interval": None if self.ranked else list(self.prediction.interval),
            "chance": percent(self.probability),
            "grade": self.grade,
            "warnings": self.warnings,
            "promised": self.promised,
            "best_tasted": self.best.over,
            "start": self.origin,
            "nearly_as_good": {name: list(ends) for name, ends in self.nearly.iterrows()},
            "on_edge": self.on_edge,
            "cost": self.cost,
            "finding": self.finding,
        }


def best_recipe(source: Study | Fitted, brief: Brief | None = None, aspect: str | None = None) -> Recipe:
    """Find the recipe that is liked best among the blends of our tasted products, within the brief.

    Args:
        source: a study, or its analysis, which a brief for one group needs.
        brief: what can change, within which limits, and for whom.
        aspect: of a study; by default its first.

    Returns:
        The recipe, with its gain in rating points. Raises `InputError` where the study or the brief allows none.
    """
    return Recipe.search(source, brief or Brief(), aspect)


def _noun(recipe: Peak) -> str:
    return "profile" if recipe.variables.profile else "recipe"


def _audience(recipe: Peak) -> str:
    return f" for {recipe.group}" if recipe.group else ""


def _gap(recipe: Peak, product: str) -> str:
    return gap(recipe.predictor.liking, recipe.over(product))


def _leader(recipe: Peak) -> str:
    return "the competitor that leads" if recipe.best.over in recipe.roles.competitors else "the best tasted"


def _moves(recipe: Peak) -> str:
    """`more sweet (+0.8) and less sour (-0.4)`; empty where nothing moves."""
    variables, start = recipe.variables, recipe.variables.table.T[recipe.origin]
    phrases = []
    for name, move in recipe.moves[recipe.moves.abs() >= LEAST_MOVE].head(MOST_MOVES).items():
        step = variables.figure(str(name), abs(recipe.values[str(name)] - start[str(name)]))
        phrases.append(f"more {name} (+{step})" if move > 0 else f"less {name} (-{step})")
    return in_words(phrases, most=None)


def _what(recipe: Peak) -> str:
    """The recipe itself, to follow `is`."""
    if recipe.variables.profile or len(recipe.values) > MOST_NAMED:
        if recipe.twin == recipe.origin:
            return f"that of {named(recipe.origin)}"
        return named(recipe.origin) + (f" with {moves}" if (moves := _moves(recipe)) else ", barely changed")
    figure = recipe.variables.figure
    return in_words(
        [f"{name} {figure(str(name), value)}" for name, value in recipe.values.items()], most=None
    )


def _best_of_ours(recipe: Peak) -> str:
    ours = recipe.variables.table.index.difference(list(recipe.roles.competitors))
    return str(recipe.predictor.liking.best_of(ours))


def _limited(recipe: Peak) -> bool:
    """Whether the brief rules out the best tasted of our products."""
    bounds, own = recipe.bounds, recipe.variables.table[recipe.variables.varied].loc[_best_of_ours(recipe)]
    dear = bounds.ceiling is not None and own @ bounds.prices > bounds.ceiling
    return bool(dear or (own < bounds.low).any() or (own > bounds.high).any())


def _unbeaten(recipe: Peak) -> bool:
    """Whether the news is that the peak was tasted already, or lies clearly below the leader."""
    behind = recipe.twin or recipe.gain < -recipe.tolerance / 2
    return bool(behind) and recipe.origin == _best_of_ours(recipe) and not _limited(recipe)


def _headline(recipe: Peak) -> str:
    noun, whom = _noun(recipe), _audience(recipe)
    if recipe.flat:
        count = len(recipe.values)
        causes = (
            in_words(recipe.values.index, most=None) if count <= MOST_NAMED else f"these {count} attributes"
        )
        return f"No {noun} stands out{whom}: liking does not clearly follow {causes}."
    if _limited(recipe):
        return f"Within the limits, the best {noun}{whom} is {_what(recipe)}."
    if _unbeaten(recipe):
        own = "your" if recipe.roles.competitors else "the"
        return f"No new {noun} within {own} tasted range is expected to beat {named(recipe.best.over)}{whom}."
    if recipe.promised or recipe.origin != _best_of_ours(recipe):
        return (
            f"The {'ideal profile' if recipe.variables.profile else 'best recipe'}{whom} is {_what(recipe)}."
        )
    return f"The {noun} to try next{whom} is {_what(recipe)}."


def _finding(recipe: Peak) -> str:
    opening, leader, noun = _headline(recipe), recipe.best.over, _noun(recipe)
    if recipe.flat:
        return f"{opening} No gain is promised."
    if recipe.twin == leader and _unbeaten(recipe):
        listed = not recipe.variables.profile and len(recipe.values) <= MOST_NAMED
        return f"{opening} It has {_what(recipe)}." if listed else opening
    if recipe.twin == leader:
        return f"{opening} That is the {noun} of {named(leader)}, the best tasted product."
    if recipe.twin:
        which = "Your best is" if _unbeaten(recipe) else f"That is the {noun} of"
        return f"{opening} {which} {named(recipe.twin)}, which scored {_gap(recipe, leader)}."
    if _unbeaten(recipe):
        return f"{opening} The surface peaks at {_what(recipe)}, about {_gap(recipe, leader)}."
    return f"{opening} It {'should' if recipe.promised else 'would'} score about {_gap(recipe, leader)}."


def _points(recipe: Peak) -> list[str]:
    """What supports the finding."""
    sentences, variables, leader = [], recipe.variables, recipe.best.over
    if not recipe.flat:
        if not recipe.twin:
            sentences.append(f"It is predicted to {score(recipe.prediction)}.")
            if recipe.probability is not None:
                odds = probability_words(recipe.probability)
                sentences.append(f"Its chance of beating {named(leader)}, {_leader(recipe)}, is {odds}.")
        others = [
            name
            for name in dict.fromkeys([recipe.origin, recipe.roles.control])
            if name and name in recipe.likings and name not in (leader, recipe.twin)
        ]
        for name in others:
            opening = "Against the control, it" if name == recipe.roles.control else "It"
            sentences.append(
                f"{opening} {'scored' if recipe.twin else 'would score about'} {_gap(recipe, name)}."
            )
        sentences += smoothing(recipe.prediction, leader, *others)
        if variables.profile and recipe.twin == recipe.origin:
            sentences.append(
                "Start from another product to see which of its attributes to move, and how far."
            )
    if variables.total:
        sentences.append(f"The ingredients add up to {variables.total:g}, as in every tasted product.")
    if variables.held:
        sentences.append(f"Held as in {named(recipe.origin)}: {in_words(variables.held, most=None)}.")
    if recipe.cost is not None:
        ceiling = recipe.bounds.ceiling
        sentences.append(
            f"It costs {recipe.cost:.4g}" + ("." if ceiling is None else f", of at most {ceiling:g}.")
        )
    return sentences


def _warnings(recipe: Peak) -> list[str]:
    count, varied, sentences = len(recipe.variables.table), len(recipe.values), []
    if recipe.too_few:
        sentences.append(
            f"{count} products are too few to tell apart the effects of {varied} "
            f"{'variable' if varied == 1 else 'variables'}, so no gain is promised. "
            f"{WHOLE_PROFILE if recipe.variables.profile else 'Vary fewer, or taste more products.'}"
        )
    if recipe.flat:
        sentences.append(
            f"The surface is flat: its peak could be chance. Choose the {_noun(recipe)} on other grounds, such as "
            "cost, or test wider differences."
        )
    elif not recipe.traced:
        loosely = (
            f"The products differ in liking, but these attributes explain that only loosely. {WHOLE_PROFILE}"
        )
        sentences += [] if recipe.too_few else [loosely]
    elif recipe.on_edge:
        sentences.append(_edge(recipe))
    if not recipe.sound:
        sentences.append(
            "This group is a cut through these same ratings, which flatters its gain, so none is promised."
        )
    elif recipe.group:
        sentences.append("The segment was found from these same ratings, which may flatter its gain.")
    if (blocks := len(set(recipe.predictor.block))) > 1:
        sentences.append(
            f"The products fall into {blocks} blocks that never met in a session. The surface "
            "allows for a difference between sessions, which makes it less sure."
        )
    if len(
        gaps := recipe.likings.index.difference([*recipe.variables.table.index, *recipe.roles.competitors])
    ):
        sentences.append(
            f"The surface leaves out {named(gaps)}, for want of values. The gain still counts them."
        )
    return sentences


def _edge(recipe: Peak) -> str:
    coded = pd.Series(recipe.point, recipe.variables.table.columns)[recipe.values.index]
    sides = {"most": coded.index[coded > 1 - AT_END], "least": coded.index[coded < AT_END - 1]}
    ends = in_words(
        [f"the {side} {in_words(names, most=None)}" for side, names in sides.items() if len(names)], most=None
    )
    return (
        f"The peak lies on the edge of the tasted region{f', with {ends} that was tasted' if ends else ''}. "
        f"A better {_noun(recipe)} may lie beyond it."
    )


def _table(recipe: Peak) -> pd.DataFrame:
    """A row for each varied descriptor; a profile's longest moves come first."""
    tasted = recipe.variables.table[recipe.variables.varied]
    start = tasted.loc[recipe.origin]
    columns = {
        "Ideal" if recipe.variables.profile else "Recipe": recipe.values,
        f"In {named(recipe.origin)}": start,
        "Change": recipe.values - start,
        "Nearly as good from": recipe.nearly["low"],
        "Nearly as good to": recipe.nearly["high"],
        "Least tasted": tasted.min(),
        "Most tasted": tasted.max(),
    }
    order = recipe.moves.index if recipe.variables.profile else recipe.values.index
    return (
        pd.DataFrame(columns)
        .loc[order]
        .round(9)
        .rename_axis("Attribute" if recipe.variables.profile else "Variable")
    )


def brief_sentences(brief: Brief) -> list[str]:
    """State the limits and prices that a recipe was held to."""
    limits = [
        f"{limit.name} {words} {end:g}"
        for limit in brief.limits
        for words, end in (("at least", limit.low), ("at most", limit.high))
        if end is not None
    ]
    if brief.ceiling is not None:
        prices = in_words([f"{cost.price:g} a unit of {cost.name}" for cost in brief.costs], 8)
        limits.append(f"a cost of at most {brief.ceiling:g}, at {prices}")
    return [f"The limits: {'; '.join(limits)}."] if limits else []


def recipe_of(subject: Subject) -> Recipe:
    """The best recipe for the subject's brief. Raises `Lacking` where the study or the brief allows none.

    Its `headline` is a short sentence, and `probability` says whether it should beat the league's leader.
    """
    needs(not changeable(subject.study, subject.aspect).empty, NO_NUMBERS, "data")
    needs(liking(subject.study, subject.aspect).comparable.all(), UNLINKED, "panel")
    brief = subject.choices.brief
    source = subject.study if brief.group is None else subject.analysis
    try:
        return subject.memo(best_recipe, source, brief, subject.aspect)
    except InputError as error:
        raise Lacking(str(error)) from error


def calls_for_recipe(subject: Subject) -> bool:
    """Whether the user gave a brief, or the products were made to a design or as a mixture."""
    numbers = changeable(subject.study, subject.aspect)
    return subject.choices.brief != Brief() or bool(set_by_design(subject.study, numbers))


def impossible(subject: Subject, lack: Lacking) -> str | None:
    """A brief that cannot be met is an answer too, and is said wherever the recipe would stand."""
    return None if subject.choices.brief == Brief() else f"There is no best recipe for this brief. {lack}"


def recipe_finding(subject: Subject, across: str | None = None, up: str | None = None) -> Finding:
    """`across` and `up` are the axes of the contour plot; by default those that matter most."""
    try:
        recipe = recipe_of(subject)
    except Lacking as lack:
        if reason := impossible(subject, lack):
            return Finding("The best recipe", reason, brief_sentences(subject.choices.brief))
        raise
    topic, moves = "The ideal profile" if recipe.variables.profile else "The best recipe", shows_moves(recipe)
    # Ingredients have units of their own, and a column each lets each keep its decimals.
    table = recipe.table.T.rename_axis("Amounts") if len(recipe.values) <= MOST_NAMED else recipe.table
    return Finding(
        topic,
        recipe.finding,
        [*brief_sentences(subject.choices.brief), *recipe.points],
        [SMOOTHS, f"Nearly as good means within {recipe.tolerance:g} of the best, in liking."],
        partial(moves_chart, recipe) if moves else partial(surface_chart, recipe, across, up),
        tables={topic: table},
        cautions=recipe.warnings,
    )


def in_reports(subject: Subject) -> list[None]:
    """One section where the study calls for a recipe, and otherwise none."""
    return [None] if calls_for_recipe(subject) else []


def shows_moves(recipe: Recipe) -> bool:
    return recipe.variables.profile and not recipe.flat and recipe.moves.abs().max() >= LEAST_MOVE
