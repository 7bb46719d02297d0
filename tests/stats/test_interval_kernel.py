import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palate.errors import InputError
from palate.stats.interval_kernel import PAD, interval_distances, spell, table_kernel, word_kernel

UNIT = interval_distances([0, 1, 2, 3])


def words(*texts):
    width = max(map(len, texts))
    return np.array(
        [[ord(letter) - ord("A") for letter in text] + [PAD] * (width - len(text)) for text in texts]
    )


def kernel(p, q, d2=UNIT, lam=0.5, **weighting):
    return word_kernel(words(p), words(q), d2, lam, **weighting).item()


def _naive_kernel(p, q, d2, lam):
    short, long = sorted((words(p)[0], words(q)[0]), key=len)
    offsets = range(len(long) - len(short) + 1)
    return max(sum(lam ** d2[a, long[offset + i]] for i, a in enumerate(short)) for offset in offsets)


texts = st.text("ABCD", min_size=1, max_size=9)
lambdas = st.floats(0.01, 0.99)
distances = st.lists(st.floats(0.05, 2), min_size=5, max_size=5).map(np.cumsum).map(interval_distances)
equal_texts = st.lists(st.text("ABCD", min_size=5, max_size=5), min_size=2, max_size=12)


def test_known_answers():
    assert kernel("ABC", "ACA") == 1.5625
    assert kernel("AABC", "CB") == kernel("CB", "AABC") == 1.0625
    assert kernel("ABC", "ACA", weights=[0.5, 1, 1.5], form=1) == 1.515625
    assert kernel("ABC", "ACA", weights=[0.5, 1, 1.5], form=2) == 1.09375


def test_the_distance_counts_centre_and_radius():
    # (0, 2] and (2, 8] differ by 4 in centre and by 2 in radius.
    assert interval_distances([0, 2, 8]).tolist() == [[0, 20], [20, 0]]
    assert interval_distances([0, 2, 8], [[2, 1], [1, 3]])[0, 1] == 2 * 16 + 2 * 8 + 3 * 4


@given(
    st.lists(texts, min_size=1) | equal_texts, st.lists(texts, min_size=1) | equal_texts, distances, lambdas
)
def test_the_kernel_agrees_with_its_definition(ps, qs, d2, lam):
    expected = [[_naive_kernel(p, q, d2, lam) for q in qs] for p in ps]
    np.testing.assert_allclose(word_kernel(words(*ps), words(*qs), d2, lam), expected, atol=1e-12)


@given(texts, texts, distances, lambdas, lambdas)
def test_property_1_the_kernel_rises_with_lambda(p, q, d2, one, other):
    assert kernel(p, q, d2, min(one, other)) <= kernel(p, q, d2, max(one, other)) + 1e-12


@given(texts, texts, distances, lambdas)
def test_property_2_the_shorter_length_is_an_upper_bound_that_is_attained(p, q, d2, lam):
    assert kernel(p, q, d2, lam) <= min(len(p), len(q)) + 1e-12
    assert kernel(p + q, p, d2, lam) == pytest.approx(len(p))


@given(texts, texts, distances, lambdas)
def test_property_3_the_farthest_letters_give_a_lower_bound_that_is_attained(p, q, d2, lam):
    bound = min(len(p), len(q)) * lam ** d2.max()
    a, b = ("ABCD"[index] for index in np.unravel_index(d2.argmax(), d2.shape))
    assert kernel(p, q, d2, lam) >= bound - 1e-12
    assert kernel(a * len(p), b * len(q), d2, lam) == pytest.approx(bound)


@given(equal_texts, distances, lambdas, st.sampled_from([None, [0, 0.5, 1, 1.5, 2]]), st.sampled_from([1, 2]))
def test_property_4_words_of_one_length_give_a_mercer_kernel(ps, d2, lam, weights, form):
    gram = word_kernel(words(*ps), words(*ps), d2, lam, weights, form)
    np.testing.assert_allclose(gram, gram.T, atol=1e-12)
    assert np.linalg.eigvalsh(gram)[0] > -1e-9


def test_the_sliding_form_is_no_mercer_kernel():
    four = words("AB", "BA", "ABA", "BAB")
    assert np.linalg.eigvalsh(word_kernel(four, four, UNIT, 0.1))[0] < -0.1


def test_values_beyond_the_edges_take_the_outer_letters():
    assert spell(np.array([-5, 1, 1.1, 9, np.nan]), np.arange(4.0)).tolist() == [0, 0, 1, 2, PAD]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kernel("AB", "AB", lam=1), "between 0 and 1"),
        (lambda: kernel("AB", "AB", weights=[1, 2]), "sum to 2"),
        (lambda: kernel("AB", "AB", weights=[-1, 3]), "not negative"),
        (lambda: kernel("AB", "ABA", weights=[1, 1]), "one length"),
        (lambda: kernel("AB", "AB", weights=[1, 1], form=3), "no form 3"),
        (lambda: interval_distances([0, 1], [[1, 1], [1, 1]]), "positive definite"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_table_kernel_sums_its_columns_whatever_their_unit():
    x = np.random.default_rng(0).gamma(2, size=(20, 3))
    expected = np.zeros((20, 20))
    for column in x.T:
        edges = np.quantile(column, [0, 1 / 3, 2 / 3, 1])
        letters = np.searchsorted(edges[1:-1], column)
        expected += 0.7 ** (interval_distances(edges)[np.ix_(letters, letters)] / column.var())
    np.testing.assert_allclose(table_kernel(x * [1, 1e3, 1e-3] + 5), expected)


def test_the_table_kernel_learns_only_from_the_rows_it_is_given():
    x, fit = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) < 14
    x[~fit] *= 50
    x[0, 0], x[:, 2] = np.nan, 1
    gram = table_kernel(x, fit_rows=fit)
    np.testing.assert_allclose(gram[:14, :14], table_kernel(x[fit]))
    np.testing.assert_allclose(np.diag(gram), 3)


def test_cuts_and_the_kernel_load_neither_scipy_nor_scikit_learn():
    code = "import sys, palate.stats.interval_kernel; sys.exit(bool({'scipy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
