"""The papers' pipeline and the default analysis at beef size, against plain versions timed in the same run."""

from collections.abc import Iterator

from sklearn.metrics import adjusted_rand_score

from benchmarks.measures import TARGETS, Table, library_rankers, new_session_error, objectives, seconds, timed
from palate.analysis import analyze
from palate.models.diez.rankers import personal_rankers
from palate.models.diez.tree import Splitter
from palate.models.fitted import Setup
from palate.models.settings import Settings
from palate.study.simulator import simulate


def run() -> Iterator[Table]:
    market = simulate()
    ours, plain = (
        Setup(market.study, market.study.aspect(), settings).training
        for settings in (Settings(), Settings(optimiser="algorithm1"))
    )
    ratings, features = ours.ratings, ours.features
    weights, rankers = timed(lambda: personal_rankers(ratings, features), 5)
    looped, loop = timed(lambda: library_rankers(ratings, features), 5)
    tree, splitting = timed(lambda: Splitter(weights, ours.eligible, ours.rng("tree")).grow(), 3)
    exact, iterating = timed(lambda: Splitter(looped, ours.eligible, ours.rng("tree"), exact=True).grow())
    placed, mapping = timed(ours.embed, 3)
    printed, searching = timed(plain.embed)
    whole = seconds(lambda: analyze(market.study), 3)
    excess = (objectives(ratings, features, weights) / objectives(ratings, features, looped)).max() - 1
    errors = [new_session_error(market, each.score) for each in (placed, printed)]
    yield [
        TARGETS,
        ("Rankers, against a loop over scikit-learn", _ratio(rankers, loop), "at least 5 times"),
        ("Their objective above scikit-learn's, at worst", f"{excess:.2%}", "at most 1%"),
        ("The tree, against eq. 23 as written", _ratio(splitting, iterating), ""),
        (
            "Agreement of the two trees (adjusted Rand index)",
            f"{adjusted_rand_score(tree.labels(), exact.labels()):.2f}",
            "the same findings",
        ),
        (
            "The papers' map by L-BFGS, against Algorithm 1 with its search",
            _ratio(mapping, searching),
            "at least 10 times",
        ),
        ("Their errors on new sessions", f"{errors[0]:.1f}% against {errors[1]:.1f}%", "no worse"),
        (
            "The papers' whole pipeline",
            _ratio(rankers + splitting + mapping, loop + iterating + searching),
            "at least 20 times",
        ),
        (
            "The default analysis, over the scikit-learn loop",
            f"{whole / loop:.0f} times as long ({whole:.1f} s)",
            "at most 40 times",
        ),
    ]


def _ratio(ours: float, plain: float) -> str:
    return f"{plain / ours:,.0f} times as fast ({ours:.2g} s against {plain:.3g} s)"
