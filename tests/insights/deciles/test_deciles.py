import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palate.insights.deciles.report import deciles, points
from palate.insights.tastes.preference_map.geometry import cells


def test_the_top_tenth_gets_10_and_the_last_1():
    assert points(np.arange(20.0)) == pytest.approx(np.repeat(np.arange(1, 11), 2))


@given(st.lists(st.integers(0, 8), min_size=1, max_size=30), st.sampled_from([4, 10]))
def test_the_mean_is_the_middle_for_any_number_of_products_and_any_ties(scores, parts):
    earned = points(np.array(scores, float), parts)
    assert earned.mean() == pytest.approx((parts + 1) / 2)
    assert (np.diff(earned[np.argsort(scores)]) > -1e-9).all()


def test_segments_differ_on_breed_as_the_true_utilities_do(beef):
    market, analysis = beef
    table, breed = deciles(analysis, "breed").table, market.study.products["breed"]
    for number, name in enumerate(analysis.names):
        true = points(market.utilities()[analysis.suite.labels == number].mean(axis=0))
        rows = table[table["segment"] == name]
        assert rows["score"].to_numpy() == pytest.approx(
            [true[breed == level].mean() for level in rows["level"]], abs=0.5
        )
        assert np.average(rows["score"], weights=rows["n_products"]) == pytest.approx(5.5)


def test_the_fat_and_the_lean_cell_each_hold_about_one_segment(beef):
    shares = cells(beef[1], "intramuscular fat").table["Consumers (%)"]
    assert shares.sum() == pytest.approx(100)
    assert min(shares.iloc[0], shares.iloc[-1]) > 35
