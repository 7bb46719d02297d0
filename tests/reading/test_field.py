"""Forms met in real files, their twins under other headings, and the tables beside the ratings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import palate
from palate import storage
from palate.insights.launch.reach.report import turf
from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reading.pointing import EACH_ROW, Pointed
from palate.storage.batch import Batch, same_data
from palate.storage.forms import Forms, form_of
from palate.storage.library import Library
from tests.reading.exports import rows_of, workbook

FIELD = Path(__file__).with_name("field")
PROJECT = Path(__file__).parents[1] / "whole_study"


def twin(name, **headings):
    text = (FIELD / name).read_text()
    for old, new in headings.items():
        text = text.replace(old, new)
    return Source(name, text.encode())


def csv(table):
    return Source("table.csv", table.to_csv(index=False).encode())


def means(study):
    return list(study.summary()["product_means"].values())


@pytest.mark.parametrize(
    ("name", "people", "expected"),
    [
        ("gap-code-in-footnote.xlsx", 15, [7.733, 6.214, 5.2, 3.267]),
        ("impresion-global.csv", 15, [7.067, 6.2, 4.867, 3.4]),
        ("key-below-table.xlsx", 12, [7.083, 5.667, 5.25, 3.583]),
        ("favourite-column.csv", 20, [4.05, 3.3, 2.8]),
        ("tricot-taste-pos.csv", 30, [3, 2.278, 2.1, 1.462, 1.05]),
        ("tricot-tie.csv", 29, [3, 2.294, 2.1, 1.538, 1.053]),
    ],
)
def test_a_form_from_the_field_gives_its_means(name, people, expected):
    study = palate.read_study(FIELD / name)
    assert study.counts()["consumers"] == people and means(study) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("heading", ["Trt", "Käsittely"])
def test_a_table_without_tasters_is_asked_about_and_the_first_choice_reads_it(heading):
    sources = {"ratings": twin("treatment-no-taster.csv", Trt=heading)}
    reading = interpret(sources)
    choice = reading.questions[0].choices[0]
    assert reading.study is None and "64 people × 4 products, mean 5.7" in choice.label
    study = interpret(sources, Corrections.of(**choice.options)).require()
    assert means(study) == pytest.approx([7.375, 6.25, 5.188, 4], abs=1e-3)


def test_pointing_at_the_columns_reads_a_table_in_an_unknown_language():
    sources = {"ratings": twin("treatment-no-taster.csv", Trt="Käsittely", overall="yleis")}
    options = Pointed(EACH_ROW, ("Käsittely",)).options(interpret(sources).plans["ratings"])
    study = interpret(sources, Corrections.of(**options, aspect="yleis")).require()
    assert means(study) == pytest.approx([7.375, 6.25, 5.188, 4], abs=1e-3)


def test_several_ratings_without_an_overall_one_are_a_question_that_offers_the_last():
    reading = interpret({"ratings": twin("impresion-global.csv", **{"Impresión global": "Yleisvaikutelma"})})
    assert {"aspect": "Yleisvaikutelma"} in [choice.options for choice in reading.questions[0].choices]


def test_every_remedy_of_a_refusal_gives_a_study():
    sources = {"ratings": twin("tricot-tie.csv", **{"Not observed": "Ei havaittu"})}
    remedies = interpret(sources).refusal.remedies
    assert remedies and all(interpret(sources, Corrections.of(**each.options)).study for each in remedies)


@pytest.mark.parametrize("heading", ["Which words apply? (check all that apply)", "Mitkä sanat sopivat?"])
def test_terms_in_one_cell_may_hold_commas(heading):
    study = palate.read_study(
        twin("cata-one-cell.csv", **{"Which words apply? (check all that apply)": heading})
    )
    assert set(study.cata) == {"sweet", "nutty", "sour, like lemon", "dry"}


def test_ticks_on_a_sheet_or_in_a_file_of_their_own_are_cata_and_no_experts():
    study = palate.read_study(FIELD / "cata-own-sheet.xlsx")
    gaps = [study.ratings.groupby(term)["Liking"].mean().diff()[1] for term in ("fruity", "flat")]
    assert study.experts.empty and len(study.cata) == 4 and gaps == pytest.approx([2.44, -2.51], abs=0.01)
    ticks = study.ratings.drop(columns=["Liking", "session"]).sample(frac=1, random_state=0)
    apart = palate.read_study(study.ratings[["consumer", "product", "Liking"]], cata=ticks)
    assert same_data(apart, study) and "fruity (% of consumers)" in study.descriptors


@pytest.mark.parametrize(("name", "pair"), [("turf-binary.csv", "Cedar"), ("turf-weight.csv", "Damson")])
def test_ones_are_counted_for_reach_and_weights_weigh_them(name, pair):
    found = turf(palate.analyze(palate.read_study(FIELD / name)))
    assert set(found.products) == {"Alder", pair} and found.counted == pytest.approx(86.7, abs=0.05)


def test_a_negative_weight_is_named_and_the_study_is_unweighted():
    study = palate.read_study(twin("turf-weight.csv", **{"\n2,0.4": "\n2,-0.4"}))
    assert (
        study.weights is None
        and len(study.products) == 4
        and 'negative for consumer "2"' in study.warnings[-1]
    )


def test_a_projects_workbook_has_its_codebook_and_ideal_and_is_the_same_once_saved():
    batch = Batch({"ratings": Source("test.xlsx", (PROJECT / "consumer_test.xlsx").read_bytes())})
    study = batch.reading.require()
    assert set(study.consumers["Region"]) == {"North", "South"} and "Ideal" not in study.products.index
    assert len(study.cata) == len(study.ideals) == 7 and not batch.reading.questions
    saved = storage.from_bytes(storage.to_bytes(storage.Project(study, batches=(batch,))))
    assert not saved.batches[0].rewritten
    assert all(same_data(each.reading.require(), study) for each in (saved.batches[0], Batch.of(study)))


@pytest.fixture
def coded():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(1, 13), 3)
    return pd.DataFrame(
        {"id": people, "sample": [1, 2, 3] * 12, "Q4": rng.integers(1, 10, 36), "Q5": rng.integers(1, 10, 36)}
    ).assign(Q3=1 + people % 2)


def test_labels_come_alike_from_a_codebook_from_typing_and_from_spss(coded, tmp_path):
    names = {"Q3": "Region", "Q4": "Flavour liking", "Q5": "Overall liking"}
    book = [
        ["Variable", "Label", "Values"],
        *([old, new, "1 = North; 2 = South" * (old == "Q3")] for old, new in names.items()),
    ]
    pyreadstat.write_sav(
        coded, tmp_path / "t.sav", column_labels=names, variable_value_labels={"Q3": {1: "North", 2: "South"}}
    )
    for study in (
        palate.read_study(workbook({"Data": rows_of(coded), "Sheet2": book})),
        palate.read_study(coded, label=names, rename_level={"Q3:1": "North", "Q3:2": "South"}),
        palate.read_study(tmp_path / "t.sav"),
    ):
        assert (
            study.aspects == ("Overall liking", "Flavour liking")
            and study.consumers["Region"]["2"] == "North"
        )
    with pytest.raises(palate.InputError, match="same label"):
        palate.read_study(coded, label={"1": "Plain", "2": "Plain"})
    with pytest.raises(palate.InputError, match="damaged"):
        palate.read_study(Source("t.sav", (tmp_path / "t.sav").read_bytes()[:300]))


def test_perceived_and_ideal_intensities_are_no_aspects(coded):
    table = coded.rename(columns={"Q4": "liking", "Q5": "Sweetness"}).assign(
        Ideal_sweetness=coded["Q4"][::-1].to_numpy()
    )
    study = palate.read_study(table)
    assert study.aspects == ("liking",) and study.ideals == {"Sweetness": "Ideal_sweetness"}


def test_a_profile_given_as_ratings_is_read_as_one_with_a_way_out():
    sources = {"ratings": PROJECT / "trained_panel.csv"}
    reading = interpret(sources)
    study = interpret(sources, Corrections.of(**reading.questions[0].choices[0].options)).require()
    assert reading.kind == "profile" and len(study.traits) == 12 and not reading.questions[0].blocking
    with pytest.raises(palate.InputError, match="at least two assessors"):
        palate.read_study(experts=pd.read_csv(sources["ratings"]).query("Assessor == 'A1'"))


def test_a_form_keeps_what_follows_from_its_headings_and_can_forget(coded, tmp_path):
    forms, form = Forms(Library(tmp_path), "mine"), form_of(csv(coded))
    assert form_of(FIELD / "aliased-ratings.csv") is None
    forms.keep(form, Corrections.of(aspect="Q5", skip_line=[4]))
    assert forms.recalled(form_of(csv(coded[6:]))) == {"aspect": "Q5"}
    assert not forms.recalled(form_of(csv(coded.drop(columns="Q3")))) and not Forms(
        Library(tmp_path), "other"
    ).recalled(form)
    forms.keep(form, Corrections())
    assert not forms.recalled(form)
