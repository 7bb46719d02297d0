import numpy as np
import pandas as pd
import pytest

import palate
from palate.errors import InputError
from palate.models.fitted import Setup
from palate.study.exclusions import Exclusions, demographic_levels
from tests.panels import expert_scores, long

RNG = np.random.default_rng(0)
TABLES = {
    "ratings": long(RNG.permuted(np.tile([1, 3, 5, 7], (12, 1)), axis=1)),
    "products": pd.DataFrame({"product": range(4), "fat": [1.0, 2, 3, 5], "trait0": 99.0, "replicate": 1.0}),
    "experts": expert_scores(RNG.normal(5, 1, (3, 4, 2, 2))),
    "consumers": pd.DataFrame(
        {
            "consumer": range(12),
            "country": ["France", "Spain", "Italy", None] * 3,
            "sex": [1, 1, 1, 1, 2, 2] * 2,
            "age": np.arange(20, 80, 5),
        }
    ),
}
STUDY = palate.build_study(**TABLES)


def test_no_exclusions_give_the_study_itself():
    assert Exclusions().apply(STUDY) is STUDY
    assert Exclusions().describe() == []


def test_leaving_out_equals_never_having_had_the_rows():
    left = Exclusions(experts=("1",), traits=("trait1", "fat"), products=("2",), consumers=("7",)).apply(
        STUDY
    )
    expected = palate.build_study(
        TABLES["ratings"].query("product != 2 and consumer != 7"),
        TABLES["products"].query("product != 2").drop(columns="fat"),
        TABLES["experts"].query("product != 2 and expert != 1").drop(columns="trait1"),
        TABLES["consumers"].query("consumer != 7"),
    )
    assert left.summary() == expected.summary()
    pd.testing.assert_frame_equal(left.description, expected.description)
    pd.testing.assert_frame_equal(palate.analyze(left).map, palate.analyze(expected).map)
    assert STUDY.counts() == palate.build_study(**TABLES).counts()


def test_a_trait_goes_from_both_tables_but_never_takes_a_key_with_it():
    left = Exclusions(traits=("trait0", "replicate")).apply(STUDY)
    assert left.descriptors == ["fat", "trait1"]
    assert "replicate" in left.experts


@pytest.mark.parametrize(
    ("only", "people"),
    [
        ({"country": ("France",)}, [0, 4, 8]),
        ({"country": ("France", "Spain"), "sex": ("2",)}, [4, 5]),
        ({"age": ("Low (up to 38.3)",)}, [0, 1, 2, 3]),
    ],
)
def test_only_keeps_any_level_of_every_demographic(only, people):
    left = Exclusions(only=only).apply(STUDY)
    assert list(left.consumers.index) == list(left.ratings["consumer"].unique()) == list(map(str, people))


def test_every_level_on_offer_keeps_its_stated_people_whoever_else_is_left_out():
    levels = demographic_levels(STUDY)
    assert len(levels) == 3 + 2 + 3
    for (column, level), people in levels.items():
        kept = Exclusions(only={column: (level,)}).apply(STUDY).consumers.index
        fewer = Exclusions(consumers=("0", "1"), only={column: (level,)}).apply(STUDY).consumers.index
        assert len(kept) == people and set(fewer) == set(kept) - {"0", "1"}


@pytest.mark.parametrize(
    ("exclusions", "cause"),
    [
        (Exclusions(experts=("9",)), 'no expert "9"'),
        (Exclusions(traits=("salt",)), 'no descriptor "salt"'),
        (Exclusions(products=("9",)), 'no product "9"'),
        (Exclusions(consumers=("99",)), 'no consumer "99"'),
        (Exclusions(only={"job": ("cook",)}), 'no demographic "job"'),
        (Exclusions(only={"country": ("France", "Spian")}), 'is "Spian". Choose from "France"'),
        (Exclusions(products=("0", "1", "2", "3")), "leave no ratings"),
        (Exclusions(products=("0", "1", "2")), "nobody who rated two products differently"),
    ],
)
def test_a_slip_or_an_empty_rest_is_named(exclusions, cause):
    with pytest.raises(InputError, match=cause):
        exclusions.require_judgments(STUDY)


def test_exclusions_are_described_and_can_key_a_cache():
    exclusions = Exclusions(consumers=("1", "2", "3"), only={"country": ("France",)})
    assert exclusions.describe(most=2) == [
        'Consumers left out: "1", "2" and 1 more.',
        'Only consumers whose "country" is "France".',
    ]
    assert len({exclusions, Exclusions(consumers=("1", "2", "3")), Exclusions(**vars(exclusions))}) == 2


def test_a_fit_and_its_project_share_one_kept_study():
    settings = palate.Settings(exclusions=Exclusions(products=("2",)))
    kept = palate.Project(STUDY, settings).kept
    assert "2" not in kept.products.index and Setup(STUDY, STUDY.aspect(), settings).study is kept
