import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.cli import main
from palate.insights.league.report import ranking_test
from palate.insights.league.small_tests import SmallTest, outcome, small_test
from palate.kinds.findings import places_of, why_not
from palate.kinds.outputs import classical_tables
from palate.reports import FORMATS, describe
from tests.insights.drivers.test_part_worths import DESIGN, panel
from tests.panels import degenerate_studies, study_of

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"
TABLES = ["segments", "groups", "map", "deciles", "drivers", "effects", "league", "penalties"]


def analysed(ratings, folder, *flags):
    assert not main(["analyze", str(ratings), "--out", str(folder), *flags])
    tables = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert set(TABLES) <= set(tables) and len(tables["groups"]) == summary["consumers"]
    return tables


@pytest.mark.parametrize(
    ("name", "table", "expected", "sentence"),
    [
        ("paired_preference", "effects", {"p": 0.0273}, "New is preferred to Current, by 39 of 60"),
        ("one_product_jar", "penalties", {"share": 42.5, "drop": 1.601}, "15% put it in the top two boxes"),
        ("monadic", "effects", {"F": 11.393, "df": 2, "df_error": 87}, "Alder is"),
    ],
)
def test_a_small_test_gets_its_outputs_a_study_and_reports(name, table, expected, sentence, tmp_path, capsys):
    first = analysed(INPUTS / f"{name}.csv", tmp_path)[table].iloc[0]
    assert first[list(expected)].to_dict() == pytest.approx(expected, abs=1e-3)
    assert sentence in capsys.readouterr().out
    for kind in FORMATS:
        assert not main(["report", str(tmp_path / "study.palate"), "--out", str(tmp_path / f"report.{kind}")])
    assert sentence in (tmp_path / "report.html").read_text(encoding="utf-8").replace("&quot;", '"')
    subject = palate.load(tmp_path / "study.palate").subject()
    assert places_of(subject, "overview")[0].tab == "Result"
    assert "learn" in why_not("map", subject) and why_not("overview", subject) is None


def test_a_designed_panel_gets_its_effects_part_worths_and_parity(tmp_path):
    study = panel([0.5] * 20, np.random.default_rng(0))
    study.ratings.to_csv(tmp_path / "ratings.txt", index=False)
    DESIGN.to_csv(tmp_path / "products.txt", index_label="product")
    flags = ["--products", str(tmp_path / "products.txt"), "--benchmark", "0"]
    tables = analysed(tmp_path / "ratings.txt", tmp_path, *flags)
    assert list(tables["effects"]["term"]) == ["product", "sugar", "label", "sugar:label", "sugar (trend)"]
    assert tables["effects"]["slope"].iloc[-1] == pytest.approx(0.5, abs=0.1)
    assert tables["league"]["mean"][0] == pytest.approx(
        study.ratings.groupby("product")["liking"].mean().max()
    )
    assert tables["parity"]["verdict"][0] == "better" and "market" in set(tables["part_worths"]["group"])
    assert palate.load(tmp_path / "study.palate").choices.benchmark == "0"
    assert (
        main(
            ["report", str(tmp_path / "study.palate"), "--benchmark", "x", "--out", str(tmp_path / "r.html")]
        )
        == 2
    )


def test_no_preference_is_shown_and_left_out_of_the_test():
    study = study_of(np.repeat([[2, 1], [1, 2], [1.5, 1.5]], [30, 12, 8], axis=0), ranked=True)
    found = outcome(study)
    assert list(found.table["People"]) == [30, 12, 8] and found.p == pytest.approx(
        stats.binomtest(30, 42).pvalue
    )
    assert (
        "Nobody had a preference" in describe(study_of(np.full((5, 2), 1.5), ranked=True)).sections[0].finding
    )


def test_rankings_get_friedmans_test_and_its_letters():
    ranks = stats.rankdata(np.random.default_rng(0).normal([2, 0, 0, -2], 1, (30, 4)), axis=1)
    study = study_of(ranks, ranked=True)
    tables = classical_tables(study)
    assert tables["effects"]["p"].item() == pytest.approx(stats.friedmanchisquare(*ranks.T).pvalue)
    assert list(tables["league"]["letters"]) == ["A", "B", "B", "C"] and small_test(study) is None
    assert "sample 0 is ranked highest" in ranking_test(study).finding


@pytest.mark.parametrize("name", degenerate_studies())
@pytest.mark.long(but=["one rating", "ranks", "all the same"])
def test_degenerate_studies_give_every_table(name):
    study = degenerate_studies()[name]
    tables = classical_tables(study)
    assert len(tables["league"]) == len(study.products) and tables["effects"]["term"][0] == "product"
    assert (small_test(study) is SmallTest.ONE_PRODUCT) == (name == "one product")
