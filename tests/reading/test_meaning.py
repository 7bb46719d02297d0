"""What each number means: made-up files as people bring them, run through the commands."""

import io
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pptx import Presentation

import palate
from palate.cli import main
from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reading.table.value_labels import labelled
from tests.reading.exports import rows_of, workbook

MEANING = Path(__file__).with_name("meaning")
NINE = [
    *("Dislike extremely", "Dislike very much", "Dislike moderately", "Dislike slightly"),
    *("Neither like nor dislike", "Like slightly", "Like moderately", "Like very much", "Like extremely"),
]


class Commands:
    def __init__(self, folder, capsys):
        self.out, self.capsys = folder / "out", capsys

    def __call__(self, *words, code=0):
        words = [str(MEANING / w) if (MEANING / str(w)).is_file() else str(w) for w in words]
        result = main(words)
        self.printed, self.errors = self.capsys.readouterr()
        assert result == code, self.errors
        return json.loads(self.printed) if "--json" in words and self.printed else None

    def inspect(self, *words, code=0):
        return self("inspect", *words, "--json", code=code)

    def analyze(self, *words, command="analyze"):
        self(command, *words, "--out", self.out)
        return json.loads((self.out / "summary.json").read_text())

    def table(self, name):
        return pd.read_csv(self.out / f"{name}.csv")

    def choice(self, label, *words):
        """The flags of that choice, in the one question that blocks the reading."""
        [question] = [each for each in self.inspect(*words, code=2)["questions"] if each["blocking"]]
        return next(each["flags"] for each in question["choices"] if label in each["label"])


@pytest.fixture
def run(tmp_path, capsys):
    return Commands(tmp_path, capsys)


def csv(table, name="table.csv"):
    return Source(name, table.to_csv(index=False).encode())


def panel(people=40, seed=0, means=(7, 5.5, 4)):
    rng = np.random.default_rng(seed)
    table = pd.MultiIndex.from_product([range(1, people + 1), ["Oat", "Rye", "Spelt"]]).to_frame(
        False, ["consumer", "product"]
    )
    return table.assign(liking=(np.tile(means, people) + rng.normal(0, 1.2, len(table))).round().clip(1, 9))


def slides(path):
    shapes = [shape for slide in Presentation(path).slides for shape in slide.shapes]
    cells = [cell.text for shape in shapes if shape.has_table for cell in shape.table.iter_cells()]
    return " ".join([*cells, *(shape.text for shape in shapes if shape.has_text_frame)])


@pytest.mark.parametrize(
    ("words", "means", "best"),
    [
        ("sav_like_first.sav", [6.9, 5.5, 3.8], "low"),
        ("coded_like_first.csv --codebook codebook_like_first.csv", [6.2, 5.45, 3.45], "low"),
        ("coded.csv --codebook codebook_with_scale.csv", [6.2, 5.45, 3.45], "high"),
        ("sav_choice_ids.sav", [6.95, 4.6, 2.35], "high"),
        ("sav_dont_know.sav", [3.85, 2.7, 2.38], "high"),
        ("sav_dot_labels.sav", [8.05, 4.95, 2.45], "high"),
    ],
)
def test_labels_state_the_scale_and_its_direction(run, words, means, best):
    found = run.inspect(*words.split())
    assert found["product_means"] == pytest.approx(
        dict(zip(["Oat", "Rye", "Spelt"], means, strict=True)), abs=0.006
    )
    entry = found["questionnaire"][0]
    assert (entry["measure"], entry["best"], entry["known_by"], found["questions"]) == (
        "liking",
        best,
        "labels",
        [],
    )
    assert entry["scale"] == ([1, 5] if "dont_know" in words else [1, 9])


def test_the_users_word_beats_labels_which_beat_a_heading(run, tmp_path):
    typed = run.inspect("sav_like_first.sav", "--best", "high")
    assert (
        typed["product_means"]["Oat"] == pytest.approx(3.1)
        and typed["questionnaire"][0]["known_by"] == "user"
    )
    pyreadstat.write_sav(
        panel(), path := tmp_path / "t.sav", column_labels={"liking": "Liking (1 = best)"},
        variable_value_labels={"liking": dict(enumerate(NINE, 1))},
    )  # fmt: skip
    assert run.inspect(path)["product_means"]["Oat"] > 6


