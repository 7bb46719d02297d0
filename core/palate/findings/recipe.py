"""Which recipe should be made?"""

from functools import partial

from palate.charts.recipe import moves_chart, surface_chart
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.subject import Subject
from palate.insights.launch import recipe_words
from palate.insights.launch.recipe import Recipe, best_recipe
from palate.insights.launch.recipe_brief import Brief
from palate.insights.launch.recipe_variables import NO_NUMBERS, changeable, set_by_design
from palate.insights.liking import UNLINKED, liking

SMOOTHS = "The surface smooths the tasted products' mean liking."


def recipe_of(subject: Subject) -> Recipe:
    """The best recipe for the subject's brief. Raises `Lacking` where the study or the brief allows none.

    Its `headline` is a short sentence, and `probability` says whether it should beat the league's leader.
    """
    needs(not changeable(subject.study, subject.aspect).empty, NO_NUMBERS, "data")
    needs(liking(subject.study, subject.aspect).comparable.all(), UNLINKED, "panel")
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


def impossible(subject: Subject, lack: Lacking) -> str | None:
    """A brief that cannot be met is an answer too, and is said wherever the recipe would stand."""
    return None if subject.choices.brief == Brief() else f"There is no best recipe for this brief. {lack}"


def recipe_finding(subject: Subject, across: str | None = None, up: str | None = None) -> Finding:
    """`across` and `up` are the axes of the contour plot; by default those that matter most."""
    try:
        recipe = recipe_of(subject)
    except Lacking as lack:
        if reason := impossible(subject, lack):
            return Finding("The best recipe", reason, recipe_words.brief_sentences(subject.choices.brief))
        raise
    topic, moves = "The ideal profile" if recipe.variables.profile else "The best recipe", shows_moves(recipe)
    # Ingredients have units of their own, and a column each lets each keep its decimals.
    table = (
        recipe.table.T.rename_axis("Amounts")
        if len(recipe.values) <= recipe_words.MOST_NAMED
        else recipe.table
    )
    return Finding(
        topic,
        recipe.finding,
        [*recipe_words.brief_sentences(subject.choices.brief), *recipe.points],
        [SMOOTHS, f"Nearly as good means within {recipe.tolerance:g} of the best, in liking."],
        partial(moves_chart, recipe) if moves else partial(surface_chart, recipe, across, up),
        tables={topic: table},
        cautions=recipe.warnings,
    )


def in_reports(subject: Subject) -> list[None]:
    """One section where the study calls for a recipe, and otherwise none."""
    return [None] if calls_for_recipe(subject) else []


def shows_moves(recipe: Recipe) -> bool:
    return (
        recipe.variables.profile and not recipe.flat and recipe.moves.abs().max() >= recipe_words.LEAST_MOVE
    )
