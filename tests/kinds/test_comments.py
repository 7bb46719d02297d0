import json
import zipfile
from io import BytesIO

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate.cli import main
from palate.kinds.reader import interpret
from palate.reading.comments.language import HIDDEN, language_of
from palate.reading.comments.privacy import without_details
from palate.reading.comments.terms import terms_in, terms_of
from palate.reading.corrections import Corrections
from palate.reports import FORMATS, describe
from palate.storage import Project, Work, work_from_bytes, work_to_bytes
from palate.storage.batch import Batch, same_data
from palate.storage.later_sessions import study_of
from palate.study import method_demos as demos
from palate.study.questionnaire import Measure, Question
from tests.kinds.layouts import saved, wide

TABLE = demos.comments(40)
OPT_IN = {"role": {"Comment": "comment"}}


def terms(text, language="en", merges=None):
    return terms_in([text], Question("c", Measure.COMMENT, labels=merges or {}, language=language))[0]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Not sweet, very sour", "not sweet|sour"),
        ("en", "It isn't very sweet but it is too salty.", "not sweet|too salty"),
        ("en", "doesnÕt taste like apple", "not apple"),
        ("en", "neither sweet nor sour and quite bitter", "not sweet|not sour|bitter"),
        ("en", "not too dry; no aftertaste", "not too dry|no aftertaste"),
        ("en", "not sweet enough, needs more salt", "not sweet enough|not salt enough"),
        ("en", "could be less bitter", "too bitter"),
        ("en", "sweet too. Sour", "sweet|sour"),
        ("en", "non-fruity, an off-flavour, apple-like; no comment", "not fruity|off-flavour|apple"),
        ("en", "not only sweet", "sweet"),
        ("en", "I don't like it", "not like"),
        ("en", "apples, apple, sweeter, SWEET", "apple|sweet"),
        ("fr", "Pas assez sucré, trop amère, un peu acide", "pas assez sucré|trop amère|acide"),
        ("fr", "n'est pas sucrée, sucré, sans sel", "pas sucré|sucré|sans sel"),
        (
            "es",
            "No es dulce, demasiado salado y salada, poco cremoso",
            "no dulce|demasiado salado|salado|poco cremoso",
        ),
        (
            "de",
            "nicht süß, zu sauer, süße Äpfel, kein Nachgeschmack",
            "nicht süß|zu sauer|süß|äpfel|ohne nachgeschmack",
        ),
    ],
)
def test_a_qualifier_stays_with_its_word(language, text, expected):
    assert terms(text, language) == set(expected.split("|"))
    assert "Õ" in text or language_of([text]) == language


def test_terms_are_merged_with_their_negations_and_dropped():
    merges = {"sugary": "sweet", "Sweet": "sweetish", "nice": "", "not creamy": "thin"}
    assert terms("sugary, not sugary, nice, not nice, not creamy", merges=merges) == {
        "sweetish",
        "not sweetish",
        "thin",
    }


def test_a_term_counts_once_for_each_person_and_product_and_each_count_has_its_quotation():
    twice = pd.concat([TABLE.assign(Session=1), TABLE.assign(Session=2)])
    once, again = (
        palate.answer(palate.read_study(saved(each), kind="comments")).tables for each in (TABLE, twice)
    )
    pd.testing.assert_frame_equal(once["terms"], again["terms"])
    counts = once["terms"].query("people > 0").set_index(["term", "product"])["people"].sort_index()
    assert dict(counts) == dict(once["quotations"].groupby(["term", "product"]).size())
    assert dict(counts["too sweet"]) == dict(
        TABLE[TABLE["Comment"].str.contains("Too sweet")].groupby("Product").size()
    )


SECRETS = {
    "Too sweet. Call John Smith on 07700 900123": ("John", "Smith", "7700", "900123"),
    "sour, mail me at jane.doe@example.org": ("jane", "doe", "example"),
    "Creamy. I live at 14 Mill Lane, Ambleside": ("Mill", "Lane", "Ambleside"),
    "my name is rose baker; bland": ("baker",),
    "Thin like the one priya patel makes": ("priya", "patel"),
    "Sarah says it is fruity": ("Sarah",),
    "Rose Baker liked it": ("Rose", "Baker"),
    "thick (SW1A 1AA) +44 20 7946 0958": ("SW1A", "1AA", "7946"),
    "sour, try olga.marsh at orange.fr": ("olga", "marsh"),
    "thin, I live at 7 Old Cottage, Bath. Born 3/7/85": ("Cottage", "Bath", "3/7"),
    "Ask Dr. Okafor, sweet": ("Okafor",),
}


def told(times=1):
    table = TABLE.copy()
    for turn in range(times):
        table.loc[20 * turn : 20 * turn + len(SECRETS) - 1, "Comment"] = list(SECRETS)
    return table


def everything_in(data):
    if not zipfile.is_zipfile(BytesIO(data)):
        return data
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return b" ".join(everything_in(archive.read(name)) for name in archive.namelist())


@pytest.mark.parametrize("times", [1, 4])
@pytest.mark.parametrize(
    "options", [{}, OPT_IN, {"kind": "comments"}], ids=["left out", "beside liking", "alone"]
)
def test_no_name_address_or_number_is_saved(options, times):
    batch = Batch({"ratings": saved(told(times))}, Corrections.of(**options))
    study = batch.reading.require()
    kept = everything_in(data := work_to_bytes(Work(Project(study, batches=(batch,))))).decode()
    assert not [secret for own in SECRETS.values() for secret in own if secret in kept]
    assert ("Too sweet." in kept) == bool(options) == bool(study.comments)
    assert same_data(study_of(work_from_bytes(data).project.batches), study)


