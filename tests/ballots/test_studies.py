"""From taps to a study: nothing is asked, and every figure is what was tapped."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import palate
from palate.ballots.ballot import Ask, Ballot, parse_asks
from palate.errors import InputError
from palate.insights.from_control.statistics import from_control
from palate.kinds.reader import interpret
from palate.kinds.registry import kind_of
from palate.planning.servings import serving_plan
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reports.tables import to_csv
from palate.stats.discrimination import PROTOCOLS
from palate.storage import work_from_bytes, work_to_bytes
from palate.storage.batch import same_data
from palate.storage.later_sessions import study_of
from palate.storage.tastings.answers import answers_table, work_of
from palate.storage.tastings.setup import READY, check_products, pair_servings, servings_of
from tests.ballots.conftest import PRODUCTS


def studied(store):
    """The study, which must outlast saving and being read again."""
    project = work_of(store).project
    again = work_from_bytes(work_to_bytes(work_of(store))).project
    assert same_data(again.study, project.study) and same_data(study_of(again.batches), project.study)
    assert not project.batches[0].reading.questions
    return project.study


def exported(store, **options):
    reading = interpret(
        {"ratings": Source("answers.csv", to_csv(answers_table(store)))}, Corrections.of(**options)
    )
    assert not reading.refusal and not reading.questions, [each.text for each in reading.questions]
    return reading.content


def products(store):
    return {each.code: each.product for each in store.servings()}


def test_a_whole_questionnaire(tasting):
    asks = [
        "liking:Gefällt es?",
        "intent",
        "jar:Süße",
        "cata:fruity,rank,no",
        "intensity:Süße",
        "comment",
        "about:Age=18-34,35+",
        "about:Kids=0,1,2",
    ]
    store, phone = tasting(*asks, people=12)
    rng, rows = np.random.default_rng(0), []
    for seat in range(12):
        mine = phone().start()
        while mine.codes:
            taps = {
                f"q{at}": int(rng.integers(*ends))
                for at, ends in enumerate([(1, 10), (1, 6), (1, 6), (1, 4), (0, 11)])
            }
            rows.append({"product": products(store)[mine.codes[0]], **taps})
            mine.tap(**taps, q5="=Call Anna on 555 0100")
        mine.tap(q6=seat % 2 + 1, q7=seat % 3 + 1)
    tapped = pd.DataFrame(rows).assign(q2=lambda rows: rows["q2"] - 3, q3=lambda rows: rows["q3"] == 1)
    columns = ["liking", "purchase intent", "JAR Süße", "CATA fruity", "intensity Süße"]
    study = studied(store)
    for each in (study, exported(store)):
        assert each.ratings.rename(columns={"fruity": "CATA fruity", "Süße": "intensity Süße"}).groupby(
            "product"
        )[columns].mean().to_numpy() == pytest.approx(tapped.groupby("product").mean().to_numpy())
        assert list(each.consumers["Age"]) == ["18-34", "35+"] * 6 and set(each.products.index) == set(
            PRODUCTS
        )
    question = study.questionnaire.answer("liking")
    assert (question.stated_scale, question.direction_is_assumed, question.text) == (
        (1, 9),
        False,
        "Gefällt es?",
    )
    assert "Anna" not in "".join(
        each.data.decode() for each in work_of(store).project.batches[0].sources.values()
    )
    assert b"'=Call Anna" in to_csv(answers_table(store))


@pytest.mark.parametrize("taps", [(1, 2, 3), (9, 9, 9), (8, 9, 9), (1, 1, 2), (9, 1, 2)])
def test_ratings_that_look_like_something_else_are_ratings(tasting, taps):
    store, phone = tasting("liking", "jar:Salt", "cata:a,b", people=6)
    for _ in range(6):
        mine = phone().start()
        while mine.codes:
            mine.tap(q0=taps[PRODUCTS.index(products(store)[mine.codes[0]])], q1=4)
    study = studied(store)
    assert not study.ranked and study.scales["liking"] == (1, 9) and set(study.ratings["JAR Salt"]) == {1}
    assert tuple(study.ratings.groupby("product")["liking"].mean()[PRODUCTS]) == taps


def test_a_ranking_has_the_first_as_the_best(tasting):
    store, phone = tasting("rank", people=6)
    for _ in range(6):
        mine = phone().start()
        assert mine.tap(**{f"q0-{at}": 1 for at in range(3)}).page.status_code == 422
        mine.tap(
            **{f"q0-{at}": PRODUCTS.index(products(store)[code]) + 1 for at, code in enumerate(mine.codes)}
        )
    for study in (studied(store), exported(store)):
        means = study.ratings.groupby("product")[study.aspect()].mean()
        assert study.ranked and list(means.sort_values(ascending=False).index) == PRODUCTS


def test_line_scales_alone_are_a_profile(tasting):
    store, phone = tasting(ballot=READY["Trained profile"], per_session=3, sessions=2)
    for session in (1, 2):
        store.open(session)
        for seat in range(1, 5):
            mine = phone().start(str(seat))
            while mine.codes:
                mine.tap(
                    q0=PRODUCTS.index(products(store)[mine.codes[0]]) * 4 + session,
                    q1=seat,
                    q2=seat + session,
                )
    for study in (studied(store), exported(store, kind="profile")):
        assert kind_of(study).name == "profile" and len(study.experts) == 24
        assert list(study.experts.groupby("product")[study.traits[0]].mean()[PRODUCTS]) == [1.5, 5.5, 9.5]


def test_terms_alone_name_no_winner(tasting):
    store, phone = tasting("cata:sweet,sour,dry")
    for seat in range(4):
        phone().start().finish(q0=[str(seat % 3 + 1)])
    assert kind_of(studied(store)).name == "cata"


@pytest.mark.parametrize("test", PROTOCOLS)
def test_a_difference_test_counts_who_found_the_right_sample(tasting, test):
    ballot = replace(READY[f"{PROTOCOLS[test].title} test"], pair=("Weak", "Strong"))
    store, phone = tasting(ballot=ballot, servings=pair_servings(ballot, 13, 5))
    for seat in range(13):
        mine = phone().start()
        codes = mine.codes
        served = [products(store)[code] for code in codes]
        offered = codes[1:] if test in ("tetrad", "duo-trio") else codes
        wanted = (
            min(served, key=served.count) if test == "triangle" else "Strong" if "afc" in test else served[0]
        )
        right = [code for code in offered if products(store)[code] == wanted]
        if offered != codes:
            assert mine.tap(q0=codes[0]).page.status_code == 422
        mine.tap(q0=right[0] if seat < 9 else min(set(offered) - set(right)))
    for (found,) in (work_of(store).differences, exported(store).tests()):
        assert (found.test, found.correct, found.of) == (test, 9, 13)


def test_a_paper_ballot_may_have_gaps_but_nothing_off_its_scale(tasting):
    store, phone = tasting("liking", "cata:a,b")
    pages = {0: {"q0": ["7"], "q1": []}, 1: {"q0": [], "q1": []}, 2: {"q0": ["12"], "q1": ["2"]}}
    with pytest.raises(InputError, match="off its scale"):
        store.record_paper(1, 1, pages)
    store.record_paper(1, 1, pages := pages | {2: {"q0": ["3"], "q1": ["2"]}})
    with pytest.raises(InputError, match="not free"):
        store.record_paper(1, 1, pages)
    assert answers_table(store)[["position", "liking", "CATA b"]].to_numpy().tolist() == [
        [1, 7, 0],
        [3, 3, 1],
    ]
    assert phone().start().seat == 2 and phone().start("1").page.status_code == 409


def test_an_analysis_runs_on_a_test_that_some_left_early(tasting):
    store, phone = tasting("liking", "about:Sex=f,m", people=10)
    for seat in range(10):
        mine = phone().start()
        for _ in range(3 if seat % 3 else 1):
            mine.tap(q0=8 - seat % 2 - 2 * PRODUCTS.index(products(store)[mine.codes[0]]))
        if seat % 3:
            mine.tap(q1=seat % 2 + 1)
    assert "Alder" in palate.analyze(studied(store)).answers[0].sentence


@pytest.mark.parametrize(
    ("asks", "said"),
    [
        (["taste"], "not a question"),
        (["liking", "jar"], "needs a name"),
        (["jar:Salt"], "need a question on liking"),
        (["liking", "cata:a,A"], "twice"),
        (["liking", "about:Product=a,b"], "is taken"),
        (["liking", "about:Age"], "answers to choose"),
        (["rank", "liking"], "no other question"),
    ],
)
def test_a_ballot_that_could_not_be_analysed_is_refused(asks, said):
    with pytest.raises(InputError, match=said):
        Ballot.checked(Ballot(parse_asks(asks)))


@pytest.mark.parametrize("form", ["liking", "intent", "jar"])
def test_labels_that_run_backwards_are_refused(form):
    ask = Ask.usual(form, "taste")
    assert Ballot.checked(Ballot((Ask.usual("liking"), ask)))
    with pytest.raises(InputError, match="out of order"):
        Ballot.checked(Ballot((Ask.usual("liking"), replace(ask, labels=ask.labels[::-1]))))


def test_terms_may_have_any_name_and_liking_leads_wherever_it_is_asked(tasting):
    terms = "name,weight,ideal,product,Sweet,overall liking,007,email"
    store, phone = tasting(
        "intent",
        "liking",
        f"cata:{terms}",
        "intensity:sweet",
        "about:weight =1,2",
        "about:Rating=1,2,3",
        people=6,
    )
    for seat in range(6):
        phone().start().finish(
            q0=2, q1=seat + 2, q2=[1, 2, seat + 3], q3=seat, q4=seat % 2 + 1, q5=seat % 3 + 1
        )
    study = studied(store)
    assert study.aspects == ("liking", "purchase intent") and study.weights is None
    assert list(study.ratings[list(study.questionnaire.columns("cata"))].sum()) == [18, 18, *[3] * 6]
    assert list(study.consumers) == ["weight", "Rating"]


def test_a_difference_from_control_needs_its_blind_control_and_opens_as_one(tasting):
    ballot = READY["Difference from control"]
    with pytest.raises(InputError, match="blind control"):
        check_products(ballot, PRODUCTS)
    store, phone = tasting(ballot=ballot, servings=servings_of(serving_plan(["Control", "Lot"], 6).servings))
    for seat in range(6):
        mine = phone().start()
        while mine.codes:
            mine.tap(q0=seat if products(store)[mine.codes[0]] == "Lot" else 0)
    for study in (studied(store), exported(store)):
        assert list(from_control(study).table["difference"]) == [2.5]


def test_shelf_life(tasting):
    names = ["Day 0", "Day 7", "Day 14", "Day 21"]
    store, phone = tasting("accept", "liking", servings=servings_of(serving_plan(names, 12).servings))
    served = products(store)
    for person in range(12):
        taster = phone().start()
        while "step" in taster.hidden:
            age = names.index(served[taster.codes[0]])
            taster.tap(q0="1" if age <= person % 4 else "2", q1=str(8 - age - person % 2))
    for study in (studied(store), exported(store)):
        assert list(study.ratings.groupby("days")["accepted"].mean()) == [1, 0.75, 0.5, 0.25]
        assert palate.answer(study, tolerance=1).tables["change"]["time"][0] == pytest.approx(7)
    with pytest.raises(InputError, match="Name each sample by its age"):
        check_products(store.state.ballot, PRODUCTS)


def test_cata_alone(tasting):
    store, phone = tasting(ballot=READY["Check all that apply"])
    served = products(store)
    for person in range(4):
        taster = phone().start()
        while taster.codes:
            taster.tap(q0=[1, 2 + person % 2] if served[taster.codes[0]] == "Alder" else [4])
    for study in (studied(store), exported(store)):
        assert kind_of(study).name == "cata"
        assert list(study.ratings[list(study.questionnaire.columns("cata"))].sum()) == [4, 2, 2, 8]


def test_rata(tasting):
    store, phone = tasting("rata:Sweet,Sour")
    for person in range(4):
        phone().start().finish(q0="0", q1=str(person))
    for study in (studied(store), exported(store)):
        assert kind_of(study).name == "rata" and list(study.description.mean()) == [0, 1.5]


def test_sorting(tasting):
    store, phone = tasting("sort")
    served = products(store)
    for _ in range(4):
        taster = phone().start()
        taster.tap(
            **{f"q0-{at}": "3" if served[code] == "Alder" else "1" for at, code in enumerate(taster.codes)}
        )
    for study in (studied(store), exported(store)):
        assert list(palate.answer(study).tables["pairs"]["together"]) == [4, 0, 0]


def test_comments_join_the_study_when_they_are_asked_for_or_are_all_there_is(tasting):
    store, phone = tasting("liking", "comment")
    for person in range(4):
        phone().start().finish(q0=str(3 + person), q1="Not sweet. Call me on 555 0100")
    assert not studied(store).comments
    assert set(work_of(store, comments=True).project.study.ratings["comment"]) == {"Not sweet. […]"}
    assert Ballot(parse_asks(["comment"])).checked().kind == "comments"


def test_comments_alone(tasting):
    store, phone = tasting("comment")
    for _ in range(4):
        phone().start().finish(q0="too sweet")
    assert list(palate.answer(studied(store)).tables["terms"]["people"]) == [4, 4, 4]
