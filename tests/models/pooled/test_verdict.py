from dataclasses import replace

import numpy as np
import pytest

import palate
from palate.models.pooled import mixture, power
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.segment_search import Search, Segments
from palate.models.pooled.verdict import objection, weigh
from palate.study.everyday import everyday
from tests.panels import study_of

PEOPLE = 100
SWING = np.resize([-1.0, 1.0], PEOPLE)


def tried(gain=0.4, scatter=0.5, shares=(0.6, 0.4), **changes):
    parts = Mixture(np.array(shares), np.eye(len(shares)), np.eye(len(shares)))
    return replace(Segments(parts, gain + scatter * SWING, 6.0, 0.2, True), **changes)


@pytest.mark.parametrize(
    ("segments", "said"),
    [
        (tried(), None),
        (tried(scatter=2.5), "No better than one spread"),
        (tried(separation=4.4), "The groups overlap"),
        (tried(separation=4.4, in_line=False), None),
        (tried(separation=3.9, in_line=False), "The groups overlap"),
        (tried(gain=0.08, scatter=0.1), "Hardly better than one spread"),
        (tried(likeness=0.95), "Two groups like the same products"),
        (tried(likeness=0.8), None),
        (tried(likeness=0.8, shares=(0.4, 0.3, 0.3)), "Two groups like the same products"),
        (tried(shares=(0.96, 0.04)), "A group is under 5% of the panel"),
    ],
)
def test_each_objection_by_itself(segments, said):
    assert objection(segments, personal_gain=1.0) == said


def test_a_third_segment_must_beat_two():
    three = tried(shares=(0.4, 0.3, 0.3))
    assert objection(three, 1.0, [tried(0.35, scatter=-0.5)]) == "No better than fewer groups"
    assert objection(three, 1.0, [tried(0.2, scatter=-0.5)]) is None


def test_a_held_out_person_has_no_say_in_the_mixture_that_scores_them(small):
    found = small[1].training.estimate
    plain, changed = (Search(found, np.random.default_rng(0)) for _ in range(2))
    first, *others = np.flatnonzero(plain.fold == 0)
    changed.evidence.pull[first] += 50
    assert changed.held_out(2)[others] == pytest.approx(plain.held_out(2)[others])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.long(but=["0"])
def test_pure_noise_is_inconclusive_and_has_no_groups(seed):
    analysis = palate.analyze(everyday(seed=seed, shared=0, spread=0, unexplained=0).study)
    assert (analysis.verdict, analysis.grouping) == ("inconclusive", None)
    assert analysis.summary()["groups"] == [{"name": "Whole market", "share": 1}]
    assert not analysis.evidence.told_apart


def test_people_who_all_give_the_same_ratings_are_one_market():
    assert palate.analyze(study_of(np.tile([2, 4, 5, 6, 8, 9], (40, 1)))).verdict == "one_market"


def test_a_fit_that_does_not_settle_says_so(small, monkeypatch, tmp_path):
    assert not small[1].unsettled
    monkeypatch.setattr("palate.models.diez.rankers.MOST_STEPS", 2)
    monkeypatch.setattr("palate.models.pooled.segment_search.FINAL_ROUNDS", 0)
    palate.save(palate.analyze(small[0].study), tmp_path / "study.palate")
    (analysis,) = palate.load(tmp_path / "study.palate").analyses.values()
    said = [each for each in analysis.summary()["warnings"] if "before it had settled" in each]
    assert len(said) == 2 and "the rankers" in said[0] and "the segments" in said[1]
    search = Search(analysis.training.estimate, np.random.default_rng(0))
    with pytest.warns(RuntimeWarning, match="the segments"):
        mixture.refine(search.evidence, search.fit(2), rounds=0, final=True)


def test_segments_that_would_not_recur_are_no_segments(small, monkeypatch):
    found = small[1].training.estimate
    assert weigh(found, np.random.default_rng(0), most=2)[0].kind == "segments"
    monkeypatch.setattr("palate.models.pooled.verdict.stability", lambda *_: np.array([0.9, 0.5]))
    verdict, segments = weigh(found, np.random.default_rng(0), most=2)
    assert (verdict.kind, segments) == ("continuum", None) and "not recur" in verdict.candidates[0].objection


def test_what_a_sample_would_miss_is_tried_again_with_everyone(one_market, monkeypatch):
    analysis, sizes = one_market[1], []

    def found(planted, *_):
        sizes.append(planted.shape[0])
        return planted.shape[0] > 50

    monkeypatch.setattr(power, "TRIAL_PEOPLE", 20)
    monkeypatch.setattr(power, "_found", found)
    verdict = power.with_power(
        analysis.evidence, analysis.ratings, analysis.training.estimate, None, False, np.random.default_rng(0)
    )
    assert (verdict.kind, sizes) == ("one_market", [20, 20, 100, 100])
