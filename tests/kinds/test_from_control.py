import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation
from scipy import stats

import palate
from palate.cli import main
from palate.errors import InputError
from palate.findings.subject import Subject
from palate.insights.from_control.report import control_chart, control_table, which_differ, which_pass
from palate.insights.from_control.statistics import from_control
from palate.reports import describe, to_html, to_pptx, to_xlsx
from palate.stats.dunnett import dunnett
from palate.storage.batch import Batch, same_data
from palate.study.demos import weekly_lots

SCORE = "Difference from control"


def scores(gaps=(0, 2.5), people=20, seed=0, level=3, noise=1):
    rng = np.random.default_rng(seed)
    names = ["Control", *(f"Lot {41 + at}" for at in range(len(gaps)))]
    values = (
        level + rng.normal(0, 0.4, (people, 1)) + np.r_[0, gaps] + rng.normal(0, noise, (people, len(names)))
    )
    wide = pd.DataFrame(
        values.round().clip(0 if level else -5, 10), [f"P{at}" for at in range(people)], names
    )
    return wide.rename_axis("Panelist").reset_index().melt("Panelist", var_name="Sample", value_name=SCORE)


def table(frame, tolerance=None, **options):
    return control_table(Subject.of(palate.read_study(frame, **options), tolerance=tolerance)).set_index(
        "product"
    )


def test_bread_agrees_with_r(public_data):
    found = from_control(palate.read_study(public_data / "raw/bread_dfc/dfc_bread.xlsx")).table
    assert found[["control", "difference", "error", "df"]].to_numpy() == pytest.approx(
        np.array([[2.381, 2.381, 0.2208, 82], [2.381, 3.0, 0.2208, 82]]), abs=5e-4
    )


@pytest.mark.parametrize(("sides", "alternative"), [(1, "greater"), (2, "two-sided")])
def test_dunnett_agrees_with_scipy_on_independent_samples(sides, alternative):
    rng, sizes = np.random.default_rng(3), np.array([9, 14, 6, 11])
    control, *others = groups = [rng.normal(0.3 * at, 1, size) for at, size in enumerate(sizes)]
    expected = stats.dunnett(*others, control=control, alternative=alternative, rng=0)
    p, critical = dunnett(
        expected.statistic, np.diag(1 / sizes[1:]) + 1 / sizes[0], sizes.sum() - len(groups), sides
    )
    gap = others[0].mean() - control.mean()
    assert p == pytest.approx(expected.pvalue, abs=0.004)
    assert gap - critical * gap / expected.statistic[0] == pytest.approx(
        expected.confidence_interval().low[0], abs=0.01
    )


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 4), st.floats(0.75, 1))
def test_with_gaps_it_is_least_squares_and_the_bounds_agree_with_the_test(seed, lots, kept):
    frame = scores(np.linspace(0.4, 1.2, lots), seed=seed).sample(frac=kept, random_state=seed)
    found = from_control(palate.read_study(frame)).table.sort_values("product")
    fit = smf.ols("score ~ Panelist + Sample", frame.rename(columns={SCORE: "score"})).fit()
    assert list(found["difference"]) == pytest.approx(list(fit.params.filter(like="Sample")))
    assert list(found["error"]) == pytest.approx(list(fit.bse.filter(like="Sample")))
    assert list(found["low"] > 0) == list(found["p"] < 0.05)


def test_a_column_for_each_sample_reads_alike():
    frame = scores()
    wide = frame.pivot(index="Panelist", columns="Sample", values=SCORE).reset_index()
    pd.testing.assert_frame_equal(table(wide, kind="difference-from-control"), table(frame))


def test_finding_nothing_is_no_pass():
    assert list(table(scores((0, 1.5, 3.5), 40), 1.5)["verdict"]) == ["Pass", "Not settled", "Fail"]
    few = Subject.of(palate.read_study(scores((0, 0), 4, noise=1.5)), tolerance=1)
    assert "No sample differs" in which_differ(few).sentence and not which_pass(few).products


def test_a_scale_that_runs_the_other_way_passes_nothing():
    subject = Subject.of(palate.read_study(scores((0, -3), level=8)), tolerance=1.5)
    assert which_differ(subject).sentence.startswith("Check the scale") and not which_pass(subject).products
    assert "Pass" not in set(control_table(subject)["verdict"])


def test_a_scale_with_negative_points_has_two_sides():
    found = table(scores((0, -2.5), 40, level=0), 1.5)
    assert list(found["p"] < 0.05) == [False, True] and list(found["verdict"]) == ["Pass", "Fail"]


def test_without_a_blind_control_it_asks():
    frame = scores().replace("Control", "K")
    with pytest.raises(InputError, match="blind control"):
        palate.read_study(frame)
    assert table(frame, control="K").equals(table(scores()))


