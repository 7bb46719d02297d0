from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.insights.drivers import pls
from palate.insights.drivers.graded import COLUMNS, grade_drivers
from palate.insights.drivers.report import describe_drivers, drivers, scatter
from palate.study.everyday import TRAITS, everyday
from tests.panels import as_often_as_stated, long, public


def graded(liking, descriptors):
    study = palate.build_study(long(liking), descriptors.rename_axis("product").reset_index())
    return grade_drivers(study)


def test_the_shared_driver_and_the_dividing_one_at_everyday_size(everyday_panel):
    analysis = everyday_panel[1]
    table = analysis.drivers
    assert list(table) == COLUMNS and len(table) == 3 * 16
    found = table[table["grade"] != "unclear"].set_index(["group", "descriptor"])["direction"]
    larger, smaller = analysis.grouped.names
    assert set(found["market"].index) >= set(TRAITS["sweet"]) and found["market"]["sweet"] == "more"
    assert (found[larger]["sour"], found[smaller]["sour"]) == ("more", "less")
    assert not set(found.index.get_level_values(1)) & {*TRAITS["creamy"], *TRAITS["fruity"]}
    worded = drivers(analysis.grouped)
    assert worded.finding.startswith("Liking rises with") and "disagree most on" in " ".join(worded.brief)


def test_an_effect_is_rating_points_across_the_range_and_turns_with_the_descriptor():
    rng = np.random.default_rng(0)
    salt = np.linspace(2, 6, 12)
    table = pd.DataFrame({"salt": salt, "water": 50 - 3 * salt, "fixed": 1.0, "idle": rng.normal(size=12)})
    rows = graded(0.5 * salt + rng.normal(size=(300, 12)), table).table.set_index("descriptor")
    assert rows["effect"][["salt", "water"]].tolist() == pytest.approx([2, -2], abs=0.15)
    assert rows["direction"][["salt", "water"]].tolist() == ["more", "less"]
    assert rows["family"]["water"] == rows["family"]["salt"]
    assert rows["grade"].tolist() == ["shown", "shown", "unclear", "unclear"]


@pytest.mark.long
def test_descriptors_of_other_products_are_rarely_graded():
    shown = likely = 0
    for seed in range(25):
        study = everyday(30, seed=seed).study
        mixed = study.products.sample(frac=1, random_state=seed).set_axis(study.products.index)
        grades = grade_drivers(replace(study, products=mixed)).table["grade"]
        shown, likely = shown + (grades == "shown").any(), likely + (grades != "unclear").any()
    assert as_often_as_stated(shown, 25) and as_often_as_stated(likely, 25, 0.2)


def test_a_designed_factor_is_tested_within_people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"volume": [9.1, 9.4, 5.2, 5.0], "dose": [1, 1, 2, 2], "heat": [80, 90, 80, 90]})
    liking = 0.5 * table["dose"].to_numpy() + rng.normal(size=(80, 4))
    liking = (liking - liking.mean(axis=1, keepdims=True)) / liking.std(axis=1, keepdims=True)
    found = graded(liking, table)
    assert found.designed == ["dose", "heat"]
    rows = found.table.set_index("descriptor")
    assert rows["grade"][["dose", "heat"]].tolist() == ["shown", "unclear"]
    assert rows["p"]["heat"] == pytest.approx(stats.ttest_1samp(liking @ [-1, 1, -1, 1], 0).pvalue)


def test_coffee_drinkers_prefer_the_weaker_brews(public_data):
    study = public(public_data, "coffee_cotter")
    row = grade_drivers(study).table.set_index("descriptor").loc["target_tds"]
    assert (row["family"], row["direction"], row["grade"]) == ("target_tds", "less", "likely")
    assert row["effect"] == pytest.approx(-0.51 * 0.5, abs=0.04)


def test_the_circle_puts_each_group_beside_what_it_likes(everyday_panel):
    grouped = everyday_panel[1].grouped
    circle = pls.correlation_circle(grouped)
    along = circle.descriptors[pls.AXES] @ circle.liking.T
    assert along[grouped.names[0]]["sour"] > 0.4 > -0.2 > along[grouped.names[1]]["sour"]
    assert (circle.descriptors["VIP"] ** 2).mean() == pytest.approx(1)
    assert np.linalg.norm(circle.descriptors[pls.AXES], axis=1).max() <= 1


@pytest.mark.parametrize("levels", [["Low", "Medium", "High"], ["A", "B", "C"]])
def test_a_factor_in_words_and_the_attribute_that_it_moves_are_graded_apart(levels):
    rng, step = np.random.default_rng(0), np.repeat([0, 1, 2], 2)
    volume = np.array([1, 1.1, 1.6, 1.7, 3, 3.1])
    table = pd.DataFrame({"volume": volume, "dose": np.array(levels)[step], "label": ["X", "Y"] * 3})
    found = graded(0.4 * step + rng.normal(size=(80, 6)), table)
    leading = found.leading().set_index("descriptor")
    assert (
        leading.loc["dose", ["level", "grade"]].tolist() == [levels[2], "shown"]
        and "label" not in leading.index
    )
    assert leading["direction"]["volume"] == "more" and found.moved.set_index("factor").loc[
        "dose", ["attribute", "highest"]
    ].tolist() == ["volume", levels[2]]


def test_the_planted_drivers_of_the_beef_are_found(beef):
    table = beef[1].drivers.query("group != 'market' and grade != 'unclear'")
    tender, fat = (table["direction"][table["descriptor"] == name] for name in ("tender", "greasy"))
    assert set(tender) == {"more"} and set(fat) == {"more", "less"}


def test_a_slope_and_an_optimum_are_measured_in_their_own_units():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, [4, 10, 2], (60, 3)), columns=["salt", "sugar", "idle"])
    liking = (table["salt"] - 0.15 * (table["sugar"] - 6) ** 2).to_numpy() + rng.normal(size=(80, 60))
    found = graded(liking, table)
    rows = found.leading().set_index("descriptor")
    assert rows["direction"].to_dict() == {"sugar": "middle", "salt": "more"}
    assert rows["optimum"]["sugar"] == pytest.approx(6, abs=0.6)
    assert abs(rows["effect"]["salt"] - np.ptp(table["salt"])) < rows["half_width"]["salt"]
    curve = scatter(describe_drivers(found), "sugar").curves["Whole market"]
    assert curve.idxmax() == pytest.approx(rows["optimum"]["sugar"], abs=0.2)
