import numpy as np
import pandas as pd
import pytest

import palate
from palate.study.roles import Roles, evident_roles, role_column
from tests.panels import study_of


@pytest.mark.parametrize(
    ("heading", "values", "expected"),
    [
        ("Type", ["Trial", "Trial", "Competitor", "Prototype"], Roles(("C",))),
        ("Type", ["Control", "Test", "Test", "Test"], Roles((), "A")),
        ("Role", ["current", None, "Competitor 1", "competitor_2"], Roles(("C", "D"), "A")),
        ("Statut", ["Essai", "Témoin", "Concurrent", "Essai"], Roles(("C",), "B")),
        ("Type", ["Non-competitor", "Competitor", "not competitor", "Ours"], Roles(("B",))),
        ("Competitor", ["no", "Yes", "no", "no"], Roles(("B",))),
        ("is_competitor", [0.0, 0.0, 1.0, 1.0], Roles(("C", "D"))),
        ("Role", ["Control", "Control", "Trial", "Trial"], Roles()),
        ("Type", ["Competitor"] * 4, Roles()),
        ("Treatment", ["Control", "Heated", "Frozen", "Dried"], None),
        ("Pack", ["Standard", "New", "Standard", "New"], None),
        ("Competitor price", [1.0, 2.5, 3.0, 4.0], None),
        ("Notes", ["made to match the competitor", "", "", ""], None),
    ],
)
def test_roles_come_from_a_column_that_gives_them_and_from_no_other(heading, values, expected):
    products = pd.DataFrame({heading: values}, list("ABCD"))
    assert role_column(products) == (heading if expected else None)
    assert evident_roles(products) == (expected or Roles())


def test_without_a_column_the_names_may_tell():
    names = ["Current recipe", "Controlled atmosphere", "Competitor A", "Refined"]
    assert evident_roles(pd.DataFrame(index=names)) == Roles(("Competitor A",), "Current recipe")


def test_stated_roles_are_checked_and_follow_exclusions():
    study = study_of(np.random.default_rng(0).normal(size=(5, 3)))
    stated = study.stating(["0"]).stating(control="1")
    assert stated.roles == Roles(("0",), "1") and list(stated.ours) == ["1", "2"]
    assert palate.Exclusions(products=("1",)).apply(stated).roles == Roles(("0",))
    for impossible in ({"control": "9"}, {"competitors": ["0", "1", "2"]}):
        with pytest.raises(palate.InputError):
            study.stating(**impossible)
