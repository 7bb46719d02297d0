"""Paired preference, winners and losers, one product for each person, and difference tests."""

from pathlib import Path

import pytest
from scipy import stats

import palate
from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from tests.reading.exports import text, workbook

INPUTS = Path(__file__).parent / "inputs"
PICKS = ["New"] * 11 + ["Current"] * 6 + [None] * 3
LIKING = [6, 7, 6, 3, 7, 5, 8, 9, 4, 6, 2, 7] * 2


def table(header, row, items):
    return text([header, *(row(number, item) for number, item in enumerate(items, 1))])


def tally(study):
    """How many sittings each product won, and how many were tied."""
    assert study.ranked and (study.rated().groupby(["consumer", "session"]).size() == 2).all()
    scores = study.rated().set_index("product")[study.aspect()]
    return scores[scores == 2].index.value_counts().to_dict(), (scores == 1.5).sum() / 2


def served(number):
    return ["New", "Current"][:: 1 if number % 2 else -1]


def by_place(places):
    return lambda n, p: f"{n},{','.join(served(n))},{places[served(n).index(p)] if p else 'Same'}"


PAIRED = {
    "plain": ("Respondent,Which do you prefer?", lambda n, p: f"{n},{p or 'No preference'}"),
    "no ids": ("Preference", lambda n, p: p or "none"),
    "French": ("Juge;Produit préféré", lambda n, p: f"J{n};{p or 'Pas de préférence'}"),
    "German": ("Prüfer;Bevorzugte Probe", lambda n, p: f"{n};{p or 'keine Präferenz'}"),
    "Spanish": ("Consumidor;¿Cuál prefiere?", lambda n, p: f"{n};{p or 'Ninguno'}"),
    "phrases": ("ID,Choice", lambda n, p: f"{n},{'I prefer ' + p if p else 'I like both equally'}"),
    "mixed case": (
        "ID,Preferred",
        lambda n, p: f"{n},{(p.lower() if n % 5 == 0 else p) if p else 'Neither'}",
    ),
    "full stops": ("ID,Preferred", lambda n, p: f"{n},{p or 'Neither'}{'.' * (n % 4 == 0)}"),
    "a key in the heading": (
        'ID,"Preference (1 = New, 2 = Current, 3 = No preference)"',
        lambda n, p: f"{n},{['New', 'Current', None].index(p) + 1}",
    ),
    "a key from 0": (
        "ID,Preferred: 0=Current 1=New 9=Neither",
        lambda n, p: f"{n},{ {'Current': 0, 'New': 1, None: 9}[p] }",
    ),
    "after a favourite brand": (
        "ID,Favourite brand,Which did you prefer?",
        lambda n, p: f"{n},{'XYZ'[n % 3]},{p or 'Both'}",
    ),
    "a bare heading": ("Respondent,Q1", lambda n, p: f"{n},{p or 'No preference'}"),
    "with more columns": (
        "Panelist,Age,Gender,Order,Preferred sample,Why do you prefer it?",
        lambda n, p: f"{n},{20 + n},{'FM'[n % 2]},{'-'.join(served(n))},{p or 'no pref'},reason {n}",
    ),
    "by name": (
        "consumer,Sample 1,Sample 2,Preferred",
        lambda n, p: f"{n},{','.join(served(n))},{p or 'tie'}",
    ),
    "by number": ("consumer,Sample 1,Sample 2,Preferred", by_place("12")),
    "by letter": ("consumer,Product A,Product B,Winner", by_place("AB")),
    "by side": ("consumer,left,right,choice", by_place(["left", "right"])),
    "by turn": ("consumer,First sample,Second sample,Preference", by_place(["First", "Second"])),
    "crosses": (
        "consumer,New,Current,No preference",
        lambda n, p: f"{n}," + ",".join("x" if p == each else "" for each in ("New", "Current", None)),
    ),
    "ones and zeros": (
        "consumer,New,Current,No preference",
        lambda n, p: f"{n}," + ",".join(str(int(p == each)) for each in ("New", "Current", None)),
    ),
    "long, ticked": (
        "consumer,product,preferred",
        lambda n, p: "\n".join(f"{n},{each},{int(p == each)}" for each in served(n)),
    ),
    "long, named": (
        "consumer,product,preferred",
        lambda n, p: "\n".join(f"{n},{each},{p or 'No preference'}" for each in served(n)),
    ),
}


@pytest.mark.parametrize("form", PAIRED)
def test_each_form_of_paired_preference(form):
    study = palate.read_study(table(*PAIRED[form], PICKS))
    assert tally(study) == ({"New": 11, "Current": 6}, 3) and len(study.consumers) == 20


def test_the_sample_of_paired_preference():
    assert tally(palate.read_study(INPUTS / "paired_preference.csv")) == ({"New": 39, "Current": 21}, 0)


