from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

import palate
from benchmarks import panels
from benchmarks.measures import model_errors
from palate.models.pooled.mixture import Likelihood, Mixture, Posterior
from palate.study.ratings import normalised
from tests.panels import study_of


def test_the_posterior_is_that_of_the_dense_gaussian_formulas():
    rng = np.random.default_rng(0)
    design, z, noise = rng.normal(size=(6, 3)), rng.normal(size=6), 0.4
    mixture = Mixture(np.array([0.3, 0.7]), rng.normal(size=(2, 3)), np.cov(rng.normal(size=(3, 9))))
    posterior = Posterior(Likelihood((design.T @ design / noise)[None], (z @ design / noise)[None]), mixture)
    covariance = design @ mixture.within @ design.T + noise * np.eye(6)
    joint = np.log(mixture.shares) + [
        multivariate_normal.logpdf(z, design @ centre, covariance) for centre in mixture.centres
    ]
    membership = np.exp(joint - logsumexp(joint))
    means = [
        centre + mixture.within @ design.T @ np.linalg.solve(covariance, z - design @ centre)
        for centre in mixture.centres
    ]
    assert posterior.membership[0] == pytest.approx(membership)
    assert posterior.means[0] == pytest.approx(membership @ means)
    assert posterior.log_likelihood[0] == pytest.approx(
        logsumexp(joint) - multivariate_normal.logpdf(z, None, noise * np.eye(6))
    )
    assert posterior.draws(20_000, rng).mean(axis=0)[0] == pytest.approx(membership @ means, abs=0.03)


def test_harsh_and_generous_raters_look_alike():
    scores = np.random.default_rng(0).integers(1, 6, (20, 8))
    shifted = scores + np.arange(20)[:, None]
    assert normalised(study_of(10 * shifted).coded())[0] == pytest.approx(
        normalised(study_of(scores).coded())[0]
    )


def test_two_strong_segments_with_sure_and_stable_members(beef):
    market, analysis = beef
    assert (analysis.verdict, analysis.n_segments) == ("segments", 2)
    assert adjusted_rand_score(market.segment, analysis.suite.labels) > 0.9
    assert analysis.segments["probability"].mean() > 0.95
    assert analysis.segmentation.stability.min() > 0.9


def test_the_error_is_near_the_truths_and_the_reported_one_is_no_kinder(beef):
    errors = model_errors(*beef)
    assert errors["pooled"] - errors["truth"] < 5
    assert -1 < beef[1].pair_error["pooled"] - errors["pooled"] < 4


@pytest.mark.parametrize(
    ("market", "verdict", "count"),
    [
        ({"segments": 1}, "one_market", 1),
        ({"segments": 1, "spread": 0.55}, "continuum", 1),
        ({"segments": 3}, "segments", 3),
        ({"segments": 2, "consumers": 14}, "inconclusive", 1),
        ({"segments": 1, "consumers": 30, "sessions": 1, "per_session": 3}, "inconclusive", 1),
    ],
)
@pytest.mark.long(but=["market2-segments-3", "market4-inconclusive-1"])
def test_verdicts(market, verdict, count):
    analysis = palate.analyze(palate.simulate(**market).study)
    assert (analysis.verdict, analysis.n_segments) == (verdict, count)


def test_groups_that_the_verdict_does_not_back_are_working_groups_under_any_name(small):
    analysis = palate.analyze(small[0].study, segments=3)
    assert analysis.verdict == "segments" and analysis.summary()["working_groups"]
    assert all(
        "working group" in name.lower() for name in analysis.renamed(["A", "B", "C"]).segments["segment"]
    )
    assert not small[1].segmentation.working


@pytest.mark.long
def test_untasted_products_are_scored_from_their_descriptors():
    market = palate.simulate(products=120)
    untasted = market.study.products.index[::4]
    study = replace(
        market.study, ratings=market.study.ratings[~market.study.ratings["product"].isin(untasted)]
    )
    who, what = (each.ravel() for each in np.meshgrid(np.arange(171), np.arange(0, 120, 4)))
    scores = palate.analyze(study).suite.score("pooled", who, what)
    assert np.corrcoef(scores, market.utility(who, what))[0, 1] > 0.85


@pytest.mark.parametrize("name", ["apples_sh", "biscuits_sensmap"])
@pytest.mark.long
def test_it_beats_the_product_means_on_public_panels(public_data, name):
    study = panels.read(public_data / "panels" / name)
    means, _, pooled = np.mean([panels.errors(study, seed) for seed in range(4)], axis=0)
    assert pooled < means - 1
