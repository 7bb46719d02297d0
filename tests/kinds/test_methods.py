"""Each method in every layout, its known answers, what it refuses, and what it gives to a study of liking."""

import json

import numpy as np
import pandas as pd
import pytest

import palate
from palate.cli import main
from palate.kinds.reader import interpret
from palate.kinds.registry import WITH_DEMOS, kind_of
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.storage import Project, Work, load_work, work_from_bytes, work_to_bytes
from palate.storage.batch import Batch, same_data
from palate.study import method_demos as demos
from palate.study.demos import yoghurt_study
from tests.kinds.layouts import LAYOUTS, saved, wide
from tests.reading.test_meaning import panel


def figures(kind, table):
    reading = interpret({"ratings": saved(table)})
    assert reading.kind == kind
    study = palate.read_study(saved(table), kind=kind) if kind == "comments" else reading.require()
    assert kind == "comments" or not reading.questions
    tables = palate.answer(study).tables
    found = tables.get("pairs", next(iter(tables.values())))
    found = found[found["time"].between(2, 20)] if "attribute" in found and "time" in found else found
    return np.sort(found.select_dtypes("number").fillna(0).to_numpy(float), axis=0)


@pytest.mark.parametrize(
    ("kind", "layout"), [(kind, name) for kind, own in LAYOUTS.items() for name in list(own)[1:]]
)
def test_every_layout_is_known_and_gives_the_same_figures(kind, layout):
    assert figures(kind, LAYOUTS[kind][layout]) == pytest.approx(
        figures(kind, next(iter(LAYOUTS[kind].values())))
    )


@pytest.mark.parametrize("kind", LAYOUTS)
def test_what_is_known_of_the_people_is_no_answer_about_the_products(kind):
    table = next(each for each in LAYOUTS[kind].values() if {"Person", "Consumer", "Judge"} & set(each))
    person = pd.factorize(table.filter(["Person", "Consumer", "Judge"]).iloc[:, 0])[0]
    told = table.assign(
        Age=20 + person % 7 * 6, Usage=person % 3, Region=np.where(person % 2, "North", "South")
    )
    assert figures(kind, told) == pytest.approx(figures(kind, table))


def test_a_rata_says_that_it_does_not_use_weights():
    table = demos.rata(20)
    study = palate.read_study(table.assign(Weight=0.5 + pd.factorize(table["Person"])[0] / 19))
    assert "Weight" not in study.traits
    assert any("everyone counts alike" in each for each in study.warnings)


@pytest.mark.parametrize("kind", WITH_DEMOS, ids=lambda kind: kind.name)
def test_each_demo_is_simulated_and_of_its_kind(kind):
    study = kind.demo()
    assert study.simulated and kind_of(study) is kind and not study.warnings
    assert palate.answer(study).answers[0].grade != "unclear"


def analysed(path, folder, *flags):
    assert main(["analyze", str(path), "--out", str(folder), *flags]) == 0
    assert main(["report", str(folder / "study.palate"), "--out", str(folder / "report.html")]) == 0
    return json.loads((folder / "summary.json").read_text())


@pytest.mark.parametrize(
    ("path", "eigenvalues", "explained"),
    [
        ("perfume_sorting/sorting.csv", [0.6228, 0.5072], [16.99, 13.83]),
        ("wine_napping/napping.csv", [5.398, 3.656], [39.39, 26.68]),
    ],
)
def test_the_public_arrangements(public_data, tmp_path, path, eigenvalues, explained):
    summary = analysed(public_data / "raw" / path, tmp_path)
    assert summary["eigenvalues"] == pytest.approx(eigenvalues, abs=5e-4) and not summary["warnings"][1:]
    assert summary["explained"] == pytest.approx(explained, abs=0.005)
    places, closest = pd.read_csv(tmp_path / "product_map.csv"), pd.read_csv(tmp_path / "pairs.csv").iloc[0]
    assert list(places[["x", "y"]].var(ddof=0)) == pytest.approx(eigenvalues, abs=5e-4)
    assert "napping" in path or list(closest[:4]) == ["JadoreEP", "JadoreET", 30, 16]


@pytest.mark.parametrize(
    ("kind", "attribute", "share"), [("tds", "Sweetness", 22), ("tcata", "Off Flavour", 36)]
)
def test_the_public_juices(public_data, tmp_path, kind, attribute, share):
    assert analysed(public_data / f"raw/orange_juice_temporal/{kind}.csv", tmp_path)["kind"] == kind
    row = (
        pd.read_csv(tmp_path / "temporal.csv")
        .set_index(["product", "attribute", "time"])
        .loc[1, attribute, 10]
    )
    assert row["share"] == pytest.approx(share) and (kind == "tcata" or round(row["significance"], 1) == 25.3)


