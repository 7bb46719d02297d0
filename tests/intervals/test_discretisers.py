import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.datasets import load_iris
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.utils.estimator_checks import check_estimator

from palate.errors import InputError
from palate.intervals.discretisers import CAIM, CUM, EFI, EWI, Ameva
from palate.stats.cuts import METHODS, SUPERVISED, find_cuts


@pytest.mark.parametrize("discretiser", [EWI, EFI, CUM, CAIM, Ameva])
def test_estimator_checks(discretiser):
    results = check_estimator(discretiser(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize(
    ("discretiser", "expected"),
    [
        (CAIM, [[5.55, 6.25], [2.95, 3.05], [2.45, 4.75], [0.8, 1.75]]),
        (Ameva, [[5.45], [3.35], [2.45, 4.75], [0.8, 1.75]]),
    ],
)
def test_known_cuts_of_iris(discretiser, expected):
    assert [
        cuts.round(9).tolist() for cuts in discretiser().fit(*load_iris(return_X_y=True)).cuts_
    ] == expected


@pytest.mark.parametrize(("discretiser", "strategy"), [(EWI, "uniform"), (EFI, "quantile")])
def test_cuts_agree_with_scikit_learn(discretiser, strategy):
    x = np.random.default_rng(0).gamma(2, size=(203, 3))
    oracle = KBinsDiscretizer(5, encode="ordinal", strategy=strategy, quantile_method="linear").fit(x)
    ours = discretiser(5).fit(x)
    np.testing.assert_allclose(ours.cuts_, [edges[1:-1] for edges in oracle.bin_edges_])
    np.testing.assert_array_equal(ours.transform(x), oracle.transform(x))


def test_cum_by_hand():
    # Five bins of width 0.8 whose roots cumulate to 5, 6, 7, 8, 12: half is reached by the second.
    values = np.repeat([0, 1, 2, 3, 4], [25, 1, 1, 1, 16])
    assert find_cuts(values, "cum", 2) == pytest.approx([1.6])
    assert find_cuts(values, "cum", 3) == pytest.approx([0.8, 3.2])


def _naive_supervised(values, classes, method):
    names, distinct = np.unique(classes), np.unique(values)

    def criterion(cuts):
        table = np.zeros((len(cuts) + 1, len(names)))
        np.add.at(table, (np.searchsorted(sorted(cuts), values), np.searchsorted(names, classes)), 1)
        if method == "caim":
            return np.mean(table.max(axis=1) ** 2 / table.sum(axis=1))
        return chi2_contingency(table, correction=False).statistic / (len(table) * (len(names) - 1))

    cuts, reached, left = [], 0, list((distinct[1:] + distinct[:-1]) / 2)
    while left:
        best = max(left, key=lambda cut: round(criterion([*cuts, cut]), 9))
        score = criterion([*cuts, best])
        if score <= reached + 1e-9 and not (method == "caim" and len(cuts) + 1 < len(names)):
            break
        cuts, reached = [*cuts, best], score
        left.remove(best)
    return sorted(cuts)


@pytest.mark.parametrize("method", SUPERVISED)
@pytest.mark.parametrize("seed", range(8))
def test_supervised_cuts_agree_with_a_naive_search(method, seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(2 + seed % 3, size=50)
    values = np.round(3 * classes + rng.normal(0, 1 + seed / 2, 50))
    expected = _naive_supervised(values, classes, method)
    assert find_cuts(values, method, classes=classes) == pytest.approx(expected)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.sampled_from(METHODS), st.integers(1, 9))
def test_cuts_rise_and_lie_inside_the_values(values, method, labels):
    cuts = find_cuts(values, method, labels, classes=np.arange(len(values)) % 2)
    assert np.all(np.diff(cuts) > 0)
    assert np.all((min(values) <= cuts) & (cuts < max(values)))
    assert method in SUPERVISED or len(cuts) < labels


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [[2.0, 2.0, np.nan], [np.nan] * 3])
def test_constants_have_no_cuts(method, values):
    assert find_cuts(values, method, classes=["a", "b", "a"]).size == 0


@pytest.mark.parametrize("values", [[0, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 1], [0, 1]])
def test_equal_frequency_separates_two_values_once(values):
    assert np.searchsorted(find_cuts(values, "efi"), values).tolist() == values


def test_intervals_are_closed_above_and_gaps_stay():
    codes = EWI(2).fit([[0], [np.nan], [4]]).transform([[-9], [2], [2.1], [np.nan]])
    np.testing.assert_array_equal(codes.ravel(), [0, 0, 1, np.nan])


@pytest.mark.parametrize(
    ("method", "labels", "cause"), [("sax", 3, "no discretiser"), ("efi", 0, "whole"), ("caim", 3, "class")]
)
def test_bad_settings_are_named(method, labels, cause):
    with pytest.raises(InputError, match=cause):
        find_cuts([1, 2], method, labels)
