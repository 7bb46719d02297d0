import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import palate
from palate.cli import main

GOOD = "consumer,product,liking\n1,A,3\n1,B,5\n2,A,4\n2,B,2\n"


def run(*words):
    return main(list(map(str, words)))


def files(folder):
    others = [
        path for name in ("products", "experts", "consumers") if (path := folder / f"{name}.csv").exists()
    ]
    return [folder / "ratings.csv", *(word for path in others for word in (f"--{path.stem}", path))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A simulated panel with an untasted product and a flat rater, and its analysis in `out`."""
    folder = tmp_path_factory.mktemp("panel")
    assert run("simulate", "--consumers", 70, "--products", 30, "--seed", 2, "--out", folder) == 0
    ratings = pd.read_csv(folder / "ratings.csv").query("product != 'B030'")
    ratings.loc[ratings["consumer"] == "C001", "acceptability"] = 5
    ratings.to_csv(folder / "ratings.csv", index=False)
    assert run("analyze", *files(folder), "--out", folder / "out") == 0
    return folder


@pytest.mark.long
def test_inspect_counts_what_pandas_counts(folder, capsys):
    assert run("inspect", *files(folder), "--aspect", "flavour", "--json") == 0
    found, ratings = json.loads(capsys.readouterr().out), pd.read_csv(folder / "ratings.csv")
    pairs = ratings.merge(ratings, on=["consumer", "session"])
    assert [found[key] for key in ("consumers", "products", "sessions", "ratings")] == [
        70,
        29,
        2,
        len(ratings),
    ]
    assert found["judgments"] == (pairs["flavour_x"] > pairs["flavour_y"]).sum()
    assert found["product_means"] == pytest.approx(ratings.groupby("product")["flavour"].mean().to_dict())
    assert "tender" in found["descriptors"] and found["aspects"][0] == "flavour"


def test_analyze_writes_what_scripts_rely_on(folder):
    summary = json.loads((folder / "out" / "summary.json").read_text("utf-8"))
    segments, places, deciles = (
        pd.read_csv(folder / "out" / f"{name}.csv") for name in ("segments", "map", "deciles")
    )
    assert (summary["method"], summary["verdict"], summary["n_segments"]) == ("pooled", "segments", 2)
    assert set(summary["pair_error"]) == {"pooled", "personal", "segment", "market", "map"}
    assert list(segments)[:3] == ["consumer", "segment", "probability"]
    assert adjusted_rand_score(pd.read_csv(folder / "truth.csv")["segment"], segments["segment"]) > 0.8
    assert list(places) == ["kind", "id", "x", "y"] and places["kind"].value_counts().to_dict() == {
        "consumer": 70,
        "product": 30,
    }
    assert list(deciles)[:5] == ["segment", "factor", "level", "score", "n_products"]
    assert {"breed", "ageing"} <= set(deciles["factor"])


@pytest.mark.long
def test_the_same_seed_gives_the_same_files(folder, tmp_path):
    assert run("analyze", *files(folder), "--out", tmp_path) == 0
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in (folder / "out").iterdir()}
    assert all(path.read_bytes() == (folder / "out" / path.name).read_bytes() for path in tmp_path.iterdir())


@pytest.mark.long
def test_the_tree_with_a_banded_descriptor(folder, tmp_path):
    assert run("analyze", *files(folder), "--method", "tree", "--factor", "bone", "--out", tmp_path) == 0
    assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["method"] == "tree"
    assert "probability" not in pd.read_csv(tmp_path / "segments.csv")
    assert [level.split()[0] for level in pd.read_csv(tmp_path / "deciles.csv")["level"][:3]] == [
        "Low",
        "Medium",
        "High",
    ]


@pytest.mark.parametrize("model", ["pooled", "personal", "segment", "market", "map"])
def test_predict_keeps_the_order_and_gives_strangers_the_markets_scores(folder, tmp_path, model):
    queries = pd.DataFrame(
        {"consumer": ["C002", "new", "C001", "C002"], "product": ["B030", "B003", "B003", "B003"]}
    )
    queries.to_csv(tmp_path / "q.csv", index=False)
    assert (
        run(
            "predict",
            folder / "out/study.palate",
            tmp_path / "q.csv",
            "--model",
            model,
            "--out",
            tmp_path / "s.csv",
        )
        == 0
    )
    scored = pd.read_csv(tmp_path / "s.csv")
    assert scored[list(queries)].equals(queries) and scored.notna().all(axis=None)
    assert scored["rating"].between(scored["low"], scored["high"]).all()
    assert scored["score"][1] == scored["score"][2]
    assert (scored["score"][3] == scored["score"][1]) == (model == "market")


def test_launch_and_report(folder, tmp_path, capsys):
    assert run("launch", folder / "out/study.palate", "--range", 3, "--reach", "top-two-boxes", "--json") == 0
    advice = json.loads(capsys.readouterr().out)
    assert (
        len(advice["range"]) == 3
        and advice["reach_interval"][0] < advice["reach"] <= advice["reach_interval"][1] <= 100
    )
    assert run("report", folder / "out/study.palate", "--range", 3, "--out", tmp_path / "r.html") == 0
    assert f"about {advice['reach']:.0f}%" in (tmp_path / "r.html").read_text("utf-8")
    assert run("report", folder / "out/study.palate", "--out", tmp_path / "r.pdf") == 2


@pytest.mark.long
def test_compare_writes_every_model_under_every_test(tmp_path):
    run("simulate", "--consumers", 12, "--products", 8, "--out", tmp_path)
    assert run("compare", tmp_path / "ratings.csv", "--out", tmp_path) == 0
    table = pd.read_csv(tmp_path / "comparison.csv")
    assert table.groupby("test").size().tolist() == [21, 21, 21]


@pytest.mark.parametrize(
    ("ratings", "more", "cause"),
    [
        ("consumer,liking\n1,3\n1,5\n2,4\n2,2\n", [], "product"),
        ("consumer,product\n1,A\n1,B\n2,A\n2,B\n", [], "no ratings"),
        ("consumer,product,liking\n1,A,5\n1,B,5\n2,A,5\n2,B,5\n", [], "Nobody preferred anything"),
        (GOOD, ["--aspect", "smell"], '"smell"'),
        (GOOD, ["--factor", "breed"], "attribute breed"),
        (GOOD, ["--segments", 5], "5 groups"),
        (GOOD, ["--products", "nowhere.csv"], "nowhere.csv"),
        ("", [], "empty"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(tmp_path, capsys, ratings, more, cause):
    (tmp_path / "r.csv").write_text(ratings)
    assert run("analyze", tmp_path / "r.csv", *more, "--out", tmp_path / "out") == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_product_without_a_description_and_a_constant_descriptor_are_named(tmp_path, capsys):
    (tmp_path / "ratings.csv").write_text(GOOD + "1,C,9\n")
    (tmp_path / "products.csv").write_text("product,fat,salt\nA,1,2\nB,3,2\n")
    assert run("analyze", *files(tmp_path), "--out", tmp_path) == 0
    said = capsys.readouterr().err
    assert 'does not describe "C"' in said and '"salt"' in said


@pytest.mark.parametrize(
    ("command", "unused"), [("--help", "numpy"), ("inspect", "sklearn scipy plotly streamlit pptx")]
)
def test_commands_import_only_what_they_use(folder, command, unused):
    words = [sys.executable, "-X", "importtime", "-m", "palate.cli", command, folder / "ratings.csv"]
    imported = {
        line.split()[-1]
        for line in subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "argparse" in imported and not imported & set(unused.split())


@pytest.mark.long
def test_whatever_is_imported_late_can_also_be_imported_first():
    """A cycle shows only in a process that enters it at the wrong module, as each command is."""
    source = " ".join(path.read_text("utf-8") for path in Path(palate.__file__).parent.rglob("*.py"))
    script = """
import importlib, sys
for name in sys.argv[1:]:
    for loaded in [each for each in sys.modules if each.startswith("palate.")]:
        del sys.modules[loaded]
    importlib.import_module(name)
"""
    late = sorted(set(re.findall(r" {4}from (palate\.[\w.]+) import", source)))
    assert len(late) > 20 and not subprocess.run([sys.executable, "-c", script, *late]).returncode
