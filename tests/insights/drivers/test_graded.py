from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.insights.drivers import pls
from palate.insights.drivers.descriptors import drivers
from palate.insights.drivers.graded import COLUMNS, grade
from palate.study.everyday import TRAITS, everyday
from tests.panels import as_often_as_stated, long, public


def graded(liking, descriptors):
    study = palate.build_study(long(liking), descriptors.rename_axis("product").reset_index())
    return grade(study, study.coded())


def test_the_shared_driver_and_the_dividing_one_at_everyday_size(everyday_panel):
    analysis = everyday_panel[1]
    table = analysis.drivers
    assert list(table) == COLUMNS and len(table) == 3 * 16
    found = table[table["grade"] != "unclear"].set_index(["group", "descriptor"])["direction"]
    larger, smaller = analysis.grouped.names
    assert set(found["market"].index) >= set(TRAITS["sweet"]) and found["market"]["sweet"] == "more"
    assert (found[larger]["sour"], found[smaller]["sour"]) == ("more", "less")
    assert not set(found.index.get_level_values(1)) & {*TRAITS["creamy"], *TRAITS["fruity"]}
    said = drivers(analysis.grouped)
    assert "The groups part over" in said.finding and "would start to part them" in said.advice[0]


def test_an_effect_is_rating_points_across_the_range_and_turns_with_the_descriptor():
    rng = np.random.default_rng(0)
    salt = np.linspace(2, 6, 12)
    table = pd.DataFrame({"salt": salt, "water": 50 - 3 * salt, "fixed": 1.0, "idle": rng.normal(size=12)})
    rows = graded(0.5 * salt + rng.normal(size=(300, 12)), table).table.set_index("descriptor")
    assert rows["effect"][["salt", "water"]].tolist() == pytest.approx([2, -2], abs=0.15)
    assert rows["direction"][["salt", "water"]].tolist() == ["more", "less"]
    assert rows["family"]["water"] == rows["family"]["salt"]
    assert rows["grade"].tolist() == ["shown", "shown", "unclear", "unclear"]


def test_descriptors_of_other_products_are_rarely_graded():
    shown = likely = 0
    for seed in range(25):
        study = everyday(30, seed=seed).study
        mixed = study.products.sample(frac=1, random_state=seed).set_axis(study.products.index)
        grades = grade(replace(study, products=mixed), study.coded()).table["grade"]
        shown, likely = shown + (grades == "shown").any(), likely + (grades != "unclear").any()
    assert as_often_as_stated(shown, 25) and as_often_as_stated(likely, 25, 0.2)


def test_a_designed_factor_is_tested_within_people_and_leads_its_family():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"volume": [9.1, 9.4, 5.2, 5.0], "dose": [1, 1, 2, 2], "heat": [80, 90, 80, 90]})
    liking = 0.5 * table["dose"].to_numpy() + rng.normal(size=(80, 4))
    liking = (liking - liking.mean(axis=1, keepdims=True)) / liking.std(axis=1, keepdims=True)
    found = graded(liking, table)
    assert found.families == {"dose": {"volume": -1}, "heat": {}}
    rows = found.by_family.set_index("family")
    assert rows["grade"].to_dict() == {"dose": "shown", "heat": "unclear"}
    assert rows["chance"]["heat"] == pytest.approx(stats.ttest_1samp(liking @ [-1, 1, -1, 1], 0).pvalue)


def test_coffee_drinkers_prefer_the_weaker_brews(public_data):
    study = public(public_data, "coffee_cotter")
    row = grade(study, study.coded()).table.set_index("descriptor").loc["target_tds"]
    assert (row["family"], row["direction"], row["grade"]) == ("target_tds", "less", "shown")
    assert row["effect"] == pytest.approx(-0.51 * 0.5, abs=0.04)


def test_the_circle_puts_each_group_beside_what_it_likes(everyday_panel):
    grouped = everyday_panel[1].grouped
    circle = pls.correlation_circle(grouped)
    along = circle.descriptors[pls.AXES] @ circle.liking.T
    assert along[grouped.names[0]]["sour"] > 0.4 > -0.2 > along[grouped.names[1]]["sour"]
    assert (circle.descriptors["VIP"] ** 2).mean() == pytest.approx(1)
    assert np.linalg.norm(circle.descriptors[pls.AXES], axis=1).max() <= 1


@pytest.mark.parametrize(
    ("levels", "lead"), [(["Low", "Medium", "High"], "dose"), (["A", "B", "C"], "dose: C")]
)
def test_a_designed_factor_in_words_leads_its_family_too(levels, lead):
    rng, step = np.random.default_rng(0), np.repeat([0, 1, 2], 2)
    volume = np.array([1, 1.1, 1.6, 1.7, 3, 3.1])
    table = pd.DataFrame({"volume": volume, "dose": np.array(levels)[step], "label": ["X", "Y"] * 3})
    row = graded(0.4 * step + rng.normal(size=(80, 6)), table).table.iloc[0]
    assert row[["descriptor", "family", "direction", "grade"]].tolist() == ["volume", lead, "more", "shown"]
