import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import palate
from palate.insights.shelf_life.statistics import rejections
from palate.kinds.reader import interpret
from palate.stats.weibull import fit_weibull
from palate.study import method_demos as demos
from tests.kinds.layouts import saved

AGES = [0, 7, 14, 21, 28]


def said(*series):
    """A study from each person's answers at the `AGES`, such as `yyn-n`."""
    rows = [
        (f"C{at}", age, each) for at, own in enumerate(series) for age, each in zip(AGES, own, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["Consumer", "Day", "Accept"]).query("Accept != '-'")
    return palate.read_study(saved(table), kind="shelf-life", best="high")


def test_the_known_answer(public_data):
    found = palate.answer(palate.read_study(public_data.parent / "inputs/kinds/shelf_life.csv"))
    table = found.tables["shelf_life"]
    assert table[["rejected", "time", "low", "high", "people"]].to_numpy(float) == pytest.approx(
        np.array([[25, 15.68, 13.02, 18.88, 58], [50, 22.59, 19.82, 25.74, 58]]), abs=0.005
    )
    assert found.summary()["weibull"]["Test product"] == pytest.approx(
        {"location": 3.2696, "scale": 0.4150}, abs=5e-5
    )


def test_each_series_of_answers_has_its_interval():
    (found,) = rejections(said("yynnn", "ynynn", "yyyyy", "yynyy", "ynnnn", "nyyyn", "yy-nn")).values()
    assert list(zip(found.after, found.by, strict=True)) == [
        (7, 14),
        (0, 21),
        (28, np.inf),
        (7, np.inf),
        (0, 7),
        (7, 21),
    ]
    assert (found.left_out, found.wavering) == (1, 2)


@given(st.integers(0, 1000), st.floats(0.01, 1000))
def test_the_fit_is_scipys_in_any_unit(seed, unit):
    lives = 20 * np.random.default_rng(seed).weibull(2, 60)
    after = np.minimum(lives // 7 * 7, 28)
    by = np.where(after == 28, np.inf, after + 7)
    shape, _, scale = stats.weibull_min.fit(stats.CensoredData.interval_censored(after, by), floc=0)
    fit = fit_weibull(unit * after, unit * by, np.ones(60))
    assert (np.exp(fit.location) / unit, 1 / fit.scale) == pytest.approx((scale, shape), rel=1e-3)


@pytest.mark.parametrize(
    "series", [["yyyyy"] * 30, ["yyyyy"] * 28 + ["yyyyn", "yyynn"], ["yyyyy"] * 29 + ["yynnn"]]
)
def test_no_age_beyond_the_oldest_sample_is_given(series):
    found = palate.answer(said(*series))
    table = found.tables["shelf_life"]
    assert (
        table["beyond_oldest"].all()
        and table[["time", "high"]].isna().all(axis=None)
        and table["low"].max() <= 28
    )
    assert (
        found.answers[0].sentence == "Fewer than a quarter of people reject it at 28 days, the oldest sample."
    )


def test_where_all_turn_at_once_only_the_two_ages_are_given():
    found = palate.answer(said(*["yynnn"] * 30))
    assert "somewhere between 7 and 14 days" in found.answers[0].sentence
    assert "fresh sample do not count" in palate.answer(said(*["nnnnn"] * 30)).answers[0].sentence


@pytest.mark.long
@pytest.mark.parametrize("each_tastes", ["every age", "one age"])
def test_the_intervals_hold_the_truth(each_tastes):
    rng, truth, held = np.random.default_rng(0), np.log(20 * (-np.log(0.75)) ** (1 / 2.5)), []
    for _ in range(300):
        lives, ages = 20 * rng.weibull(2.5, 150), rng.choice(AGES[1:], 150)
        after, by = np.where(lives > ages, ages, 0), np.where(lives > ages, np.inf, ages)
        if each_tastes == "every age":
            after = np.minimum(lives // 7 * 7, 28)
            by = np.where(after == 28, np.inf, after + 7)
        centre, error = fit_weibull(after, by, rng.choice([1.0, 3], 150)).log_quantile(0.25)
        held.append(abs(centre - truth) < 1.96 * error)
    assert 0.91 < np.mean(held) < 0.98


def scored(change, heading="Liking", people=40, **options):
    rng = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([range(people), AGES], names=["Judge", "Week"]).to_frame(index=False)
    table[heading] = (
        6
        + change(table["Week"])
        + rng.normal(0, 0.5, people)[table["Judge"]]
        + rng.normal(0, 0.3, len(table))
    ).round(1)
    return table, palate.answer(palate.read_study(saved(table), **options), tolerance=1)


def test_a_straight_fall_is_the_least_squares_line():
    table, found = scored(lambda week: -week / 10)
    row = found.tables["change"].iloc[0]
    assert row["time"] == pytest.approx(-1 / np.polyfit(table["Week"], table["Liking"], 1)[0])
    assert row["low"] < 10 < row["high"] and "Liking falls by 1 point after" in found.answers[0].sentence
    turned = scored(lambda week: week / 10 - 3, best="low", kind="shelf-life")[1]
    assert turned.tables["change"]["time"][0] == pytest.approx(10, abs=0.7)


def test_a_score_that_holds_and_then_drops_is_not_taken_for_a_line():
    row = scored(lambda week: -3.0 * (week == 28))[1].tables["change"].iloc[0]
    assert row["bent"] and row["time"] == pytest.approx(21 + 7 / 3, abs=0.5)


def test_an_attribute_counts_either_way_and_a_liking_only_as_it_falls():
    assert "Rancid rises by 1 point after" in scored(lambda week: week / 10, "Rancid")[1].answers[0].sentence
    answer = scored(lambda week: week / 10)[1].answers[0]
    assert "No score is shown to change" in answer.sentence and "Check the scale" in answer.points[0]


def test_a_change_too_slow_for_the_test_has_no_time():
    found = scored(lambda week: -week / 60)[1]
    assert (
        np.isnan(found.tables["change"]["time"][0])
        and "within the 28 weeks tested" in found.answers[0].sentence
    )


def test_liking_of_products_from_day_0_is_asked_about():
    reading = interpret({"ratings": saved(demos.shelf_life().drop(columns="Accept"))})
    assert reading.kind == "liking" and "could be a shelf-life test" in reading.questions[0].text


def test_products_that_keep_alike_are_seldom_said_to_differ():
    claims = []
    for seed in range(30):
        table = demos.shelf_life(40, seed).drop(columns="Liking (1-9)").query("Product == 'Plain pack'")
        twin = (
            demos.shelf_life(40, seed + 100)
            .query("Product == 'Plain pack'")
            .assign(Product="Twin")[table.columns]
        )
        claims.append(
            palate.answer(palate.read_study(pd.concat([table, twin]))).answers[1].grade != "unclear"
        )
    assert sum(claims) <= 3
