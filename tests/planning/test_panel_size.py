from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import palate
from palate.planning.panel_size import panel_size, spread_of
from palate.planning.servings import MET, serving_plan
from tests.panels import study_of


def test_the_textbook_sizes():
    assert [panel_size(effect, 2).consumers for effect in (0.4, 0.5, 1, 1.6)] == [199, 128, 34, 15]


def test_that_many_people_show_the_difference_as_often_as_asked():
    people = panel_size(1, 1.5, power=0.9, alpha=0.01).consumers
    differences = np.random.default_rng(0).normal(1, 1.5, (people, 5000))
    assert (stats.ttest_1samp(differences, 0).pvalue < 0.01).mean() == pytest.approx(0.9, abs=0.015)


def test_tasting_three_of_seven_takes_three_times_the_people():
    assert panel_size(0.5, 2, tasted=(3, 7)).consumers == pytest.approx(3 * 126, abs=3)


@pytest.mark.parametrize(("difference", "each", "products"), [(5, 2, 40), (2, 3, 30)])
def test_a_sparse_plan_of_that_size_links_every_product_and_is_precise_enough(difference, each, products):
    size = panel_size(difference, 0.5, tasted=(each, products))
    met = serving_plan(products, size.consumers, each).tallies[MET].fillna(0).to_numpy()
    information = np.linalg.eigvalsh(np.diag(met.sum(axis=1)) - met) / each
    assert information[1] > 1e-6
    # The variance of the average pair's least-squares difference, in units of the spread squared.
    assert np.mean(1 / information[1:]) < 1.1 / size.comparisons(size.consumers)


def test_a_studys_spread_is_that_of_its_pairs():
    rng = np.random.default_rng(0)
    ratings = rng.normal(5, 1.3, (40, 5)) + rng.normal(0, 2, (40, 1)) + np.arange(5)
    pairs = [np.var(ratings[:, a] - ratings[:, b], ddof=1) for a, b in combinations(range(5), 2)]
    assert spread_of(study_of(ratings)) == pytest.approx(np.sqrt(np.mean(pairs)))


@pytest.mark.parametrize("arguments", [(0, 2), (0.5, -1), (np.nan, 2), (1e-5, 2), (0.5, 2, 80), (1e9, 1e-9)])
def test_impossible_sizes_are_refused(arguments):
    with pytest.raises(palate.InputError):
        panel_size(*arguments)
