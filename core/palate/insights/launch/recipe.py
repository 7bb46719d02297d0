"""The best recipe: the figures of `recipe_search` with the sentences of `recipe_words`."""

from typing import Any

import pandas as pd

from palate.insights import grades
from palate.insights.launch import recipe_words
from palate.insights.launch.recipe_brief import Brief
from palate.insights.launch.recipe_search import Peak
from palate.models.fitted import Fitted
from palate.study.study import Study


class Recipe(Peak):
    """The best recipe for a brief: its `values`, its `gain` over the league's leader, and what is said of it."""

    @property
    def grade(self) -> str:
        """The grade of the claim that the recipe beats the league's leader."""
        return grades.grade(self.probability)

    @property
    def table(self) -> pd.DataFrame:
        return recipe_words.table(self)

    @property
    def finding(self) -> str:
        return recipe_words.finding(self)

    @property
    def headline(self) -> str:
        """The finding without its figures of doubt, for a summary."""
        return recipe_words.headline(self)

    @property
    def points(self) -> list[str]:
        """What supports the finding."""
        return recipe_words.points(self)

    @property
    def warnings(self) -> list[str]:
        return recipe_words.warnings(self)

    def summary(self) -> dict[str, Any]:
        """What `palate improve --json` prints."""
        return {
            "recipe": self.values.to_dict(),
            "gain": self.gain,
            "gain_interval": list(self.interval),
            "rating": None if self.ranked else self.prediction.rating,
            "rating_interval": None if self.ranked else list(self.prediction.interval),
            "chance": grades.percent(self.probability),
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
