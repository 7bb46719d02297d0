import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import palate
from palate.insights.groups.names import NamedGroups, carried_names
from palate.models.fitted import Setup
from palate.models.pooled import working_groups as module
from palate.models.pooled.cuts import Cut
from palate.models.pooled.mixture import Likelihood, Mixture, Posterior
from palate.stats.k_means import close_groups, k_means, nearest
from palate.study.everyday import TRAITS
from palate.study.ratings import normalised
from tests.panels import study_of


@given(st.integers(0, 1000), st.integers(2, 5))
def test_hiding_a_pair_in_closed_form_is_refitting_without_it(seed, size):
    rng = np.random.default_rng(seed)
    values = np.full((8, 2, 6), np.nan)
    for sitting in values.reshape(-1, 6):
        sitting[rng.permutation(6)[:size]] = rng.normal(size=size)
    training = Setup(
        study_of(values, ("consumer", "session", "product")), "liking", palate.Settings()
    ).training
    ratings, found = training.ratings, training.estimate
    spread, product = found.spread, np.cumsum(ratings.tasted)[ratings.product] - 1
    rows = module._pairs(ratings, found.learners, np.random.default_rng(0))
    pairs = module.hidden_pairs(found, ratings, spread, rows)
    assert len({tuple(pair) for pair in rows}) == 16 * size * (size - 1) // 2
    for pair, taste in zip(rows[:3], pairs.tastes, strict=False):
        keep = (ratings.consumer == ratings.consumer[pair[0]]) & ~np.isin(np.arange(len(ratings)), pair)
        rest = ratings.where(keep)
        x = rest.centred(found.basis[product[keep]])
        y = rest.centred(normalised(ratings)[0][keep] - found.market[product[keep]])
        dual = np.linalg.solve(x @ spread.covariance @ x.T + spread.noise * np.eye(len(y)), y)
        assert taste == pytest.approx(spread.covariance @ x.T @ dual, abs=1e-7)


def test_close_segments_get_working_groups_that_are_named_and_labelled(everyday_panel):
    market, analysis = everyday_panel
    summary, groups = analysis.summary(), analysis.groups
    assert (analysis.verdict, summary["n_segments"], analysis.segments["segment"].nunique()) == (
        "continuum",
        1,
        1,
    )
    assert adjusted_rand_score(market.segment, groups["group"]) > 0.6
    assert summary["groups_gain"] > 3 and groups["probability"].between(0.3, 1).all()
    larger, smaller = (group["name"] for group in summary["groups"])
    assert larger in [f"{name.split()[0].capitalize()} lovers (working group)" for name in TRAITS["sour"]]
    assert smaller == larger.replace("lovers", "avoiders")


def test_groups_and_their_new_names_are_saved(everyday_panel, tmp_path):
    analysis = everyday_panel[1].renamed(["Sharp", "Mild"])
    palate.save(analysis, tmp_path / "study.palate")
    (opened,) = palate.load(tmp_path / "study.palate").analyses.values()
    assert opened.groups.equals(analysis.groups) and opened.summary() == analysis.summary()
    assert opened.grouped.names == ["Sharp (working group)", "Mild (working group)"]
    assert opened.names == ["Whole market"]


def test_given_names_follow_their_people_or_are_said_to_be_gone(everyday_panel):
    market, analysis = everyday_panel
    named = analysis.renamed(["Sharp", "Mild"])
    carried, said = carried_names(NamedGroups.of(named), analysis)
    assert (carried.grouped.names, said) == (named.grouped.names, [])
    carried, said = carried_names(NamedGroups.of(named), palate.analyze(market.study, segments=1))
    assert carried.grouped.names == ["Whole market"] and '"Sharp"' in said[0]


def test_the_same_groups_have_the_same_figures_whether_or_not_they_were_asked_for(everyday_panel):
    market, analysis = everyday_panel
    asked = palate.analyze(market.study, segments=analysis.grouped.n_segments)
    assert asked.groups.equals(analysis.groups)
    for key in ("groups", "groups_gain", "stability", "working_groups", "pair_error"):
        assert asked.summary()[key] == analysis.summary()[key]


def test_every_output_has_the_groups_that_the_pages_show(everyday_panel):
    analysis = everyday_panel[1]
    summary, names = analysis.summary(), analysis.grouped.names
    assert list(summary["stability"]) == names == list(analysis.deciles(["sour"])["segment"].unique())
    errors = summary["pair_error"]
    assert errors["market"] - errors["segment"] == pytest.approx(summary["groups_gain"])
    scored = analysis.predict(analysis.groups.assign(product="P01"), "segment")
    assert scored["score"].nunique() == len(scored.drop_duplicates(["group", "score"])) == len(names)


@given(st.integers(0, 1000), st.integers(2, 5))
def test_a_persons_own_group_is_her_likeliest_and_as_likely_as_her_taste_is_to_lie_in_it(seed, count):
    rng = np.random.default_rng(seed)
    evidence = Likelihood(np.broadcast_to(3 * np.eye(3), (40, 3, 3)), rng.normal(0, 3.5, (40, 3)))
    posterior = Posterior(evidence, Mixture.single(np.diag([1, 0.7, 0.2])))
    cut = Cut(close_groups(posterior.means, count, rng)[1])
    probability = cut.probability(posterior)
    assert (probability.argmax(axis=1) == nearest(posterior.means, cut.centres)).all()
    lying = np.eye(count)[nearest(posterior.draws(1000, rng), cut.centres)].mean(axis=0)
    assert np.abs(probability - lying).mean() < 0.03


@pytest.mark.parametrize("count", [2, 3, 5])
def test_k_means_is_as_tight_as_scikit_learns(count):
    points = np.random.default_rng(count).normal(size=(150, 4)) * [3, 2, 1, 1]
    centres = k_means(points, count, np.random.default_rng(0))
    inertia = np.sum((points - centres[nearest(points, centres)]) ** 2)
    assert inertia < 1.02 * KMeans(count, n_init=10, random_state=0).fit(points).inertia_
