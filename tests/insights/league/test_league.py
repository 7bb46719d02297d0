import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.insights.adjusted_means import adjusted_means
from palate.insights.league.report import league
from palate.insights.league.statistics import plain_means
from palate.stats.significance import margin, told_apart
from palate.stats.two_way import two_way
from palate.study.ratings import Ratings, blocks
from tests.panels import as_often_as_stated, long, public, study_of

SESSIONS = ("consumer", "session", "product")
pytestmark = pytest.mark.filterwarnings("error")


def two_weeks(rng, people=40):
    """Products 0 to 2 in one session, and 3 to 5, which are rated 2 higher, in another."""
    values = rng.normal(5, 1, (people, 2, 6)) + np.array([0, 0, 1, 2, 2, 2])
    values[:, 0, 3:] = values[:, 1, :3] = np.nan
    return values


def test_blocks_follow_chains_of_sittings():
    ratings = pd.DataFrame({"consumer": [1, 1, 2, 2, 3, 3, 4], "product": list("acceb" + "fg"), "liking": 1})
    study = palate.build_study(ratings, pd.DataFrame({"product": list("abcdefg")}))
    assert blocks(study.coded()).tolist() == [0, 1, 0, -1, 0, 1, 2]


def test_two_way_is_least_squares_with_a_design_matrix():
    rng = np.random.default_rng(0)
    group, item, value = np.repeat(np.arange(20), 4), rng.integers(0, 6, 80), rng.normal(size=80)
    design = np.hstack([np.eye(20)[group], np.eye(6)[item][:, 1:]])
    expected = np.linalg.lstsq(design, value)[0]
    fit = two_way(group, item, value)
    np.testing.assert_allclose(fit.effects[1:] - fit.effects[0], expected[20:])
    np.testing.assert_allclose(fit.residuals, value - design @ expected, atol=1e-10)
    assert fit.inverse[0, 0] + fit.inverse[1, 1] - 2 * fit.inverse[0, 1] == pytest.approx(
        np.linalg.inv(design.T @ design)[20, 20]
    )
    assert fit.df == 80 - 25


def test_raw_figures_match_the_textbook_on_a_complete_design():
    rng = np.random.default_rng(1)
    values = np.clip(
        rng.normal(np.linspace(7, 4.5, 7), 1.5, (30, 7)) + rng.normal(size=(30, 1)), 1, 9
    ).round()
    raw = league(study_of(values)).raw.sort_index()
    means = values.mean(axis=0)
    residuals = values - means - values.mean(axis=1, keepdims=True) + values.mean()
    honest = stats.studentized_range.ppf(0.95, 7, 29 * 6) * np.sqrt((residuals**2).sum() / (29 * 6) / 30)
    disjoint = [[set(one).isdisjoint(other) for other in raw["Letters"]] for one in raw["Letters"]]
    assert disjoint == (np.abs(means[:, None] - means) > honest).tolist()
    assert raw["Letters"].nunique() > 2
    np.testing.assert_allclose(raw["Mean"], means)
    for table in raw, league(study_of(values)).table.sort_index():
        np.testing.assert_allclose(table["95% low"], stats.ttest_1samp(values, 0).confidence_interval().low)
    np.testing.assert_allclose(raw["Top two boxes (%)"], 100 * (values >= 8).mean(axis=0))
    assert league(study_of(values)).measure == "Mean"


def test_people_who_each_rate_one_product_get_the_one_way_test():
    values = np.random.default_rng(2).normal([5, 5, 7], 1, (25, 3))
    result = league(palate.build_study(long(values).assign(consumer=range(75))))
    assert (stats.tukey_hsd(*values.T).pvalue < 0.05).tolist() == result.apart.sort_index().sort_index(
        axis=1
    ).to_numpy().tolist()
    assert result.raw["Letters"].tolist() == ["A", "B", "B"]
    assert result.caution.startswith("No two products")


@pytest.mark.parametrize(
    ("low", "high", "step", "top"),
    [
        (1, 9, 1, 9),
        (0, 10, 1, 10),
        (1, 5, 1, 5),
        (-4, 4, 1, 4),
        (1, 8, 1, None),
        (0, 100, 1, None),
        (1, 9, 0.5, None),
    ],
)
def test_top_two_boxes_need_a_known_scale(low, high, step, top):
    values = np.random.default_rng(0).choice(np.arange(low, high + step, step), (50, 4))
    raw = league(study_of(values)).raw.sort_index()
    if top:
        np.testing.assert_allclose(raw["Top two boxes (%)"], 100 * (values >= top - 1).mean(axis=0))
    else:
        assert "Top two boxes (%)" not in raw


def test_ranks_and_changing_scales_have_no_top_boxes():
    rng = np.random.default_rng(0)
    ranks = study_of(rng.permuted(np.tile(np.arange(1, 6), (40, 1)), axis=1), ranked=True)
    mixed = study_of(rng.integers(1, [[6], [10]], (40, 2, 4)), SESSIONS)
    for study, reason in (ranks, "ranks"), (mixed, "scale changes"):
        result = league(study)
        assert "Top two boxes (%)" not in result.raw
        assert reason in result.raw_notes[-1]