def test_blind_codes_gaps_and_a_labs_own_word_for_no_preference():
    source = table("Panelist,Preferred", "{},{}".format, [317] * 5 + [508] * 3 + [""] + [999] * 2)
    (question,) = [note for note in interpret({"ratings": source}).notes if note.kind == "question"]
    tied, dropped = (palate.read_study(source, **remedy.options) for remedy in question.remedies)
    assert tally(tied) == ({"317": 5, "508": 3}, 2) and tally(dropped) == ({"317": 5, "508": 3}, 0)


@pytest.mark.parametrize("header", ["Choice,Count,%", "Product,Preferred by,Share", "Réponse,N,Pourcentage"])
def test_answers_that_were_counted_up(header):
    study = palate.read_study(text([header, "New,11,55", "Current,6,30", "No preference,3,15"]))
    assert tally(study) == ({"New": 11, "Current": 6}, 3) and len(study.consumers) == 20


def test_wins_that_were_counted_up():
    study = palate.read_study(text(["winner,loser,count", "X,Y,5", "Y,X,2", "Z,X,0", "X,Y,1", "Z,Y,3"]))
    assert tally(study) == ({"X": 6, "Y": 2, "Z": 3}, 0)
    with pytest.raises(palate.InputError, match="limit"):
        palate.read_study(text(["winner,loser,count", "X,Y,5000000000", "Y,X,2"]))


def test_how_often_someone_eats_the_food_is_no_count():
    source = table("Preferred,Frequency", lambda n, p: f"{p or 'Both'},{n % 4}", PICKS)
    assert tally(palate.read_study(source)) == ({"New": 11, "Current": 6}, 3)


def test_a_slip_among_the_preferred_products_can_be_respelt():
    source = table("ID,Preferred", "{},{}".format, ["New"] * 5 + ["Current"] * 3 + ["Curent"])
    (question,) = [note for note in interpret({"ratings": source}).notes if note.kind == "question"]
    assert tally(palate.read_study(source, **question.remedies[0].options)) == ({"New": 5, "Current": 4}, 0)


@pytest.mark.parametrize(("scores", "kind"), [("Q1,Q2", "question"), ("Liking New,Liking Current", "guess")])
def test_the_choice_beside_scores_can_be_analysed_instead(scores, kind):
    source = table(f"ID,{scores},Preferred", lambda n, p: f"{n},{LIKING[n]},{n % 5 + 1},{p or 'Both'}", PICKS)
    (note,) = [note for note in interpret({"ratings": source}).notes if "not the choice" in note.text]
    assert note.kind == kind
    assert tally(palate.read_study(source, **note.remedies[0].options)) == ({"New": 11, "Current": 6}, 3)


def test_several_questions_are_aspects():
    source = table(
        "ID,Flavour preference,Overall preference", lambda n, p: f"{n},{served(n)[0]},{p or 'Both'}", PICKS
    )
    study = palate.read_study(source)
    assert study.aspects == ("Overall preference", "Flavour preference")
    assert tally(study) == ({"New": 11, "Current": 6}, 3)


def test_beside_ratings_a_preference_is_one_more_answer():
    for header in ("ID,New,Current,Preferred", "ID,Liking New,Liking Current,Preferred"):
        study = palate.read_study(table(header, lambda n, x: f"{n},{x},{10 - x},{served(n)[0]}", LIKING))
        assert not study.ranked and study.summary()["product_means"]["New"] == pytest.approx(70 / 12)


@pytest.mark.parametrize(
    "header",
    ["consumer,winner,loser", "Juge,Gagnant,Perdant", "ID,Preferred,Not preferred", "Judge,Chosen,Rejected"],
)
@pytest.mark.parametrize("names", [{}, {"Alder": "1", "Birch": "2", "Cedar": "3", "Damson": "4"}])
def test_each_comparison_is_one_judgment(header, names):
    lines = (INPUTS / "winner_loser.csv").read_text().splitlines()[1:]
    rows = [[names.get(cell, cell) for cell in line.split(",")] for line in lines]
    study = palate.read_study(text([header, *map(",".join, rows)]))
    coded, people, products = study.coded(), study.consumers.index, study.products.index
    better, worse = coded.judgments.better, coded.judgments.worse
    found = zip(
        people[coded.consumer[better]], *(products[coded.product[r]] for r in (better, worse)), strict=True
    )
    assert study.ranked and sorted(map(list, found)) == sorted(rows)


def test_ties_sessions_and_a_product_against_itself():
    rows = [
        "consumer,session,winner,loser,tie",
        "a,1,X,Y,0",
        "a,1,Y,Z,1",
        "a,2,X,Y,0",
        "b,1,Z,X,0",
        "b,1,Y,Y,0",
    ]
    study = palate.read_study(text(rows))
    assert tally(study) == ({"X": 2, "Z": 1}, 1) and "line 6" in study.warnings[0]


