import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from palate import limits
from palate.errors import InputError
from palate.intervals import classifier as baselines
from palate.intervals.classification import GUESS, accuracy_table, classify_curves
from palate.intervals.classifier import NAMES, CurveClassifier, Method
from palate.intervals.curves import make_curves
from palate.intervals.demo import demo_curves

nan = np.nan
UP, DOWN = np.arange(6.0), np.arange(6.0)[::-1]


def ramps(*more, classes=()):
    rows = [UP, UP + 0.1, UP + 0.2, DOWN, DOWN + 0.1, DOWN + 0.2, *more]
    return make_curves(pd.DataFrame(rows), ["rise"] * 3 + ["fall"] * 3 + list(classes))


def noted(result, words):
    return any(words in note for note in result.notes)


def test_every_table_of_the_demo_tells_the_same_story():
    train, test = demo_curves()
    result = classify_curves(train, test)
    predicted = CurveClassifier().fit(train.values.to_numpy(), train.classes).predict(test.values.to_numpy())
    truth = test.classes.dropna()
    assert result.predictions["predicted"].tolist() == predicted.tolist()
    assert result.confusion.to_numpy().tolist() == confusion_matrix(truth, predicted[:60]).tolist()
    assert result.accuracy.index.tolist() == ["EFI with 3 labels", "DTW", "Euclidean", GUESS]
    assert f"{(truth == predicted[:60]).sum()} of 60 test curves" in result.finding
    assert result.cuts == pytest.approx(np.quantile(train.values, [1 / 3, 2 / 3]))
    assert result.words["Test 1"] == "".join(
        "ABC"[i] for i in np.searchsorted(result.cuts, test.values.loc["Test 1"])
    )
    assert np.diag(result.similarity) == pytest.approx(1)
    assert len(result.unlabelled) == 6


@pytest.mark.parametrize("method", NAMES)
def test_unequal_lengths_gaps_constants_and_a_lone_class(method):
    train = ramps([0, nan, 2, 3, 4.4, nan], [2.5] * 6, classes=["rise", "flat"])
    test = make_curves(pd.DataFrame([[0, 1, 2, 3, 4.3], [5, 4, nan, 2, 1]], ["a", "b"]))
    result = classify_curves(train, test, Method(method))
    assert result.unlabelled["predicted"].to_dict() == {"a": "rise", "b": "fall"}
    for words in ("5 to 6 points", "Gaps were filled", "never change", "one training curve"):
        assert noted(result, words)
    assert not result.neighbours.isna().any(axis=None)


@pytest.mark.parametrize("method", NAMES)
def test_without_test_curves_the_training_curves_are_held_out(method):
    result = classify_curves(
        make_curves(ramps().values + 9 * (UP[:, None] > 2), list("aaabbb")), settings=Method(method)
    )
    assert result.cross_validated and result.accuracy["right"].iloc[0] == 6
    assert result.predictions.empty


def test_noise_is_not_passed_off_as_a_result():
    rng = np.random.default_rng(0)
    result = classify_curves(make_curves(rng.normal(size=(80, 20)), rng.choice(["a", "b"], 80)))
    assert result.accuracy["accuracy"].iloc[0] < 65
    assert "do not rely on it" in result.finding


def test_a_better_baseline_is_named():
    rng, classes = np.random.default_rng(0), np.arange(60) % 2
    curves = rng.normal(size=(60, 30))
    curves[:, 5] = 10 + 20 * classes  # both heights are the same top letter
    assert "Euclidean did clearly better" in classify_curves(make_curves(curves, classes)).finding


def test_accuracy_has_exact_intervals_and_paired_verdicts():
    right = np.arange(10)[:, None] < [10, 5, 4]
    table = accuracy_table(pd.DataFrame(right, columns=["ours", "five", "four"]))
    assert table.loc["ours", "low"] == pytest.approx(100 * 0.025**0.1)
    assert table["against_chosen"].tolist() == ["", "no clear difference", "worse"]  # 2 / 2⁵ and 2 / 2⁶


def test_doubtful_test_curves_are_pointed_out():
    test = make_curves(pd.DataFrame([UP, 100 * UP, UP + 0.05], ["copy", "far", "new"]), ["rise", None, "odd"])
    result = classify_curves(ramps(), test)
    assert result.predictions.loc["far", "caution"] == "unlike any training curve"
    assert noted(result, 'exact copy among the training curves: "copy"')
    assert noted(result, 'count as wrong: "odd"')


def test_capitals_do_not_split_a_class_unless_it_is_a_short_code():
    result = classify_curves(ramps(), make_curves([UP + 0.3, DOWN + 0.3], ["Rise", "FALL"]))
    assert result.confusion.to_numpy().tolist() == [[1, 0], [0, 1]]
    codes = classify_curves(make_curves(ramps().values, ["Aa"] * 3 + ["AA"] * 3))
    assert len(codes.confusion) == 2 and noted(codes, "kept apart")


def test_a_thinned_baseline_says_so(monkeypatch):
    monkeypatch.setattr(baselines, "WARPING_CELLS", 1e4)
    assert noted(classify_curves(*demo_curves()), "one point in 3")


def test_gaps_are_filled_along_time():
    curves = make_curves(pd.DataFrame([[nan, 0, nan, 10, nan], [1] * 5], columns=[0, 1, 2, 11, 12]))
    np.testing.assert_array_equal(curves.values.iloc[0], [0, 0, 1, 10, nan])


def test_a_code_for_a_gap_is_pointed_out():
    assert 'far from all others: "6"' in ramps([0, 1, -999, 3, 4, 5], classes=["rise"]).notes[0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: classify_curves(make_curves([UP, DOWN], ["a", "a"])), 'only the class "a"'),
        (lambda: classify_curves(make_curves([UP, DOWN])), "no labelled curves"),
        (lambda: classify_curves(make_curves([UP, DOWN], ["a", "b"])), "has one curve"),
        (lambda: classify_curves(make_curves(np.ones((4, 5)), list("aabb"))), "all the same"),
        (lambda: classify_curves(ramps(), settings=Method(neighbours=7)), "only 6 training"),
        (
            lambda: classify_curves(ramps(), make_curves(pd.DataFrame([UP], columns=2 * UP))),
            "same time points",
        ),
        (lambda: make_curves([[1, np.inf]]), "infinite"),
        (lambda: make_curves([[1, nan]]), "no curve with two values"),
        (lambda: make_curves(np.zeros((limits.CURVES + 1, 2))), "the limit is"),
    ],
)
def test_curves_that_cannot_be_classified_get_a_reason(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
