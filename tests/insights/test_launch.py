import numpy as np
import pytest

import palate
from benchmarks.measures import true_reach
from palate.insights.launch import REACH, best_range
from palate.insights.plausible import Plausible
from palate.insights.what_if import adjustable, changed, rank_candidates, what_if


def test_the_pair_is_nearly_the_best_and_its_reach_is_honest(beef):
    advice = best_range(beef[1])
    true, best = true_reach(beef[0], advice.products)
    assert true >= 0.85 * best and abs(advice.reach - true) <= 12
    assert advice.interval[0] < true < advice.interval[1]
    assert advice.steps["Adds"].cumsum().to_numpy() == pytest.approx(advice.steps[REACH])


def test_products_can_be_forced_in_or_out(small):
    free = best_range(small[1])
    other = next(name for name in small[0].study.products.index if name not in free.products)
    forced = best_range(small[1], include=[other], exclude=free.products[:1])
    assert other in forced.products and free.products[0] not in forced.products
    assert forced.reach < free.reach


@pytest.mark.parametrize(
    "choices",
    [{"size": 13}, {"size": 0}, {"include": ["nothing"]}, {"include": ["B001"], "exclude": ["B001"]}],
)
def test_impossible_ranges_are_refused(small, choices):
    with pytest.raises(palate.InputError):
        best_range(small[1], **choices)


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


def test_candidates_rank_as_the_products_that_they_copy(beef):
    market, analysis = beef
    order = np.argsort(-market.utilities().mean(axis=0))
    copies = adjustable(analysis).iloc[order[[-5, 150, 5]]].set_axis(["poor", "fair", "good"])
    table = rank_candidates(Plausible.of(analysis), copies, ["B001"]).table
    ranks = table[table["Group"] == "Whole market"].set_index("Product")["Rank"]
    assert ranks["good"] < 60 < ranks["fair"] < 240 < ranks["poor"]
