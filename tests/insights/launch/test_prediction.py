from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from benchmarks.biscuit_project import COMPETITOR, PROTOTYPE, biscuit_project
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.recipe.report import best_recipe
from palate.insights.launch.surface import MISFITS, Quadratic, fit_surface
from palate.insights.launch.untasted import Forecaster
from palate.insights.launch.what_if.outlook import GAIN, LIKING, LIKING_HIGH, LIKING_LOW, PROBABILITY, changed
from palate.insights.launch.what_if.report import rank_candidates, what_if
from palate.insights.league.report import league
from palate.insights.league.statistics import MEAN
from palate.stats.significance import HIGH, LOW
from palate.study.recipe_demo import recipe_study
from tests.insights.launch.test_recipe import SHARES, panel

FIGURES, RATING = [LIKING, LIKING_LOW, LIKING_HIGH], ["rating", "low", "high"]


@pytest.fixture(scope="module")
def biscuits():
    project = biscuit_project(1)
    return project, palate.analyze(project.study)


def market(outlook):
    return outlook.table[outlook.table["Group"] == "Whole market"].set_index("Product")


def asked(analysis, products, consumer="a stranger", model="pooled"):
    return analysis.predict(pd.DataFrame({"consumer": consumer, "product": products}), model)[
        RATING
    ].to_numpy()


def test_the_surface_is_the_model_average_that_a_plain_gaussian_process_gives():
    rng = np.random.default_rng(0)
    points, noise = rng.uniform(-1, 1, (9, 3)), np.diag(rng.uniform(0.01, 0.03, 9))
    means, new, terms = (
        points[:, 0] + 0.2 * rng.normal(size=9),
        np.r_[0.8, -0.5, 0],
        Quadratic.for_products(points, False),
    )
    surface = fit_surface(points, terms, False, means, noise, np.zeros(9, int), 1, rng)
    x, (sizes, shares) = terms.at(np.vstack([points, new])), terms.prior(False)
    x, cells = x - x[:9].mean(axis=0), []
    for (size, share), misfit in product([*zip(sizes, shares, strict=True), (0, 1)], MISFITS):
        prior = x * size**2 @ x.T
        known = prior[:9, :9] + noise + misfit**2 * np.eye(9) + 1e4
        pull = np.linalg.solve(known, prior[9, :9])
        fit = share * np.exp(-(means @ np.linalg.solve(known, means) + np.linalg.slogdet(known)[1]) / 2)
        cells.append((fit, pull @ means, prior[9, 9] - pull @ prior[9, :9] + misfit**2))
    fits, centres, variances = np.array(cells).T
    mean, draws = np.average(centres, weights=fits), surface.untasted(new, 0, 0)
    assert draws.mean() == pytest.approx(mean, abs=0.01)
    assert draws.var() == pytest.approx(np.average(variances + (centres - mean) ** 2, weights=fits), rel=0.15)


def test_a_prototypes_interval_is_narrow_and_holds_its_true_liking():
    projects = [biscuit_project(seed) for seed in range(8)]
    found = [Forecaster.of(each.study).of_study(PROTOTYPE) for each in projects]
    (low, high), true = (
        np.array([each.interval for each in found]).T,
        [p.mean_liking[PROTOTYPE] for p in projects],
    )
    assert ((low < true) & (true < high)).sum() >= 7 and np.median(high - low) < 2


def test_one_recipe_has_one_figure_as_recipe_what_if_candidate_and_prototype():
    study = recipe_study(consumers=60)
    recipe = best_recipe(study)
    new = recipe.values.to_frame("New").T
    analysis = palate.analyze(
        replace(study, products=pd.concat([study.products, new]).rename_axis("product"))
    )
    plausible, expected = Plausible.of(analysis), [recipe.prediction.rating, *recipe.prediction.interval]
    moved = what_if(plausible, "D01", changed(analysis, "D01", recipe.values.to_dict()), ["D02"])
    for outlook in (moved, rank_candidates(plausible, new, ["D02"])):
        row = market(outlook).iloc[-1]
        assert list(row[[*FIGURES, GAIN]]) == pytest.approx([*expected, recipe.gain], abs=1e-6)
        assert row[PROBABILITY] == recipe.summary()["chance"]
    assert asked(analysis, ["New"])[0] == pytest.approx(expected, abs=1e-6)


