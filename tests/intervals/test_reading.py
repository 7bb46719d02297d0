import io

import numpy as np
import pandas as pd
import pytest

from palate.errors import InputError
from palate.intervals.demo import demo_curves
from palate.kinds.reader import read_curves
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source

VALUES = [[0, 1.5, 3], [0.5, 2, 4], [4, 2.5, 0], [3, 1, 0.5]]
CLASSES = ["up", "up", "down", "down"]
ROWS = "up,0,1.5,3\nup,0.5,2,4\ndown,4,2.5,0\ndown,3,1,0.5\n"
WIDE = "label,0,5,10\n" + ROWS


def long(header="curve,label,time,value", row="c{0},{1},{2},{3}", times=(0, 5, 10)):
    lines = [
        row.format(i, CLASSES[i], time, VALUES[i][j], i % 2) for i in range(4) for j, time in enumerate(times)
    ]
    return "\n".join([header, *lines]) + "\n"


def read(text, **options):
    return read_curves(Source("curves.csv", text.encode()), Corrections.of(**options))


FORMS = {
    "clean": WIDE,
    "semicolons and decimal commas": WIDE.replace(",", ";").replace(".", ","),
    "a title, and a mean below": "Sweetness, March\n\n" + WIDE + "Mean,1.9,1.8,1.9\n",
    "two files pasted together": WIDE.replace("down,4", "label,0,5,10\ndown,4"),
    "lettered times": "Class,t0,t5,t10\n" + ROWS,
    "times with units": "Label,0 s,5 s,10 s\n" + ROWS,
    "clock times": "label,0:00,0:05,0:10\n" + ROWS,
    "another name for the label": "sweetener,0,5,10\n" + ROWS,
    "row numbers": ",label,0,5,10\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.split())),
    "a column of means": "label,0,5,10,Mean\n" + ROWS.replace("\n", ",2\n"),
    "columns sorted as text": pd.read_csv(io.StringIO(WIDE)).sort_index(axis=1).to_csv(index=False),
    "long": long(),
    "long, with units": long("Sample,Class,Time (s),Intensity"),
    "long, with a row of units": long("curve,label,time,value\n,,s,N"),
    "long, with clock times": long(times=("0:00", "0:05", "0:10")),
    "long, by assessor and product": long("Assessor,Product,Time,Sweetness,label", "A{4},{1},{2},{3},{1}"),
    "long, by panelist and sample": long("Panelist,Sample,Time,Intensity", "A{4},{1},{2},{3}"),
    "by assessor and product": "Assessor,Product,0,5,10\n"
    + "".join(f"{i % 2},{row}\n" for i, row in enumerate(ROWS.split())),
    "long, with numbers that restart in each class": long(row="{4},{1},{2},{3}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_curves(form):
    curves = read(FORMS[form])
    assert curves.values.to_numpy().tolist() == VALUES
    assert curves.values.columns.tolist() == [0, 5, 10]
    assert curves.classes.tolist() == CLASSES


def test_a_workbook_and_a_dataframe():
    table, book = pd.read_csv(io.StringIO(WIDE)), io.BytesIO()
    with pd.ExcelWriter(book, engine="xlsxwriter") as writer:
        table[:2].to_excel(writer, sheet_name="Few", index=False)
        table.to_excel(writer, sheet_name="All", index=False)
    source = Source("curves.xlsx", book.getvalue())
    assert "only this one was read" in read_curves(source).notes[-1]
    assert read_curves(source, Corrections.of(sheet="All")).values.to_numpy().tolist() == VALUES
    assert read_curves(table).values.to_numpy().tolist() == VALUES


def test_short_rows_gaps_and_unlabelled_curves():
    curves = read(WIDE + "?,1,NA,2\n,1,2\nup,1,-999,3\n", missing=["-999"])
    np.testing.assert_array_equal(curves.values[4:], [[1, 1.5, 2], [1, 2, np.nan], [1, 2, 3]])
    assert curves.classes.isna().tolist() == [False] * 4 + [True, True, False]


def test_long_curves_on_different_times_meet_on_all_of_them():
    curves = read("curve,label,time,value\na,x,4,4\nb,y,0,8\na,x,0,0\nb,y,1,6\nb,y,4,0\n")
    assert curves.values.to_numpy().tolist() == [[0, 1, 4], [8, 6, 0]]


@pytest.mark.parametrize(
    ("up", "down", "expected"), [("+", "-", "+ -"), ("1.0", "-1", "1 -1"), ("None", "007", "None 007")]
)
def test_classes_that_look_like_gaps_or_numbers(up, down, expected):
    assert read(WIDE.replace("up", up).replace("down", down)).classes.unique().tolist() == expected.split()


def test_a_file_may_hold_one_unlabelled_curve():
    curves = read("id,0,5,10\nnew,1,2,3\n")
    assert curves.values.loc["new"].tolist() == [1, 2, 3] and curves.classes.isna().all()


def test_columns_can_be_named():
    curves = read(long("a,b,c,d"), role={"a": "curve", "b": "label", "c": "time", "d": "value"})
    assert curves.values.to_numpy().tolist() == VALUES and curves.classes.tolist() == CLASSES
    with pytest.raises(InputError, match='no column "kind"'):
        read(WIDE, role={"kind": "label"})
    assert (
        read_curves(
            Source("new.csv", b"id,0,5,10\nnew,1,2,3\n"), Corrections.of(role={"kind": "label"}), curves
        )
        .classes.isna()
        .all()
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WIDE.replace("2.5", "2.5x"), 'line 4, column "5": "2.5x" is not a number'),
        ('label,0,5,10\na,"1,234",2,3\n', "decimal or thousands"),
        (ROWS, "no header"),
        ("label,0,5,10\n", "no ratings under the headings"),
        ("label,0,5,5\n" + ROWS, "same time point"),
        (WIDE + "up,1,2,3,4\n", "more cells than headings on line 6"),
        (long() + "c0,up,5,9\n", 'line 14, the curve "c0" already has a value'),
        (long() + "c0,down,15,9\n", 'line 14, the curve "c0" is labelled "down"'),
        (long() + "c0,up,,9\n", "time is missing on line 14"),
        (long("a,b,c,d"), "which column holds the time"),
        ("Time,Sugar,Stevia\n0,1,2\n1,2,3\n", "one row per curve"),
    ],
)
def test_a_fault_is_named_with_its_place(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_curves_padded_with_zeros_are_named_and_can_be_trimmed():
    padded = "label,0,1,2,3,4,5\na,0,4,5,6,0,0\na,0,4,5,6,7,8\nb,0,7,6,0,0,0\n"
    assert "padded with zeros" in read(padded).notes[0] and '"line 2" and "line 4"' in read(padded).notes[0]
    trimmed = read(padded, trim_zeros=True)
    assert trimmed.values.count(axis=1).tolist() == [4, 6, 3] and not trimmed.notes
    assert not read("label,0,1,2,3,4,5,6\na,0,9,5,2,0.5,0,0\nb,0,6,4,2,0,0,0\n").notes
    assert not [note for curves in demo_curves() for note in curves.notes]


def test_a_column_of_values_is_not_taken_for_the_curves_names():
    assert '"about 0"' in read("label,about 0,1,2,3\na,0.5,1,2,3\nb,1.5,3,2,1\n").notes[0]