@pytest.mark.parametrize(
    ("labels", "kind", "scale", "gaps"),
    [
        ({1: "Love it", 7: "Hate it"}, "reversed", (1, 7), ()),
        ({0: "Not at all likely", 10: "Extremely likely", 99: "Refused"}, "liking", (0, 10), ("99",)),
        ({1: "1 - Excellent", 2: "2", 3: "3", 4: "4", 5: "5 - Poor", 8: "Can't say"}, "reversed", (1, 5), ("8",)),
        (dict(enumerate(NINE, 11)), "liking", (1, 9), ()),
        (dict(enumerate(NINE, -4)), "liking", (-4, 4), ()),
        ({1: "Me gusta", 2: "Ni me gusta ni me disgusta", 3: "Me disgusta"}, "reversed", (1, 3), ()),
        ({1: "Too weak", 2: "Just right", 3: "Too strong", 9: "No answer"}, "jar", (-1, 1), ("9",)),
        ({1: "North", 2: "South", 3: "Best Western"}, "", (1, 3), ()),
    ],
)  # fmt: skip
def test_value_labels_give_the_order_the_ends_and_the_gaps(labels, kind, scale, gaps):
    found = labelled({str(code): text for code, text in labels.items()})
    assert (found.kind, found.scale, found.gaps) == (kind, scale, gaps)


def test_labels_that_cannot_be_read_are_shown_in_a_question(run, tmp_path):
    labels = {"liking": {1: "Erinomainen", 9: "Kamala"}}
    pyreadstat.write_sav(panel(), path := tmp_path / "t.sav", variable_value_labels=labels)
    assert run.inspect(path, *run.choice("1 is best", path))["product_means"]["Oat"] < 4


def test_labelled_answers_beside_the_liking(run):
    run.analyze("sav_jar_too_much_first.sav")
    shares = run.table("penalties").query("product == 'all'").set_index("side")["share"]
    assert shares.round().to_dict() == {"too much": 43, "too little": 10}
    run.analyze("pi.sav")
    first = run.table("topline").query("question == 'Purchase intent'").iloc[0]
    assert (first["product"], round(first["top_two_boxes"])) == ("Alpha", 73)
    run.analyze("sav_nine_labels_low_scores.sav")
    assert not run.table("league")["top_two_boxes"].any()
    study = palate.read_study(MEANING / "sav_cata_only_one_labelled.sav")
    assert study.ratings[list(study.cata)].mean().round(2).to_dict() == {
        "Crisp": 0.77,
        "Sour": 0.3,
        "Nutty": 0.68,
    }
    means = run.inspect("sav_same_label_twice.sav")["product_means"]
    assert [means["Prototype (1)"], means["Prototype (3)"]] == pytest.approx([7.65, 3.65])


def test_a_codebook_may_be_two_sheets_of_another_table():
    people = palate.read_study(
        MEANING / "base.csv", consumers=MEANING / "consumers_with_two_key_sheets.xlsx"
    ).consumers
    assert (set(people["Region"]), set(people["Buys weekly"])) == ({"Coast", "Hills", "City"}, {"Yes", "No"})


def weighted_means(study):
    rows = study.ratings.assign(weight=study.ratings["consumer"].map(study.weight))
    return [np.average(own[study.aspect()], weights=own["weight"]) for _, own in rows.groupby("product")]


def test_weights_are_found_by_label_name_or_the_files_own_weight_by(run, tmp_path):
    for options in ({}, {"weight": "weight"}):
        study = palate.read_study(MEANING / "sav_weight_with_label.sav", **options)
        assert weighted_means(study) == pytest.approx([6.23, 7.18, 3.7], abs=0.006)
    table = panel().assign(note="x" * 20, v9=lambda rows: 1 + rows["consumer"] % 3)
    pyreadstat.write_sav(table, path := tmp_path / "t.sav")
    assert run.inspect(path)["weight"] is None
    data = bytearray(path.read_bytes())
    struct.pack_into("<i", data, 76, 7)  # after three variables of one slot, and a text of three
    assert palate.read_study(Source("t.sav", bytes(data))).weights.columns[0] == "v9"


