"""Random panels, written in the layouts and dialects that people use."""

import csv
import io

import numpy as np
import pandas as pd
import xlwt

from palate.reading.files.grid import Source

HEADINGS = [
    ("consumer", "product", "liking", "attribute", "value", "Mean"),
    ("Juge", "Produit", "Appréciation", "Descripteur", "Note", "Moyenne"),
    ("Consumidor", "Muestra", "Aceptación", "Atributo", "Valor", "Promedio"),
    ("Prüfer", "Probe", "Gesamtgefallen", "Merkmal", "Wert", "Mittelwert"),
    ("Subject Code", "Sample Name", "Overall Liking", "Question", "Response", "Average"),
    ("Assessor", "Product", "Acceptability", "AttributeName", "Score", "Mean"),
]
PRODUCTS = [
    ["Natur", "Piña", "Crème brûlée", "Vanille", "Fraise, sucrée", 'The "best"', "Käse; alt", "Mokka"],
    [f"P{number:02}" for number in range(1, 9)],
    ["317", "508", "142", "926", "073", "661", "285", "834"],
    list("ABCDEFGH"),
]
PEOPLE = ["{:03}", "C{}", "J-{:02}", "{}"]
LAYOUTS = ["long", "attribute-rows", "consumer-rows", "product-rows", "compound", "servings"]


def pick(rng, options):
    return options[rng.integers(len(options))]


def random_panel(rng):
    """Consumers by products, with a few gaps in some panels."""
    products, form = pick(rng, PRODUCTS)[: rng.integers(3, 9)], pick(rng, PEOPLE)
    people = [form.format(number + 1) for number in range(rng.integers(10, 45))]
    felt = rng.normal(5.5, 1.8, (len(people), len(products))).clip(1, 9)
    scores = pick(rng, [felt.round(), felt.round(), felt.round(1), (felt * 11).round()])
    gaps = rng.random(scores.shape) < pick(rng, [0, 0, 0.06])
    gaps[:, 0] = gaps[0] = False
    return pd.DataFrame(np.where(gaps, np.nan, scores), people, products)


def laid_out(panel, layout, rng):
    """Rows of cells: text, numbers, and NaN for a gap."""
    person, product, liking, attribute, value, mean = pick(rng, HEADINGS)
    cells = [[who, what, panel.loc[who, what]] for who in panel.index for what in panel.columns]
    if layout == "long":
        order = rng.permutation(3)
        rows = [[person, product, liking], *(cells[row] for row in rng.permutation(len(cells)))]
        return [[row[place] for place in order] for row in rows]
    if layout == "attribute-rows":
        rows = [
            [who, what, name, given]
            for who, what, score in cells
            for name, given in (("Texture", pick(rng, cells)[2]), (liking, score))
        ]
        return [[person, product, attribute, value], *rows]
    if layout == "product-rows":
        rows = [[what, *panel[what], round(panel[what].mean(), 2)] for what in panel.columns]
        rows = [[pick(rng, ["", product]), *panel.index, mean], *rows]
        return rows if rng.random() < 0.5 else [row[:-1] for row in rows]
    if layout == "servings":
        turns = range(1, panel.shape[1] + 1)
        headings = [f"{name} {turn}" for turn in turns for name in (product, liking)]
        return [[person, *headings]] + [
            [
                who,
                *(
                    cell
                    for what in rng.permutation(panel.columns)
                    for cell in (str(what), panel.loc[who, what])
                ),
            ]
            for who in panel.index
        ]
    headings = [f"{liking}_{what}" if layout == "compound" else what for what in panel.columns]
    about = int(rng.random() < 0.5)
    rows = [
        [who, *[pick(rng, "FM"), float(rng.integers(18, 70))] * about, *panel.loc[who]] for who in panel.index
    ]
    foot = [[mean, *["", ""] * about, *panel.mean().round(2)]] * int(rng.random() < 0.4)
    return [[person, *["Gender", "Age"] * about, *headings], *rows, *foot]


def saved(rows, rng):
    """As text in some dialect, or as a workbook; perhaps under a title, and with empty rows."""
    kind = pick(rng, ["csv"] * 9 + ["xlsx", "xls", "ods"])
    rows = list(rows)
    if rng.random() < 0.3:
        rows.insert(rng.integers(2, len(rows)), [])
    rows = pick(rng, [[], [], [["Yoghurt test, spring"], []], [["Étude 12"]]]) + rows + [[]] * rng.integers(3)
    gap = pick(rng, ["", "", "NA", "-", "n/a", "."])
    rows = [[gap if pd.isna(cell) else cell for cell in row] for row in rows]
    if kind != "csv":
        return workbook({"Sheet1": rows}, kind)
    separator, decimal = pick(rng, [",.", ";,", ";.", "\t.", "\t,", "|.", ",,"])
    text, width = io.StringIO(), max(map(len, rows)) * rng.integers(2)
    quoting = pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(
        text, delimiter=separator, quoting=quoting, lineterminator=pick(rng, ["\n", "\r\n"])
    ).writerows(
        [cell if isinstance(cell, str) else f"{cell:g}".replace(".", decimal) for cell in row]
        + [""] * (width - len(row))
        for row in rows
    )
    return Source("panel.csv", text.getvalue().encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def workbook(sheets, kind="xlsx"):
    file = io.BytesIO()
    if kind == "xls":
        book = xlwt.Workbook()
        for title, rows in sheets.items():
            sheet = book.add_sheet(title)
            for line, row in enumerate(rows):
                for place, cell in enumerate(row):
                    sheet.write(line, place, cell)
        book.save(file)
    else:
        with pd.ExcelWriter(file, engine={"xlsx": "openpyxl", "ods": "odf"}[kind]) as writer:
            for title, rows in sheets.items():
                pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(
                    writer, sheet_name=title, header=False, index=False
                )
    return Source(f"panel.{kind}", file.getvalue())


def rows_of(table):
    return [list(table.columns), *table.to_numpy(object).tolist()]


def text(lines, name="panel.csv"):
    """A file from lines of text."""
    return Source(name, "\n".join(lines).encode())
