import json

import numpy as np
import pandas as pd
import pytest

import palate
from palate.cli import main
from palate.intervals.demo import demo_curves
from palate.kinds.reader import interpret
from palate.kinds.registry import KINDS, kind_of
from palate.reading.corrections import Corrections
from palate.storage import load_work
from tests.reading.test_meaning import MEANING, csv, panel

RNG = np.random.default_rng(0)
TABLES = {
    "maxdiff": pd.read_csv(MEANING / "maxdiff_by_position.csv"),
    "choice": pd.DataFrame(
        {"Respondent": np.arange(120) // 12, "Task": np.arange(120) // 3 % 4, "Alt": np.arange(120) % 3}
    ).assign(Price=RNG.integers(1, 5, 120), Chosen=np.tile([1, 0, 0], 40)),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_kind_that_is_not_analysed_is_named_and_refused(kind):
    reading = interpret({"ratings": csv(TABLES[kind])})
    assert (reading.kind, reading.content) == (kind, None) and "looks like" in reading.refusal.text
    said = interpret({"ratings": csv(panel())}, Corrections.of(kind=kind))
    assert said.content is None and said.refusal.text.startswith("This is")


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("bread_dfc/dfc_bread.xlsx", "difference-from-control"),
        ("chocolate_rata/rata.csv", "rata"),
        ("orange_juice_temporal/tds.csv", "tds"),
        ("orange_juice_temporal/tcata.csv", "tcata"),
        ("perfume_sorting/sorting.csv", "sorting"),
        ("wine_napping/napping.csv", "napping"),
        ("squash_emotions/squashes.csv", "cata"),
        ("wine/torriDAFinal.csv", "profile"),
        ("cider_comments/cider_text_data.xlsx", "liking"),
    ],
)
def test_public_files_show_their_kind(public_data, path, kind):
    assert interpret({"ratings": public_data / "raw" / path}).kind == kind


def test_the_emotions_map_agrees_with_r(public_data, tmp_path):
    assert (
        main(["analyze", str(public_data / "raw/squash_emotions/squashes.csv"), "--out", str(tmp_path)]) == 0
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["terms"] == 34 and summary["explained"] == pytest.approx([79.07, 7.45], abs=0.005)


@pytest.mark.parametrize(
    "products", [["X", "Y"], ["T1", "T2", "T3", "T4", "T5", "T6", "T7"], ["B1", "W1", "B2", "W2"]]
)
def test_products_with_telling_names_are_still_liking(products):
    table = pd.DataFrame(RNG.integers(1, 10, (60, len(products))), columns=products).reset_index(
        names="Consumer"
    )
    assert list(palate.read_study(csv(table)).products.index) == sorted(products)


def test_curves_are_analysed_and_kept(tmp_path, capsys):
    train = demo_curves()[0]
    train.classes.rename("label").to_frame().join(train.values).to_csv(
        path := tmp_path / "c.csv", index=False
    )
    assert main(["inspect", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["curves"] == len(train.values)
    assert main(["analyze", str(path), "--out", str(tmp_path / "out")]) == 0
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["cross_validated"]
    assert load_work(tmp_path / "out" / "study.palate").curves.classified
    assert main(["analyze", str(MEANING / "cata_without_liking.csv"), "--out", str(tmp_path / "out")]) == 2


def test_a_study_that_was_built_has_a_kind_too():
    table = panel()
    assert kind_of(palate.build_study(table)).needs_fit
    assert kind_of(palate.build_study(table[::3])).test == "one_product"
    profile = palate.build_study(
        None, experts=table.rename(columns={"consumer": "expert", "liking": "sweet"})
    )
    assert kind_of(profile).name == "profile" and kind_of(profile) in KINDS
    with pytest.raises(palate.InputError, match="no liking"):
        profile.rated()