def test_doubtful_weights_are_asked_about(run):
    assert run.choice('by "weight"', "population_weights.csv") == ["--weight", "weight"]
    study = palate.read_study(MEANING / "population_weights.csv", weight="weight")
    assert weighted_means(study) == pytest.approx([5.91, 6.75, 4.55], abs=0.006)
    for label, weight in (("Final weight", "Final weight"), ("Do not", None)):
        assert run.inspect("wt_two.csv", *run.choice(label, "wt_two.csv"))["weight"] == weight
    bodies = panel().assign(Weight=lambda rows: 55 + rows["consumer"])
    assert palate.read_study(csv(bodies)).weights is None


def test_spss_takes_its_encoding_and_any_date(tmp_path):
    table = panel().replace({"Oat": "Crème"}).assign(Date=1e15)
    pyreadstat.write_sav(table, path := tmp_path / "t.sav", variable_format={"Date": "DATE11"})
    assert "Crème" in palate.read_study(path).products.index
    assert "CrÃ¨me" in palate.read_study(path, encoding="cp1252").products.index


def test_ticks_alone_are_described_and_name_no_winner(run, tmp_path):
    summary = run.analyze("cata_without_liking.csv")
    assert summary["kind"] == "cata" and [each["topic"] for each in summary["answers"]] == [
        "differences",
        "marks",
    ]
    ticks = (
        pd.read_csv(MEANING / "cata_without_liking.csv").drop(columns="Consumer").groupby("Product").mean()
    )
    assert run.table("cata").pivot(index="product", columns="term", values="share")[
        ticks.columns
    ].to_numpy() == pytest.approx(100 * ticks.to_numpy())
    run("launch", run.out / "study.palate", code=2)
    for form in ("pptx", "html", "xlsx"):
        run("report", run.out / "study.palate", "--out", tmp_path / f"report.{form}")
    assert "Launch" not in slides(tmp_path / "report.pptx")


@pytest.mark.parametrize(
    ("command", "name", "counts"),
    [
        ("analyze", "profile_with_rang.csv", (28, 4, 8)),
        ("profile", "fizz_long.csv", (6, 4, 5)),
        ("profile", "fizz_wide.xlsx", (7, 3, 4)),
    ],
)
def test_a_profile_is_one_at_either_door(run, command, name, counts):
    summary = run.analyze(name, command=command)
    assert (summary["kind"], summary["experts"], summary["products"], summary["attributes"]) == (
        "profile",
        *counts,
    )


@pytest.mark.parametrize("heading", ["Q7", "Sweetness", "Bitterness score", "Happy", "Rank of saltiness"])
def test_a_number_that_is_not_known_to_be_liking_is_asked_about(heading):
    sources = {"ratings": csv(panel().rename(columns={"liking": heading}))}
    [question] = interpret(sources).questions
    assert question.blocking and "liking" in question.text
    kinds = [interpret(sources, Corrections.of(**choice.options)).kind for choice in question.choices]
    assert kinds == ["liking", "profile"]


@pytest.mark.parametrize("top", [5, 9, 10, 100])
def test_a_bare_table_on_a_usual_scale_needs_no_word(top):
    table = panel().assign(liking=lambda rows: (rows["liking"] * top / 9).round())
    for bare in (
        table.pivot(index="consumer", columns="product", values="liking").reset_index(),
        table.rename(columns={"liking": "Score"}),
    ):
        question = palate.read_study(csv(bare)).question()
        assert (question.measure, question.best, question.direction_is_assumed) == ("liking", "high", True)


def test_numbers_that_are_no_liking_never_become_it():
    assert interpret(
        {"ratings": csv(panel().assign(liking=range(1, 121)).rename(columns={"liking": "Line"}))}
    ).refusal
    amounts = (
        panel()
        .assign(liking=lambda rows: rows["liking"] * 4.3)
        .pivot(index="consumer", columns="product", values="liking")
    )
    distances = panel(means=(1.5, 5, 6)).replace({"Oat": "Control"}).rename(columns={"liking": "Score"})
    assert all(
        interpret({"ratings": csv(each)}).questions[0].blocking for each in (amounts.reset_index(), distances)
    )
    study = palate.read_study(csv(panel().assign(hunger=panel(seed=1)["liking"])))
    assert study.aspects == ("liking",) and study.questionnaire.columns("other") == ("hunger",)


