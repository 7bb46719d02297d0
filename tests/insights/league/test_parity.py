import numpy as np
import pytest

import palate
from palate.insights.league.parity import BETTER, EQUAL, UNSURE, VERDICT, WORSE, parity
from tests.panels import as_often_as_stated, long


def panel(gaps, people, rng, names=None):
    ratings = long(rng.normal(5, 1, (people, 1)) + rng.normal(gaps, 1, (people, len(gaps))))
    return palate.build_study(ratings.replace({"product": dict(enumerate(names))}) if names else ratings)


def test_each_verdict_is_given_where_it_is_due():
    study = panel([0, 1, 0, -1], 200, np.random.default_rng(0), ["Current recipe", "Up", "Twin", "Down"])
    found = parity(study, margin=0.5)
    assert found.benchmark == "Current recipe"
    assert found.table[VERDICT].to_dict() == {"Up": BETTER, "Twin": EQUAL, "Down": WORSE}
    assert parity(study, benchmark="Up", margin=0.5).table[VERDICT].eq(WORSE).all()


def test_a_small_panel_cannot_tell_and_is_told_what_would():
    found = parity(panel([0, 0], 15, np.random.default_rng(1)), benchmark="0", margin=0.3)
    assert found.table[VERDICT].item() == UNSURE and "consumers; this panel had 15" in found.points[-1]


def test_a_product_just_beyond_the_margin_is_seldom_called_equal():
    rng = np.random.default_rng(2)
    verdicts = [parity(panel([0, -0.5], 100, rng), None, "0", 0.5).table[VERDICT].item() for _ in range(25)]
    assert as_often_as_stated(verdicts.count(EQUAL), 25)


@pytest.mark.parametrize("choice", [{"benchmark": "nobody"}, {"margin": 0}, {"margin": np.nan}])
def test_impossible_choices_are_refused(choice):
    with pytest.raises(palate.InputError):
        parity(panel([0, 0], 5, np.random.default_rng(0)), **choice)
