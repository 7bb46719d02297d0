import json
from dataclasses import replace

import numpy as np
import pytest

import palate
from palate.cli import main
from palate.insights.deciles.report import deciles, points
from palate.models.luaces import algorithm1
from palate.reports import describe
from palate.storage import Project
from palate.storage.revision import with_results, with_settings
from palate.study.everyday import everyday


@pytest.fixture(autouse=True)
def brief_descents(monkeypatch):
    monkeypatch.setattr(algorithm1, "TOLERANCE", 0.01)


def test_as_published_takes_each_view_from_the_papers_models(small):
    ours = small[1]
    theirs = palate.analyze(ours.study, as_published=True)
    assert (theirs.suite.eligible == (theirs.ratings.judgment_counts > 30)).all()
    assert (theirs.suite.labels == theirs.suite.tree.labels()).all()
    own = theirs.training.merged_scores(np.flatnonzero(theirs.suite.labels == 0))
    level = theirs.study.description["breed"]
    first = theirs.deciles(["breed"]).iloc[0]
    assert first["score"] == pytest.approx(points(own)[level == first["level"]].mean())
    assert "Algorithm 1" in describe(theirs).methods and "least-squares" not in describe(theirs).methods
    assert (
        "Palate's own least-squares" in describe(ours).methods and "Algorithm 1" not in describe(ours).methods
    )
    found = ours.beside(theirs)
    assert repr(found) == repr(theirs.beside(ours)) and found.tables["People in both"].sum().sum() == 60
    errors = found.tables["Held-out errors"]["Error (%)"]
    expected = [ours.pair_error[each] for each in ("pooled", "segment", "map")]
    expected += [theirs.pair_error[each] for each in ("personal", "segment", "map")]
    assert list(errors) == pytest.approx(expected)
    with pytest.raises(palate.InputError, match="must be as published"):
        ours.beside(ours)


def test_the_flag_says_where_the_papers_threshold_leaves_nobody_and_what_departs(tmp_path, capsys):
    everyday(40, 2, products=6).study.ratings.to_csv(tmp_path / "r.csv", index=False)
    words = ["analyze", str(tmp_path / "r.csv"), "--as-published", "--out", str(tmp_path / "out")]
    assert main(words) == 0
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert (summary["as_published"], summary["method"]) == (True, "tree")
    assert "Of 40 people, 0 have the 31 judgments" in capsys.readouterr().err
    assert main([*words, "--kernel", "rbf"]) == 0
    assert "--kernel rbf departs from the papers" in capsys.readouterr().err


def test_the_same_people_have_one_favourite_and_one_list_of_dislikes(beef):
    result = palate.analyze(beef[0].study, method="tree")
    groups = result.finding("Groups").tables["Groups"].set_index("Group")
    nodes = result.finding("Cluster tree").tables["Cluster tree"].set_index("Cluster")
    assert nodes["Favourite"]["Everyone"] == result.answers[0].products[0]
    for (name, row), brief in zip(groups.iterrows(), result.finding("In brief").points, strict=True):
        assert row["Favourites"].startswith(nodes["Favourite"][name])
        listed = {word.strip(".,") for word in brief.split() if word[:1] == "B" and word[1:2].isdigit()}
        assert listed and listed <= {*row["Favourites"].split(", "), *row["Dislikes"].split(", ")}


def test_a_name_is_not_said_to_be_gone_once_it_is_back(everyday_panel):
    named = everyday_panel[1].renamed(["Sharp", "Mild"])
    project = with_settings(Project(named.study).holding(named), palate.Settings(segments=1))
    project = with_results(project, named.regrouped(1))
    assert sum("the name is gone" in notice for notice in project.notices) == 2
    assert len(project.holding(everyday_panel[1].renamed(["Sharp", "Other"])).notices) == 1
    assert not with_results(with_settings(project, palate.Settings()), everyday_panel[1]).notices


def test_the_deciles_sentence_never_names_a_level_that_its_chart_puts_lower(beef):
    fitted = beef[1].grouped
    flipped = replace(fitted.suite, segment_scores=np.repeat(fitted.suite.segment_scores[:1], 2, axis=0))
    draws = np.repeat(fitted.segmentation.draws[:, :1], 2, axis=1)
    alike = replace(fitted, suite=flipped, segmentation=replace(fitted.segmentation, draws=draws))
    found = deciles(alike, "breed")
    best = found.table["level"][found.table["score"].idxmax()]
    assert found.finding == f"Every group likes products best where breed is {best}."
