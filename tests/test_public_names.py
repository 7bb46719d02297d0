"""The Python names that a release's manual shows, in its examples or its prose, with their sentences and columns."""

from functools import cache
from pkgutil import resolve_name

import pytest

import palate
from palate.study.demos import DEMOS
from tests.net.designs import Design

NAMES = {
    "": "read_study build_study simulate analyze save load InputError Study Analysis Settings Exclusions Project",
    "Analysis": "answers finding topics what_if candidates regrouped assign wave verdict n_segments names segments "
    "groups drivers map pair_error deciles predict summary renamed grouped",
    "insights.comparison": "compare",
    "insights.difference": "DifferenceTest",
    "insights.launch": "Brief Cost Limit",
    "insights.launch.posterior_markets": "Plausible",
    "insights.launch.what_if": "changed what_if",
    "insights.tastes": "leading_axes",
    "intervals.classification": "classify_curves",
    "intervals.demo": "demo_curves",
    "intervals.discretisers": "EWI EFI CUM CAIM Ameva",
    "planning.panel_size": "panel_size spread_of",
    "planning.servings": "serving_plan",
    "reports": "describe to_html to_pptx to_xlsx",
    "stats.interval_kernel": "word_kernel",
    "study.everyday": "everyday",
    "study.recipe_demo": "Drink factorial_recipes recipe_study",
}
ENDS, P = "95% low|95% high", "p-value (corrected)"
SHARES = "Share of answers (%)|Share, 95% low|Share, 95% high"
TESTED = f"Plain difference of means|{P}|Beyond chance"
PENALTY = f"Attribute|Answer|{SHARES}|Drop in liking|{ENDS}|Cost to the mean|{TESTED}"
LIFT = f"Term|{SHARES}|Lift in liking|{ENDS}|{TESTED}"
CURVE = f"Size|Products|Reach (%)|{ENDS}|Adds|Before correction (%)|Chosen"
RESULTS = {
    "league.league": ("study", "table", f"Rank|Mean|{ENDS}|People|Letters|Chance of being best (%)|Against the leader"),
    "league.ranking_test": ("study", "table", "Mean rank (1 is best)|Rank sum|Times ranked|Letters"),
    "league.parity.parity": ("study", "table", f"Difference|{ENDS}|People|Verdict|At least as good, within the margin"),
    "league.outcome": ("monadic", "table", f"Mean|{ENDS}|People|Top two boxes (%)"),
    "launch.turf": ("analysis", "steps", CURVE),
    "launch.best_range": ("analysis", "steps", CURVE),
    "launch.best_recipe": ("recipes", "table", "Recipe|Change|Nearly as good from|Nearly as good to|Least tasted"),
    "drivers.drivers": ("analysis", "table", f"Group|Attribute or factor|Grade|Chance (%)|Liked|Effect|{ENDS}|r"),
    "drivers.conjoint": ("recipes", "worths", f"Group|Factor|Level|Part-worth|{ENDS}|Confounded with"),
    "drivers.penalties.penalties": ("study", "table", f"Group|{PENALTY}"),
    "drivers.penalties.lifts": ("study", "table", f"Group|{LIFT}"),
    "drivers.product_penalties.penalties_by_product": ("study", "table", f"Product|{PENALTY}|Effect on the mean"),
    "drivers.product_penalties.lifts_by_product": ("study", "table", f"Product|{LIFT}|From all products"),
    "tastes.who_is_in": ("groups", "table", f"Segment|Demographic|Level|People|In segment|{ENDS}|{P}|Stands out"),
    "panel.check_experts": ("study", "experts", f"Out of line|Agreement|{ENDS}|Repeat error (panel = 1)"),
    "panel.sensory_map.sensory_map": ("study", "products", "Across|Up"),
    "panel.check_raters": ("study", "table", "Concern|Ratings|Mean rating|Spread"),
    "panel.serving_order.serving_order": ("study", "table", f"Against the other positions|{ENDS}|{P}"),
}  # fmt: skip


@cache
def given():
    study = DEMOS["yoghurt"].make()
    analysis = palate.analyze(study)
    return {
        "study": [study],
        "analysis": [analysis],
        "groups": [study, analysis.grouped.membership],
        "recipes": [DEMOS["recipe"].make()],
        "monadic": [Design(layout="monadic").study()],
    }


def insight(name):
    return resolve_name("palate.insights.{}:{}".format(*name.rsplit(".", 1)))


@pytest.mark.parametrize("home", NAMES)
def test_each_name_is_where_the_manual_has_it(home):
    owner = resolve_name(f"palate.{home}".rstrip("."))
    assert [name for name in NAMES[home].split() if not hasattr(owner, name)] == []


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_has_its_sentence_and_columns(name):
    arguments, table, columns = RESULTS[name]
    result = insight(name)(*given()[arguments])
    assert result.finding.endswith(".") and set(columns.split("|")) <= set(getattr(result, table))


def test_the_results_that_are_figures_alone():
    [study], [analysis] = given()["study"], given()["analysis"]
    assert 0 <= insight("league.product_test")(study).p < 0.05
    assert list(insight("topline.topline")(study))[:5] == ["question", "subgroup", "product", "n", "mean"]
    for name in ("tastes.cells", "tastes.preference_map.cells"):
        assert {"Level", "Rated it highest (%)", "x", "y"} <= set(
            insight(name)(analysis, study.traits[0]).table
        )
