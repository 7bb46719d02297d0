from itertools import product

import numpy as np
import pandas as pd
import pytest

import palate
from palate.study.build import build_study
from palate.study.design import confounded, design_table, designed_factors
from palate.study.everyday import everyday


def study_of(rows, columns, untasted=0):
    products = pd.DataFrame(rows, columns=columns).assign(product=lambda table: "P" + table.index.astype(str))
    tasted = products["product"][: len(products) - untasted]
    ratings = pd.DataFrame(product("xyz", tasted), columns=["consumer", "product"])
    return build_study(ratings.assign(liking=np.arange(len(ratings)) % 7 + 1.0), products)


SQUARE = list(product([1, 3], [10, 30]))


def test_a_fraction_is_found_without_its_aliases_and_nested_columns():
    rows = [(a, b, (a + b) % 3, f"level {a}", a > 0, a + b / 7) for a, b in product(range(3), repeat=2)]
    study = study_of(rows, ["a", "b", "c", "alias", "nested", "measured"])
    assert designed_factors(study) == ["a", "b", "c"]
    assert confounded(study) == {"a": ["alias"]}
    assert confounded(study.stating(designed=["alias", "b", "a"])) == {"alias": ["a"]}


def test_a_design_that_gained_or_lost_a_product_is_still_one():
    assert designed_factors(study_of([*SQUARE, *SQUARE, (1, 10)], ["a", "b"])) == ["a", "b"]
    assert designed_factors(study_of(list(product(range(3), repeat=3))[1:], [*"abc"])) == [*"abc"]
    assert designed_factors(study_of([*SQUARE, *[(1, 10), (3, 30)] * 3], ["a", "b"])) == []


@pytest.mark.parametrize("odd", [(2, 20), (None, None)])
def test_a_centre_point_or_control_stands_outside(odd):
    study = study_of([*SQUARE, odd], ["sugar", "salt"])
    assert designed_factors(study) == ["sugar", "salt"]
    assert list(design_table(study, ["sugar", "salt"]).index) == ["P0", "P1", "P2", "P3"]


def test_only_tasted_products_count():
    assert designed_factors(study_of([*SQUARE, (1, 10), (5, 10)], ["a", "b"], untasted=2)) == ["a", "b"]
    assert designed_factors(study_of(SQUARE, ["a", "b"], untasted=1)) == []


def test_measured_descriptors_are_no_design_unless_marked():
    study = everyday(10).study
    assert designed_factors(study) == []
    assert designed_factors(study.stating(designed=["sweet"])) == ["sweet"]
    with pytest.raises(palate.InputError, match='no column "swet"'):
        study.stating(designed=["swet"])


def test_public_panels(public_data):
    expected = {
        "ham": ["ham", "information"],
        "coffee_cotter": ["target_temp", "target_tds", "target_extraction"],
    }
    for folder in (public_data / "panels").iterdir():
        study = palate.read_study(folder / "ratings.csv", products=folder / "products.csv")
        assert designed_factors(study) == expected.get(folder.name, []), folder.name
    raw = palate.read_study(public_data / "raw/coffee_cotter/cotter_dataset.csv")
    assert designed_factors(raw) == ["Temp.x", "TDS.x", "PE.x"]
