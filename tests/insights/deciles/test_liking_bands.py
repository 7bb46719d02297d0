import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from palate.errors import InputError
from palate.insights.deciles.bands import LEVEL, suggest_bands
from palate.insights.liking import liking
from palate.stats.cuts import METHODS, SUPERVISED
from palate.study.simulator import simulate


def suggest(x, liking, method="ameva", **settings):
    return suggest_bands(pd.Series(x, name="fat"), pd.Series(liking), method, **settings)


FAT = np.linspace(0.05, 5.95, 60)


@pytest.mark.parametrize("method", SUPERVISED)
@pytest.mark.parametrize(("sign", "side"), [(1, "below"), (-1, "above")])
def test_a_planted_threshold_is_found(method, sign, side):
    bands = suggest(FAT, sign * (FAT > 2.1) + np.random.default_rng(0).normal(0, 0.1, 60), method)
    assert bands.cuts == pytest.approx([2.1])
    assert bands.trusted and bands.p_value < 0.01
    assert bands.finding.startswith(f'Liking drops {side} 2.1 of "fat": 0 of the')


def test_a_liked_middle_has_two_thresholds():
    assert suggest(FAT, 1.0 * (np.abs(FAT - 3) < 1)).finding.startswith("Liking drops below 2 and above 4 of")


@pytest.mark.parametrize("score", [FAT, -((FAT - 3) ** 2), np.exp(-((FAT - 3) ** 2)), np.log(FAT)])
def test_a_smooth_score_is_not_called_a_step(score):
    bands = suggest(FAT, score)
    assert bands.trusted
    assert "gradual" in bands.finding and "drops" not in bands.finding


UNRELATED = {
    "few products": lambda rng: rng.normal(size=(2, 12)),
    "rounded values": lambda rng: (np.round(2 * rng.normal(size=50)), rng.exponential(size=50)),
    "three servings of each animal": lambda rng: np.repeat(rng.normal(size=(2, 20)), 3, axis=1),
}


@pytest.mark.parametrize(
    ("method", "design"), [("caim", "few products"), *(("ameva", design) for design in UNRELATED)]
)
@pytest.mark.long(but=["caim-few products"])
def test_chance_thresholds_are_findings_at_no_more_than_the_stated_rate(method, design):
    rng, runs = np.random.default_rng(1), 40
    found = sum(suggest(*UNRELATED[design](rng), method, seed=seed).trusted for seed in range(runs))
    assert found <= binom.ppf(0.95, runs, LEVEL)


def test_the_p_value_is_that_of_counting_all_orders():
    # Of the 70 orders of four liked and four disliked products, two part them perfectly.
    p_values = [suggest(range(8), [0] * 4 + [1] * 4, "caim", seed=seed).p_value for seed in range(4)]
    assert np.mean(p_values) == pytest.approx(2 / 70, abs=0.01)


@pytest.mark.parametrize("method", SUPERVISED)
@pytest.mark.parametrize("products", range(2, 7))
def test_a_few_products_prove_nothing(method, products):
    bands = suggest(range(products), range(products), method)
    assert bands.cuts and not bands.trusted
    assert f"only {products} tasted products" in bands.finding


@pytest.mark.parametrize(
    ("x", "liking", "cause"),
    [
        ([1, 1, np.nan], [1, 2, 3], "do not differ"),
        ([np.nan] * 3, [1, 2, 3], "do not differ"),
        (FAT, 1e-16 * FAT, "liked equally"),
    ],
)
def test_nothing_to_cut(x, liking, cause):
    bands = suggest(x, liking)
    assert (bands.cuts, bands.trusted) == ((), False)
    assert cause in bands.finding


def test_products_are_matched_by_name_and_gaps_are_skipped():
    values = pd.Series(FAT, [f"p{i}" for i in range(60)]).mask(lambda fat: fat > 5)
    liking = pd.Series(1.0 * (FAT > 2.1), values.index).iloc[:3:-1]
    assert suggest_bands(values, liking, "caim").cuts == pytest.approx([2.1])


def test_a_threshold_keeps_the_digits_that_matter():
    assert "below 1002.1 of" in suggest(1000 + FAT, 1.0 * (FAT > 2.1)).finding


@pytest.mark.parametrize("method", sorted(set(METHODS) - set(SUPERVISED)))
def test_unsupervised_bands_claim_nothing_about_liking(method):
    bands = suggest(FAT, [1.0, 2.0], method, labels=4)
    assert bands.cuts == pytest.approx([1.5, 3, 4.5], abs=0.06)
    assert bands.p_value is None and "no account of liking" in bands.finding


def test_text_cannot_be_cut():
    with pytest.raises(InputError, match="holds text"):
        suggest(["a", "b"], [1, 2])


def test_simulated_segments_want_fat_on_opposite_sides():
    market = simulate()
    study, sides = market.study, set()
    for segment in (0, 1):
        means = liking(study, None, market.segment == segment).means
        bands = suggest_bands(study.description["intramuscular fat"], means, "caim")
        assert bands.trusted
        sides |= {"below", "above"} & set(bands.finding.split())
    assert sides == {"below", "above"}
