import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from palate.stats.anova import item_test
from palate.stats.ranks import rank_test, sign_test
from palate.stats.significance import exact_interval

SEEDS = st.integers(0, 10**6)


def repeated_measures(values):
    """The textbook's F, for people by levels."""
    people, levels = values.shape
    left = values - values.mean(axis=0) - values.mean(axis=1, keepdims=True) + values.mean()
    return people * values.mean(axis=0).var(ddof=1) / (np.sum(left**2) / (people - 1) / (levels - 1))


@given(SEEDS, st.integers(2, 5), st.integers(1, 3))
def test_within_people_it_is_the_repeated_measures_anova_of_their_means(seed, levels, repeats):
    values = np.random.default_rng(seed).normal(size=(9, levels, repeats))
    person, level, _ = np.indices(values.shape).reshape(3, -1)
    expected = repeated_measures(values.mean(axis=2)), levels - 1, 8 * (levels - 1)
    test = item_test(person, level, person, values.ravel())
    assert (test.f, test.df, test.df_error) == pytest.approx(expected)


@given(SEEDS)
def test_between_people_it_is_the_one_way_anova(seed):
    rng = np.random.default_rng(seed)
    item, value = np.repeat([0, 1, 2], rng.integers(2, 9, 3)), rng.normal(size=30)
    value, person = value[: len(item)], np.arange(len(item))
    expected = stats.f_oneway(*(value[item == each] for each in range(3)))
    test = item_test(0 * item, item, person, value)
    assert (test.f, test.p) == pytest.approx((expected.statistic, expected.pvalue))


@given(SEEDS, st.integers(3, 6))
def test_on_complete_blocks_with_ties_it_is_friedmans_test(seed, items):
    values = np.random.default_rng(seed).integers(1, 6, (12, items)).astype(float)
    test, expected = (
        rank_test(*np.indices(values.shape).reshape(2, -1), values.ravel(), np.ones(values.size)),
        stats.friedmanchisquare(*values.T),
    )
    assert test.name == "Friedman's test"
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_on_balanced_blocks_it_is_durbins_test():
    item = np.tile((np.arange(7)[:, None] + [0, 1, 3]) % 7, (2, 1))
    ranks = np.random.default_rng(0).permuted(np.tile([1.0, 2, 3], (14, 1)), axis=1)
    sums = np.bincount(item.ravel(), ranks.ravel())
    test = rank_test(np.arange(14).repeat(3), item.ravel(), ranks.ravel(), np.ones(42))
    assert test.name == "Durbin's test"
    assert test.statistic == pytest.approx(12 * 6 / (6 * 7 * 8) * np.sum((sums - 12) ** 2))


@given(st.integers(0, 60), st.integers(1, 60))
def test_the_sign_test_and_its_interval_are_exact(wins, losses):
    expected = stats.binomtest(wins, wins + losses)
    assert sign_test(wins, losses) == pytest.approx(expected.pvalue)
    assert exact_interval(wins, wins + losses) == pytest.approx(tuple(expected.proportion_ci()), abs=1e-9)