def test_a_tasted_product_has_the_leagues_figures_wherever_it_is_met(biscuits):
    analysis = biscuits[1]
    table, plausible = league(analysis.study).table, Plausible.of(analysis)
    expected = table[[MEAN, LOW, HIGH]].to_numpy(float)
    assert asked(analysis, table.index) == pytest.approx(expected)
    assert asked(analysis, table.index, "C001", "market") == pytest.approx(expected)
    copies = market(rank_candidates(plausible, analysis.study.description.loc[table.index], [COMPETITOR]))
    assert copies[FIGURES].to_numpy(float) == pytest.approx(expected) and list(copies["Rank"]) == [
        *range(1, 11)
    ]
    nudged = changed(analysis, "T3", {"Buttery": analysis.study.description["Buttery"]["T3"] + 0.05})
    now, then = market(what_if(plausible, "T3", nudged, [COMPETITOR]))[LIKING]
    assert now == pytest.approx(table[MEAN]["T3"], abs=0.3) and then == pytest.approx(now, abs=0.03)
    with pytest.raises(palate.InputError, match="competitor"):
        changed(analysis, COMPETITOR, {"Buttery": 5})


def test_a_persons_rating_is_on_the_scale_and_averages_to_the_markets(biscuits):
    project, analysis = biscuits
    ratings = project.study.ratings
    found = analysis.predict(ratings[["consumer", "product"]])
    assert found["low"].between(1, found["rating"]).all() and found["high"].between(found["rating"], 9).all()
    means = ratings.groupby("product")["liking"].mean()
    assert found.groupby("product")["rating"].mean().to_numpy() == pytest.approx(means.to_numpy(), abs=0.06)
    assert (found["rating"] - ratings["liking"]).std() < 0.8 * (
        means[ratings["product"]].to_numpy() - ratings["liking"]
    ).std()
    assert analysis.predict(ratings[["consumer", "product"]][7:9])[RATING].equals(found[RATING][7:9])
    group = analysis.groups.set_index("consumer")["group"]
    own = ratings[(ratings["product"] == "T1") & (ratings["consumer"].map(group) == group["C001"])]
    assert asked(analysis, ["T1"], "C001", "segment")[0, 0] == pytest.approx(own["liking"].mean())


def test_a_product_with_no_description_gets_students_prediction_interval():
    means = np.array([0, 1, 0.2, -0.5, 0.7, -1])
    study = panel(pd.DataFrame(index=range(7))[:6], means, people=2000)
    found = Forecaster.of(study).predict(pd.Series(dtype=float))
    half_width = stats.t.ppf(0.975, 5) * means.std(ddof=1) * np.sqrt(7 / 6)
    assert np.array(found.interval) - found.rating == pytest.approx([-half_width, half_width], abs=0.03)


def test_gaps_are_filled_from_what_goes_with_them_and_a_wild_value_claims_nothing(biscuits):
    forecaster, whole = Forecaster.of(biscuits[1].study), biscuits[1].study.description.loc[PROTOTYPE]
    full = forecaster.predict(whole)
    assert forecaster.predict(whole.drop("Buttery")).rating == pytest.approx(full.rating, abs=0.2)
    assert np.ptp(forecaster.predict(whole[["Salty"]]).interval) > 1.5 * np.ptp(full.interval)
    for wild in (pd.Series({**whole, "Buttery": 65}), pd.Series({"Protein": "Medium", "Fibre": "Low"})):
        found = forecaster.predict(wild)
        assert found.interval == (1, 9) and 1 <= found.rating <= 9 and np.isnan(found.gain("T1").probability)


def test_a_changed_mixture_keeps_its_total():
    analysis = palate.analyze(panel(SHARES, SHARES["a"] / 50, noise=0.3))
    assert list(SHARES.loc[6]) == [25, 25, 50]
    assert list(changed(analysis, "6", {"a": 40}).iloc[0]) == pytest.approx([40, 20, 40])
    outlook = what_if(Plausible.of(analysis), "6", changed(analysis, "6", {"a": 40}, False), ["0"])
    assert "do not add up to 100" in outlook.cautions[0]
