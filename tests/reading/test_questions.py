"""No wrong number with no flags set: values off the scale, ranks, repeated ids, and the questions that they raise."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import palate
from palate.cli import main
from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.study.evident_scale import doubtful, doubtful_jar, off_jar_scale, off_scale

DEFAULTS = Path(__file__).parent / "defaults"
CLEAN = pd.read_csv(DEFAULTS / "clean.csv")
JAR = pd.read_csv(DEFAULTS / "jar_clean.csv")
TWO_PANELS = pd.read_csv(DEFAULTS / "duplicates_two_panels.csv")
SCALES = [(1, 5), (1, 7), (1, 9), (0, 10), (0, 15), (0, 20), (0, 100), (-4, 4), (-100, 100)]


def saved(table, **options):
    return Source("panel.csv", table.to_csv(**{"index": False} | options).encode())


def read(table, experts=None, **options):
    sources = {"ratings": saved(table), "experts": None if experts is None else saved(experts)}
    return interpret(sources, Corrections.of(**options))


def answered(table, label, experts=None, **options):
    """The study after one click on the only blocking question."""
    reading = read(table, experts, **options)
    (question,) = [each for each in reading.questions if each.blocking]
    assert reading.study is None
    (choice,) = [each for each in question.choices if each.label.startswith(label)]
    return read(table, experts, **reading.corrections.plus(**choice.options).options()).require()


def with_code(table, column, code, count):
    rows = table.index[:: len(table) // count][:count]
    return table.assign(**{column: table[column].mask(table.index.isin(rows), code)})


def means(study):
    return study.summary()["product_means"]


@pytest.mark.parametrize(
    ("name", "ratings", "product", "mean", "lines"),
    [
        ("code99_stated_scale", 357, "F", 3.298, "lines 7, 13 and 19"),
        ("typo77", 359, "B", 6.0, "line 3"),
        ("zero_not_tasted", 345, "A", 6.867, "lines 2, 8"),
        ("one_best_99", 359, "A", 6.831, "line 2"),
    ],
)
def test_a_few_values_off_the_scale_are_gaps_named_by_line(name, ratings, product, mean, lines):
    study = palate.read_study(DEFAULTS / f"{name}.csv")
    assert study.counts()["ratings"] == ratings and means(study)[product] == pytest.approx(mean, abs=1e-3)
    assert lines in study.warnings[0]


@pytest.mark.parametrize(
    ("heading", "code"),
    [
        *(("liking", code) for code in (-1, -9, -99, 11, 55, 88, 98, 999)),
        *(("Gefallen (1 bis 9)", code) for code in (-1, 0, 98)),
        ("Liking (1 = dislike, 9 = like, 99 = not tasted)", 99),
        ("Note (0 = non goûté, 1 = mauvais, 9 = excellent)", 0),
    ],
)
@pytest.mark.long(but=["liking--99", "Gefallen (1 bis 9)-0", "liking-88"])
def test_any_code_is_a_gap_if_rare_and_a_question_if_common(heading, code):
    for count in (3, 40):
        table = with_code(CLEAN, "liking", code, count)
        truth = table[table["liking"] != code].groupby("product")["liking"].mean().to_dict()
        table = table.rename(columns={"liking": heading})
        unasked = count == 3 or f"{code} = " in heading
        assert means(read(table).require() if unasked else answered(table, "Yes")) == pytest.approx(truth)
    assert unasked or answered(table, "No").counts()["ratings"] == 360


@pytest.mark.parametrize("turned", [False, True])
def test_a_code_in_a_matrix(turned):
    wide = with_code(CLEAN, "liking", 99, 5).pivot(index="consumer", columns="product", values="liking")
    wide = wide.rename(index="Judge {}".format)
    assert palate.read_study(saved(wide.T if turned else wide, index=True)).counts()["ratings"] == 355


@pytest.mark.parametrize(
    ("ratings", "code", "count"),
    [
        (CLEAN["liking"], 0, 15),
        (CLEAN["liking"].clip(2, 8) - 1, 9, 5),
        (CLEAN["liking"] * 8 + CLEAN.index % 7, 99, 12),
    ],
)
def test_a_score_that_looks_like_a_code_is_a_question(ratings, code, count):
    table = with_code(CLEAN.assign(liking=ratings), "liking", code, count)
    assert answered(table, "Yes").counts()["ratings"] == 360 - count
    assert answered(table, "No").counts()["ratings"] == 360


def test_widening_a_stated_scale_still_leaves_a_code_out():
    table = with_code(CLEAN, "liking", 10, 30).rename(columns={"liking": "Liking (1-9)"})
    table.iloc[1, 2] = 99
    study = answered(table, "No, the scale is 1 to 10")
    assert study.counts()["ratings"] == 359 and study.scales == {"Liking (1-9)": (1, 10)}


def test_sittings_on_another_scale_are_never_taken_for_typos():
    def rescaled(people):
        longer = CLEAN["liking"] * 9 + CLEAN.index % 5
        return CLEAN.assign(liking=CLEAN["liking"].mask(CLEAN["consumer"] <= people, longer))

    assert answered(rescaled(2), "No").counts()["ratings"] == 360
    for people in (15, 30):  # enough for the estimate of liking to bring them to one scale
        study = read(rescaled(people)).require()
        assert study.counts()["ratings"] == 360 and "different scales" in study.warnings[0]


def test_honest_ratings_are_never_dropped_and_hardly_ever_questioned():
    rng, asked, trials = np.random.default_rng(0), 0, 800
    for _ in range(trials):
        low, high = SCALES[rng.integers(len(SCALES))]
        felt = rng.normal(rng.uniform(0.35, 0.8), rng.uniform(0.12, 0.28), rng.choice([12, 32, 100, 1000]))
        felt[0] = rng.choice([felt[0], 0, 1], p=[0.8, 0.15, 0.05])  # a rare true extreme
        values = np.round(low + (high - low) * felt.clip(0, 1), int(high > 10 and rng.random() < 0.5))
        asked += doubtful(values).any()
        assert not off_scale(values).any() or low < 0 or high in (15, 20), (low, high, np.unique(values))
        asked += off_scale(values).any()
    assert asked < 0.01 * trials


@pytest.mark.parametrize("code", [9, 8, 0, -1, 99])
@pytest.mark.parametrize("heading", ["Sweetness JAR", "Sweetness JAR (1-5)"])
def test_a_code_never_moves_just_right(code, heading):
    table = JAR.rename(columns={"Sweetness JAR": heading})
    few, many = with_code(table, heading, code, 6), with_code(table, heading, code, 60)
    for typed, study in ((few, read(few).require()), (many, answered(many, "Yes"))):
        assert study.ratings[heading].equals((typed[heading] - 3.0).mask(typed[heading] == code))
        assert study.ratings["liking"].equals(JAR["liking"].astype(float))


def test_a_sixth_box_beside_five_is_a_question_whose_answer_spares_the_liking():
    study = answered(with_code(JAR, "Sweetness JAR", 6, 12), "Yes")
    assert study.ratings["Sweetness JAR"].abs().max() == 2 and study.counts()["ratings"] == 360


@pytest.mark.parametrize("ends", [(1, 3), (1, 5), (1, 7), (1, 9), (0, 4), (0, 10), (-2, 2), (-4, 4)])
def test_honest_just_about_right_answers_stay(ends):
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(100):
        felt = rng.normal(rng.uniform(0.42, 0.58), rng.uniform(0.15, 0.25), 200).clip(0, 1)
        values = np.round(ends[0] + felt * (ends[1] - ends[0]))
        alarms += (off_jar_scale(values) | doubtful_jar(values)).any()
    assert alarms <= (5 if ends == (1, 7) else 3)  # seven boxes whose last went unused are asked about


def test_a_code_among_ticks_is_no_tick():
    table = with_code(CLEAN.assign(fruity=CLEAN.index % 2), "fruity", 99, 4)
    ticks = read(table, cata_column="fruity").require().ratings["fruity"]
    assert ticks.equals(table["fruity"].mask(table["fruity"] == 99).astype(float))


@pytest.fixture
def experts():
    rng = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([["E1", "E2", "E3", "E4"], list("ABCDEF")], names=["expert", "product"])
    traits = {"sweet": rng.uniform(2, 9, 24), "musty": [8.5, *rng.uniform(0, 0.5, 23)]}
    return pd.DataFrame(traits | {"seconds": rng.uniform(30, 90, 24)}, keys).round(1).reset_index()


@pytest.mark.parametrize("code", [-1, 99, 999])
def test_experts_lose_a_code_but_keep_a_rare_high_score_and_a_trait_on_its_own_scale(experts, code):
    truth = experts.assign(sweet=experts["sweet"].mask(experts.index == 0))
    study = read(CLEAN, with_code(experts, "sweet", code, 1)).require()
    assert study.experts[study.traits].equals(truth[study.traits]) and "line 2" in study.warnings[0]
    assert answered(CLEAN, "Yes", with_code(experts, "sweet", code, 8)).experts["sweet"].count() == 16


def test_the_order_of_serving_is_no_trait(experts):
    assert "Rank" not in read(CLEAN, experts.assign(Rank=experts.index % 6 + 1)).require().traits


def test_two_expert_codes_are_not_pooled_unasked(experts):
    coded = experts.assign(product=experts["product"].replace({"A": "x", "B": "y"}))
    pairs = {"map_product": {"x": "A", "y": "A"}}
    own = experts.groupby("product")["sweet"].mean()
    assert answered(CLEAN, 'Only "y"', coded, **pairs).description.loc["A", "sweet"] == own["B"]
    pooled = answered(CLEAN, "One product", coded, **pairs).description.loc["A", "sweet"]
    assert pooled == pytest.approx(own[["A", "B"]].mean())


@pytest.mark.parametrize("heading", ["liking", "Score", "Agrado", "Q7"])
@pytest.mark.parametrize("beside", [False, True])
def test_ranks_need_their_direction(heading, beside):
    table = pd.read_csv(DEFAULTS / "ranks_called_liking.csv").rename(columns={"liking": heading})
    table = table.assign(**{"Flavour liking": CLEAN["liking"]}) if beside else table
    for label, winner in (("1 is best", "A"), ("The highest", "F")):
        study = answered(table, label, aspect=heading, confirm="opposed")
        assert pd.Series(means(study)).idxmax() == winner
        assert not beside or study.ratings["Flavour liking"].tolist() == CLEAN["liking"][:240].tolist()


@pytest.mark.parametrize(
    "table",
    [
        TWO_PANELS,
        TWO_PANELS.sort_values(["consumer", "product"], kind="stable"),
        TWO_PANELS[np.random.default_rng(0).random(480) < 0.9],
        TWO_PANELS.assign(panel=TWO_PANELS.index // 240)
        .pivot(index=["panel", "consumer"], columns="product", values="liking")
        .reset_index()
        .drop(columns="panel"),
        TWO_PANELS.assign(
            session=TWO_PANELS.index // 240, Sexo=np.array(["F", "M"])[TWO_PANELS.index // 6 % 3 % 2]
        ),
    ],
)
def test_two_panels_numbered_from_one_are_a_question(table):
    assert answered(table, "The same").counts()["consumers"] == 40
    apart = answered(table, "Other").ratings
    second = TWO_PANELS[240:].assign(consumer=lambda t: t["consumer"].astype(str) + " (2)")
    assert apart["consumer"].nunique() == 80
    assert len(apart.merge(second.astype({"liking": float}))) == apart["consumer"].str.endswith("(2)").sum()


def test_an_unknown_column_that_parts_the_repeats_is_a_question():
    table = TWO_PANELS.assign(Hall=TWO_PANELS.index // 240 + 1)
    assert answered(table, "It is part of the consumer").counts()["consumers"] == 80
    assert answered(table, "It is the session").counts()["consumers"] == 40


def test_replicates_and_copies_are_not_other_people():
    replicated = TWO_PANELS.assign(session=TWO_PANELS.index // 240, sex=TWO_PANELS["consumer"] % 2)
    assert not read(replicated).questions
    assert read(pd.concat([CLEAN, CLEAN])).require().counts() == read(CLEAN).require().counts()


def test_the_scale_is_asked_where_the_top_boxes_rest_on_a_guess():
    table = pd.read_csv(DEFAULTS / "nine_point_max7.csv")
    (question,) = read(table).questions
    assert "6 and 7" in question.text and not question.blocking
    assert read(table, **question.choices[0].options).study.scales == {"liking": (1, 9)}
    assert not read(CLEAN).questions and not read(CLEAN.assign(liking=CLEAN["liking"].clip(1, 7))).questions


def inspected(capsys, *words):
    status = main(["inspect", *map(str, words), "--json"])
    return status, json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (DEFAULTS / "ranks_called_liking.csv", 2),
        (DEFAULTS / "duplicates_two_panels.csv", 2),
        (DEFAULTS / "nine_point_max7.csv", 0),
        (DEFAULTS.with_name("inputs") / "tied_ranks_wide.csv", 0),
    ],
)
def test_the_flags_of_each_choice_settle_its_question(capsys, path, status):
    found, printed = inspected(capsys, path)
    (question,) = printed["questions"]
    assert found == status and len(question["choices"]) > 1
    for choice in question["choices"]:
        found, printed = inspected(capsys, path, *choice["flags"])
        assert (found, printed["questions"]) == (0, []), choice


def test_a_refusal_with_a_remedy_is_a_question(capsys):
    status, printed = inspected(capsys, DEFAULTS.with_name("inputs") / "text_in_rating.csv")
    assert status == 2 and printed["questions"][0]["choices"][0]["flags"] == ["--missing", "spilled"]


def test_a_blocking_question_stops_analyze(capsys, tmp_path):
    assert main(["analyze", str(DEFAULTS / "ranks_called_liking.csv"), "--out", str(tmp_path / "out")]) == 2
    assert "--best low" in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_build_study_keeps_values_off_a_stated_scale_out():
    study = palate.build_study(with_code(CLEAN, "liking", 99, 3), scales={"liking": (1, 9)})
    assert study.counts()["ratings"] == 357 and '"99"' in study.warnings[0]
    with pytest.raises(palate.InputError, match="in 40 ratings"):
        palate.build_study(with_code(CLEAN, "liking", 99, 40), scales={"liking": (1, 9)})