def test_an_assumed_direction_is_in_the_methods_and_what_was_left_out_is_named(run, tmp_path):
    panel().assign(Booth=lambda rows: rows.index % 7).to_csv(path := tmp_path / "t.csv", index=False)
    for flags, assumed in (([], True), (["--best", "high"], False)):
        run.analyze(path, *flags)
        run("report", run.out / "study.palate", "--out", deck := tmp_path / "deck.pptx")
        assert ("were assumed to mean liked more" in slides(deck)) == assumed and '"Booth"' in slides(deck)


@pytest.mark.parametrize("aspect", ["Overall liking", "Taste liking", "End liking"])
def test_likings_that_run_against_each_other_are_one_question_on_the_odd_one(aspect):
    liking = panel()["liking"]
    table = (
        panel()
        .drop(columns="liking")
        .assign(
            **{"Overall liking": liking, "Taste liking": (liking + 1).clip(1, 9), "End liking": 10 - liking}
        )
    )
    [question] = interpret({"ratings": csv(table)}, Corrections.of(aspect=aspect)).questions
    assert question.blocking and question.choices[0].options == {"best": {"End liking": "low"}}
    study = palate.read_study(csv(table), aspect=aspect, **question.choices[0].options)
    assert study.ratings["End liking"].equals(study.ratings["Overall liking"])


def test_products_and_questions_that_used_to_vanish(run):
    assert run.inspect("product_called_w.csv")["product_means"]["W"] == pytest.approx(5 - 1.15)
    assert run.inspect("ideal_brand2.csv")["product_means"]["Ideal"] == pytest.approx(6.95)
    assert run.inspect("ideal_brand2.csv", "--ideal", "Ideal")["left_out"][0]["what"] == "Ideal"
    assert len(palate.read_study(MEANING / "ideal_profile.csv").ideals) == 3
    for name in ("jar_flat_column.csv", "one_product_jar_read_as_matrix.csv"):
        found = run.inspect(name)
        assert (found["products"], found["consumers"], len(found["just_about_right"])) == (1, 60, 3)
    found = run.inspect("tricot_with_reasons.csv")
    assert (found["consumers"], found["products"]) == (24, 4)
    assert [each["what"] for each in found["left_out"]] == ["best_reason", "worst_reason"]
    found = run.inspect("five_points_five_products.csv")
    assert not found["questions"] and max(found["product_means"], key=found["product_means"].get) == "B"


def test_a_serving_without_a_row_of_ticks_has_none(run):
    run.analyze("ca_sep.csv", "--cata", "ca_sep_c.csv")
    assert run.table("cata").set_index(["term", "product"])["share"]["Bitter", "Delta"] == pytest.approx(57.5)


def test_one_question_puts_a_labs_own_words_in_order(run):
    [question] = run.inspect("jar_in_own_words.csv")["questions"]
    run.analyze("jar_in_own_words.csv", *question["choices"][0]["flags"])
    shares = run.table("penalties").query("product == 'all'").set_index(["question", "side"])["share"]
    assert shares["Sweet"].to_dict() == pytest.approx({"too much": 35, "too little": 100 * 14 / 60})


def test_a_doubtful_competitor_is_asked_about_and_a_heading_alone_makes_none(run):
    [question] = run.inspect("bbq.csv")["questions"]
    assert run.inspect("bbq.csv", *question["choices"][1]["flags"])["competitors"] == []
    products = pd.DataFrame({"product": ["Oat", "Rye", "Spelt"], "Beats competitor": ["Yes", "No", "No"]})
    assert not palate.read_study(csv(panel()), csv(products)).roles.competitors
    reading = interpret(
        {
            "ratings": csv(panel()),
            "products": csv(products.assign(Type=["Commercial product", "Trial", "Trial"])),
        }
    )
    assert reading.study.roles.competitors == ("Oat",) and "competitor" in reading.questions[0].text