def test_the_public_chocolates_have_their_plain_means_and_a_map(public_data, tmp_path):
    assert len(analysed(path := public_data / "raw/chocolate_rata/rata.csv", tmp_path)["explained"]) == 2
    means = pd.read_csv(tmp_path / "profile.csv").query("attribute == 'Sour'").set_index("product")["mean"]
    assert dict(means) == pytest.approx(dict(pd.read_csv(path).groupby("ProductName")["Sour"].mean()))
    assert len(pd.read_csv(tmp_path / "product_map.csv")) == 12


def refusal(table, **options):
    reading = interpret({"ratings": saved(table)}, Corrections.of(**options))
    assert not reading.settled
    return (reading.refusal or reading.questions[0]).text


@pytest.mark.parametrize("kind", [kind for kind in LAYOUTS if kind != "cata"])
def test_one_person_is_refused(kind):
    table = LAYOUTS[kind].get("long", next(iter(LAYOUTS[kind].values())))
    person = next(name for name in ("Person", "Consumer", "Judge") if name in table)
    text = refusal(table[table[person] == table[person].iloc[0]], kind=kind)
    assert "Only one person" in text or "at least two assessors" in text


@pytest.mark.parametrize("kind", [kind for kind in LAYOUTS if kind != "cata"])
def test_one_product_is_answered_or_refused(kind):
    table = LAYOUTS[kind].get("long", next(iter(LAYOUTS[kind].values())))
    alone = table[table["Product"] == table["Product"].iloc[0]]
    if kind in ("sorting", "napping", "rata"):
        assert "products" in refusal(alone, kind=kind)
    else:
        named, unnamed = (
            palate.read_study(saved(each), kind=kind) for each in (alone, alone.drop(columns="Product"))
        )
        assert len(named.tasted) == len(unnamed.tasted) == 1 and len(named.ratings) == len(unnamed.ratings)
        assert kind == "shelf-life" or "one product" in str(
            [(a, a.points) for a in palate.answer(named).answers]
        )


def changed(table, row, **cells):
    table = table.reset_index(drop=True).astype(dict.fromkeys(cells, object))
    table.loc[row, list(cells)] = list(cells.values())
    return table


TDS, TCATA, SHELF, TI = (LAYOUTS[kind] for kind in ("tds", "tcata", "shelf-life", "time-intensity"))