def test_the_sample_with_one_product():
    study = palate.read_study(INPUTS / "one_product_jar.csv")
    liking = study.ratings.groupby(study.ratings["Sweetness JAR"].clip(-1, 1))["Overall liking"]
    assert liking.size()[-1] / 40 == 0.425
    assert liking.mean()[0] - liking.mean()[-1] == pytest.approx(1.60, abs=0.005)


@pytest.mark.parametrize(
    ("lead", "cells"),
    [("Respondent,", "{},"), ("", ""), ("Respondent,Product,", "{},Cola,"), ("ID,Age,", "{0},3{0},")],
)
def test_one_product_with_several_questions(lead, cells):
    header = lead + "Overall liking,Flavour liking,Sourness JAR,Bitterness JAR,Purchase intent"
    study = palate.read_study(
        table(
            header,
            lambda n, x: f"{cells.format(n)}{x},{min(x + n % 2, 9)},{n % 5 + 1},{n % 3 + 2},{n % 4 + 1}",
            LIKING,
        )
    )
    assert study.aspects == ("Overall liking", "Flavour liking", "Purchase intent")
    assert (
        study.jar == ("Sourness JAR", "Bitterness JAR") and study.ratings["Overall liking"].tolist() == LIKING
    )
    assert (len(study.products), len(study.consumers)) == (1, 24)


def test_the_monadic_sample():
    study = palate.read_study(INPUTS / "monadic.csv")
    groups = [group for _, group in study.ratings.groupby("product")["liking"]]
    assert stats.f_oneway(*groups).statistic == pytest.approx(11.39, abs=0.005) and not study.warnings


@pytest.mark.parametrize(
    "heading", ["Sample", "Cell", "Test leg", "Blinding code", "Yoghurt", "Group", "Which one"]
)
def test_the_product_of_a_monadic_test_is_found_or_asked_for(heading):
    sources = {"ratings": table(f"ID,{heading},Liking", lambda n, x: f"{n},P{n % 3},{x}", LIKING)}
    reading = interpret(sources)
    if heading in ("Group", "Which one"):
        (question,) = [note for note in reading.notes if note.kind == "question"]
        reading = interpret(sources, Corrections.of(**question.remedies[0].options))
    assert reading.study.ratings["product"].tolist() == [f"P{n % 3}" for n in range(1, 25)]


def test_a_monadic_test_without_ids_or_with_a_column_for_each_product():
    anonymous = {"ratings": table("Product,Liking", lambda n, x: f"P{n % 2},{x}", LIKING)}
    remedy = interpret(anonymous).refusal.remedies[0]
    wide = table("Respondent,P0,P1", lambda n, x: f"{n},,{x}" if n % 2 else f"{n},{x},", LIKING)
    for study in (interpret(anonymous, Corrections.of(**remedy.options)).study, palate.read_study(wide)):
        assert len(study.consumers) == 24
        assert study.summary()["product_means"] == pytest.approx({"P0": 37 / 6, "P1": 33 / 6})


def test_people_with_several_ratings_still_need_a_product():
    with pytest.raises(palate.InputError, match="No column names the product"):
        palate.read_study(table("consumer,liking", lambda n, x: f"C{n % 6},{x}", LIKING))


def test_a_sheet_about_people_is_not_taken_for_a_preference_test():
    ratings = [["consumer", "A", "B"], *([f"C{n}", x, 10 - x] for n, x in enumerate(LIKING))]
    people = [
        ["consumer", "Age", "Town", "Preferred brand"],
        *([f"C{n}", 30 + n, "Ely", "XY"[n % 2]] for n in range(24)),
    ]
    study = palate.read_study(workbook({"Sheet1": people, "Sheet2": ratings}))
    assert list(study.products.index) == ["A", "B"] and "Preferred brand" in study.consumers


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Assessor,Triad,Odd sample,Chosen,Correct", "{0},AAB,317,508,{1}"),
        ("Duo-trio test\nPanelist,Sample chosen", "{0},31{1}"),
        ("Judge,Test,Result", "{0},Tetrad,{1}"),
        ("ID,Which sample is different?", "{0},31{1}"),
        ("Assessor,Order,Answer", "{0},A{2}B,{2}"),
        ("Assessor,Sample 1,Sample 2,Sample 3,Selected", "{0},A,{2},B,{2}"),
        ("Assessor,Reference,Sample A,Sample B,Chosen", "{0},Control,310,311,31{1}"),
        ("Assessor,Which is sweeter?", "{0},{2}"),
        ("Dreieckstest\nPrüfer,Antwort", "{0},{1}"),
    ],
)
def test_a_difference_test_is_never_read_as_liking(header, row):
    reading = interpret({"ratings": table(header, lambda n, x: row.format(n, x % 2, "AB"[x % 2]), LIKING)})
    assert reading.kind == "difference" and reading.draft is None


def test_a_product_may_be_a_triangle():
    study = palate.read_study(table("consumer,Triangle,Square", lambda n, x: f"{n},{x},{10 - x}", LIKING))
    assert list(study.products.index) == ["Square", "Triangle"]