@pytest.mark.parametrize(
    ("name", "products"),
    [
        ("polish_cp1250.csv", {"Masło", "Śmietana", "Żurek"}),
        ("russian_cp1251.csv", {"Йогурт", "Кефир", "Сметана"}),
    ],
)
def test_an_old_encoding_is_found_and_its_names_are_shown(run, name, products):
    found = run.inspect(name)
    assert set(found["product_means"]) == products and "--encoding" in found["warnings"][0]


def test_number_formats_that_cannot_be_read_are_not_passed_over():
    book, spoilt = zipfile.ZipFile(io.BytesIO(workbook({"Data": rows_of(panel())}).data)), io.BytesIO()
    with zipfile.ZipFile(spoilt, "w") as copy:
        for name in book.namelist():
            data = book.read(name)
            copy.writestr(
                name,
                data.replace(b"<cellXfs", b"<numFmts><numFmt/></numFmts><cellXfs")
                if "styles" in name
                else data,
            )
    [question] = interpret({"ratings": Source("t.xlsx", spoilt.getvalue())}).questions
    assert question.blocking and "007" in question.text


@pytest.mark.parametrize(
    ("name", "test", "counts"),
    [
        ("duo_keyXY.csv", "duo-trio", [(18, 36)]),
        ("tri_keyC.csv", "triangle", [(12, 36)]),
        ("afc_key1.csv", "2-afc", [(18, 36)]),
        ("two_comparisons.csv", "triangle", [(18, 24), (7, 24)]),
        ("two_sittings.xlsx", "triangle", [(21, 36)]),
        ("replicates_in_columns.csv", "triangle", [(21, 36)]),
        ("correct_and_total.csv", "triangle", [(37, 48)]),
        ("tri_tally.csv", "triangle", [(25, 36)]),
    ],
)
def test_difference_tests_are_counted_alike_at_every_door(run, name, test, counts):
    for found in (
        run("difference", name, "--test", test, "--json"),
        run.inspect(name, "--test", test),
        run.analyze(name, "--test", test),
    ):
        assert [(each["correct"], each["of"]) for each in found["tests"]] == counts
        assert found.get("correct") == (counts[0][0] if len(counts) == 1 else None)
    run("report", run.out / "study.palate", "--out", run.out / "report.html")


def test_blanks_beside_one_mark_and_a_code_that_was_not_served(run, tmp_path):
    flags = run.choice("empty is wrong", "tri_xblank.csv", "--test", "triangle")
    assert run("difference", "tri_xblank.csv", "--test", "triangle", *flags, "--json")["of"] == 36
    (path := tmp_path / "t.csv").write_text(
        "taster,test,sample 1,sample 2,sample "
        "3,answer,key\n1,triangle,101,202,303,303,303\n2,triangle,404,202,303,101,404\n"
    )
    run("difference", path, code=2)
    assert '"101" on line 3' in run.errors
    run("difference", path, "--skip-line", "3", "--test", "duo-trio", code=2)
    assert "says that this is a triangle" in run.errors


@pytest.mark.parametrize(
    ("words", "mean"), [("pf_two.xlsx --sheet June", 4.65), ("pf_zero.csv --missing 0", 6.71)]
)
def test_a_profile_takes_the_corrections_of_any_main_file(run, words, mean):
    run.analyze(*words.split(), command="profile")
    assert run.table("profile").set_index(["attribute", "product"])["mean"][
        "Sweet", "Alpha"
    ] == pytest.approx(mean, abs=0.05)


@pytest.mark.parametrize(
    "words",
    [
        "inspect base.csv --products-header-line 2",
        "inspect base.csv --map-product a=b",
        "inspect base.csv --label Typo=Name",
        "inspect base.csv --missing typo=0",
        "inspect base.csv --skip-sheet Typo",
        "inspect base.csv --test triangle --kind liking",
        "inspect pf_two.xlsx --encoding cp1252",
        "inspect pf_zero.csv --kind profile --best low",
        "inspect tri_tally.csv --test triangle --weight w",
        "difference --correct 5 --of 9 --test triangle --sheet June",
        "power --difference 1 --spread 2 --missing 0",
    ],
)
def test_a_correction_with_nothing_to_correct_is_an_error(run, words):
    run(*words.split(), code=2)
    assert "does not apply" in run.errors


