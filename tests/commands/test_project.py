"""The commands of a whole project: its tables, new people, a shelf, a profile and a difference test."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pptx import Presentation

import palate
from palate.cli import main

PROJECT = Path(__file__).parents[1] / "whole_study"


def run(*arguments):
    return main(list(map(str, arguments)))


def titles(path):
    return [slide.shapes.title.text for slide in Presentation(path).slides]


@pytest.mark.long
def test_a_project_from_its_files_to_a_shelf_a_wave_and_a_deck(tmp_path, capsys):
    ratings, saved = PROJECT / "consumer_test.xlsx", tmp_path / "study.palate"
    assert (
        run(
            "analyze",
            ratings,
            "--experts",
            PROJECT / "trained_panel.csv",
            "--letters",
            "lsd",
            "--out",
            tmp_path,
        )
        == 0
    )
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("*.csv")}
    assert all(
        len(tables[name]) for name in ("topline", "subgroups", "cata", "profile", "attributes", "solutions")
    )
    assert "Region: North" in set(tables["topline"]["subgroup"]) and "Ideal" not in set(
        tables["cata"]["product"]
    )
    everyone = tables["topline"].query("subgroup == 'all' and question == 'Overall liking'")
    assert everyone["letters"].tolist() == tables["league"]["letters"].tolist()

    capsys.readouterr()
    assert (
        run(
            "shares",
            saved,
            "--products",
            "T1, Market leader,New recipe",
            "--group",
            "Region: North",
            "--json",
        )
        == 0
    )
    found = json.loads(capsys.readouterr().out)
    assert sum(found["shares"].values()) == pytest.approx(100)
    assert all(low < found["shares"][name] < high for name, (low, high) in found["intervals"].items())
    assert run("shares", saved, "--products", "T1,Nothing") == 2
    assert run("assign", saved, ratings, "--out", tmp_path / "typed.csv") == 0
    assert set(pd.read_csv(tmp_path / "typed.csv")["group"]) == set(tables["groups"]["group"])

    deck = tmp_path / "deck.pptx"
    assert run("report", saved, "--wave", ratings, "--without-slide", "CATA", "--out", deck) == 0
    shown = " ".join(titles(deck))
    assert (
        "No significant change" in shown
        and "attributes, most clearly" in shown
        and "terms, most clearly" not in shown
    )


def test_a_profile_is_a_study_with_a_deck_of_its_own(tmp_path, capsys):
    assert run("profile", PROJECT / "trained_panel.csv", "--control", "T1", "--out", tmp_path) == 0
    attributes = pd.read_csv(tmp_path / "attributes.csv")
    assert len(attributes) == 12 and "Rank" not in set(attributes["attribute"])
    assert palate.load(tmp_path / "study.palate").study.descriptive
    assert (tmp_path / "feedback.html").read_text("utf-8").count("<section>") == 9
    for kind in ("html", "xlsx", "pptx"):
        assert run("report", tmp_path / "study.palate", "--out", tmp_path / f"report.{kind}") == 0
    assert "closest to the control, T1" in " ".join(titles(tmp_path / "report.pptx"))
    assert (
        run("launch", tmp_path / "study.palate") == 2 and "trained panel's profile" in capsys.readouterr().err
    )


def test_a_difference_test_from_counts(tmp_path, capsys):
    assert (
        run(
            "difference",
            "--correct",
            15,
            "--of",
            15,
            "--test",
            "triangle",
            "--json",
            "--out",
            tmp_path / "r.html",
        )
        == 0
    )
    found = json.loads(capsys.readouterr().out)
    assert (
        found["p"] == pytest.approx(3**-15) and found["d_prime"] is None and found["d_prime_interval"][0] > 2
    )
    assert "People can tell the products apart" in (tmp_path / "r.html").read_text("utf-8")
    assert run("difference", "--correct", 3, "--test", "triangle") == 2
