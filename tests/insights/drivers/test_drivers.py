from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import palate
from palate.insights.drivers.descriptors import LESS, MIDDLE, MORE, SHOWN, drivers, response_curves
from tests.panels import as_often_as_stated, long


def one_market(liking, descriptors):
    """What `drivers` needs of an analysis, without the wait for one."""
    study = palate.build_study(long(liking), descriptors.rename_axis("product").reset_index())
    suite = SimpleNamespace(labels=np.zeros(len(liking), int))
    return SimpleNamespace(
        study=study, ratings=study.coded(), suite=suite, names=["Whole market"], groups_are_real=False
    )


def test_the_planted_drivers_are_found_with_their_families(beef):
    table = drivers(beef[1]).table
    family = table["Descriptor"] + ", " + table["Moves with"]
    tender, fat = (
        table[family.str.contains(name) & (table["Group"] != "Whole market")] for name in ("tender", "greasy")
    )
    assert len(set(tender["Reading"])) == 1 and tender["Reading"].iloc[0] in (MORE, LESS)
    assert set(fat["Reading"]) == {MORE, LESS}
    # It reflects tenderness and fat, and does nothing itself.
    assert not table.loc[table["Descriptor"] == "compression 80%", "Reading"].isin(SHOWN).any()


def test_a_slope_and_an_optimum_are_measured_in_their_own_units():
    rng = np.random.default_rng(0)
    salt, sugar = np.meshgrid(np.linspace(0, 4, 6), np.linspace(0, 10, 10))
    table = pd.DataFrame(
        {"salt": salt.ravel(), "sugar": sugar.ravel(), "idle": np.tile([0.0, 1, 2, 2, 1, 0], 10)}
    )
    liking = (0.5 * table["salt"] - 0.15 * (table["sugar"] - 6) ** 2).to_numpy() + rng.normal(size=(80, 60))
    fitted = one_market(liking, table)
    found = drivers(fitted).table.set_index("Descriptor")
    assert found["Reading"].to_dict() == {"sugar": MIDDLE, "salt": MORE, "idle": "Could be chance"}
    assert found.loc["sugar", "Optimum"] == pytest.approx(6, abs=0.3)
    assert found.loc["salt", "95% low"] < 0.5 * table["salt"].std() < found.loc["salt", "95% high"]
    curve = response_curves(fitted, "sugar")
    assert curve["Value"][curve["Liking"].idxmax()] == pytest.approx(6, abs=0.5)


def test_products_that_differ_for_other_reasons_rarely_give_a_driver():
    rng, found = np.random.default_rng(0), 0
    for _ in range(25):
        liking = rng.normal(size=12) + rng.normal(size=(40, 12))
        table = drivers(
            one_market(liking, pd.DataFrame(rng.normal(size=(12, 5)), columns=list("abcde")))
        ).table
        found += table["Reading"].isin(SHOWN).any()
    assert as_often_as_stated(found, 25)
