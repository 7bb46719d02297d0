import numpy as np
import pytest

import palate
from palate.insights.drivers.penalties.pooled import DROP, LIFT, SHARE, penalties
from palate.insights.drivers.product_penalties import lifts_by_product, penalties_by_product
from palate.stats.significance import HIGH, LOW
from tests.panels import long


@pytest.fixture(scope="module")
def study():
    """Too little sweetness costs 2 points in product 1 alone, and the tick gives 1.5 in product 2 alone."""
    rng = np.random.default_rng(0)
    ratings = long(rng.normal(6, 1, (80, 3)))
    ratings["sweet"], ratings["fresh"] = rng.integers(-1, 2, 240) * 1.0, rng.integers(0, 2, 240)
    ratings["liking"] -= 2 * ((ratings["product"] == 1) & (ratings["sweet"] < 0))
    ratings["liking"] += 1.5 * (ratings["product"] == 2) * ratings["fresh"]
    ratings.loc[::7, "sweet"] = np.nan
    return palate.build_study(ratings, jar=["sweet"], cata=["fresh"])


def test_each_products_penalty_is_the_classical_one(study):
    found = penalties_by_product(study)
    table = found.table.set_index(["Product", "Answer"])
    for name, own in study.ratings.dropna().groupby("product"):
        means, row = own.groupby("sweet")["liking"].mean(), table.loc[name, "Too little"]
        assert [row[SHARE], row[DROP]] == pytest.approx(
            [100 * (own["sweet"] < 0).mean(), means[0] - means[-1]]
        )
        alone = penalties(palate.build_study(own, jar=["sweet"])).table.iloc[0]
        assert list(row[[LOW, HIGH]]) == pytest.approx(list(alone[[LOW, HIGH]]))
    assert found.finding.startswith("Sample 1") and "too little sweet" in found.finding
    assert found.of("0").finding.startswith("No ") and "sample 0" in found.of("0").finding


def test_a_lift_is_found_in_its_own_product_only(study):
    leading = lifts_by_product(study).leading
    assert list(leading["Product"]) == ["2"] and leading[LIFT].item() == pytest.approx(1.5, abs=0.5)
