import io
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import palate
from palate.insights.cautions import cautions
from palate.insights.groups.solutions import solutions
from palate.insights.launch.shelf import COUNTED, SHARE, shelf
from palate.insights.newcomers.report import waves
from palate.insights.newcomers.typing import assign, short_test
from palate.reports.typing_workbook import TOP, typing_workbook
from palate.study.everyday import everyday


def among(study, people):
    ratings = study.ratings[study.ratings["consumer"].isin(people)]
    return palate.build_study(ratings, study.products.reset_index(), scales=study.scales)


@pytest.fixture(scope="module")
def split():
    """The analysis of 100 people of a market with two segments, and 300 others with their true segments."""
    market = everyday(400, segments=2, seed=3, distance=2.4)
    people = market.study.consumers.index
    return (
        palate.analyze(among(market.study, people[:100])),
        among(market.study, people[100:]),
        market.segment,
    )


def with_ratings(study, change):
    return replace(study, ratings=change(study.ratings.copy()))


def test_another_number_of_groups_is_the_same_with_and_without_a_refit(everyday_panel):
    result = everyday_panel[1]
    three, found = result.regrouped(3), solutions(result)
    assert three.summary() == palate.analyze(result.study, segments=3).summary()
    assert (
        three.regrouped(None).groups.equals(result.groups) and found.recommended == result.grouped.n_segments
    )
    rows = found.table.query("groups == 3")
    assert rows["group"].tolist() == three.grouped.names and set(rows["gain"]) == {
        three.summary()["groups_gain"]
    }
    assert found.table.groupby("groups")["share"].sum().to_dict() == pytest.approx(
        dict.fromkeys(range(2, 6), 1)
    )


@pytest.mark.parametrize("count", [None, 3])
def test_the_panel_is_typed_into_its_own_groups(split, count):
    result = split[0].regrouped(count)
    assert (result.assign(result.study)["group"] == result.groups["group"].astype(str)).mean() > 0.93


def test_new_people_are_typed_as_well_as_the_panel(split):
    result, others, truth = split
    own, new = (
        (table["group"] == result.grouped.names[0]).to_numpy() == (segments == 0)
        for table, segments in ((result.groups, truth[:100]), (result.assign(others), truth[100:]))
    )
    assert new.mean() > max(own.mean() - 0.05, 0.8)


def test_odd_newcomers_get_a_message_and_the_rest_are_typed(split, one_market):
    result, others, _ = split

    def spoil(ratings):
        ratings.loc[ratings["product"] == "P01", "product"] = "Mystery"
        return ratings.drop(index=range(1, 10))

    typed = assign(result.grouped, palate.build_study(spoil(others.ratings.copy())))
    assert (
        len(typed.table) == 300
        and '"Mystery"' in typed.warnings[0]
        and "1 person rated fewer" in typed.warnings[1]
    )
    stretched = palate.build_study(others.ratings.assign(liking=others.ratings["liking"] * 11))
    found = waves(result.grouped, stretched)
    assert found.products.empty and len(found.groups) == 2 and "scale" in found.warnings[0]
    assert (result.assign(stretched)["group"] == result.assign(others)["group"]).mean() > 0.97
    assert "no groups" in assign(one_market[1].grouped, others).warnings[-1]


@pytest.mark.long
def test_a_planted_drop_is_stated_and_moves_nobody(split):
    result, others, _ = split
    leader = result.answers[0].products[0]

    def drop(ratings):
        ratings.loc[ratings["product"] == leader, "liking"] -= 3
        return ratings.assign(liking=ratings["liking"].clip(1))

    same, found = waves(result.grouped, others), waves(result.grouped, with_ratings(others, drop))
    assert not same.moved and not same.groups["Significant"].any() and not found.groups["Significant"].any()
    assert found.moved == [leader] and found.products["Change"][leader] == pytest.approx(-3, abs=0.6)
    assert result.wave(with_ratings(others, drop)).finding.startswith(f"{leader} fell from")
    both = pd.concat([result.study.ratings, drop(others.ratings[:1000].assign(session="2"))])
    assert f"{leader} went from" in cautions(palate.analyze(palate.build_study(both)))[0]


def test_the_short_test_is_as_right_on_new_people_as_it_says(split):
    result, others, _ = split
    test = short_test(result.grouped)
    short = result.assign(
        with_ratings(others, lambda ratings: ratings[ratings["product"].isin(test.products)])
    )
    agreement = (short["group"] == result.assign(others)["group"]).mean()
    assert len(test.products) in (3, 4) and agreement == pytest.approx(test.agreement, abs=0.07)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("count", [None, 3])
