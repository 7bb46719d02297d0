from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import Delaunay

import palate
from benchmarks.biscuit_project import COMPETITOR, biscuit_project
from palate.findings.choices import Brief, Cost, Limit
from palate.insights.launch.recipe.report import best_recipe
from palate.insights.launch.variables import mixture_parts
from palate.insights.league.report import league
from palate.study.everyday import everyday
from palate.study.recipe_demo import HIGH, LEVELS, LOW, Drink, factorial_recipes, recipe_study
from tests.panels import long, public

SUGAR, ACID, MANGO = LEVELS
STUDY = recipe_study()
GRID = np.array(list(product(*np.linspace(LOW, HIGH, 31).T)))
SHARES = pd.DataFrame(
    [row for row in product(range(0, 101, 25), repeat=3) if sum(row) == 100], columns=[*"abc"]
)


def panel(recipes, liking, noise=0.05, people=30):
    """Everyone rates every row of `recipes`, at a level of their own."""
    rng = np.random.default_rng(0)
    ratings = (
        np.asarray(liking) + rng.normal(5, 1, (people, 1)) + rng.normal(0, noise, (people, len(recipes)))
    )
    return palate.build_study(long(ratings), recipes.rename_axis("product").reset_index())


def test_a_known_peak_and_its_gain_are_found():
    recipes = factorial_recipes().reset_index(drop=True)
    liking = Drink().liking(recipes.to_numpy())
    found = best_recipe(panel(recipes, liking))
    assert found.values.to_numpy() == pytest.approx([103.5, 1.825, 20], rel=0.02)
    assert found.gain == pytest.approx(-liking.max(), abs=0.02)
    assert liking[int(found.best.over)] == pytest.approx(liking.max(), abs=0.02)
    assert found.promised and found.grade == "shown" and not found.warnings
    good = GRID[Drink().liking(GRID) >= -found.tolerance]
    expected = np.c_[good.min(axis=0), good.max(axis=0)]
    assert (np.abs(found.nearly.to_numpy() - expected) < 0.05 * (HIGH - LOW)[:, None]).all()


def test_noisy_panels_win_most_of_the_gain_and_flat_ones_are_promised_none():
    possible = -Drink().liking(factorial_recipes().to_numpy()).max()
    found = [best_recipe(recipe_study(seed)) for seed in range(4)]
    assert np.mean([Drink().liking(each.values.to_numpy()) for each in found]) > -0.15 * possible
    flat = [best_recipe(recipe_study(seed, Drink(falls=(0, 0, 0), balance=0))) for seed in range(4)]
    assert all(each.flat and each.interval[0] <= 0 <= each.interval[1] for each in flat)
    assert "No gain is promised" in flat[0].finding and "flat" in flat[0].warnings[0]


@settings(max_examples=4)
@given(st.floats(60, 110), st.floats(1.2, 4), st.floats(24, 60))
def test_no_allowed_recipe_lies_higher_on_the_surface(least_sugar, most_acid, spare):
    limits = (Limit(SUGAR, least_sugar), Limit(ACID.upper(), high=most_acid))
    ceiling = 0.2 * least_sugar + spare
    found = best_recipe(
        STUDY, Brief(limits=limits, costs=(Cost(SUGAR, 0.2), Cost(MANGO, 2)), ceiling=ceiling)
    )
    assert found.values[SUGAR] >= least_sugar and found.values[ACID] <= most_acid
    assert found.cost <= ceiling + 1e-6
    allowed = GRID[(GRID[:, 0] >= least_sugar) & (GRID[:, 1] <= most_acid) & (ceiling >= GRID @ [0.2, 0, 2])]
    heights = found.surface.height(found.variables.coded(allowed))
    assert found.surface.height(found.point) >= heights.max() - 1e-5


def test_a_mixture_is_noticed_and_has_scheffes_peak():
    def scheffe(shares):
        a, b, c = np.asarray(shares).T / 100
        return a + 2 * b + 0.5 * c + 4 * a * b + 3 * a * c + 5 * b * c

    found = best_recipe(panel(SHARES.assign(colour=np.arange(15) % 4 + 1.5), scheffe(SHARES)))
    blends = np.array([(a, b, 100 - a - b) for a in range(101) for b in range(101 - a)])
    assert list(found.values.index) == [*"abc"] and found.values.sum() == pytest.approx(100)
    assert found.values.to_numpy() == pytest.approx(blends[scheffe(blends).argmax()], abs=1.5)
    assert not mixture_parts(everyday().study.description)


def test_the_recipe_stays_among_the_tasted_products_and_says_so():
    recipes = pd.DataFrame([(x, y) for x in range(5) for y in range(5) if x + y <= 5], columns=[*"xy"])
    found = best_recipe(panel(recipes, -((recipes - 4) ** 2).sum(axis=1) / 10), Brief(("x", "y")))
    assert found.values.to_numpy() == pytest.approx([2.5, 2.5], abs=0.1)
    assert found.on_edge and "edge" in found.warnings[0]


def test_other_designed_factors_are_held_as_in_the_start():
    recipes = pd.DataFrame(product(range(5), ["lime", "plum"]), columns=["sugar", "fruit"])
    study = panel(recipes, -((recipes["sugar"] - np.where(recipes["fruit"] == "lime", 2.5, 1.5)) ** 2) / 4)
    for start, best in (("0", 2.5), ("1", 1.5)):
        found = best_recipe(study, Brief(start=start))
        assert found.values.to_dict() == pytest.approx({"sugar": best}, abs=0.05) and not found.on_edge


