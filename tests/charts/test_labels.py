from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from palate.charts.labels import MOST_FORCED, SIDES, Board, clipped, fanned, spaced_labels, width

SIZE = np.array([400.0, 300.0])


@given(st.integers(0, 1000), st.integers(1, 30), st.sampled_from([1, 30, 100]), st.sampled_from([1, 1.3, 3]))
def test_labels_stay_in_the_plot_and_clear_of_each_other_at_that_size_or_larger(seed, count, spread, zoom):
    rng = np.random.default_rng(seed)
    points = np.clip(rng.normal(SIZE / 2, spread, (count, 2)), 0, SIZE)
    board, boxes = Board(SIZE, rng.uniform(0, SIZE, (50, 2))), []
    board.reserve(points, 5)
    for point in points:
        size = np.array([rng.uniform(20, 120), 18])
        if spot := board.place(point, size, over=rng.random() < 0.3):
            boxes.append((zoom * spot.anchor + spot.bearing * size / 2, size / 2))
    assert boxes
    for centre, half in boxes:
        assert (centre - half > -1e-9).all() and (centre + half < zoom * SIZE + 1e-9).all()
        assert (np.abs(zoom * points - centre) > half).any(axis=1).all()
    for (one, half), (other, its_half) in combinations(boxes, 2):
        assert (np.abs(one - other) > half + its_half - 1e-9).any()


@given(st.integers(0, 1000), st.integers(MOST_FORCED + 1, 40))
def test_names_on_a_crowded_slide_never_overlap(seed, count):
    rng = np.random.default_rng(seed)
    places = rng.normal(0, 6, (count, 2))
    names = ["x字"[rng.integers(2)] * int(rng.integers(1, 12)) for _ in places]
    boxes = [
        (place + (half + 0.5) * SIDES[side], half)
        for place, (text, side) in zip(places, spaced_labels(names, places, 1, count), strict=True)
        if text and (half := np.array([width(text) / 4, 0.5])).any()
    ]
    assert len(boxes) > 3
    for (one, half), (other, its_half) in combinations(boxes, 2):
        assert (np.abs(one - other) >= half + its_half - 1e-9).any()


def test_a_name_stands_clear_of_dots_and_of_an_arrow():
    above = np.array([[0, 1.0], [0.5, 1.1]])
    assert spaced_labels(["Name"], np.zeros((1, 2)), 1, dots=above)[0][1] != "top center"
    places = np.array([[0, 3.0], [0, 9.0]])  # the product lies on the attribute's arrow
    assert spaced_labels(["Name", "sweet"], places, 1, 1, np.zeros(2))[0][1].startswith("middle")


@given(st.text("ab字 ", max_size=80), st.integers(8, 40))
def test_a_clipped_name_keeps_both_ends_and_short_ones_stay_whole(name, most):
    cut = clipped(name, most)
    assert cut == name if width(name) <= most else len(cut) <= most
    assert (cut[:1], cut[-1:]) == (name[:1], name[-1:])


def test_a_bundle_of_arrows_gives_each_name_a_line_and_a_lone_one_stays():
    tips = np.array([[10, 0.1], [10.2, 0.0], [9.8, 0.2], [-10, 0.1]])
    names = fanned(tips, 1)
    assert (np.diff(names[[1, 0, 2], 1]) > 0.99).all()
    assert (names[3] == tips[3]).all() and (np.abs(names - tips) <= 1 + 1e-9).all()
