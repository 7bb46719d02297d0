"""Palate against R's recorded figures. docs/agreement.md explains every gap."""

from functools import cache

import pytest

from tests.reference.figures import comparison

EXACT = 1e-3
DELIBERATE = {
    "adjusted mean": 0.04,
    "error of a mean, not all tasted": 2,
    "F, consumers random": 14,
    "difference, consumers random": 0.11,
    "weighted error, not all tasted": 1,
    "weighted F": 12,
    "weighted F, Wald": 21,
    "profile mean": 0.06,
    "Dunnett's bound": 0.01,
    "profile F, mixed, unbalanced": 23,
}
compared = cache(comparison)


def test_the_record_covers_unbalanced_and_weighted_designs():
    assert compared()["design"].nunique() == 24 and set(DELIBERATE) < set(compared()["method"])


def test_every_figure_agrees_but_for_the_deliberate_differences():
    table = compared()
    assert table[~(table["gap"] <= table["method"].map(DELIBERATE).fillna(EXACT))].empty


@pytest.mark.parametrize(
    ("design", "method"),
    [
        ("complete", "adjusted mean"),
        ("weighted_complete", "weighted F"),
        ("profile_balanced", "profile mean"),
    ],
)
def test_a_deliberate_difference_vanishes_in_a_complete_design(design, method):
    assert compared().query("design == @design and method == @method")["gap"].max() < EXACT
