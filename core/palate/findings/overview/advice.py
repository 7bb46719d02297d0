"""What should we make?"""

from palate.errors import InputError
from palate.findings.finding import Lacking, non_empty
from palate.findings.launch import advised_range, constraints
from palate.findings.overview.answer import WHAT, Answer
from palate.findings.recipe import calls_for_recipe, impossible, recipe_of
from palate.findings.subject import Subject
from palate.insights.grades import UNCLEAR, grade
from palate.insights.launch.recipe import Recipe
from palate.insights.launch.recipe_brief import Brief
from palate.insights.launch.recipe_words import brief_sentences

MOST_POINTS = 2


def what_to_make(subject: Subject) -> Answer:
    """A new recipe where it is likely to beat the best tasted product, and otherwise the range."""
    recipe, no_recipe = _recipe(subject)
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
