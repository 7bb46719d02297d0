import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.findings.grades import grade, percent, probability_of_effect
from palate.insights.liking import liking
from tests.panels import study_of


def test_in_a_complete_design_it_is_the_plain_mean_with_the_anovas_error():
    rng = np.random.default_rng(0)
    table = np.array([0, 0.2, 0.5, 1]) + rng.normal(size=(30, 4)) * rng.uniform(0.5, 2, (30, 1))
    found = liking(study_of(table))
    assert found.is_plain and found.means.to_numpy() == pytest.approx(table.mean(axis=0))
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    honest = stats.studentized_range.ppf(0.95, 4, 87) * np.sqrt((residuals**2).sum() / 87 / 30)
    assert (found.apart == (abs(table.mean(axis=0)[:, None] - table.mean(axis=0)) > honest)).all()


@pytest.mark.parametrize("products, spread", [(2, 0.3), (6, 0.3), (10, 0.1)])
@pytest.mark.long(but=["10-0.1"])
def test_the_leaders_probability_is_about_how_often_it_is_the_best(products, spread):
    rng, stated, right = np.random.default_rng(0), [], []
    for _ in range(80):
        truth = spread * rng.normal(size=products)
        found = liking(study_of(truth + rng.normal(size=(30, products))))
        stated.append(found.probability_best()[found.leader])
        right.append(found.leader == str(truth.argmax()))
    assert abs(np.mean(stated) - np.mean(right)) < 0.12


def test_a_product_with_one_rating_neither_wins_nor_leaves_the_scale():
    rng = np.random.default_rng(1)
    rows = [
        (f"c{person}", f"p{product}", np.clip(round(2.6 + 0.3 * product + rng.normal()), 1, 5))
        for person in range(40)
        for product in range(6)
    ]
    rows += [("harsh", "p0", 1), ("harsh", "p1", 2), ("harsh", "lucky", 5)]
    found = liking(palate.build_study(pd.DataFrame(rows, columns=["consumer", "product", "liking"])))
    assert found.leader == "p5" and found.means.max() <= 5 and found.people["lucky"] == 1


def test_a_printed_chance_never_reaches_a_grade_that_the_claim_lacks():
    claims = [None, np.nan, 0.7999, 0.8, 0.9499, 0.95, 1]
    assert [percent(each) for each in claims] == [None, None, 79, 80, 94, 95, 99]
    assert [grade(each) for each in claims] == ["unclear"] * 3 + ["likely"] * 2 + ["shown"] * 2
    assert probability_of_effect(0.05) == pytest.approx(1 - 0.289, abs=1e-3)  # the source's table 1
