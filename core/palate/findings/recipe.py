"""Which recipe should be made?"""

from functools import partial

from palate.charts.recipe import moves_chart, surface_chart
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.subject import Subject
from palate.insights.launch import recipe_words
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.recipe import Recipe, best_recipe
from palate.insights.launch.recipe_brief import Brief
from palate.insights.launch.recipe_variables import NO_NUMBERS, changeable, set_by_design
from palate.insights.launch.what_if import Outlook, recipe_outlook
from palate.models.segmentation import WHOLE_MARKET

TOP_SHARE = 0.25
"""What-if agrees with a recipe if it could rank among this share of the tasted products."""


def recipe_of(subject: Subject) -> Recipe:
    """The best recipe for the subject's brief. Raises `Lacking` where the study or the brief allows none.

    Its `headline` is a short sentence, and `promised` says whether it should beat every tasted product.
    """
    needs(not changeable(subject.study, subject.aspect).empty, NO_NUMBERS, "data")
    brief = subject.choices.brief
    source = subject.study if brief.group is None else subject.analysis
    try:
        return subject.once(best_recipe, source, brief, subject.aspect)
    except InputError as error:
        raise Lacking(str(error)) from error


def calls_for_recipe(subject: Subject) -> bool:
    """Whether the user gave a brief, or the products were made to a design or as a mixture."""
    numbers = changeable(subject.study, subject.aspect)
    return subject.choices.brief != Brief() or bool(set_by_design(subject.study, numbers))


def recipe_finding(subject: Subject, across: str | None = None, up: str | None = None) -> Finding:
    """`across` and `up` are the axes of the contour plot; by default those that matter most."""
    recipe = recipe_of(subject)
    topic, moves = "The ideal profile" if recipe.variables.profile else "The best recipe", shows_moves(recipe)
    # Ingredients have units of their own, and a column each lets each keep its decimals.
    table = (
        recipe.table.T.rename_axis("Amounts")
        if len(recipe.values) <= recipe_words.MOST_NAMED
        else recipe.table
    )
    agrees, second_opinion = _second_opinion(subject, recipe)
    return Finding(
        topic,
        recipe.finding,
        [*recipe_words.points(recipe), *(second_opinion if agrees else [])],
        [f"Nearly as good means within {recipe.tolerance:g} of the best, in liking."],
        partial(moves_chart, recipe) if moves else partial(surface_chart, recipe, across, up),
        tables={topic: table},
        cautions=[*recipe.warnings, *([] if agrees else second_opinion)],
    )


def in_reports(subject: Subject) -> list[None]:
    """One section where the study calls for a recipe, and otherwise none."""
    return [None] if calls_for_recipe(subject) else []


def shows_moves(recipe: Recipe) -> bool:
    return (
        recipe.variables.profile and not recipe.flat and recipe.moves.abs().max() >= recipe_words.LEAST_MOVE
    )


def outlook_of(subject: Subject) -> Outlook | None:
    """The recipe as the What if tab would judge it, from each person's own taste."""
    if subject.fitted is None:
        return None
    return subject.once(recipe_outlook, subject.once(Plausible.of, subject.analysis), recipe_of(subject))


def _second_opinion(subject: Subject, recipe: Recipe) -> tuple[bool, list[str]]:
    """Whether What if agrees, and what it says. A recipe that is not expected to win needs no second opinion."""
    if recipe.flat or recipe.twin or recipe.gain < 0 or not (outlook := outlook_of(subject)):
        return True, []
    rows = outlook.table[outlook.table["Group"] == (recipe.group or WHOLE_MARKET)]
    rank, best, worst = rows[["Rank", "Best rank", "Worst rank"]].iloc[-1]
    agrees = best <= max(1, TOP_SHARE * len(recipe.likings))
    said = (
        f"What if, which works from each person's taste, {'agrees' if agrees else 'disagrees'}: it would rank about "
        f"{rank:.0f} of {len(recipe.likings)} (between {best:.0f} and {worst:.0f})."
    )
    return agrees, [said]
