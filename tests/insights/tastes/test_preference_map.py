from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from palate.findings.subject import Subject
from palate.insights.liking import liking
from palate.insights.tastes.preference_map import geometry as reading
from palate.insights.tastes.preference_map import report as map_words
from palate.insights.tastes.preference_map.report import preference_map, selection
from palate.models.held_out_error import THREE_AXES
from palate.validation.scores import PairErrors


def subject_of(analysis):
    return Subject(analysis.study, analysis.aspect, analysis)


def with_errors(analysis, **wrong_of_ten):
    people = len(analysis.study.consumers)
    errors = {
        THREE_AXES if name == "solid" else name: PairErrors(
            np.resize(wrong, people) * 1.0, np.full(people, 10.0)
        )
        for name, wrong in wrong_of_ten.items()
    }
    return replace(analysis, accuracy=replace(analysis.accuracy, models=analysis.accuracy.models | errors))


def scores(analysis):
    return analysis.suite.embedding.score(*np.indices(analysis.ratings.shape))


def test_few_products_get_a_cell_each(small):
    analysis = small[1]
    nearest = pd.Series(analysis.study.products.index[scores(analysis).argmax(axis=1)])
    shares, table = 100 * nearest.value_counts(normalize=True), reading.first_cells(analysis).table
    assert table[reading.SHARE].to_numpy() == pytest.approx(shares.reindex(table["Level"], fill_value=0))


def test_where_all_tasted_all_the_headline_gives_counted_first_choices(small):
    analysis = small[1]
    wide = analysis.study.ratings.pivot(index="consumer", columns="product", values="acceptability")
    top = wide.eq(wide.max(axis=1), axis=0)
    counted = 100 * top.div(top.sum(axis=1), axis=0).mean()
    found = preference_map(subject_of(analysis))
    table = found.tables["First choices"].set_index("Product").loc[counted.index]
    assert table[reading.COUNTED].to_numpy() == pytest.approx(counted)
    assert reading.PREDICTED not in table
    assert found.finding.startswith(f"{counted.idxmax()} was rated highest by {counted.max():.0f}% of people")
    assert "unseen pairs" in found.points[0]


def test_one_taste_does_not_give_its_leader_everyone(one_market):
    analysis = one_market[1]
    found, estimate = preference_map(subject_of(analysis)), liking(analysis.study)
    table = found.tables["First choices"]
    assert found.finding.startswith(f"No clear differences in taste were found. {estimate.leader} has")
    assert reading.first_cells(analysis).table[reading.SHARE].max() > 1.5 * table[reading.COUNTED].max()


def test_the_surface_promises_no_more_than_a_tasted_product_reaches(beef):
    market, analysis = beef
    utilities = market.utilities()
    reached = 100 * (utilities > np.quantile(utilities, 0.75, axis=1, keepdims=True)).mean(axis=0)
    surface = reading.surface(analysis).to_numpy()
    assert 30 < np.nanmax(surface) <= reached.max() and np.isnan(surface).any()


def test_many_products_are_parted_by_a_factor_whose_cells_hold_who_likes_its_levels_best(beef):
    analysis = beef[1]
    cells = reading.first_cells(analysis)
    liking = (
        pd.DataFrame(scores(analysis).T).groupby(analysis.study.description[cells.factor].to_numpy()).mean()
    )
    held = cells.table["Level"].to_numpy()[cells.holding(analysis.suite.embedding.consumers)]
    assert cells.factor in analysis.study.factors and list(held) == list(map(str, liking.idxmax()))


def test_a_level_scattered_around_everyone_wins_only_the_papers_cells(beef):
    analysis, embedding = beef[1], beef[1].suite.embedding
    aged = analysis.study.description["ageing"].to_numpy()
    ring = 5 * np.column_stack([np.cos(np.arange(len(aged))), np.sin(np.arange(len(aged)))])
    products = np.where((aged == 1)[:, None], ring, np.column_stack([aged / 7, 0 * aged]))
    moved = replace(embedding, products=products, consumers=0 * embedding.consumers)
    analysis = replace(analysis, suite=replace(analysis.suite, embedding=moved))
    for scatter, expected in ((False, [100, 0, 0]), (True, [0, 100, 0])):
        assert reading.cells(analysis, "ageing", None, scatter).table[reading.SHARE].tolist() == expected


def test_a_map_no_better_than_guessing_names_no_product(small):
    analysis = with_errors(small[1], map=[2, 7])
    assert "chance" in map_words._headline(analysis, reading.first_cells(analysis))


@pytest.mark.parametrize(
    ("solid", "pays"),
    [([2, 3], True), ([2.95], False), ([0, 5.5], False), ([4], False)],
    ids=["clear", "slight", "unsure", "worse"],
)
def test_a_third_axis_is_offered_only_for_a_clear_gain(small, solid, pays):
    assert reading.third_axis_pays(with_errors(small[1], map=[3], solid=solid)) == pays


def test_arrows_point_to_products_with_more(beef):
    analysis = beef[1]
    arrows, places = reading.directions(analysis), analysis.suite.embedding.products
    values = analysis.study.description.add_prefix("more ").assign(**{reading.OVERALL: analysis.suite.market})
    named = arrows.index.intersection(values.columns)
    assert reading.OVERALL in named and len(named) > 1
    for name in named:
        assert values[name].corr(pd.Series(places @ arrows.loc[name, ["x", "y"]], values.index)) > 0.45


def test_a_selection_says_who_or_what_it_is(small):
    subject, study = subject_of(small[1]), small[1].study
    best = study.products.index.get_loc(liking(study).leader)
    product, person, several = (selection(subject, points) for points in ((-1 - best,), (4,), (-1, 2, 4)))
    assert (
        study.products.index[best] in product.finding
        and "Rank 1 of 12 for the whole market" in product.points
    )
    own = study.ratings[study.ratings["consumer"] == "C005"]
    top = own["product"][own["acceptability"] == own["acceptability"].max()].min()
    assert "C005" in person.finding and f"sex: {study.consumers['sex']['C005']}" in person.points
    assert any(point.startswith(f"Rated highest: {top}") for point in person.points)
    assert several.finding == "What the 2 selected consumers like"


@pytest.mark.parametrize(("shares", "noted"), [([55, 45], False), ([45, 55], True)])
def test_a_first_choice_that_is_not_the_leagues_leader_is_noted(small, shares, noted):
    leader, second = liking(small[1].study).order[:2]
    table = pd.DataFrame({"Level": [leader, second], reading.PREDICTED: shares})
    caution = map_words.against_the_league(small[1], reading.Cells("product", table, [], by_product=True))
    assert caution.startswith(f"{leader} has the highest mean liking") if noted else caution is None