def test_later_files_are_read_as_the_study_was(run, tmp_path):
    run.analyze("low.csv", "--best", "low")
    study, typed, deck = run.out / "study.palate", tmp_path / "typed.csv", tmp_path / "deck.pptx"
    run("assign", study, "low.csv", "--out", typed)
    assert pd.read_csv(typed)["group"].equals(run.table("groups")["group"])
    run("report", study, "--wave", "low.csv", "--out", deck)
    assert "No significant change in a product's liking" in slides(deck)
    for flags in (["--wave", "five.csv"], ["--best", "low"]):
        run("report", study, *flags, "--out", deck, code=2)


def test_a_wave_on_another_scale_or_in_codes(run, tmp_path):
    run.analyze("wave_coded.csv", "--codebook", "wave_codebook.csv")
    study, deck = run.out / "study.palate", tmp_path / "deck.pptx"
    run("report", study, "--wave", "wave_coded.csv", "--out", deck)
    assert "No significant change in a product's liking" in slides(deck)
    run("report", study, "--wave", "five.csv", "--out", deck, code=2)
    assert "--scale liking=1-5" in run.errors
    run("report", study, "--wave", "five.csv", "--scale", "liking=1-5", "--out", deck)
    assert "fell from 6" not in slides(deck)


@pytest.mark.parametrize(
    "headings", [("GPS_Lat", "GPS_Long"), ("lat", "long"), ("Breitengrad", "Längengrad"), ("a", "b")]
)
def test_coordinates_are_dropped_under_any_heading(headings):
    table = pd.read_csv(MEANING / "gps_GPS_Lat.csv").set_axis(
        ["consumer", "product", "liking", *headings], axis=1
    )
    study = palate.read_study(csv(table.assign(PLZ=1000 + table["consumer"] % 4)))
    assert study.consumers.columns.empty and {each.why for each in study.left_out} == {"it may be personal"}


def test_names_from_a_codebook_are_dropped_and_shared_answers_stay(run):
    run.analyze("pd_cb.csv", "--codebook", "pd_cb_book.csv")
    saved = zipfile.ZipFile(run.out / "study.palate")
    assert not [name for name in saved.namelist() if b"Smithq" in saved.read(name)]
    stages, brands = (
        ["Young Family", "Empty Nester", "Retired Couple"],
        ["Nature Valley", "Kind Bar", "Go Ahead"],
    )
    table = panel().assign(
        Q9=lambda t: np.take(stages, t["consumer"] % 3),
        **{"Brand bought": lambda t: np.take(brands, t["consumer"] % 3)},
    )
    assert list(palate.read_study(csv(table)).consumers.columns) == ["Q9", "Brand bought"]


def test_the_biscuit_project_goes_from_its_workbooks_to_a_deck(run, public_data, tmp_path):
    folder = public_data / "raw" / "biscuit_project"
    words, asked = (
        [folder / "biscuits_consumer_test.xlsx", "--experts", folder / "biscuits_sensory_profile.xlsx"],
        set(),
    )
    questions = run.inspect(*words, code=2)["questions"]
    words += [flag for each in questions if each["blocking"] for flag in each["choices"][0]["flags"]]
    found = run.inspect(*words)
    asked = {each["text"] for each in (*questions, *found["questions"])}
    assert len(asked) <= 4 and found["experts"] == 9 and {"Protein", "Fiber"} <= set(found["factors"])
    assert "Time Consumption" in [each["what"] for each in found["left_out"]] and len(found["aspects"]) == 3
    run.analyze(*words)
    assert set(run.table("topline").groupby("question")["product"].first()[found["aspects"]].astype(str)) == {
        "10"
    }
    run("report", run.out / "study.palate", "--out", deck := tmp_path / "deck.pptx")
    assert "highest on before_hunger" not in slides(deck)
