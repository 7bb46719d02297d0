from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from palate.errors import InputError
from palate.intervals.classifier import CurveClassifier, Method
from palate.intervals.curves import held_third, make_curves
from palate.intervals.demo import demo_curves
from palate.intervals.experiments import run_experiments
from palate.progress import Cancelled

TRAIN, TEST = demo_curves()


@pytest.fixture(scope="module")
def experiments():
    return run_experiments(TRAIN, TEST, draws=3)


def test_the_tables_have_the_papers_rows(experiments):
    rows = experiments.paper_table["method"].value_counts().to_dict()
    assert rows == {"EWI": 8, "EFI": 8, "CUM": 8, "CAIM": 1, "Ameva": 1, "DTW": 1, "Euclidean": 1}
    assert experiments.paper_table.shape == (28, 8)
    assert len(experiments.sweep) == 5 * 9


@pytest.mark.parametrize(("name", "settings"), [("CUM", Method("cum", 4, 3)), ("DTW", Method("dtw", 4, 3))])
def test_a_cell_agrees_with_a_plain_loop(experiments, name, settings):
    x, y, rng, percents = TRAIN.values.to_numpy(), TRAIN.classes.to_numpy(str), np.random.default_rng(0), []
    for _ in range(3):
        held = held_third(y, rng)
        predicted = CurveClassifier(settings).fit(x[~held], y[~held]).predict(x[held])
        percents.append(100 * np.mean(predicted == y[held]))
    cell = (
        experiments.table.fillna({"labels": 4}).set_index(["method", "labels", "neighbours"]).loc[name, 4, 3]
    )
    assert cell.tolist() == pytest.approx([np.mean(percents), np.std(percents, ddof=1)])


def test_the_winner_is_the_best_of_the_draws_and_is_reported_on_test_curves(experiments):
    winner, sweep = experiments.winner, experiments.sweep
    row = sweep.set_index(["method", "lambda"]).loc[winner.name, winner.lam]
    assert row["mean"] == pytest.approx(sweep["mean"].max())
    assert row["test"] == pytest.approx(experiments.result.accuracy["accuracy"].iloc[0])


def test_test_curves_have_no_say_in_the_winner(experiments):
    spoilt = replace(TEST, values=3 * TEST.values, classes=TEST.classes[::-1].set_axis(TEST.classes.index))
    other = run_experiments(TRAIN, spoilt, draws=3)
    assert other.winner == experiments.winner
    pd.testing.assert_frame_equal(other.table, experiments.table)
    assert other.result.accuracy["accuracy"].iloc[0] < 50


def test_without_test_curves_a_third_is_set_aside_and_progress_never_falls():
    shares = []
    done = run_experiments(TRAIN, draws=2, methods=["ameva"], progress=lambda share, _: shares.append(share))
    assert done.result.roles.value_counts().to_dict() == {"training": 80, "test": 40}
    assert np.diff(shares).min() > -1e-9 and 0.9 < shares[-1] <= 1


def test_the_experiments_can_be_cancelled():
    def cancel(share, doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        run_experiments(TRAIN, TEST, progress=cancel)


def test_too_few_curves_are_refused():
    with pytest.raises(InputError, match="too few curves"):
        run_experiments(make_curves(np.eye(4), list("aabb")))
