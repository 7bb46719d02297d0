"""What should we make?"""

from palate.errors import InputError
from palate.findings.finding import Lacking, non_empty
from palate.findings.launch import advised_range, constraints
from palate.findings.overview.answer import WHAT, Answer
from palate.findings.recipe import calls_for_recipe, recipe_of
from palate.findings.subject import Subject
from palate.insights.grades import UNCLEAR, grade
from palate.insights.launch.recipe import Recipe
from palate.insights.launch.recipe_words import brief_sentences

MOST_POINTS = 2


def what_to_make(subject: Subject) -> Answer:
    """A new recipe where it is likely to beat the best tasted product, and otherwise the range."""
    try:
        advice = advised_range(subject)
    except InputError as error:  # choices or roles that leave no range
        return Answer(WHAT, str(error), "launch", answered=False)
    recipe = _recipe(subject)
    if recipe and recipe.twin is None and grade(recipe.probability) != UNCLEAR:
        tasted = [
            *brief_sentences(subject.choices.brief),
            f"Of the tasted products: {advice.finding}",
            *constraints(subject),
        ]
        return Answer(WHAT, recipe.headline, "launch", tasted, recipe.probability)
    points = [
        *constraints(subject),
        *advice.points[:MOST_POINTS],
        *non_empty(recipe.headline if recipe else None),
    ]
    return Answer(WHAT, advice.finding, "launch", points, advice.probability, advice.products)


def _recipe(subject: Subject) -> Recipe | None:
    try:
        return recipe_of(subject) if calls_for_recipe(subject) else None
    except Lacking:
        return None
