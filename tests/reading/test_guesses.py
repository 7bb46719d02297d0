import io
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import palate
from palate import limits
from palate.cli import parser
from palate.commands.study_options import command_for, reading_from
from palate.insights.cautions import reading_warnings
from palate.kinds.reader import interpret
from palate.reading.corrections import CONTROLS, OPTIONS, Corrections, quoted
from palate.reading.files.grid import Source
from tests.reading.exports import rows_of, text, workbook

SCORES = np.random.default_rng(1).integers(1, 10, (10, 4))
RATINGS = pd.DataFrame(
    [(f"{who + 1:03}", f"P{what + 1:02}", score) for (who, what), score in np.ndenumerate(SCORES)],
    columns=["consumer", "product", "liking"],
)
PRODUCTS = pd.DataFrame(
    {"product": ["P01", "P02", "P03", "P04"], "fat": [1.5, 2.5, 4.0, 3.0], "recipe": list("abab")}
)
MEANS = RATINGS.groupby("product")["liking"].mean().to_dict()


def saved(table, name="panel.csv", **options):
    return Source(name, table.to_csv(**{"index": False} | options).encode())


def means(ratings, **options):
    return palate.read_study(saved(ratings), **options).summary()["product_means"]


def asked(reading):
    return [note for note in reading.notes if note.kind == "question"]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_one_workbook_holds_all_four_tables(kind):
    experts = pd.DataFrame(
        [(e, p, 3 + len(e) + i) for e in ("E1", "E22") for i, p in enumerate(PRODUCTS["product"])],
        columns=["Juge", "Produit", "Sucré"],
    )
    people = pd.DataFrame(
        {"Panelist": RATINGS["consumer"].unique(), "Age": range(20, 30), "Email": "a@example.org"}
    )
    sheets = {
        "Read me": [["Spring test"]],
        "Sheet2": rows_of(PRODUCTS),
        "Profil": rows_of(experts),
        "Data": rows_of(RATINGS),
        "Who": rows_of(people),
    }
    study = palate.read_study(workbook(sheets, kind))
    assert study.summary()["product_means"] == pytest.approx(MEANS)
    assert study.description.loc["P03"].to_dict() == {"fat": 4, "recipe": "a", "Sucré": 7.5}
    assert study.consumers.to_dict("list") == {"Age": list(range(20, 30))}


def test_sheets_named_as_sessions_are_sessions():
    halves = {
        f"Day {day + 1}": rows_of(RATINGS[RATINGS["product"].gt("P02") == bool(day)]) for day in range(2)
    }
    assert palate.read_study(workbook(halves)).counts() | {"judgments": 0} == {
        "consumers": 10,
        "products": 4,
        "sessions": 2,
        "ratings": 40,
        "judgments": 0,
    }


def test_products_may_stand_in_columns_or_beside_the_ratings():
    turned = saved(PRODUCTS.set_index("product").T, index=True, sep=";")
    for study in (
        palate.read_study(saved(RATINGS), turned),
        palate.read_study(saved(RATINGS.merge(PRODUCTS))),
    ):
        assert study.products.to_dict("list") == PRODUCTS.drop(columns="product").to_dict("list")


def test_ids_that_do_not_match_are_shown_with_pairs_to_confirm():
    sources = {"ratings": saved(RATINGS), "products": saved(PRODUCTS.assign(product=[1, 2, 3, 4]))}
    refused = interpret(sources)
    assert refused.study is None and '"1" with "P01"' in refused.refusal.text
    assert (
        interpret(sources, Corrections.of(**refused.refusal.remedies[0].options)).study.products.loc[
            "P03", "fat"
        ]
        == 4
    )
    mapped = Corrections.of(map_product={"1": "P04", "2": "P03", "3": "P02", "4": "P01"})
    assert interpret(sources, mapped).study.products.loc["P03", "fat"] == 2.5


