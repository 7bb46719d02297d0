import numpy as np
import pytest

import palate
from palate.insights.panel.raters import check_raters
from palate.insights.panel.serving_order import serving_order
from tests.panels import as_often_as_stated, long, study_of

SESSIONS = ("consumer", "session", "product")
pytestmark = pytest.mark.filterwarnings("error")


def repeated(rng, signal=1.5, people=40):
    tastes = signal * (rng.normal(size=8) + rng.normal(size=(people, 1, 8)))
    return np.clip(
        tastes + rng.normal(5, 0.8, (people, 2, 8)) + rng.normal(0, 0.5, (people, 2, 1)), 1, 9
    ).round()


def test_flat_and_contradictory_raters_are_named():
    values = repeated(np.random.default_rng(3))
    values[4] = [[3], [7]]
    values[9, 1] = 10 - values[9, 0]
    check = check_raters(study_of(values, SESSIONS))
    assert (check.flat, check.contradictory) == (("4",), ("9",))
    assert check.table.index[:2].tolist() == ["4", "9"]
    assert (
        check.finding
        == "Of 40 consumers, 1 rated everything alike, and 1 clearly contradicted their own repeats."
    )


def test_consistency_is_the_intraclass_correlation():
    values = np.random.default_rng(0).normal(size=(1, 1, 9)) + np.random.default_rng(1).normal(size=(1, 2, 9))
    covariance = np.cov(values[0])
    row = check_raters(study_of(values, SESSIONS)).table.iloc[0]
    assert row["Consistency"] == pytest.approx(2 * covariance[0, 1] / np.trace(covariance), abs=0.01)
    assert row["Spread"] == pytest.approx(np.sqrt(np.trace(covariance) / 2))


def test_replicates_within_one_sitting_count():
    values = repeated(np.random.default_rng(1))
    values[9, 1] = 10 - values[9, 0]
    assert check_raters(palate.build_study(long(values, SESSIONS).assign(session=1))).contradictory == ("9",)


def test_one_rating_a_sitting_is_not_flat():
    ratings = long(np.array([[1, 5, 9], [4, 4, 4]]))
    assert check_raters(palate.build_study(ratings.assign(session=ratings["product"]))).flat == ("1",)


@pytest.mark.parametrize("signal", [0, 1.5])
@pytest.mark.long(but=["0"])
def test_honest_raters_are_rarely_accused(signal):
    rng = np.random.default_rng(0)
    accused = sum(
        bool(check_raters(study_of(repeated(rng, signal), SESSIONS)).contradictory) for _ in range(30)
    )
    assert as_often_as_stated(accused, 30)


def served(rng, effects, people=60, shuffled=1.0):
    """Products differ a lot, and a share of the people get them in a random order."""
    position = np.tile(np.arange(len(effects)), (people, 1))
    mixed = int(people * shuffled)
    position[:mixed] = rng.permuted(position[:mixed], axis=1)
    values = rng.normal(np.linspace(7, 3, len(effects)), 1, position.shape) + np.array(effects)[position]
    return long(values).assign(position=position.ravel() + 1)


def test_a_first_position_effect_is_measured_apart_from_the_products():
    ratings = served(np.random.default_rng(0), [0.8, 0, 0, 0, 0], 200, shuffled=0.5)
    order = serving_order(palate.build_study(ratings))
    design = np.hstack(
        [np.eye(200)[ratings["consumer"]], np.eye(5)[ratings["product"]], np.eye(5)[ratings["position"] - 1]]
    )
    effects = np.linalg.lstsq(design, ratings["liking"])[0][-5:]
    assert order.table.iloc[0, 0] == pytest.approx(effects[0] - effects[1:].mean())
    assert order.table.loc["1", "95% low"] < 0.8 < order.table.loc["1", "95% high"]
    assert order.finding.startswith("A product served first")
    from_zero = serving_order(palate.build_study(ratings.assign(position=ratings["position"] - 1)))
    assert from_zero.finding == order.finding


def test_fatigue_is_reported_as_a_trend():
    order = serving_order(palate.build_study(served(np.random.default_rng(0), np.arange(8) * -0.15)))
    assert order.finding.startswith("Each later serving") and "lower" in order.finding


@pytest.mark.parametrize("shuffled", [0, 0.04])
def test_a_fixed_order_cannot_be_told_from_the_products(shuffled):
    order = serving_order(palate.build_study(served(np.random.default_rng(0), [1, 0, 0], shuffled=shuffled)))
    assert order.table.empty
    assert "varied too little" in order.finding


def test_on_noise_the_order_rarely_matters():
    rng = np.random.default_rng(0)
    assert as_often_as_stated(
        sum(serving_order(palate.build_study(served(rng, [0] * 5, 30))).matters for _ in range(50)), 50
    )