@pytest.mark.parametrize(
    ("table", "kind", "message"),
    [
        (changed(TDS["clicks"], 2, Time=0), None, "runs backwards on line 4"),
        (changed(TI["long"], 9, **{"Time (s)": 2.5}), None, "runs backwards on line 11"),
        (
            changed(TCATA["start and stop"], 0, Start=40),
            None,
            "runs backwards, as it stops before it starts, on line 2",
        ),
        (
            TCATA["times across"].rename(columns={"5 s": "50 s"}),
            None,
            'runs backwards at the heading "6 s"',
        ),
        (changed(TDS["clicks"], 2, Time=-1), None, "below 0 on line 4"),
        (changed(TDS["clicks"], 2, Time="soon"), "tds", "no number on line 4"),
        (TI["long"].drop(columns="Replicate"), None, "two values at one time"),
        (TCATA["long"], "tds", "several are on"),
        (TDS["clicks"], "tcata", "not when it ends"),
        (TI["long"], "tds", "These are intensities"),
        (SHELF["long"], "tds", "There are no times"),
        (changed(SHELF["long"], 3, Day=-7), None, "below 0 on line 5"),
        (changed(SHELF["long"], 3, Accept="maybe"), "shelf-life", '"maybe" is neither yes nor no on line 5'),
        (changed(SHELF["with units"], 3, Day="3 weeks"), None, "in one unit"),
        (SHELF["long"].query("Day == 8"), "shelf-life", "Every sample has the age 8"),
        (SHELF["long"].drop(columns="Day"), "shelf-life", "No column holds the samples' ages"),
        (SHELF["long"].replace({"Yes": "No", "No": "Yes"}), None, "more people accept the older samples"),
        (LAYOUTS["comments"]["long"].assign(Comment=""), "comments", 'The column "Comment" is empty'),
        (LAYOUTS["comments"]["long"].assign(Comment=""), None, 'The column "Comment" is empty'),
        (LAYOUTS["comments"]["long"], None, "read only when you ask"),
        (LAYOUTS["napping"]["numbered"].drop(columns="Y3"), None, '"X3" has no partner'),
        (SHELF["long"].assign(Product=""), None, 'The column "Product" is empty'),
        (pd.concat([LAYOUTS["sorting"]["long"]] * 2), None, "the same product twice"),
        (SHELF["long"], "napping", "There are no coordinates"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_place(table, kind, message):
    assert message in refusal(table, kind=kind)


def test_times_past_a_minute_are_kept():
    table = (
        TI["times across"]
        .iloc[:, :8]
        .set_axis([*TI["long"].columns[:3], "0 s", "30 s", "1 min", "1 min 30 s", "2 min"], axis=1)
    )
    assert sorted(set(palate.read_study(saved(table), kind="time-intensity").ratings["time"])) == [
        0,
        30,
        60,
        90,
        120,
    ]


def test_a_product_with_one_coordinate_is_left_off_that_sheet():
    study = palate.read_study(saved(changed(LAYOUTS["napping"]["long"], 1, Y="")))
    assert (
        len(study.ratings) == 119 and "only one of the two coordinates is given: line 3" in study.warnings[0]
    )


def test_numbers_that_could_be_groups_or_liking_are_asked_about():
    reading = interpret({"ratings": saved(wide(LAYOUTS["sorting"]["numbers"], "Product", "Judge", "Group"))})
    assert {"kind": "sorting"} in [choice.options for note in reading.questions for choice in note.choices]


def test_flags_of_other_kinds_are_refused(tmp_path, capsys):
    LAYOUTS["napping"]["long"].to_csv(path := tmp_path / "sheets.csv", index=False)
    for flags in (
        ["--tolerance", "1"],
        ["--letters", "lsd"],
        ["--control", "Honey Greek"],
        ["--term", "a=b"],
    ):
        assert main(["analyze", str(path), "--out", str(tmp_path / "out"), *flags]) == 2
        assert f"{flags[0]} does not apply" in capsys.readouterr().err
    assert analysed(path, tmp_path / "out", "--seed", "3")["kind"] == "napping"
    assert "--seed does not apply" in capsys.readouterr().err


def test_peak_time_and_area_of_a_known_curve_and_its_way_to_the_interval_kernel(tmp_path, capsys):
    rows = [
        (f"J{person}", name, time, height * (1 + person / 10) * max(1 - abs(time - at) / 4, 0))
        for person in range(5)
        for name, height, at in (("Early", 5, 4), ("Late", 10, 8))
        for time in range(13)
    ]
    pd.DataFrame(rows, columns=["Judge", "Sample", "Time", "Intensity"]).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    assert analysed(path, tmp_path)["kind"] == "time-intensity"
    found = pd.read_csv(tmp_path / "features.csv")[["peak", "time_to_peak", "area"]].to_numpy()
    assert found == pytest.approx(np.array([[6, 4, 24], [12, 8, 48]]))
    capsys.readouterr()
    assert main(["curves", str(tmp_path / "curves.csv"), str(tmp_path / "curves.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] == 100
    assert kind_of(load_work(tmp_path / "study.palate").project.study).name == "time-intensity"


LIKED = saved(yoghurt_study().ratings[["consumer", "product", "liking"]], "liking.csv")
DESCRIBING = {
    "comments": (demos.comments(40).drop(columns="Liking (1-9)"), "creamy (% of describers)"),
    "sorting": (demos.sorting(), "rich (% in the sorting)"),
    "napping": (demos.napping(), "napping axis 1"),
    "tds": (demos.tds(20, products=10), "rich, midway (% of TDS panel)"),
    "tcata": (demos.tcata(20, products=10), "rich, midway (% of TCATA panel)"),
    "time-intensity": (demos.time_intensity(products=10), "peak (time-intensity panel)"),
}


@pytest.mark.parametrize("kind", DESCRIBING)
@pytest.mark.long(but=["sorting"])
def test_beside_a_liking_each_describes_the_products_and_says_whose_words_they_are(kind):
    table, name = DESCRIBING[kind]
    given = Corrections.of(experts_kind="comments" if kind == "comments" else None)
    study = (batch := Batch({"ratings": LIKED, "experts": saved(table)}, given)).reading.require(strict=True)
    assert any(each.startswith(name) for each in study.descriptors) and study.experts.empty
    assert study.products.notna().all(axis=None) and "The products are described by" in " ".join(
        study.warnings
    )
    result = palate.analyze(study)
    assert set(result.drivers["descriptor"]) == set(study.descriptors) and result.verdict != "one_market"
    assert (result.drivers["grade"] != "unclear").any()
    opened = work_from_bytes(work_to_bytes(Work(Project(study, batches=(batch,))))).project
    assert same_data(opened.batches[0].reading.require(), study)


def test_a_description_is_found_among_the_products_and_on_a_sheet(tmp_path):
    table = DESCRIBING["tds"][0]
    with pd.ExcelWriter(path := tmp_path / "project.xlsx") as book:
        yoghurt_study().ratings[["consumer", "product", "liking"]].to_excel(
            book, sheet_name="Liking", index=False
        )
        table.to_excel(book, sheet_name="TDS", index=False)
    expected = palate.read_study(LIKED, experts=saved(table))
    assert same_data(palate.read_study(LIKED, products=saved(table)), expected)
    assert same_data(palate.read_study(path), expected)
    with pytest.raises(palate.InputError, match="Give it as the ratings"):
        palate.read_study(experts=saved(table))


def test_rata_beside_a_liking_counts_an_empty_cell_as_zero():
    table = demos.rata(120)
    truth = table.fillna(0).groupby("Product")["rich"].mean()
    assert dict(palate.read_study(LIKED, experts=saved(table)).description["rich"]) == pytest.approx(
        dict(truth)
    )
    together = table.rename(columns=lambda name: f"RATA {name}" if name.islower() else name)
    study = palate.read_study(saved(together.assign(Liking=np.arange(len(table)) % 7 + 2)))
    assert dict(study.description["RATA rich (consumers)"]) == pytest.approx(dict(truth), abs=1e-4)


def test_a_name_in_the_headings_of_a_sorting_is_not_saved():
    table = demos.sorting(6).set_axis(
        ["Product", "Ana Ruiz", "Bo Lind", "Cy Young", "Di Prince", "Ed Wood", "Flo Rida"], axis=1
    )
    batch = Batch({"ratings": Source("sorting.csv", saved(table).data)})
    opened = work_from_bytes(work_to_bytes(Work(Project(batch.reading.require(), batches=(batch,))))).project
    assert "Ruiz" not in f"{opened.batches[0].sources} {opened.study} {opened.study.questionnaire}"
    assert b"Ruiz" not in opened.batches[0].main.data and len(opened.study.consumers) == 6


RNG = np.random.default_rng(0)
SERVINGS = panel().drop(columns="liking")


def matrix(headings, **before):
    scores = pd.DataFrame(RNG.integers(1, 10, (40, len(headings))), columns=headings)
    return pd.DataFrame({"Panelist": range(1, 41), **before}).join(scores)


def scores(*names):
    return {name: RNG.integers(1, 10, len(SERVINGS)) for name in names}


TWICE = pd.concat([SERVINGS.assign(**scores("Sweet", "Sour", "Firm", "Salty")) for _ in range(2)])


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        (matrix([f"T{each}" for each in range(7)]), "liking"),
        (matrix(["2 min", "4 min", "6 min"]).astype(object).replace(9, "nine"), "liking"),
        (
            matrix(["512", "207", "930", "344", "118", "765"], Brand=RNG.choice(["Ours", "Theirs"], 40)),
            "liking",
        ),
        (matrix(["Day 0", "Day 7", "Day 14"]), "liking"),
        (
            SERVINGS.replace({"Oat": "Day 0", "Rye": "Day 7", "Spelt": "Day 14"}).assign(**scores("Liking")),
            "liking",
        ),
        (SERVINGS.assign(Group=RNG.integers(1, 4, len(SERVINGS)), **scores("Overall")), "liking"),
        (SERVINGS.assign(**scores("X", "Y", "Liking")), "liking"),
        (TWICE.assign(Time=[f"10:{each % 60:02}" for each in range(len(TWICE))]), "liking"),
        (
            SERVINGS.assign(
                Words=[", ".join(RNG.choice([*"abcdef"], RNG.integers(1, 5), False)) for _ in range(120)]
            ),
            "cata",
        ),
    ],
)
def test_a_table_that_only_resembles_a_method_is_not_taken_for_it(table, kind):
    assert interpret({"ratings": saved(table)}).kind in (kind, "profile")


def test_nor_is_a_table_of_design_factors():
    design = pd.DataFrame({f"F{at}": np.arange(10) % (2 + at % 2) + 1 for at in range(6)}).assign(
        product=demos.NAMES
    )
    assert (
        len(palate.read_study(LIKED, products=saved(design[["product", *design.columns[:-1]]])).descriptors)
        == 6
    )
