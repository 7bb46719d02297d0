"""Ranks, worded scales and stated scales."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import palate
from palate.kinds.reader import interpret
from palate.reading.roles.scales import stated_in
from palate.study.build import build_study
from palate.study.rating_scale import top_box
from tests.reading.exports import text

INPUTS = Path(__file__).parent / "inputs"
PRODUCTS = ["Alder", "Birch", "Cedar", "Damson", "Elder"]
FELT = (np.random.default_rng(0).normal(size=(40, 5)) * 0.8 + [4, 2, 1, 0, -1]).round()
SEVEN = [
    f"{verb} {degree}" if degree else "Neither like nor dislike"
    for verb, degree in zip(
        ["Dislike"] * 4 + ["Like"] * 3,
        ["very much", "moderately", "slightly", "", "slightly", "moderately", "very much"],
        strict=True,
    )
]


def wide(cells, title=""):
    rows = [f"C{n}," + ",".join(map(str, row)) for n, row in enumerate(cells)]
    return text([title, "consumer," + ",".join(PRODUCTS[: len(cells[0])]), *rows])


def long(heading, cells):
    rows = [f"C{n},{PRODUCTS[p]},{cell}" for n, row in enumerate(cells) for p, cell in enumerate(row)]
    return text([f'consumer,product,"{heading}"', *rows])


def order(study):
    return list(pd.Series(study.summary()["product_means"]).sort_values(ascending=False).index)


@pytest.mark.parametrize("ties", ["min", "average", "dense", "max"])
def test_ranks_with_ties(ties):
    study = palate.read_study(wide(rankdata(-FELT, ties, axis=1)))
    assert study.ranked and order(study) == PRODUCTS and "rank 1 is the best" in study.warnings[0]
    assert study.counts()["judgments"] == (FELT[:, :, None] > FELT[:, None]).sum()


@pytest.mark.parametrize("top", [3, 4, 5, 7, 9])
@pytest.mark.parametrize("products", [2, 3, 4, 5])
def test_ratings_on_a_short_scale_are_not_ranks(top, products):
    cells = np.random.default_rng([top, products]).integers(1, top + 1, (30, products))
    assert not palate.read_study(wide(cells)).ranked


@pytest.mark.parametrize("code", [0, 9, 99, -1])
@pytest.mark.parametrize("layout", [wide, lambda cells: long("Rank", cells)])
def test_a_code_for_not_ranked(code, layout):
    ranks = rankdata(-FELT, "ordinal", axis=1)
    study = palate.read_study(layout(np.where(ranks > 3, code, ranks)))
    assert order(study)[0] == "Alder" and study.counts()["ratings"] == 120
    assert f'"{code}" was read as "not ranked"' in " ".join(study.warnings)


def test_ranks_may_start_at_zero():
    source = long("rank", rankdata(-FELT, "ordinal", axis=1) - 1)
    study = palate.read_study(source, **interpret({"ratings": source}).notes[0].remedies[0].options)
    assert order(study) == PRODUCTS and study.counts()["ratings"] == 200


def test_zero_on_a_rating_scale_is_a_rating():
    assert palate.read_study(long("liking", rankdata(FELT, "ordinal", axis=1) - 1)).counts()["ratings"] == 200


@pytest.mark.parametrize(
    ("words", "heading", "numbers", "top"),
    [
        (SEVEN, "liking", range(1, 8), 7),
        (SEVEN[1:], "liking (7-point)", range(2, 8), 7),
        (SEVEN[2:], "liking", range(4, 9), 9),
        (SEVEN, "liking (1-9)", range(2, 9), 9),
        ([word.replace("very much", "extremely") for word in SEVEN], "liking", range(1, 8), 7),
        ([word for word in SEVEN if "moderately" not in word], "liking", range(1, 6), 5),
        (["Dislike extremely", *SEVEN], "liking", range(1, 9), 9),
        (
            ["4 - Neither like nor dislike", "5 - Like slightly", "6 - Like moderately"],
            "liking",
            [4, 5, 6],
            7,
        ),
    ],
)
def test_worded_scales_of_each_length(words, heading, numbers, top):
    study = palate.read_study(long(heading, [[word, word] for word in words]))
    assert study.ratings[heading][::2].tolist() == list(numbers) and study.scales == {heading: (1, top)}


def test_aspects_share_their_wording_and_the_guess_can_be_undone():
    rows = [f"C{n},P{p},{word},{SEVEN[4 + (n + p) % 3]}" for n, word in enumerate(SEVEN) for p in (1, 2)]
    source = text(["consumer,product,liking,flavour", *rows])
    assert set(palate.read_study(source).ratings["flavour"]) == {5, 6, 7}
    (warning,) = [note for note in interpret({"ratings": source}).notes if note.kind == "warning"]
    assert "1 to 7" in warning.text
    assert set(palate.read_study(source, **warning.remedies[0].options).ratings["flavour"]) == {6, 7, 8}


@pytest.mark.parametrize(
    ("heading", "scale"),
    [
        *(
            (h, (1, 9))
            for h in (
                "Liking (1-9)",
                "Liking [1–9]",
                "Liking 1 to 9",
                "Liking_1_9",
                "OL 9pt",
                "Note de 1 à 9",
            )
        ),
        ("Gefallen (1 bis 7)", (1, 7)),
        ("Liking (9-point hedonic)", (1, 9)),
        ("Liking (1 = dislike extremely, 5 = neither, 9 = like extremely)", (1, 9)),
        ("Note /10", (0, 10)),
        ("Liking (-3 to +3)", (-3, 3)),
        *(
            (h, None)
            for h in ("Q1-9 liking", "Q1_5 liking", "Liking 2024-01-09", "Liking 01/10", "Liking (18-25)")
        ),
        ("Liking (1 = dislike extremely, 5 = neither like nor dislike)", None),
    ],
)
def test_a_scale_in_a_heading(heading, scale):
    assert stated_in(heading) == scale


def test_top_boxes_follow_the_stated_scale():
    study = palate.read_study(INPUTS / "scale_in_heading.csv")
    top, _ = top_box(study, study.aspect())
    alder = study.ratings.query("product == 'Alder'")[study.aspect()]
    assert top.high == 9 and (alder >= top.liked).mean() == pytest.approx(1 / 6)
    cells = FELT.clip(-2, 3).astype(int) + 4
    assert top_box(palate.read_study(wide(cells)), "liking")[0].high == 7
    for stated in (
        palate.read_study(wide(cells), scale="1-9"),
        palate.read_study(wide(cells), scale=(1, 9)),
        palate.read_study(wide(cells, "Liking on a 9-point scale")),
    ):
        assert top_box(stated, "liking")[0].high == 9
    assert not palate.read_study(wide(cells, "Days 1-9")).scales


def test_a_reversed_scale_turns_on_its_stated_ends():
    study = palate.read_study(long("Liking (1 = like extremely, 9 = dislike extremely)", [[1, 5], [2, 4]]))
    assert study.ratings[study.aspect()].tolist() == [9, 5, 8, 6]


def test_ratings_outside_the_stated_scale():
    cells = FELT.clip(-2, 3).astype(int) + 4
    with pytest.raises(palate.InputError, match=r"off its scale of 1 to 5.*the scale is 1 to 7"):
        palate.read_study(long("liking (1-5)", cells))
    cells[0, 0] = 10
    study = palate.read_study(long("liking (1-9)", cells))
    assert '"10" on line 2' in study.warnings[0] and top_box(study, study.aspect())[0].high == 9


@pytest.mark.parametrize("scale", ["9-1", "high", "smell=1-9"])
def test_a_wrong_scale_is_refused(scale):
    with pytest.raises(palate.InputError, match="scale"):
        palate.read_study(INPUTS / "clean.csv", scale=scale)


def test_build_study_checks_its_scales():
    ratings = pd.read_csv(INPUTS / "clean.csv")
    assert build_study(ratings, scales={"liking": [1, 9]}).scales == {"liking": (1, 9)}
    for scales in ({"liking": (9, 1)}, {"smell": (1, 9)}):
        with pytest.raises(palate.InputError, match="scale"):
            build_study(ratings, scales=scales)


def test_places_as_people_write_them():
    study = palate.read_study(text(["consumer,A,B,C", "x,1st,2nd,3rd", "y,1,2=,2=", "z,=1,=1,3"]))
    assert study.ranked and study.ratings["liking"].tolist() == [3, 2, 1, 3, 2, 2, 3, 3, 1]


def test_ranks_that_lack_a_product_are_a_question_and_ratings_are_not():
    with pytest.raises(palate.InputError, match="could be ranks"):
        palate.read_study(wide(rankdata(-FELT, "ordinal", axis=1)[:, 1:4]))
    assert not palate.read_study(wide(np.random.default_rng(0).integers(1, 6, (40, 3)))).warnings


@pytest.mark.parametrize("heading", ["Overall Liking (1 9)", "Overall.liking..1.9."])
def test_a_scale_in_a_heading_that_lost_its_dash(heading):
    assert stated_in(heading) == (1, 9)


@pytest.mark.parametrize("ties", ["min", "average", "dense"])
def test_ranks_of_many_products_with_many_ties(ties):
    ranks = rankdata(np.random.default_rng(0).integers(0, 5, (30, 10)), ties, axis=1)
    reading = interpret(
        {"ratings": pd.DataFrame(ranks, columns=list("ABCDEFGHIJ")).reset_index(names="consumer")}
    )
    assert "could be ranks" in reading.questions[0].text if ties == "dense" else reading.study.ranked
