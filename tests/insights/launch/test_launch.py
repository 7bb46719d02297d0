import numpy as np
import pandas as pd
import pytest

import palate
from benchmarks.measures import true_reach
from palate.insights.drivers.report import drivers
from palate.insights.groups.report import portraits
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.reach.report import by_favourites
from palate.insights.launch.reach.search import REACH
from palate.insights.launch.what_if.outlook import adjustable, changed
from palate.insights.launch.what_if.report import rank_candidates, what_if
from palate.insights.league.report import league
from palate.insights.tastes.demographics import who_is_in


def test_the_pair_is_nearly_the_best_and_its_reach_is_honest(beef):
    advice = by_favourites(beef[1])
    true, best = true_reach(beef[0], advice.products)
    assert true >= 0.85 * best and abs(advice.reach - true) <= 12
    assert advice.interval[0] < true < advice.interval[1]
    assert advice.steps["Adds"].cumsum().to_numpy() == pytest.approx(advice.steps[REACH])


def test_products_can_be_forced_in_or_out(small):
    free = by_favourites(small[1])
    other = next(name for name in small[0].study.products.index if name not in free.products)
    forced = by_favourites(small[1], include=[other], exclude=free.products[:1])
    assert other in forced.products and free.products[0] not in forced.products
    assert forced.reach < free.reach


@pytest.mark.parametrize(
    "choices",
    [{"size": 13}, {"size": 0}, {"include": ["nothing"]}, {"include": ["B001"], "exclude": ["B001"]}],
)
def test_impossible_ranges_are_refused(small, choices):
    with pytest.raises(palate.InputError):
        by_favourites(small[1], **choices)


def test_more_fat_pleases_one_segment_and_not_the_other(beef):
    market, analysis = beef
    base = market.study.products.index[np.abs(market.latent).sum(axis=1).argmin()]
    fat = adjustable(analysis).loc[base, "fat flavour"]
    plausible, rivals = Plausible.of(analysis), ["B001", "B002"]
    outlook = what_if(plausible, base, changed(analysis, base, {"fat flavour": fat + 1.2}), rivals)
    for number, name in enumerate(analysis.names):
        before, after = outlook.table.loc[outlook.table["Group"] == name, "Rank"]
        assert np.sign(before - after) == np.sign(market.tastes[analysis.suite.labels == number, 1].mean())
    assert not any(outlook.extrapolation)
    assert what_if(plausible, base, changed(analysis, base, {"fat flavour": 25}), rivals).extrapolation.iloc[
        -1
    ]


def test_candidates_rank_as_the_products_that_they_copy(small):
    analysis = small[1]
    order = league(analysis.study).table.index
    copies = adjustable(analysis).loc[order[[-1, 5, 0]]].set_axis(["poor", "fair", "good"])
    table = rank_candidates(Plausible.of(analysis), copies, ["B001"]).table
    ranks = table[table["Group"] == "Whole market"].set_index("Product")["Rank"]
    assert ranks.to_dict() == {"good": 1, "fair": 6, "poor": 12}


SUGAR = pd.Series([2, 3, 5, 6, 8, 9, 11, 13, 30], [*"ABCDEFGH", "Syrup"], float).rename_axis("product")


def yoghurts(tastes):
    """Liking rises or falls with sugar. Nobody tasted the syrup."""
    liking = np.outer(tastes, (SUGAR[:8] - 7) / 2) + np.random.default_rng(0).normal(5, 0.5, (len(tastes), 8))
    ratings = pd.DataFrame(liking, columns=SUGAR.index[:8]).rename(index=str).rename_axis("consumer")
    return palate.analyze(
        palate.build_study(
            ratings.stack().rename("liking").reset_index(), SUGAR.rename("sugar").reset_index()
        )
    )


@pytest.fixture(scope="module")
def divided():
    return yoghurts([1] * 36 + [-1] * 24)


def test_an_untasted_recipe_counts_only_when_forced_in_and_is_then_an_extrapolation(divided):
    advice = by_favourites(divided)
    assert advice.products == ("H", "A") and advice.reach > 70 and "Syrup" in advice.notes[0]
    assert any(
        "Syrup is an extrapolation" in note for note in by_favourites(divided, include=["Syrup"]).notes
    )
    described = portraits(divided, drivers(divided), who_is_in(divided.study, divided.membership))
    assert [each.products["Product"][0] for each in described] == ["H", "A"]


def test_forcing_out_a_favourite_gives_the_range_with_and_without_it_on_sale(divided):
    advice = by_favourites(divided, exclude=["H"])
    assert advice.reach < 50 and "Otherwise G and A" in advice.notes[0]
    assert "with H still on sale" in advice.notes[0]
    assert not any("on sale" in note for note in by_favourites(divided, exclude=["D"]).notes)


def test_one_market_is_told_that_one_product_would_do_and_idle_additions_go_by_liking():
    advice = by_favourites(yoghurts([1] * 50))
    assert "H alone would do" in advice.points[0] or "one product may be enough" in advice.points[0]
    assert list(advice.steps["Product"]) == list("HGFED")


def test_a_mistyped_candidate_does_not_lead_and_claims_no_certainty(divided):
    candidates = pd.DataFrame({"sugar": [110, 11, 4]}, ["typo", "sweet", "plain"], dtype=float)
    outlook = rank_candidates(Plausible.of(divided), candidates, ["H", "A"])
    assert outlook.finding.startswith("sweet looks the best") and "typo" not in outlook.places.index
    last = outlook.table.iloc[-1]
    assert list(last[["Product", "Best rank", "Worst rank", "95% low", "95% high"]]) == ["typo", 1, 9, 0, 100]
