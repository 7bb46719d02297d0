import json
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate.cli import main
from palate.findings.choices import Choices
from palate.findings.subject import Subject
from palate.insights.launch.posterior_markets import share_with_interval
from palate.insights.launch.reach.report import Turf, advised_range, turf
from palate.insights.launch.reach.search import REACH, contenders
from palate.insights.launch.reach.top_boxes import ADDS, ALONE, _optimism, _resamples, box_probabilities
from palate.study.everyday import everyday
from tests.panels import hard_analysis


def top_two(study, aspect, top):
    return study.ratings.pivot(index="consumer", columns="product", values=aspect) >= top - 1


def test_the_count_is_the_plain_one_and_the_stated_reach_a_little_less(small):
    advice, liked = turf(small[1]), top_two(small[0].study, "acceptability", 10)
    counts = {pair: 100 * liked[list(pair)].any(axis=1).mean() for pair in combinations(liked, 2)}
    assert advice.counted == pytest.approx(max(counts.values()))
    assert counts[tuple(sorted(advice.products))] == pytest.approx(advice.counted)
    assert 0 < advice.counted - advice.reach < 10 and advice.interval[0] < advice.reach < advice.interval[1]
    added, (first, second) = advice.added.set_index("Product"), advice.products
    other = added.index[-1]
    assert added[ALONE].to_dict() == pytest.approx((100 * liked.mean()).to_dict())
    assert added[ADDS][first] == pytest.approx(100 * (liked[first] & ~liked[second]).mean())
    assert added[ADDS][other] == pytest.approx(100 * (liked[other] & ~liked[first] & ~liked[second]).mean())
    assert list(advice.steps["Size"]) == [1, 2, 3, 4, 5] and advice.steps[REACH].is_monotonic_increasing


def test_a_range_that_was_given_is_not_corrected_and_one_left_out_is_never_advised(small):
    given_range = turf(small[1], include=["B003", "B007"])
    assert set(given_range.products) == {"B003", "B007"} and given_range.reach == given_range.counted
    best = turf(small[1]).products[0]
    assert not any(best in each for each in turf(small[1], 11, exclude=[best]).ranges)


@given(st.integers(0, 10**6), st.integers(1, 8), st.booleans())
def test_the_search_finds_what_trying_every_range_finds(seed, products, forcing):
    chance = (np.random.default_rng(seed).random((2, 15, products)) < 0.3).astype(np.float32)
    forced = [0] * forcing
    for size, found in enumerate(islice(contenders(chance, forced, np.ones(15)), 10), 1):
        ranges = [each for each in combinations(range(products), size) if set(forced) <= set(each)]
        best = max(chance[..., each].max(axis=2).mean() for each in ranges)
        assert (
            chance[..., found.ranges[0]].max(axis=2).mean()
            == best
            == pytest.approx(found.reached[:, 0].mean())
        )
    assert size == products


def test_the_correction_takes_most_of_the_optimism_from_the_best_of_like_products():
    rng, plain, corrected = np.random.default_rng(0), [], []
    for _ in range(30):
        *_, pairs = islice(
            contenders((rng.random((1, 100, 10)) < 0.3).astype(np.float32), [], np.ones(100)), 2
        )
        plain.append(pairs.reached[:, 0].mean() - 0.51)
        corrected.append(plain[-1] - _optimism(pairs.reached, _resamples(100, rng)))
    assert np.mean(plain) > 0.08 and abs(np.mean(corrected)) < np.mean(plain) / 2


def test_the_model_fills_in_only_what_was_not_tasted_and_is_calibrated():
    study = everyday(120, 2, seed=4).study
    served = study.ratings[np.random.default_rng(0).random(len(study.ratings)) < 0.6]
    analysis, liked = palate.analyze(replace(study, ratings=served)), top_two(study, "liking", 9).to_numpy()
    boxes = box_probabilities(analysis, 8, np.arange(10))
    assert (boxes.probability[:, boxes.tasted] == liked[boxes.tasted]).all()
    guessed, hidden = boxes.probability.mean(axis=0)[~boxes.tasted], liked[~boxes.tasted]
    assert guessed.mean() == pytest.approx(hidden.mean(), abs=0.04)
    assert np.mean((guessed - hidden) ** 2) < 0.9 * hidden.var()
    assert "the model's estimates" in turf(analysis).notes[0]


def test_an_interval_keeps_narrowing_with_people_whose_tastes_are_settled():
    _, low, high = share_with_interval(np.tile(np.arange(2000) % 2, (10, 1)), np.ones(2000))
    assert high - low == pytest.approx(2 * 196 * np.sqrt(0.25 / 2000), abs=0.1)


def test_findings_count_top_boxes_where_the_scale_allows(small):
    def advised(analysis, reach=None):
        return advised_range(Subject(analysis.study, analysis.aspect, analysis, Choices(reach=reach)))

    assert isinstance(advised(small[1]), Turf) and not isinstance(advised(small[1], "favourites"), Turf)
    assert not isinstance(advised(hard_analysis("ranks"), "top-two-boxes"), Turf)
    with pytest.raises(palate.InputError, match="ranks"):
        turf(hard_analysis("ranks"))


def test_the_command_follows_saved_choices_and_flags_replace_them(small, tmp_path, capsys):
    def launch(choices, *flags):
        palate.save(
            replace(palate.Project(small[0].study).holding(small[1]), choices=choices), tmp_path / "s.palate"
        )
        assert not main(["launch", str(tmp_path / "s.palate"), "--json", *flags])
        return json.loads(capsys.readouterr().out)

    plain, picked = launch(Choices()), turf(small[1].grouped, None)
    assert (plain["measure"], plain["range"], plain["reach"]) == (
        "top-two-boxes",
        [*picked.products],
        picked.reach,
    )
    assert plain == launch(Choices(), "--range", str(len(picked.products)))
    saved = Choices(3, ("B007",), picked.products[:1], reach="favourites")
    kept = launch(saved)
    assert kept["measure"] == "favourites" and len(kept["range"]) == 3
    assert "B007" in kept["range"] and picked.products[0] not in kept["range"]
    flagged = launch(saved, "--range", "2", "--reach", "top-two-boxes", "--exclude", "B007")
    assert flagged["reach"] == turf(small[1], exclude=["B007"]).reach
    assert flagged["curve"][1] == {key: flagged[key] for key in ("range", "reach")}
    assert picked.products[0] not in launch(Choices(), "--competitor", picked.products[0])["range"]
