from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from palate.charts.labels import Board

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
