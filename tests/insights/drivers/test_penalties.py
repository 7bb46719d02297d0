import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.insights.drivers.penalties.pooled import lifts, penalties
from palate.stats import cluster_robust
from tests.panels import as_often_as_stated, long, segments_of

pytestmark = pytest.mark.filterwarnings("error")


def panel(liking, sweet, fruity):
    ratings = long(liking).assign(sweet=np.ravel(sweet), fruity=np.ravel(fruity) * 1)
    return palate.build_study(ratings, jar=["sweet"], cata=["fruity"])


def test_a_difference_within_pairs_is_the_paired_t_test():
    values = np.random.default_rng(0).normal([0, 1], 1, (15, 2))
    person = np.repeat(np.arange(15), 2)
    gap, error, df = cluster_robust.difference(
        np.tile([False, True], 15), values.ravel(), person, person, np.ones(30)
    )
    expected = stats.ttest_rel(values[:, 1], values[:, 0])
    assert (gap / error, df) == pytest.approx((expected.statistic, expected.df))


def test_planted_effects_are_found_in_the_right_segment():
    rng = np.random.default_rng(0)
    sweet, fruity, codes = rng.integers(-2, 3, (120, 8)), rng.random((120, 8)) < 0.3, np.arange(120) % 2
    liking = rng.normal(6, 0.7, (120, 8)) - 2 * (sweet > 0) * codes[:, None] + 0.8 * fruity
    study = panel(liking, sweet, fruity)
    result = penalties(study, "liking", segments_of(study, codes))
    table = result.table.set_index(["Group", "Answer"])
    assert table.index[table["Beyond chance"]].tolist() == [
        ("Whole market", "Too much"),
        ("Segment 2", "Too much"),
    ]
    assert table.loc[("Segment 2", "Too much"), "Drop in liking"] == pytest.approx(2, abs=0.25)
    market = table.loc[("Whole market", "Too much")]
    assert market["Plain difference of means"] == pytest.approx(
        liking[sweet == 0].mean() - liking[sweet > 0].mean()
    )
    assert market["Cost to the mean"] == pytest.approx(market["Drop in liking"] * (sweet > 0).mean())
    assert "too much sweet" in result.finding
    lift = lifts(study, "liking")
    assert lift.table.loc[0, "95% low"] < 0.8 < lift.table.loc[0, "95% high"]
    assert "higher" in lift.finding and "lower" not in lift.finding


def test_generous_people_who_tick_more_are_no_lift():
    rng = np.random.default_rng(1)
    generous = rng.random((100, 1))
    study = panel(
        rng.normal(3 + 5 * generous, 1, (100, 8)), np.zeros((100, 8)), rng.random((100, 8)) < generous
    )
    row = lifts(study).table.iloc[0]
    assert row["Plain difference of means"] > 1
    assert not row["Beyond chance"]


def test_people_who_rate_once_are_compared_with_each_other():
    rng = np.random.default_rng(0)
    fruity = rng.random((200, 1)) < 0.4
    liking = rng.normal(5 + fruity, 1)
    result = lifts(panel(liking, np.zeros(200), fruity))
    expected = stats.ttest_ind(liking[fruity], liking[~fruity], equal_var=False).confidence_interval()
    np.testing.assert_allclose(
        result.table.loc[0, ["95% low", "95% high"]].astype(float), expected, atol=0.02
    )
    assert "across people" in result.note


@pytest.mark.long
def test_personal_reactions_that_cancel_out_are_rarely_a_finding():
    rng = np.random.default_rng(0)
    found = np.zeros(2)
    for _ in range(80):
        sweet, fruity = rng.integers(-1, 2, (25, 24)), rng.random((25, 24)) < rng.random((25, 1))
        liking = (
            rng.normal(5, 0.5, (25, 24))
            + rng.normal(size=(25, 1)) * sweet
            + rng.normal(size=(25, 1)) * fruity
        )
        study = panel(liking, sweet, fruity)
        found += [effects(study).table["Beyond chance"].any() for effects in (penalties, lifts)]
    assert as_often_as_stated(found.max(), 80)


def test_coffee_is_liked_when_sweet_and_just_right(public_data):
    raw = pd.read_csv(public_data / "raw" / "coffee_cotter" / "cotter_dataset.csv")
    keys = {"Judge": "consumer", "Session Number": "session", "Brew": "product"}
    ratings = (
        raw[[*keys, "Liking", "Sweet", "Rubber"]].rename(columns=keys).assign(Acidity=raw["Acidity"] - 3)
    )
    study = palate.build_study(ratings, jar=["Acidity"], cata=["Sweet", "Rubber"])
    assert (penalties(study).table["95% low"] > 1).all()
    assert np.sign(lifts(study).table["Lift in liking"]).tolist() == [1, -1]
