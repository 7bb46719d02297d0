"""Which recipe should be made?"""

from palate.errors import InputError
from palate.findings.finding import Lacking, needs
from palate.findings.subject import Subject
from palate.insights.launch.recipe import Recipe, best_recipe
from palate.insights.launch.recipe_brief import Brief
from palate.insights.launch.recipe_variables import NO_NUMBERS, changeable, set_by_design


def recipe_of(subject: Subject) -> Recipe:
    """The best recipe for the subject's brief. Raises `Lacking` where the study or the brief allows none.

    Its `headline` is a short sentence, and `promised` says whether it should beat every tasted product.
    """
    needs(not changeable(subject.study, subject.aspect).empty, NO_NUMBERS, "data")
    brief = subject.choices.brief
    source = subject.study if brief.group is None else subject.analysis
    try:
        return subject.once(best_recipe, source, brief, subject.aspect, subject.choices.designed)
    except InputError as error:
        raise Lacking(str(error)) from error


def calls_for_recipe(subject: Subject) -> bool:
    """Whether the user gave a brief, or the products were made to a design or as a mixture."""
    numbers = changeable(subject.study, subject.aspect)
    return subject.choices.brief != Brief() or bool(
        set_by_design(subject.study, numbers, subject.choices.designed)
    )