def test_generous_tasters_do_not_lift_their_product():
    values = np.random.default_rng(0).normal([5, 6, 4], 0.3, (60, 3))
    values[:30, 1], values[30:, 2] = np.nan, np.nan
    values[:30] += 3
    result = league(study_of(values))
    assert result.raw["Mean"].idxmax() == result.table["Plain mean"].idxmax() == "2"
    assert result.table.index.tolist() == ["1", "0", "2"]
    np.testing.assert_allclose(np.diff(result.table["Adjusted mean"]), -1, atol=0.2)
    assert result.finding.startswith(
        "Sample 1 is the best liked (adjusted mean 7.6, n = 30), 1.1 points ahead"
    )
    assert "The plain mean of sample 1 is 6.0." in result.points[0]


def test_a_longer_scale_does_not_outvote_a_shorter_one():
    values = np.random.default_rng(0).normal(0, 0.3, (40, 6))
    values[:30, 0] += 2
    values[30:, 1] += 2
    values[30:] *= 20
    result = league(study_of(values))
    assert (result.raw["Mean"].idxmax(), result.table.index[0]) == ("1", "0")


def test_repeating_the_same_sitting_adds_no_certainty():
    values = np.random.default_rng(0).normal(5, 1, (30, 1, 5))
    once, often = (league(study_of(np.repeat(values, times, axis=1), SESSIONS)).table for times in (1, 6))
    np.testing.assert_allclose(
        often["95% high"] - often["95% low"], once["95% high"] - once["95% low"], rtol=0.15
    )


def test_blocks_are_compared_on_raw_ratings_and_say_so():
    values = two_weeks(np.random.default_rng(0))
    result = league(study_of(values, SESSIONS))
    assert result.table.groupby("Block")["Mean"].mean().tolist() == pytest.approx(
        np.nanmean(values, axis=(0, 2))
    )
    assert "2 blocks" in result.caution
    assert "plain means" in result.caution
    ranked = league(study_of(values, SESSIONS, ranked=True))
    assert not ranked.apart.loc[["0", "1", "2"], ["3", "4", "5"]].to_numpy().any()
    assert (
        ranked.apart.loc["2", "1"] and np.isnan(ranked.probability) and "cannot be compared" in ranked.finding
    )


def noise(design, rng):
    """Products that are equally liked on average, by people with tastes and scales of their own."""
    people, sessions, products = {
        "repeated": (25, 3, 5),
        "sparse": (40, 1, 30),
        "blocks": (30, 2, 6),
        "tiny": (4, 1, 4),
    }[design]
    taste = rng.normal(size=(people, 1, 1)) * np.linspace(-1.5, 1.5, products) + rng.normal(
        size=(people, 1, products)
    )
    values = (taste + rng.normal(0, 0.5, (people, sessions, products))) * rng.lognormal(
        0, 0.2, (people, 1, 1)
    )
    values += rng.normal(5, 1, (people, sessions, 1))
    if design == "sparse":
        values[rng.random(values.shape).argsort() >= 6] = np.nan
    if design == "blocks":
        values[np.isnan(two_weeks(rng, people))] = np.nan
    cells = np.nonzero(~np.isnan(values))
    return Ratings.collect(*cells, values[cells], (people, products))


@pytest.mark.parametrize("design", ["repeated", "sparse", "blocks", "tiny"])
@pytest.mark.long(but=["sparse"])
def test_on_noise_findings_are_rare_and_intervals_cover(design):
    rng = np.random.default_rng(0)
    fits = [adjusted_means(noise(design, rng)) for _ in range(200)]
    assert as_often_as_stated(
        sum(told_apart(fit.means, fit.robust.matrix, fit.robust.df).any() for fit in fits), 200
    )
    covered = [
        np.abs(fit.means - fit.means.mean()) < margin(np.sqrt(np.diag(fit.robust.matrix)), fit.robust.df)
        for fit in fits
    ]
    assert 0.93 < np.concatenate(covered).mean() < 0.99


def test_the_league_recovers_simulated_utilities():
    market = palate.simulate(400, products=20, seed=1)
    means = league(market.study).table["Adjusted mean"].reindex(market.study.products.index)
    assert np.corrcoef(means, market.utilities().mean(axis=0))[0, 1] > 0.98


@pytest.mark.parametrize(
    ("name", "count", "boxes"),
    [("coffee_cotter", 3, True), ("berries", 4, False), ("wine", 1, True), ("beans", 1, False)],
)
def test_public_panels(public_data, name, count, boxes):
    study = public(public_data, name)
    result = league(study)
    assert blocks(study.coded()).max() + 1 == count
    assert bool(result.caution) == (count > 1)
    assert ("Top two boxes (%)" in result.raw) == boxes
    assert plain_means(study, study.aspect())["Mean"].to_dict() == pytest.approx(
        study.summary()["product_means"]
    )
