import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import palate
from palate.insights.difference.report import difference
from palate.insights.difference.statistics import DifferenceTest
from palate.kinds.reader import interpret
from palate.planning.difference import difference_plan, tasters_needed
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reports.lab_sheets import answer_workbook
from palate.stats.discrimination import PROTOCOLS


@pytest.mark.parametrize(
    ("test", "p", "d_prime"),
    [
        ("triangle", 0.0085, 2.321),
        ("tetrad", 0.0085, 1.588),
        ("duo-trio", 0.1509, 1.519),
        ("3-afc", 0.0085, 1.116),
        ("2-afc", 0.1509, 0.609),
    ],
)
def test_known_answers_for_ten_of_fifteen(test, p, d_prime):
    found = DifferenceTest(test, 10, 15)
    assert (round(found.p_value, 4), round(found.d_prime, 3)) == (p, d_prime)


@given(st.sampled_from(list(PROTOCOLS)), st.integers(0, 60), st.integers(0, 60))
def test_both_tests_and_the_interval_are_exact(test, right, wrong):
    found, guess = DifferenceTest(test, right, right + wrong + 1, limit=30), PROTOCOLS[test].guess
    assert found.p_value == pytest.approx(stats.binom.sf(right - 1, found.of, guess))
    wrong_key = stats.binom.cdf(right, found.of, guess) < 0.025
    similar = stats.binom.cdf(right, found.of, guess + 0.3 * (1 - guess))
    assert found.p_similar == pytest.approx(1 if wrong_key else similar)
    ends = np.maximum(stats.binomtest(right, found.of).proportion_ci(), guess)
    assert list(map(found.protocol.correct, found.d_prime_interval)) == pytest.approx(ends, abs=1e-6)


def test_no_difference_is_never_the_same_and_impossible_counts_are_refused():
    found = difference(DifferenceTest("triangle", 6, 15, limit=20))
    assert "not shown to be similar" in found.finding and "No significant difference" in found.points[0]
    assert "does not make them the same" in str(difference(DifferenceTest("triangle", 6, 15)))
    assert "are similar enough" in difference(DifferenceTest("triangle", 34, 100, limit=20)).finding
    assert "too large to measure" in difference(DifferenceTest("triangle", 9, 9)).points[2]
    with pytest.raises(palate.InputError, match="16 right answers from 15"):
        DifferenceTest("triangle", 16, 15)


def test_people_who_always_repeat_themselves_count_once():
    answers = pd.DataFrame({"taster": np.repeat(range(20), 4), "correct": np.repeat([1, 0] * 10, 4)})
    repeated, once = DifferenceTest.from_answers("triangle", answers), DifferenceTest("triangle", 10, 20)
    assert repeated.share_bounds() == pytest.approx(once.share_bounds())


def test_the_number_of_tasters_is_the_published_one():
    """As tabled for the triangle test at alpha 0.05 and beta 0.20."""
    assert [tasters_needed("triangle", share) for share in (50, 40, 30, 20)] == [16, 23, 40, 87]


@pytest.mark.parametrize("test", PROTOCOLS)
def test_a_plan_is_balanced_and_its_workbook_reads_back(test):
    plan = difference_plan(test, 30)
    samples = plan.servings.filter(like="sample").map(plan.codes.set_index("Code")["Product"].get)
    assert samples.sum(axis=1).value_counts().to_dict() == dict.fromkeys(
        PROTOCOLS[test].orders, len(samples) // len(PROTOCOLS[test].orders)
    )
    sheet = pd.read_excel(io.BytesIO(answer_workbook(plan)), engine="calamine")
    sheet["answer"] = sheet["key"].mask(
        sheet.index < 5,
        plan.servings.filter(like="sample").apply(
            lambda row: next(code for code in row if code != sheet["key"][row.name]), axis=1
        ),
    )
    sheet.to_excel(filled := io.BytesIO(), index=False, engine="xlsxwriter")
    answers = read_answers(Source("answers.xlsx", filled.getvalue()), None)
    assert (answers.test, answers.table["correct"].sum()) == (test, len(sheet) - 5)


@pytest.mark.parametrize("marks", [("1", "0"), ("Correct", "Incorrect"), ("oui", "non"), ("TRUE", "FALSE")])
def test_marked_answers_read_alike_and_a_stray_mark_is_named(marks):
    lines = ["Panelist;Correct", *(f"P{n};{marks[n % 3 > 0]}" for n in range(9))]
    assert read_answers(Source("t.csv", "\n".join(lines).encode())).table["correct"].sum() == 3
    with pytest.raises(palate.InputError, match='"maybe" on line 11'):
        read_answers(Source("t.csv", "\n".join([*lines, "P9;maybe"]).encode()))


def test_a_wrong_answer_need_not_be_anyones_key_but_must_look_like_a_code():
    answers = pd.DataFrame({"taster": ["P1", "P2", "P3"], "answer": ["318", "572", "318"], "key": "318"})
    assert read_answers(answers).table["correct"].tolist() == [1, 0, 1]
    with pytest.raises(palate.InputError, match="unsure"):
        read_answers(answers.replace("572", "unsure"))


def read_answers(source, test="triangle"):
    [answers] = interpret({"ratings": source}, Corrections.of(kind="difference", test=test)).result().answers
    return answers