def test_a_reversed_scale_is_turned_round_where_the_file_or_the_user_says_so():
    backwards = RATINGS.assign(liking=10 - RATINGS["liking"])
    assert means(backwards.rename(columns={"liking": "Liking (1 = like extremely)"})) == pytest.approx(MEANS)
    assert means(backwards, best="low") == pytest.approx(MEANS)


def test_two_columns_make_up_the_product():
    parts = RATINGS.assign(
        product=np.tile(["Dry", "Dry", "Sweet", "Sweet"], 10), Temperature=np.tile(["Cold", "Warm"], 20)
    )
    reading = interpret({"ratings": saved(parts)})
    assert reading.study.summary()["product_means"]["Sweet Cold"] == MEANS["P03"] and len(asked(reading)) == 1


def test_duplicates_are_named_by_line_and_the_choice_is_obeyed():
    twice = pd.concat([RATINGS, RATINGS.head(1).assign(liking=SCORES[0, 0] + 1)])
    assert "lines 2 and 42" in asked(interpret({"ratings": saved(twice)}))[0].text
    assert means(twice, duplicates="first") == pytest.approx(MEANS)
    assert means(twice, duplicates="last")["P01"] == pytest.approx(MEANS["P01"] + 0.1)


def test_a_square_table_without_clues_is_a_question():
    reading = interpret({"ratings": text([",a,b,c", "x,5,3,8", "y,2,7,7", "z,9,1,4"])})
    (question,) = asked(reading)
    other = interpret(
        {"ratings": text([",a,b,c", "x,5,3,8", "y,2,7,7", "z,9,1,4"])},
        Corrections.of(**question.remedies[0].options),
    )
    assert list(reading.study.products.index) == list(other.study.consumers.index)


def test_just_about_right_and_ticks_are_kept_apart_from_liking():
    more = RATINGS.assign(
        **{"Sweetness JAR": np.tile([1, 3, 3, 5], 10), "Creamy": np.tile(["x", "", "", "x", ""], 8)}
    )
    study = palate.read_study(saved(more[["consumer", "product", "Sweetness JAR", "Creamy", "liking"]]))
    assert (study.aspects, study.jar, study.cata) == (("liking",), ("Sweetness JAR",), ("Creamy",))
    assert study.ratings["Sweetness JAR"][:4].tolist() == [-2, 0, 0, 2]


def test_zero_bytes_in_a_text_file_change_nothing():
    padded = Source("panel.csv", saved(RATINGS).data + bytes(5))
    assert palate.read_study(padded).summary()["product_means"] == pytest.approx(MEANS)


def test_the_command_shown_repeats_the_import(tmp_path):
    path = tmp_path / "my panel.csv"
    RATINGS.rename(columns={"liking": "it's = odd"}).to_csv(path, index=False)
    corrections = Corrections.of(
        role={"it's = odd": "rating"}, missing=["-1", "9"], best="low", skip_line=[3]
    )
    again = reading_from(
        parser().parse_args(shlex.split(command_for({"ratings": str(path)}, corrections))[1:])
    )
    assert again.corrections == corrections
    assert again.study.ratings.equals(palate.read_study(path, corrections=corrections).ratings)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_a_table_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(palate.InputError, match="limit is 2"):
        palate.read_study(saved(RATINGS))


