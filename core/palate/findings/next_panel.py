"""How many people next time, and who tastes what?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from palate.charts.next_panel import power_chart, settling_chart, tally_chart
from palate.findings.finding import Finding
from palate.findings.recipe import recipe_of
from palate.findings.subject import Subject
from palate.insights.drivers.graded import graded_drivers
from palate.insights.launch.recipe_variables import changeable, set_by_design
from palate.insights.next_panel.power import Power
from palate.insights.next_panel.prototypes import Prototypes, next_prototypes
from palate.planning.panel_size import PanelSize
from palate.planning.servings import FOLLOWED, MET, PLACED, Plan
from palate.study.design import designed_factors

TALLIES = {PLACED: "Position", MET: "Others in its session", FOLLOWED: "The product just before it"}
OTHER_DIFFERENCES = np.array([0.5, 0.75, 1, 1.5, 2])
MAKEABLE = "Prototypes are targets drawn from the ratings. Whether each can be made is for you to judge."


def people_needed(size: PanelSize) -> Finding:
    differences = size.difference * OTHER_DIFFERENCES
    people = [replace(size, difference=difference).consumers for difference in differences]
    return Finding(
        "How many people",
        size.finding,
        notes=[size.note],
        figure=partial(power_chart, size),
        tables={"People by difference": pd.DataFrame({"Difference": differences, "People": people})},
    )


def who_tastes_what(plan: Plan, tally: str = PLACED) -> Finding:
    recipes = {} if plan.amounts is None else {"Recipes": plan.amounts}
    return Finding(
        "Serving plan",
        plan.finding,
        notes=["Each cell counts servings. In an exactly balanced plan they are all the same."],
        figure=partial(tally_chart, plan.tallies[tally], TALLIES[tally]),
        tables={"Balance": plan.balance},
        cautions=plan.warnings,
        details={"Codes": plan.codes, **recipes, "Servings": plan.servings},
    )


def power_to_settle(power: Power) -> Finding:
    return Finding(
        "What it could settle",
        power.finding,
        notes=[power.note],
        figure=partial(settling_chart, power),
        tables={"Power": power.table.round()},
        cautions=power.cautions,
    )


def prototypes_of(subject: Subject) -> Prototypes:
    recipe, graded = recipe_of(subject), subject.once(graded_drivers, subject.analysis)
    return next_prototypes(recipe, graded, changeable(subject.study, subject.aspect))


def tasted_amounts(subject: Subject) -> pd.DataFrame:
    """By product, what the experimenter set: the designed factors, or the parts of a mixture."""
    study = subject.study
    names = [*designed_factors(study), *set_by_design(study, changeable(study, subject.aspect))]
    return study.description[list(dict.fromkeys(names))]


def prototype_amounts(subject: Subject) -> pd.DataFrame:
    """By prototype, its levels. What it leaves alone of the design is as in the product that it starts from."""
    found = subject.once(prototypes_of, subject)
    levels, tasted = found.levels.T, tasted_amounts(subject)
    like = [found.base if name in found.new else name for name in levels.index]
    return levels.assign(
        **{name: tasted[name][like].to_numpy() for name in tasted.columns if name not in levels}
    )


def what_to_taste(subject: Subject) -> Finding:
    found = subject.once(prototypes_of, subject)
    tables = {
        "Next prototypes": found.reasons.to_frame(),
        "Prototypes' levels": found.levels.T.rename_axis("Product").dropna(how="all"),
    }
    return Finding("What to taste next", found.finding, found.points, [MAKEABLE], tables=tables)
