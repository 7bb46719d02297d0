from itertools import product

import numpy as np
import pandas as pd
import pytest

import palate
from palate.insights.drivers.part_worths import IMPORTANCE, SLOPE, WORTH, conjoint
from tests.panels import as_often_as_stated, long, public, segments_of

DESIGN = pd.DataFrame(product([4.0, 6.0, 8.0], ["plain", "organic"]), columns=["sugar", "label"])


def panel(slopes, rng, keep=1.0, label=0.0):
    liking = np.outer(slopes, DESIGN["sugar"] - 6) + label * (DESIGN["label"] == "organic").to_numpy()
    liking += rng.normal(5, 1, (len(slopes), 1)) + rng.normal(0, 0.5, liking.shape)
    liking[rng.random(liking.shape) > keep] = np.nan
    return palate.build_study(long(liking), DESIGN.rename_axis("product").reset_index())


def test_known_answers_on_ham(public_data):
    tests = conjoint(public(public_data, "ham")).tests.set_index("Term")
    assert tests["F"].to_dict() == pytest.approx(
        {"ham": 3.829, "information": 3.341, "ham:information": 2.201}, abs=1e-3
    )
    assert list(tests["df of error"]) == [240, 80, 240]


def test_known_answers_on_coffee(public_data):
    found = conjoint(public(public_data, "coffee_cotter"))
    trends = found.tests[found.tests["Kind"] == "Trend"].set_index("Term")
    assert list(trends[SLOPE][["target_tds", "target_extraction"]]) == pytest.approx([-0.51, 0.024], rel=0.1)
    assert "higher with target_tds 1 than" in found.finding


def test_groups_that_cancel_in_the_market_keep_their_own_part_worths():
    study = panel([0.5, -0.5] * 40, np.random.default_rng(0), label=0.5)
    found = conjoint(study, segment=segments_of(study, study.consumers.index.astype(int) % 2))
    worths = found.worths.set_index(["Group", "Level"])[WORTH]
    liking = study.ratings.astype({"consumer": int}).pivot(
        index="consumer", columns="product", values="liking"
    )
    sweetest = liking[["4", "5"]].mean(axis=1) - liking.mean(axis=1)
    plain = [sweetest.mean(), sweetest[::2].mean(), sweetest[1::2].mean()]
    assert [worths[group, "8"] for group in found.groups] == pytest.approx(plain)
    assert worths["Whole market", "organic"] == pytest.approx(0.25, abs=0.07)
    importance = found.importance.set_index(["Group", "Factor"])[IMPORTANCE]
    assert importance["Segment 1", "sugar"] == pytest.approx(80, abs=5)
    assert "higher with label organic than with plain" in found.finding


def test_people_who_merely_differ_seldom_make_a_factor_even_with_gaps():
    rng = np.random.default_rng(1)
    found = [conjoint(panel(rng.normal(0, 0.4, 40), rng, keep=0.7)).finding for _ in range(12)]
    assert as_often_as_stated(sum(finding.startswith("Liking is") for finding in found), 12)


def test_marked_factors_replace_the_guess_and_bad_ones_are_refused():
    study = panel([0.5] * 10, np.random.default_rng(0))
    assert set(conjoint(study, factors=["label"]).tests["Term"]) == {"label"}
    assert conjoint(study, factors=[]) is None
    with pytest.raises(palate.InputError, match='no column "salt"'):
        conjoint(study, factors=["salt"])


def test_a_guess_is_never_refused():
    """The beef's 101 muscles cross its ageing; and an aspect may be asked of one level only."""
    found = conjoint(palate.simulate(20).study)
    assert found is None or "muscle" not in set(found.tests["Term"])
    study = panel([0.5] * 10, np.random.default_rng(0))
    ratings = study.ratings.assign(
        smell=study.ratings["liking"].where(study.ratings["product"].isin([*"024"]))
    )
    found = conjoint(palate.build_study(ratings, study.products.reset_index()), "smell")
    assert set(found.tests["Term"]) == {"sugar"}