def test_a_rival_without_a_recipe_is_still_the_one_to_beat():
    recipes = factorial_recipes().reset_index(drop=True)
    liking = np.r_[Drink().liking(recipes.to_numpy()), 0.3]
    found = best_recipe(panel(recipes.reindex(range(28)), liking))
    assert found.best.over == "27" and found.gain == pytest.approx(-0.3, abs=0.04) and not found.promised


def test_a_competitor_stays_off_the_designs_surface_whatever_its_labels_and_is_no_start():
    recipes = factorial_recipes().reset_index(drop=True)
    liking = np.r_[Drink().liking(recipes.to_numpy()), 0.3]
    study = panel(recipes.iloc[[*range(27), 0]].reset_index(drop=True), liking).stating(["27"], control="13")
    found = best_recipe(study)
    assert found.values.to_numpy() == pytest.approx([103.5, 1.825, 20], rel=0.02)
    assert found.best.over == "27" != found.start.over and found.gain == pytest.approx(-0.3, abs=0.04)
    assert found.grade == "unclear" and not found.warnings
    assert found.over("13").points == pytest.approx(-liking[13], abs=0.04) and "control" in " ".join(
        found.points
    )
    with pytest.raises(palate.InputError, match="not a tasted product of yours"):
        best_recipe(study, Brief(start="27"))


def test_a_competitors_profile_is_never_the_ideal():
    study = biscuit_project().study
    found = best_recipe(study)
    assert found.best.over == COMPETITOR and COMPETITOR not in (found.twin, found.origin) and found.gain < 0
    assert found.values["Buttery"] <= study.description["Buttery"].drop(COMPETITOR).max()


@pytest.mark.parametrize("name", ["coffee_cotter", "chocolates", "berries"])
def test_the_gain_is_over_the_leagues_leader(public_data, name):
    study = public(public_data, name)
    summary = best_recipe(study).summary()
    assert summary["best_tasted"] == league(study).table.index[0] and summary["grade"] == "unclear"


def test_differences_between_sessions_are_not_taken_for_the_recipes():
    recipes = factorial_recipes().reset_index(drop=True)
    week = np.random.default_rng(1).permutation(27) % 3
    study = panel(recipes, Drink().liking(recipes.to_numpy()) + 2 * week)
    ratings = study.ratings.assign(session=week[study.ratings["product"].astype(int)].astype(str))
    found = best_recipe(replace(study, ratings=ratings))
    assert found.values.to_numpy() == pytest.approx([103.5, 1.825, 20], rel=0.02)
    assert "3 blocks" in found.warnings[0]


def test_an_ideal_profile_says_which_traits_to_move_and_promises_nothing_from_few_products():
    market = everyday(seed=2, shared=0.9)
    worst = market.study.description["sweet"].idxmin()
    found = best_recipe(market.study, Brief(start=worst))
    assert found.moves["sweet"] > 0.5 and found.start.points > 1 and f"{worst} with" in found.finding
    assert found.too_few and not found.promised and "too few" in found.warnings[0]


def test_each_group_has_its_own_recipe(beef):
    analysis = beef[1]
    first, second = (best_recipe(analysis, Brief(group=name.upper())) for name in analysis.grouped.names)
    assert np.abs(first.point - second.point).max() > 0.5
    for found, scores in zip((first, second), analysis.suite.segment_scores, strict=True):
        assert (
            np.corrcoef(found.likings, scores[analysis.study.products.index.isin(found.likings.index)])[0, 1]
            > 0.8
        )


@pytest.mark.parametrize(
    ("brief", "message"),
    [
        (Brief(("salt",)), '"salt" is not a number.*"sugar'),
        (Brief(limits=(Limit(SUGAR, 130, 150),)), "no value in the range that was tasted, 60 to 120"),
        (Brief(limits=(Limit(SUGAR, 100, 80),)), "lower first"),
        (Brief(limits=(Limit(SUGAR, np.nan),)), "ordinary numbers"),
        (Brief((ACID,), limits=(Limit(SUGAR, 80),)), "not among the things that vary"),
        (Brief((SUGAR, ACID), mixture=True), "must add up to one total"),
        (Brief(mixture=True), "No columns add up"),
        (Brief(ceiling=3), "needs the cost"),
        (Brief(costs=(Cost(SUGAR, 1),), ceiling=50), "cheapest costs 60"),
        (Brief(limits=(Limit(SUGAR, 90),), costs=(Cost(SUGAR, 1),), ceiling=80), "all these limits at once"),
        (Brief(start="nothing"), "not a tasted product"),
        (Brief(group="Sweet"), "needs the analysis"),
    ],
)
def test_an_impossible_brief_is_refused(brief, message):
    with pytest.raises(palate.InputError, match=message):
        best_recipe(STUDY, brief)


def test_limits_that_a_mixture_cannot_meet_are_refused():
    with pytest.raises(palate.InputError, match="cannot add up to 100"):
        best_recipe(panel(SHARES, SHARES["a"] / 50), Brief(limits=(Limit("a", 60), Limit("b", 50))))


def test_the_public_coffee_and_cocktail(public_data):
    coffee = best_recipe(public(public_data, "coffee_cotter"))
    assert coffee.values["target_tds"] < 1.25 and coffee.values["target_extraction"] > 20
    assert not coffee.promised and not coffee.flat
    cocktail = best_recipe(public(public_data, "cocktail"), Brief(limits=(Limit("compo_mango", high=1),)))
    assert cocktail.values.sum() == pytest.approx(3.9) and cocktail.values["compo_lemon"] < 0.1
    hull = Delaunay(cocktail.variables.table.iloc[:, :3])
    assert hull.find_simplex(cocktail.values.iloc[:3], tol=1e-6) >= 0
