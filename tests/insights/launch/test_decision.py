import io
import json
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from scipy import stats

import palate
from benchmarks.decisions import power, trial
from palate.cli import main
from palate.findings.choices import Choices, Requirement, applicable
from palate.findings.subject import Subject
from palate.insights.launch.decision.changes import changes
from palate.insights.launch.decision.report import decision
from palate.reports import describe, to_html, to_pptx, to_xlsx
from tests.panels import long, study_of


def decided(means, must, people=200, **options):
    values = np.random.default_rng(0).normal(0, 1.2, (people, len(means)))
    return decision(Subject.of(study_of(values - values.mean(axis=0) + means, **options), must=must))


@pytest.mark.parametrize(
    ("must", "action", "products"),
    [
        ("beat:1", "launch", ("0",)),
        ("beat:0", "reformulate", ("1",)),
        ("mean:6.5", "launch", ("0",)),
        ("mean:7", "test_again", ("0",)),
        (["mean:6.5", "mean:7.5"], "reformulate", ("0",)),
    ],
)
def test_the_action_follows_the_chance_of_the_best(must, action, products):
    found = decided([7, 6, 4], must)
    assert (found.action, found.products) == (action, products)
    assert found.summary()["chance"] == pytest.approx({"launch": 99, "reformulate": 0}.get(action, 50), abs=6)


def test_a_chance_is_students_where_products_lie_far_apart():
    values = np.random.default_rng(1).normal([7, 6.85, 3, 5], 1.2, (150, 4))
    expected = 1 - stats.ttest_rel(values[:, 0], values[:, 1], alternative="greater").pvalue
    found = decision(Subject.of(study_of(values), must="beat:1"))
    assert found.standard.probability["0"] == pytest.approx(expected, abs=0.03)


def test_a_subgroup_and_the_top_boxes_are_judged_on_their_own_ratings():
    north = np.arange(120) < 60
    values = np.random.default_rng(0).normal(np.where(north[:, None], [8, 5], [4, 5]), 0.7).round().clip(1, 9)
    people = pd.DataFrame({"consumer": range(120), "Region": np.where(north, "North", "South")})
    study = palate.build_study(long(values), consumers=people, scales={"liking": (1, 9)})
    actions = {
        must: decision(Subject.of(study, must=must)).action
        for must in ("top-two:60", "top-two:60@Region=North", "beat:1@Region=North", "beat:1@Region=South")
    }
    assert list(actions.values()) == ["reformulate", "launch", "launch", "reformulate"]


def test_the_test_that_is_asked_for_settles_it_four_times_in_five():
    people, rng = decided([6.3, 6, 4], "beat:1", people=20).standard.people_needed, np.random.default_rng(0)
    again = [study_of(rng.normal([6.3, 6], 1.2, (people, 2))) for _ in range(100)]
    assert 60 <= sum(decision(Subject.of(each, must="beat:1")).action == "launch" for each in again) <= 95


@pytest.mark.long
def test_few_launches_are_wrong_and_a_clear_pass_is_launched():
    launched = [
        passes for action, passes in (trial("beat:0", seed) for seed in range(150)) if action == "launch"
    ]
    assert len(launched) > 10 and np.mean(launched) > 0.8 and power("match:0", range(60)) >= 0.8


@pytest.mark.parametrize(
    ("must", "cause"),
    [
        ("win", "is no standard"),
        ("mean:high", "is no standard"),
        ("top-two:0.6", "needs a percent"),
        ("beat:Z", 'rated a product "Z"'),
        ("mean:12", "off the scale"),
        ("mean:6@Region=East", "no subgroup"),
    ],
)
def test_a_standard_that_cannot_be_met_is_refused_with_its_cause(must, cause):
    with pytest.raises(palate.InputError, match=cause):
        decided([5, 5], must, people=10, scales={"liking": (-5, 11)})


def test_a_standard_reads_back_and_lapses_with_its_product():
    for text in ("beat:a@b", "match:Gala 2@Region=North", "mean:6.5", "top-two:60@Age=55+"):
        assert str(Requirement.parse(text)) == text
    left, said = applicable(Choices(must=("beat:gone", "mean:6")), study_of(np.eye(3)))
    assert left.must == ("mean:6",) and "beat:gone" in said[0]


