import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from palate.stats.significance import false_discovery_rates, holm, letters, tukey_threshold, wilson


@pytest.mark.parametrize(("means", "df"), [(2, 1), (3, 4), (8, 735), (303, 17), (1000, 5000)])
def test_tukey_threshold_is_the_studentised_range(means, df):
    width = tukey_threshold(means, df) * np.sqrt(2)
    assert stats.studentized_range.sf(width, means, df) == pytest.approx(0.05, abs=1e-4)


def test_holm_by_hand_skips_tests_that_were_not_made():
    corrected = holm(np.array([[0.01, 0.04], [np.nan, 0.03], [0.005, np.nan]]))
    np.testing.assert_allclose(corrected, [[0.03, 0.06], [np.nan, 0.06], [0.02, np.nan]])


@pytest.mark.parametrize("count", [0, 3, 20])
def test_wilson_agrees_with_scipy(count):
    expected = stats.binomtest(count, 20).proportion_ci(method="wilson")
    np.testing.assert_allclose(np.ravel(wilson(np.array([count / 20]), np.array([20]))), expected, atol=1e-12)


def test_letters_of_a_chain():
    means = np.array([3, 2, 1, -2])
    assert letters(np.abs(means[:, None] - means) > 1.5) == ["A", "AB", "B", "C"]
    assert letters(~np.eye(27, dtype=bool)) is None


@given(st.integers(0, 10_000), st.integers(1, 9))
def test_items_share_a_letter_exactly_when_not_apart(seed, size):
    apart = np.triu(np.random.default_rng(seed).random((size, size)) < 0.4, 1)
    apart |= apart.T
    groups = letters(apart)
    assert [[set(one).isdisjoint(other) for other in groups] for one in groups] == apart.tolist()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12).map(np.array))
def test_false_discovery_rates_are_scipys_and_equal_weights_are_plain_holm(p_values):
    assert false_discovery_rates(p_values) == pytest.approx(stats.false_discovery_control(p_values))
    assert holm(p_values, np.full(len(p_values), 7.0)) == pytest.approx(holm(p_values))


def test_holm_gives_a_test_the_part_of_the_risk_that_its_weight_says():
    assert holm(np.array([0.02, 0.01, 0.5]), np.array([8.0, 1, 1])) == pytest.approx([0.025, 0.025, 0.5])
