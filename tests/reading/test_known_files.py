"""Small exports of each kind, and the public panels as their owners saved them."""

from pathlib import Path

import pandas as pd
import pytest

import palate
from palate.kinds.reader import interpret
from palate.storage import Project, archive, to_bytes

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = pd.read_csv(INPUTS / "EXPECTED.csv", index_col="file").query("outcome == 'reads'")
COUNTS = ["consumers", "products", "ratings"]


def read(name, **options):
    return palate.read_study(INPUTS / name, **options)


@pytest.mark.parametrize("name", EXPECTED.index)
def test_counts_and_mean(name):
    found, expected = (
        read(name).summary(),
        EXPECTED.loc[name, [*COUNTS, "judgments", "mean_rating"]].dropna().to_dict(),
    )
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("missing_marks.csv", ["6 gaps", "lines 3, 8"]),
        ("case_and_spaces.csv", ["merged"]),
        ("ranks.csv", ["rank 1 is the best"]),
        ("typo_77.csv", ["77", "line 20"]),
        ("compusense.csv", ["dropped"]),
    ],
)
def test_warnings(name, words):
    assert all(word in " ".join(read(name).warnings) for word in words)


@pytest.mark.parametrize(
    ("name", "winner"),
    [
        ("ranks.csv", "Piña"),
        ("best_worst.csv", "Crème brûlée"),
        *((f"{name}.csv", "Alder") for name in ("tied_ranks_wide", "rank_zero_unranked", "winner_loser")),
    ],
)
def test_orders_put_the_favourite_highest(name, winner):
    assert pd.Series(read(name).summary()["product_means"]).idxmax() == winner


def test_ids_stay_as_typed():
    assert set(read("awkward_ids.csv").products.index) == {"NA", "133E24", "007", "7"}
    assert set(read("percent_names.xlsx").products.index) == {"5%", "10%", "15%", "20%"}
    assert "001" in read("clean.csv").consumers.index


def test_names_and_addresses_are_never_saved():
    people = pd.read_csv(INPUTS / "compusense.csv")[["Panelist_Name", "Panelist_Email"]].to_numpy().ravel()
    saved = b"".join(archive.unpack(to_bytes(Project(read("compusense.csv"))), "").values()).decode()
    assert "Natur" in saved and not [text for text in people if text in saved]


def test_refusals_name_the_place_and_the_remedy_works():
    with pytest.raises(palate.InputError, match=r'"spilled" on line 11.*--missing spilled'):
        read("text_in_rating.csv")
    assert read("text_in_rating.csv", missing="spilled").counts()["ratings"] == 31
    with pytest.raises(palate.InputError, match="no ratings"):
        read("header_only.csv")
    with pytest.raises(palate.InputError, match="Nobody preferred anything"):
        palate.analyze(read("all_ties.csv"))


@pytest.mark.parametrize(
    ("path", "expected", "questions"),
    [
        ("coffee_cotter/cotter_dataset.csv", [118, 27, 3186, 5.8515], 0),
        ("biscuits_sensmap/hedo_biscuit.csv", [294, 8, 2352, 5.7160], 0),
        ("wine/torriconsFinal.csv", [106, 8, 848, 5.3019], 0),
        ("cider/CiderDryness_SensoryDATA.csv", [48, 6, 288, 5.3090], 1),
    ],
)
def test_public_ratings_need_no_correction(public_data, path, expected, questions):
    reading = interpret({"ratings": public_data / "raw" / path})
    found = reading.require().summary()
    assert [found[key] for key in (*COUNTS, "mean_rating")] == pytest.approx(expected, abs=1e-4)
    assert sum(note.kind == "question" for note in reading.notes) == questions


def test_coffees_other_answers_are_not_liking(public_data):
    study = palate.read_study(public_data / "raw/coffee_cotter/cotter_dataset.csv")
    assert study.aspects == ("Liking", "Purchase.intent") and "Acidity" in study.jar and "Sweet" in study.cata
    assert "Cluster" not in [*study.descriptors, *study.consumers]


def test_public_expert_tables(public_data):
    wine = palate.read_study(
        public_data / "raw/wine/torriconsFinal.csv", experts=public_data / "raw/wine/torriDAFinal.csv"
    )
    assert (
        wine.experts[["expert", "product", "replicate"]].nunique().tolist() == [14, 8, 3]
        and len(wine.traits) == 20
    )
    ratings, experts = (public_data / f"raw/biscuits_sensmap/{name}_biscuit.csv" for name in ("hedo", "sens"))
    with pytest.raises(palate.InputError, match=r'"F4".*"Milco"'):
        palate.read_study(ratings, experts=experts)
    codes = [f"{country}{number}" for country in "PF" for number in range(1, 5)]
    mended = palate.read_study(
        ratings,
        experts=experts,
        map_product=dict(zip(codes, palate.read_study(ratings).products.index, strict=True)),
    )
    assert (
        mended.experts[["expert", "product", "replicate"]].nunique().tolist() == [12, 8, 2]
        and len(mended.traits) == 23
    )