def test_sources_that_agree_are_said_once_and_those_that_do_not_are_marked():
    rng, sweet = np.random.default_rng(0), np.linspace(2, 8, 8)
    felt = sweet + rng.normal(0, 1.2, (150, 8))
    ratings = long(2 + 0.6 * felt + rng.normal(0, 0.8, felt.shape))
    ratings["Sweetness JAR"], ratings["Tasty"] = -1 * (felt.ravel() < 4.5), 1 * (ratings["liking"] > 5)
    for values, way in ((sweet, 1), (-sweet, 0)):
        products = pd.DataFrame({"product": range(8), "sweet": values})
        study = palate.build_study(ratings, products, jar=["Sweetness JAR"], cata=["Tasty"])
        (found,) = changes(study, "liking", "3", "7")
        assert (found.way, found.sources) == (way, ("Drivers", "JAR"))
        assert 0.5 < found.gain < 0.6 * (sweet[7] - sweet[3]) if way else np.isnan(found.gain)


@pytest.fixture(scope="module")
def project(whole_study):
    return palate.analyze(whole_study)


def test_a_range_is_advised_among_those_that_pass(project):
    found = project.decision(must="mean:5.1", size=2)
    assert found.action == "launch" and set(found.products) == set(found.standard.those("Pass")[:2])
    assert project.finding("Best range", must="mean:8").finding.startswith("Nothing is ready to launch")


def test_the_commands_give_one_decision_and_the_study_keeps_its_standard(tmp_path, capsys):
    long(np.random.default_rng(0).normal([6, 5, 4, 7], 1, (40, 4)).round().clip(1, 9)).to_csv(
        tmp_path / "r.csv", index=False
    )
    words = ["analyze", str(tmp_path / "r.csv"), "--out", str(tmp_path / "out")]
    for flags, action in (
        ([], None),
        (["--competitor", "3"], "reformulate"),
        (["--must", "beat:0"], "launch"),
    ):
        assert main([*words, *flags]) == 0
        found = json.loads((tmp_path / "out" / "summary.json").read_text("utf-8"))["decision"]
        assert (found and found["action"]) == action
    capsys.readouterr()
    assert main(["launch", str(tmp_path / "out" / "study.palate"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["decision"] == found and found["products"] == ["3"]


def titles(report):
    return [slide.shapes.title.text for slide in Presentation(io.BytesIO(to_pptx(report))).slides]


def test_the_story_is_short_and_any_slide_can_move(project):
    report = describe(project)
    usual = titles(report)
    assert usual.index("Appendix") <= 12 and usual[1].startswith("Test again")
    moved = describe(project, story=["Sensory profile"], appendix=["Preference map"])
    said = {each.topic: each.finding for each in report.sections}
    for order in (titles(moved), re.findall(r"<h[12]>(.*)</h[12]>", to_html(moved).decode())):
        assert (
            order.index(said["Sensory profile"])
            < order.index("Appendix")
            < order.index(said["Preference map"])
        )
    assert said["Preference map"] not in to_html(replace(report, omitted=["Preference map"])).decode()


def test_the_workbook_opens_on_an_index_and_speaks_of_no_chart(project):
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx(describe(project))))
    links = [cell.hyperlink.location for cell in book.worksheets[0]["A"] if cell.hyperlink]
    assert links == [f"'{name}'!A1" for name in book.sheetnames[1:]]
    assert (
        book.sheetnames.index("Drivers")
        < book.sheetnames.index("For the analyst")
        < book.sheetnames.index("Rankers")
    )
    text = " ".join(str(cell.value) for cell in book["Findings"]["B"])
    assert not re.search("Whiskers|Pale|Bars start|Blue is|arrow", text)


def test_a_leader_is_not_matched_by_being_shrunk_toward_the_trials():
    assert decided([6.6, *[6] * 9], "match:0", people=100, scales={"liking": (-1, 12)}).action == "launch"
    found = decided([6.9, *[6] * 9], "match:0", people=100, scales={"liking": (-1, 12)})
    assert found.standard.hurdles[0].line == pytest.approx(6.1) and found.summary()["chance"] < 50


@pytest.mark.parametrize("line", [6, 6.9, 7, 8])
def test_a_product_by_itself_is_held_to_a_mean_by_students_t(line):
    found = decided([7], f"mean:{line}", people=60)
    values = np.random.default_rng(0).normal(0, 1.2, 60)
    expected = stats.t.cdf((7 - line) / stats.sem(values), 59)
    assert found.standard.probability.iloc[0] == pytest.approx(expected, abs=0.02)