def with_sheet(path, chunks):
    """A workbook whose sheet is these bytes."""
    with (
        zipfile.ZipFile(io.BytesIO(workbook({"a": [[1]]}).data)) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            with new.open(name, "w") as member:
                member.writelines(chunks if name.endswith("sheet1.xml") else [old.read(name)])
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.long
def test_small_files_that_stand_for_vast_tables_are_refused_under_a_cap(tmp_path):
    corners = (
        b'<worksheet><sheetData><row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c'
        b' r="XFD1048576"><v>1</v></c></row></sheetData></worksheet>'
    )
    (tmp_path / "ragged.csv").write_text("a," * 20_000 + "\n" + "1,2\n" * 200_000)
    (tmp_path / "products.csv").write_text(
        "consumer,product,liking\n" + "".join(f"C{n % 9},P{n},{n % 7}\n" for n in range(2001))
    )
    vast = [
        with_sheet(tmp_path / "corners.xlsx", [corners]),
        with_sheet(tmp_path / "swells.xlsx", [b" " * 2**20] * 420),
    ]
    for path in (*vast, tmp_path / "ragged.csv", tmp_path / "products.csv"):
        command = [
            "prlimit",
            f"--as={2**31}",
            "--cpu=60",
            sys.executable,
            "-m",
            "palate.cli",
            "inspect",
            path,
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (
            done.returncode == 2
            and path.name in done.stderr
            and "000" in done.stderr.replace("419,430,400", "000")
        ), done.stderr


def test_wide_digits_a_closing_rule_and_a_recipe_for_each_product():
    table = PRODUCTS.assign(recipe=list("abcd"), fat=["１．５", "2.5", "4", "3"])
    study = palate.read_study(saved(RATINGS), text([table.to_csv(index=False), "-----"]))
    assert study.products.to_dict("list") == {"fat": [1.5, 2.5, 4, 3], "recipe": list("abcd")}


def test_a_matrix_may_name_its_rows_at_the_right():
    wide = RATINGS.pivot(index="product", columns="consumer", values="liking").add_prefix("Judge ")
    assert means(wide.assign(**{"": wide.index})) == pytest.approx(MEANS)


@pytest.mark.parametrize("heading", ["session", "Session", "SESSION "])
def test_the_case_of_a_heading_changes_nothing(heading):
    reading = interpret({"ratings": saved(RATINGS.assign(**{heading: np.tile([1, 2, 3, 4], 10)}))})
    assert reading.study.counts()["judgments"] == 0
    across = interpret(
        {"ratings": saved(RATINGS.assign(**{heading: np.tile([1, 2, 3, 4], 10)}))},
        Corrections.of(**asked(reading)[0].remedies[0].options),
    )
    assert across.study.counts() == palate.read_study(saved(RATINGS)).counts()


@pytest.mark.parametrize(
    ("levels", "merged"),
    [
        ("F,female,M,male,female", {"female", "male"}),
        ("Woman,Female,Man,Female,Man", {"Female", "Man"}),
        ("M,Mujer,H,Hombre,Mujer", {"Mujer", "Hombre"}),
        ("N,North,S,South,North", {"North", "South"}),
        ("Y,yes,N,no,no", {"yes", "no"}),
        ("non-user,non user,non user,user,user", {"non user", "user"}),
        ("S,South,Suburb,North,North", None),
        ("No,None,Not sure,A,AB", None),
    ],
)
def test_levels_that_may_be_one_are_offered_for_merging(levels, merged):
    people = pd.DataFrame({"consumer": RATINGS["consumer"].unique(), "Kind": levels.split(",") * 2})
    sources = {"ratings": saved(RATINGS), "consumers": saved(people)}
    reading = interpret(sources)
    assert set(reading.study.consumers["Kind"]) == set(levels.split(",")) and len(asked(reading)) == bool(
        merged
    )
    if merged:
        reading = interpret(sources, Corrections.of(**asked(reading)[0].remedies[0].options))
        assert set(reading.study.consumers["Kind"]) == merged and not asked(reading)


@pytest.mark.parametrize("twin", ["Ｐ０１", "Р01", "p 01"])
def test_look_alike_spellings_are_merged_with_a_warning(twin):
    study = palate.read_study(saved(RATINGS.assign(product=[twin, *RATINGS["product"][1:]])))
    assert study.summary()["product_means"] == pytest.approx(MEANS) and "merged" in study.warnings[0]


@pytest.mark.parametrize("column", ["product", "liking"])
def test_an_empty_column_is_called_empty(column):
    with pytest.raises(palate.InputError, match=f'"{column}" is empty'):
        palate.read_study(saved(RATINGS.assign(**{column: ""})))
    with pytest.raises(palate.InputError, match='"product" is empty'):
        palate.read_study(saved(RATINGS), saved(PRODUCTS.assign(product="")))


def test_one_pair_can_be_changed_or_undone_among_accepted_ones():
    def fat(products, **pairs):
        study = palate.read_study(saved(RATINGS), saved(products), pairs="accept", map_product=pairs)
        return study.products.loc[list(MEANS), "fat"].fillna(0).tolist()

    numbered = PRODUCTS.assign(product=[1, 2, 3, 4])
    assert fat(numbered, **{"1": "P02"}) == [0, 1.5, 4, 3] and fat(numbered, **{"1": ""}) == [0, 2.5, 4, 3]
    assert fat(PRODUCTS, P02="P01") == [2.5, 0, 4, 3]


def test_flags_stand_only_where_a_report_drops_them():
    ratings = RATINGS.rename(columns={"liking": "Liking (a)"}).assign(**{"Q2 (b)": RATINGS["liking"] * 17})
    reading = interpret(
        {"ratings": saved(ratings), "products": saved(PRODUCTS.assign(product=["P01", 2, 3, 4]))}
    )
    assert len(asked(reading)) == 2 and all("--" in warning for warning in reading.study.warnings[:2])
    assert "--" not in " ".join([*reading_warnings(reading.study), *(note.on_page for note in reading.notes)])


def test_every_correction_has_a_control_that_the_manual_names():
    manual = (Path(__file__).parents[2] / "docs" / "data.md").read_text()
    assert set(CONTROLS) == {option.name for _, option in OPTIONS.values()}
    assert not [label for label in CONTROLS.values() if label not in manual]


@pytest.mark.parametrize(
    ("word", "both"),
    [
        ("a.csv", "a.csv"),
        (",", "','"),
        ("@x", "'@x'"),
        ("5% $", "'5% $'"),
        ("it's", '"it\'s"'),
        ("l’eau", '"l’eau"'),
    ],
)
def test_an_argument_is_quoted_alike_for_powershell_and_posix(word, both):
    assert quoted(word, True) == quoted(word, False) == both and shlex.split(both) == [word]


def test_where_the_shells_differ_each_has_its_own_form():
    assert quoted("it's $5", True) == "'it''s $5'" and shlex.split(quoted("it's $5", False)) == ["it's $5"]
    assert quoted('6" pie', True) == r"""'6\" pie'"""


@pytest.mark.parametrize("units", [",%,kcal,", "Unit,g/100 g,per serving,", ",-,kJ,"])
def test_a_row_of_units_leaves_the_headings_as_they_are(units):
    rows = [f"{product},{n},{300 + n},{'xy'[n % 2]}" for n, product in enumerate(MEANS)]
    study = palate.read_study(saved(RATINGS), text(["product,fat,energy,kind", units, *rows]))
    assert list(study.products) == ["fat", "energy", "kind"] and study.products["energy"].max() == 303


@pytest.mark.parametrize("row", ['{},"2{},500"', "{};2{}.500"])
def test_thousands_among_the_demographics_are_a_question(row):
    rows = [row.format(who, n) for n, who in enumerate(RATINGS["consumer"].unique())]
    sources = {"ratings": saved(RATINGS), "consumers": text([f"consumer{row[2]}income", *rows])}
    (question,) = asked(interpret(sources))
    incomes = {
        str(interpret(sources, Corrections.of(**remedy.options)).study.consumers["income"].max())
        for remedy in question.remedies
    }
    assert incomes == {"29.5", "29500.0"}


def test_a_slip_among_the_experts_products_is_a_question():
    rows = [f"E{n},{product},{n + 1}" for n in range(6) for product in MEANS]
    experts = text(["expert,product,sweet", rows[0].replace("P01", "P01."), *rows[1:]])
    sources = {"ratings": saved(RATINGS), "experts": experts}
    (question,) = asked(interpret(sources))
    mended = interpret(sources, Corrections.of(**question.remedies[0].options))
    assert mended.study.experts["product"].value_counts().to_dict() == dict.fromkeys(MEANS, 6)
    assert not asked(mended)
