import io
import json
import sys
from dataclasses import replace

import pandas as pd
import pytest

import palate
from palate.cli import main
from palate.findings.choices import Brief, Choices, Limit
from palate.study.recipe_demo import LEVELS, recipe_study

SUGAR, ACID, MANGO = LEVELS


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path, choices = (
        tmp_path_factory.mktemp("loop") / "study.palate",
        Choices(brief=Brief(limits=(Limit(ACID, 3),))),
    )
    palate.save(replace(palate.Project(recipe_study()), choices=choices), path)
    return str(path)


def printed(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_improve_follows_its_flags_or_else_the_saved_brief(saved, capsys):
    assert printed(capsys, "improve", saved)["recipe"][ACID] == pytest.approx(3)
    found = printed(capsys, "improve", saved, "--vary", SUGAR, "--vary", ACID, "--limit", f"{SUGAR}=:95")
    assert found["recipe"] == pytest.approx({SUGAR: 95, ACID: 1.7}, abs=0.3)
    assert found["gain_interval"][0] < found["gain"] < found["gain_interval"][1]


@pytest.mark.parametrize(
    "flags", [["--limit", "sugar"], ["--limit", "a=1:2:3"], ["--cost", "a=b"], ["--mixture"]]
)
def test_improve_refuses_in_one_line(saved, flags, capsys):
    assert main(["improve", saved, *flags]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_power(saved, capsys):
    assert printed(capsys, "power", "--difference", "0.5", "--spread", "2")["consumers"] == 128
    like = printed(capsys, "power", "--difference", "0.5", "--like", saved)
    assert 1.5 < like["spread"] < 2 and 70 < like["consumers"] < 128


def test_plan_writes_its_files(tmp_path):
    assert main(["plan", "--products", "A, B,C", "--consumers", "6", "--out", str(tmp_path)]) == 0
    servings = pd.read_csv(tmp_path / "servings.csv")
    assert list(servings) == ["consumer", "session", "position", "product", "code", "liking"]
    assert servings["liking"].isna().all() and servings["product"].value_counts().to_dict() == dict.fromkeys(
        "ABC", 6
    )
    assert {path.suffix for path in tmp_path.glob("[!.]*")} == {".csv", ".html", ".json", ".xlsx"}


def test_output_redirected_as_cp1252_escapes_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert main(["plan", "--products", "2", "--consumers", "2", "--out", str(tmp_path / "é茶")]) == 0
    assert "é\\u8336" in out.buffer.getvalue().decode("cp1252")