@pytest.mark.long(but=["3"])
def test_the_workbook_agrees_with_assign(split, tmp_path, count):
    result, others = split[0].regrouped(count), among(split[1], split[1].consumers.index[:15])
    test = short_test(result.grouped)
    book = openpyxl.load_workbook(io.BytesIO(typing_workbook(test, result.grouped.names, (1, 9))))
    wide = others.ratings.pivot(index="consumer", columns="product", values="liking")[list(test.products)]
    for (row, column), value in np.ndenumerate(wide.to_numpy()):
        book["Typing"].cell(TOP + 2 + row, 2 + column, value)
    book.save(tmp_path / "filled.xlsx")
    command = [
        "soffice",
        f"-env:UserInstallation={tmp_path.as_uri()}",
        "--headless",
        "--convert-to",
        "csv",
        "filled.xlsx",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    sheet = pd.read_csv(tmp_path / "filled.csv", skiprows=TOP, encoding="latin_1").dropna(subset="Group")
    typed = result.assign(
        with_ratings(others, lambda ratings: ratings[ratings["product"].isin(test.products)])
    )
    assert sheet["Group"].tolist() == typed["group"].tolist()
    assert sheet["Probability"].str.rstrip("%").astype(float).to_numpy() == pytest.approx(
        100 * typed["probability"], abs=0.51
    )


def test_shares_sum_to_100_are_near_a_crowds_count_and_go_back_on_delisting(split):
    result, others, _ = split
    found = shelf(result.grouped)
    wide = others.ratings.pivot(index="consumer", columns="product", values="liking")
    best = wide.eq(wide.max(axis=1), axis=0)
    crowd = 100 * best.div(best.sum(axis=1), axis=0).mean()
    assert found.table[[SHARE, COUNTED]].sum().tolist() == pytest.approx([100, 100])
    assert (found.table[SHARE] - crowd).abs().mean() < 2.5
    first, *rest = found.table.index
    gained = shelf(result.grouped, rest).table[SHARE] - found.table[SHARE][rest]
    assert gained[rest].to_numpy() == pytest.approx(found.sources.loc[first, rest].to_numpy())
    with pytest.raises(palate.InputError, match="no group"):
        shelf(result.grouped, audience="Nobody")


def lowered(study, products, by, kept=None):
    rows = study.ratings[study.ratings["product"].isin(study.products.index[:kept])]
    liking = (rows["liking"] - by * rows["product"].isin(study.products.index[products])).clip(1, 9)
    return palate.build_study(rows.assign(liking=liking), scales={"liking": (1, 9)})


@pytest.fixture(scope="module")
def four_groups():
    study = everyday(300, segments=2, seed=2, products=8).study
    return palate.analyze(palate.build_study(study.ratings, scales={"liking": (1, 9)}), segments=4)


@pytest.mark.parametrize(
    ("products", "by", "kept"),
    [([0], 3, 3), ([1, 4, 6], 3, 8), ([0, 2, 3, 5], 1, 8), ([0, 1, 2, 5, 7], 3, 8)],
)
def test_products_that_changed_are_all_named_and_change_no_groups_size(four_groups, products, by, kept):
    later = lowered(four_groups.study, products, by, kept)
    found, groups = four_groups.wave(later), waves(four_groups.grouped, later).groups
    assert all(name in repr(found) for name in four_groups.study.products.index[products])
    assert groups.empty or not groups["Significant"].any()
    assert groups.empty == ("sizes are not compared" in repr(found))
    assert groups.empty or list(groups["Before"]) == pytest.approx(list(100 * four_groups.shares))


def test_a_wave_of_one_group_alone_is_a_change_of_size(four_groups):
    groups, name = four_groups.groups, four_groups.names[0]
    found = waves(four_groups.grouped, among(four_groups.study, groups["consumer"][groups["group"] == name]))
    assert not found.moved and found.groups["After"][name] > 90


def test_people_who_preferred_nothing_count_in_no_group(split):
    study = split[0].study
    flat = study.ratings["consumer"].isin(study.consumers.index[:20])
    result = palate.analyze(
        with_ratings(study, lambda rows: rows.assign(liking=rows["liking"].mask(flat, 5)))
    )
    table = result.finding("Groups").tables["Groups"]
    assert table["People"].sum() == 80 and list(table["Share (%)"]) == pytest.approx(
        list(table["People"] / 0.8)
    )
    assert len(result.groups) == 100 and "20 people who preferred nothing" in " ".join(
        result.finding("Groups").notes
    )
