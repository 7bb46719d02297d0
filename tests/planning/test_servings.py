from collections import Counter
from itertools import combinations, pairwise, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palate
from palate.planning.servings import serving_plan, typed_products
from palate.reading.files.grid import Source
from palate.reports.lab_sheets import answer_workbook, serving_sheet
from tests.panels import AWKWARD


def ends(plan):
    """The fewest and most of each count, by plain counting."""
    orders = plan.servings.groupby(["consumer", "session"])["product"].agg(list)
    names, places = plan.products, range(min(map(len, orders)))
    counted = [
        (Counter(each for order in orders for each in order), names),
        (Counter(each for order in orders for each in enumerate(order)), product(places, names)),
        (
            Counter(each for order in orders for each in combinations(sorted(order), 2)),
            combinations(sorted(names), 2),
        ),
        (Counter(each for order in orders for each in pairwise(order)), permutations(names, 2)),
    ]
    counts = [[counter[cell] for cell in cells] for counter, cells in counted]
    return [[min(each), max(each)] for each in counts if max(each)]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("design", [(6, 60), (5, 50), (7, 84, 3), (6, 30, 3), (5, 15)])
def test_a_plan_is_exact_where_it_can_be(design, seed):
    plan = serving_plan(*design, seed=seed)
    assert all(fewest == most for fewest, most in ends(plan)) and "exactly" in plan.finding


def test_five_of_thirteen_is_nearly_even():
    plan = serving_plan(13, 100, 5)
    gap = max(most - fewest for fewest, most in ends(plan))
    assert gap <= 3 and f"at most {gap}" in plan.finding


@settings(max_examples=8)
@given(st.integers(2, 9), st.integers(2, 30), st.integers(1, 9), st.integers(1, 3))
def test_any_plan_serves_nothing_twice_and_states_its_balance(products, people, each, sessions):
    sessions = min(sessions, products)
    plan = serving_plan(products, people, each if each * sessions <= products else None, sessions)
    servings = plan.servings
    assert plan.balance.to_numpy().tolist() == ends(plan) and ends(plan)[0][1] - ends(plan)[0][0] <= 1
    assert not servings.duplicated(["consumer", "product"]).any()
    assert servings["consumer"].nunique() == people and servings["session"].nunique() == sessions
    assert servings["code"].between(100, 999).all()
    assert (
        servings["code"].nunique()
        == servings["product"].nunique()
        == len(servings.groupby(["code", "product"]))
    )


def test_replicates_get_new_codes_and_a_seed_gives_one_plan():
    plan = serving_plan(4, 8, 4, 2, seed=3)
    assert plan.codes["code"].nunique() == 8 and set(plan.codes["servings"]) == {8} and not plan.imbalance
    assert plan.servings.equals(serving_plan(4, 8, 4, 2, seed=3).servings)
    assert not plan.servings.equals(serving_plan(4, 8, 4, 2, seed=4).servings)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((4, 20, 6), "6 servings, but there are only 4 products"),
        ((6, 20, 4, 2), "8 servings over 2 sessions"),
        ((3, 20, None, 4), "only 3 products"),
        ((typed_products("Alder"), 20), "at least 2 products"),
        ((typed_products("Alder, Birch, alder"), 20), 'Rename "alder"'),
        ((4, 0), "0 people"),
        ((4, 10**9), "limit is 5,000"),
        ((typed_products("999999999"), 20), "limit is 500"),
    ],
)
def test_an_impossible_plan_is_refused(arguments, message):
    with pytest.raises(palate.InputError, match=message):
        serving_plan(*arguments)


@pytest.mark.parametrize("design", [(["007", "=1+1", "5%", AWKWARD], 12), (7, 14, 3, 2), (3, 12, 3, 2)])
def test_the_filled_workbook_reads_back_with_no_correction(design, tmp_path):
    openpyxl, plan = pytest.importorskip("openpyxl"), serving_plan(*design)
    (path := tmp_path / "answers.xlsx").write_bytes(answer_workbook(plan))
    book, liking = openpyxl.load_workbook(path), [row * 7 % 9 + 1 for row in range(len(plan.servings))]
    for row, rating in enumerate(liking, 2):
        book.active.cell(row, 6, rating)
    book.save(path)
    study = palate.read_study(Source(path.name, path.read_bytes()))
    expected = plan.servings.drop(columns="code").assign(liking=liking).astype({"session": str})
    assert study.aspects == ("liking",) and not study.warnings
    assert len(study.ratings.merge(expected)) == len(study.ratings) == len(expected)


def test_the_sheet_names_products_only_in_the_key():
    plan = serving_plan(["Alder", AWKWARD], 4)
    key, orders = serving_sheet(plan).decode().split("Serving order")
    assert "Alder" in key and "&lt;b&gt;" in key and "<b>" not in key and "Alder" not in orders
    first = plan.servings["code"][:2]
    assert f"<td>C001</td><td>{first[0]}</td><td>{first[1]}</td>" in orders


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("A, B, C,\nD, E, F", list("ABCDEF")),
        ("A, B, C\r\nD, E\n", list("ABCDE")),
        ("A,\nB,\n\nC", list("ABC")),
        ("High sugar, low acid\nControl", ["High sugar, low acid", "Control"]),
        ("Cola, diet, can\nCola, diet, bottle", ["Cola, diet, can", "Cola, diet, bottle"]),
    ],
)
def test_names_are_parted_as_they_were_meant(typed, names):
    assert typed_products(typed) == names


def test_the_search_reports_its_progress_in_order():
    done = []
    serving_plan(13, 100, 5, progress=lambda share, _: done.append(share))
    assert len(done) > 5 and done == sorted(done) and done[-1] <= 1
