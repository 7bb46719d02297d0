"""Every sheet, column, line and product of the files is used, or is in `left_out` with its reason."""

import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import palate
from palate.study.questionnaire import Measure
from tests.reading.exports import rows_of, workbook
from tests.reading.test_meaning import csv, panel

EXTRAS = {
    "Comments": lambda rows, rng: [f"tasted a little of {n} things" for n in rng.permutation(len(rows))],
    "Timestamp": lambda rows, rng: pd.date_range("2026-03-01 10:00", periods=len(rows), freq="min").astype(
        str
    ),
    "Email": lambda rows, rng: rows["consumer"].astype(str) + "@example.org",
    "Cluster": lambda rows, rng: rows["consumer"] % 2,
    "Unused": lambda rows, rng: "",
    "Lab": lambda rows, rng: "North wing",
    "Hunger": lambda rows, rng: rng.uniform(0, 100, len(rows)).round(),
    "Age": lambda rows, rng: 20 + rows["consumer"],
    "Sweetness JAR": lambda rows, rng: rng.integers(1, 6, len(rows)),
    "Crunchy": lambda rows, rng: rng.integers(0, 2, len(rows)),
    "Ideal saltiness": lambda rows, rng: rng.integers(1, 10, len(rows)),
    "Occasion": lambda rows, rng: rng.choice(["breakfast", "lunch", "supper"], len(rows)),
    "Flavour liking": lambda rows, rng: np.nan,
    "Fat": lambda rows, rng: rows["product"].str.len() * 1.5,
}


def lines_in(study):
    spans = [
        span
        for each in study.left_out
        if each.part == "lines"
        for span in re.findall(r"(\d+)(?:-(\d+))?", each.what)
    ]
    return {line for first, last in spans for line in range(int(first), int(last or first) + 1)}


@settings(max_examples=60)
@given(
    extras=st.lists(st.sampled_from(list(EXTRAS)), unique=True, max_size=6),
    gaps=st.sets(st.integers(0, 59), max_size=5),
    copies=st.sets(st.integers(0, 59), max_size=2),
    unrated=st.booleans(),
    skipped=st.sets(st.integers(2, 61), max_size=2),
)
def test_every_column_line_and_product_is_used_or_named(extras, gaps, copies, unrated, skipped):
    table, rng = panel(20), np.random.default_rng(0)
    table = table.assign(**{name: EXTRAS[name](table, rng) for name in extras})
    table["liking"] = table["liking"].mask(table.index.isin(gaps) | (unrated & (table["product"] == "Rye")))
    table = pd.concat([table, table.iloc[sorted(copies)]], ignore_index=True)
    study = palate.read_study(csv(table), skip_line=sorted(skipped))
    named = {
        part: {each.what for each in study.left_out if each.part == part} for part in ("column", "product")
    }
    used = {each.typed for each in study.questionnaire if each.measure != Measure.SESSION}
    assert set(table.columns) == used | named["column"] and not used & named["column"]
    assert {"Oat", "Rye", "Spelt"} == {*study.tasted, *named["product"]}
    kept = table.drop(index=[line - 2 for line in lines_in(study)])
    assert kept["liking"].tolist() == study.ratings["liking"].tolist()
    assert all(each.why for each in study.left_out)


def test_every_sheet_and_every_line_around_a_matrix_is_used_or_named():
    wide = panel().pivot(index="consumer", columns="product", values="liking")
    rows = [
        ["Spring test"],
        [],
        *rows_of(wide.reset_index()),
        [41, "", "", ""],
        ["Mean", *wide.mean().round(2)],
    ]
    recipes = pd.DataFrame({"product": wide.columns, "fat": [1, 2, 3]})
    study = palate.read_study(
        workbook({"Notes": [["Served warm"]], "Ratings": rows, "Products": rows_of(recipes)})
    )
    assert [each.what for each in study.left_out if each.part == "sheet"] == ["Notes"]
    assert lines_in(study) == {1, 44, 45} and study.descriptors == ["fat"]
    assert not palate.read_study(csv(panel())).left_out
