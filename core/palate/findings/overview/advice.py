"""What should we make?"""

from palate.findings.finding import Lacking, said
from palate.findings.launch import advised_range, constraints
from palate.findings.overview.answer import WHAT, Answer, _grade
from palate.findings.recipe import calls_for_recipe, recipe_of
from palate.findings.subject import Subject
from palate.insights.launch.recipe import Recipe
from palate.insights.launch.top_boxes import Turf

WIDE = 40
"""A range whose reach is known no better than within this many points is unclear advice."""


def what_to_make(subject: Subject) -> Answer:
    advice = advised_range(subject)
    width, apart = advice.interval[1] - advice.interval[0], subject.analysis.evidence.told_apart
    ahead = isinstance(advice, Turf) and advice.lead >= width / 2
    trust = _grade(apart and ahead, apart and width <= WIDE)
    reached = " ".join([*constraints(subject), advice.definition.split(". ")[0] + "."])
    recipe = _recipe(subject)
    if recipe and (recipe.promised or (recipe.traced and not recipe.flat and recipe.twin is None)):
        tasted = f"Of those tasted, {advice.finding} {reached}"
        return Answer(WHAT, recipe.headline, _grade(recipe.promised, True), "launch", [tasted])
    return Answer(
        WHAT,
        advice.finding,
        trust,
        "launch",
        said(reached, recipe.headline if recipe and subject.analysis.n_segments == 1 else None),
    )


def _recipe(subject: Subject) -> Recipe | None:
    try:
        return recipe_of(subject) if calls_for_recipe(subject) else None
    except Lacking:
        return None