def test_of_several_scores_it_asks_which():
    frame = (
        scores().rename(columns={SCORE: "DFC aroma"}).assign(**{"DFC texture": scores((2, 0), seed=1)[SCORE]})
    )
    with pytest.raises(InputError, match="Which column"):
        palate.read_study(frame)
    assert list(table(frame, kind="difference-from-control", aspect="DFC texture")["p"] < 0.05) == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "dates", [["2026-01-28", "2026-02-04", "2026-02-11"], ["28/01/2026", "04/02/2026", "11/02/2026"]]
)
def test_a_bad_day_is_not_averaged_away_and_a_day_without_a_control_is_named(dates):
    days = [
        scores((gap,), seed=at + 1).assign(Date=date)
        for at, (gap, date) in enumerate(zip((0, 3, 0), dates, strict=True))
    ]
    subject = Subject.of(
        palate.read_study(
            pd.concat([days[1], days[2].query("Sample != 'Control'"), days[0]], ignore_index=True)
        ),
        tolerance=1.5,
    )
    found = control_table(subject)
    assert list(found["date"]) == dates and list(found["verdict"]) == ["Pass", "Fail", "Not settled"]
    assert f"Lot 41 on {dates[2]}" in " ".join(which_differ(subject).points)
    assert control_chart(subject).finding.endswith(f"1 of 3 dates: {dates[1]}.")


@pytest.mark.parametrize(
    "frame", [scores(people=1), scores().assign(**{SCORE: 0})], ids=["one person", "all 0"]
)
def test_too_little_to_test_passes_nothing(frame):
    study = palate.read_study(frame, kind="difference-from-control", role={SCORE: "other"})
    subject = Subject.of(study, tolerance=1)
    assert "cannot show" in which_differ(subject).sentence and not which_pass(subject).products
    assert to_pptx(describe(study, tolerance=1))


def test_the_command_writes_a_study_that_reopens_and_reports(tmp_path, capsys):
    scores().to_csv(path := tmp_path / "lots.csv", index=False)
    assert main(["analyze", str(path), "--tolerance", "1.5", "--out", str(tmp_path / "out")]) == 0
    answers = json.loads((tmp_path / "out/summary.json").read_text())["answers"]
    assert [(each["products"], each["grade"]) for each in answers] == [
        (["Lot 42"], "shown"),
        (["Lot 41"], "shown"),
    ]
    assert main(["report", str(tmp_path / "out/study.palate"), "--out", str(tmp_path / "report.html")]) == 0
    assert answers[1]["sentence"] in (tmp_path / "report.html").read_text("utf-8")
    for flags in (["--tolerance", "0"], ["--must", "mean:3"], ["--kind", "liking", "--tolerance", "1"]):
        assert main(["analyze", str(path), *flags, "--out", str(tmp_path / "other")]) == 2


def test_the_demo_finds_its_two_lots_in_every_report():
    study = weekly_lots()
    assert which_differ(Subject.of(study)).products == ("Lot 112", "Lot 105")
    assert same_data(Batch.of(study).reading.require(), study)
    report = describe(study, tolerance=1.5)
    titles = [slide.shapes.title.text for slide in Presentation(io.BytesIO(to_pptx(report))).slides]
    assert (
        any("of 8 dates" in title for title in titles) and b"Lot 112" in to_html(report) and to_xlsx(report)
    )


def test_a_year_of_sound_lots_is_not_taken_for_a_reversed_scale():
    dates = pd.date_range("2026-01-05", periods=50, freq="7D").strftime("%Y-%m-%d")
    weeks = [scores((0, 0), 12, at).assign(Date=date) for at, date in enumerate(dates)]
    subject = Subject.of(palate.read_study(pd.concat(weeks, ignore_index=True)), tolerance=2.5)
    assert (control_table(subject)["verdict"] == "Pass").mean() > 0.9
    assert "Check" not in which_differ(subject).sentence and which_differ(subject).grade == "unclear"


@pytest.mark.parametrize("heading", ["Control difference", "vs control", "Texture"])
def test_any_heading_will_do_once_the_kind_is_said(heading):
    assert table(scores().rename(columns={SCORE: heading}), kind="difference-from-control").equals(
        table(scores())
    )


@pytest.mark.parametrize("gaps", [(8,), (0, 0, 0, 8)])
def test_a_lot_far_above_the_rest_keeps_its_column(gaps):
    frame = scores(gaps, level=0.5, noise=0.5)
    wide = frame.pivot(index="Panelist", columns="Sample", values=SCORE).reset_index()
    pd.testing.assert_frame_equal(table(wide, kind="difference-from-control"), table(frame))