def test_nor_is_one_written_by_a_command_or_to_a_report(tmp_path):
    told().to_csv(path := tmp_path / "in.csv", index=False)
    assert (
        main(
            [
                "analyze",
                str(path),
                "--kind",
                "comments",
                "--term",
                "watery=thin",
                "--out",
                str(tmp_path / "out"),
            ]
        )
        == 0
    )
    files = [each.read_bytes() for each in (tmp_path / "out").iterdir()]
    files += [
        FORMATS[".xlsx" if ".xlsx" in FORMATS else "xlsx"](describe(palate.read_study(path, kind="comments")))
    ]
    written = b" ".join(map(everything_in, files))
    assert not [
        secret for secret in (b"Smith", b"900123", b"Ambleside", b"priya", b"Okafor") if secret in written
    ]
    assert "watery" not in set(pd.read_csv(tmp_path / "out/terms.csv")["term"])
    assert json.loads((tmp_path / "out/summary.json").read_text())["kind"] == "comments"


def test_once_she_has_read_them_they_are_kept_as_typed_but_not_next_weeks():
    reading = interpret({"ratings": saved(told())}, Corrections.of(**OPT_IN))
    (seen,) = [each.options for note in reading.notes for each in note.remedies if "read them" in each.label]
    assert "Okafor" in " ".join(palate.read_study(saved(told()), **OPT_IN, **seen).ratings["Comment"])
    assert "Okafor" not in " ".join(palate.read_study(saved(told(2)), **OPT_IN, **seen).ratings["Comment"])


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("de", "Sehr süß, sagt Jürgen Müller", f"Sehr süß, sagt {HIDDEN}"),
        ("de", "zu sauer, Hauptstraße 5", f"zu sauer, {HIDDEN}"),
        ("fr", "Trop sucré selon Marie Dupont", f"Trop sucré selon {HIDDEN}"),
        ("es", "Muy dulce, me llamo Pilar", f"Muy dulce, {HIDDEN}"),
        ("en", "Crisp, like sample 182; 8/10", "Crisp, like sample 182; 8/10"),
    ],
)
def test_what_is_kept_in_each_language(language, text, kept):
    assert without_details([(0, text)], language, ["182"]) == {text: kept}


@given(st.text(max_size=60), st.integers(10**6, 10**12), st.text(max_size=60))
def test_any_text_is_taken_and_no_long_number_stays(before, number, after):
    (kept,) = without_details([(0, f"{before} {number} {after}")], "en", []).values()
    assert str(number) not in kept and all(term.strip() for term in terms(kept))


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_beside_a_liking_they_are_offered_and_then_describe_the_products(layout):
    table = TABLE.rename(columns={"Liking (1-9)": "Liking"})
    table = table if layout == "long" else wide(table, "Person", "Product", ["Liking", "Comment"], "{}_{}")
    reading = interpret({"ratings": saved(table)})
    assert not reading.study.comments and not reading.study.descriptors
    (offer,) = [
        each.options
        for note in reading.notes
        for each in note.remedies
        if each.label == "Analyse their words"
    ]
    study = palate.read_study(saved(table), **offer, term={"thick": "creamy"})
    assert (
        study.description["creamy (% of comments)"].idxmax() == "Honey Greek"
        and "thick" not in terms_of(study).users
    )
    result = palate.analyze(study)
    assert (
        "“creamy”" in result.finding("Words and liking").finding
        and "(% of comments)" in result.answers[2].sentence
    )
    assert (
        len(result.finding("Quotations", "sour").tables["Quotations on sour"])
        == terms_of(study).ticked.ratings["sour"].sum()
    )


def test_a_later_session_adds_its_comments_and_the_descriptors_follow():
    halves = [
        Batch({"ratings": saved(half)}, Corrections.of(**OPT_IN)) for half in (TABLE[:200], TABLE[200:])
    ]
    whole, joined = palate.read_study(saved(TABLE), **OPT_IN), study_of(halves)
    pd.testing.assert_series_equal(terms_of(joined).users, terms_of(whole).users)
    pd.testing.assert_frame_equal(joined.products, whole.products)


def test_an_empty_column_beside_a_liking_is_said_and_the_liking_stands():
    study = palate.read_study(saved(TABLE.assign(Comment="")), **OPT_IN)
    assert study.aspects and not study.comments and "is empty" in study.warnings[0]


def test_the_public_ciders(public_data):
    study = palate.read_study(public_data / "raw/cider_comments/cider_text_data.xlsx", kind="comments")
    users = terms_of(study).users
    assert list(users.index[:3]) == ["apple", "sweet", "sour"] and users["not sweet"] >= 3


def test_a_few_remarks_that_read_like_a_scale_are_still_comments():
    table = TABLE[:60].assign(Comment=["too sweet", "not sweet enough", "just right"] * 20)
    for study in (
        palate.read_study(saved(table), **OPT_IN),
        palate.read_study(saved(table), kind="comments"),
    ):
        assert terms_of(study).users["too sweet"] == 6
    assert interpret({"ratings": saved(table.drop(columns="Liking (1-9)"))}).kind == "comments"


def test_what_was_liked_and_what_was_disliked_are_counted_apart():
    table = TABLE[["Person", "Product"]].assign(
        **{"What did you like?": "so creamy", "What did you dislike?": "creamy, bitter"}
    )
    table.iloc[::2, 2:] = "fruity", "too sweet"
    study = palate.read_study(saved(table), kind="comments", term={"bitter (disliked)": "harsh"})
    assert set(terms_of(study).users.index) == {
        "creamy (liked)",
        "fruity (liked)",
        "creamy (disliked)",
        "harsh (disliked)",
        "too sweet (disliked)",
    }
