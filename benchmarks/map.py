"""The map against the best that any plane can do, on simulated markets of everyday size and of beef size."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from benchmarks.measures import Table, timed
from palate.analysis import Analysis, analyze
from palate.arrays import Floats, Ints
from palate.insights.tastes.preference_map.geometry import third_axis_pays
from palate.models.kernels import squared_distances
from palate.models.luaces.unfolding import PLANE, SOLID, Unfolding
from palate.models.suite import pooled_map
from palate.study import everyday, simulator
from palate.study.build import build_study
from palate.study.simulator import Market

KINDS = {"Continuum": 1, "2 segments": 2, "3 segments": 3, "4 segments": 4}
MARKETS = {"Everyday": 10, "Beef": 5}
FIRST_SEED = 5000
TARGET = 3
EVERYDAY_SPREAD, EVERYDAY_DISTANCE = 0.3, 1.5
NOISE = {"Everyday": everyday.NOISE, "Beef": simulator.NOISE}
HALF_A_POINT = {"Everyday": 0.5, "Beef": 0.5 / 1.2}
"""In units of utility. Ratings that differ by less are taken to tie, and make no pair."""
PAIRS = 60_000

Pairs = tuple[Ints, Ints, Ints]


def run() -> Iterator[Table]:
    cases = [(size, kind) for size, count in MARKETS.items() for kind in KINDS for _ in range(count)]
    found = pd.DataFrame([trial(*case, FIRST_SEED + number) for number, case in enumerate(cases)])
    columns = [
        "Truth",
        "Best plane",
        "Map",
        "From judgments",
        "Pooled model",
        "Told the market",
        "Three axes",
    ]
    table: Table = [("Pairs wrong (%)", *columns, "Map above the best plane", "Third axis offered")]
    for (size, kind), rows in found.groupby(["size", "kind"], sort=False):
        gap = (rows["Map"] - rows["Best plane"]).mean()
        errors = ["" if np.isnan(mean) else f"{mean:.1f}" for mean in rows[columns].mean()]
        offered = f"{rows['offered'].sum()} of {len(rows)}"
        shown = f"**{gap:.1f}**" if round(gap, 1) > TARGET else f"{gap:.1f}"
        table.append([f"{size}, {str(kind).lower()}", *errors, shown, offered])
    yield table
    gain = (found["Map"] - found["Three axes"]).groupby(found["offered"])
    times = found.groupby("size", sort=False)[["plane", "solid", "judgments"]].sum()
    yield [
        ("Measure", "Result"),
        *(
            (
                f"True gain from the third axis where it is {'offered' if offered else 'not offered'}",
                f"{gains.mean():.1f} points ({gains.min():.1f} to {gains.max():.1f})",
            )
            for offered, gains in gain
        ),
        *(
            (
                f"{size} size: time for the plane, and for three axes, over the fit to judgments",
                f"{own['plane'] / own['judgments']:.2f} and {own['solid'] / own['judgments']:.2f}",
            )
            for size, own in times.iterrows()
        ),
    ]


def trial(size: str, kind: str, seed: int) -> dict[str, Any]:
    market = (everyday_market if size == "Everyday" else beef_market)(KINDS[kind], seed)
    analysis, truth = analyze(market.study), market.utilities()
    suite, everyone = analysis.suite, np.indices(truth.shape)
    plane = timed(lambda: pooled_map(suite.pooled, suite.usable), 2)[1]
    solid, solid_time = timed(lambda: pooled_map(suite.pooled, suite.usable, SOLID), 2)
    judged, judged_time = timed(analysis.training.embed, 2)
    scores = {
        "Truth": truth,
        "Best plane": best_plane(truth, size),
        "Map": suite.embedding.score(*everyone),
        "From judgments": judged.score(*everyone),
        "Pooled model": suite.pooled.score(*everyone),
        "Three axes": solid.score(*everyone),
    }
    if size == "Everyday":
        scores["Told the market"] = told_the_market(market, analysis)
    times = {"plane": plane, "solid": solid_time, "judgments": judged_time}
    about = {"size": size, "kind": kind, "offered": third_axis_pays(analysis)}
    return about | times | {name: expected_error(truth, own, size) for name, own in scores.items()}


def beef_market(segments: int, seed: int) -> Market:
    spread = 0.4 + 0.1 * (seed % 4) if segments == 1 else None
    return simulator.simulate(segments=segments, seed=seed, spread=spread)


def everyday_market(segments: int, seed: int) -> Market:
    """Three or four segments lie on a circle in the plane of the second and third traits."""
    market = everyday.everyday(segments=2 if segments == 2 else 1, seed=seed, spread=EVERYDAY_SPREAD)
    if segments <= 2:
        return market
    rng = np.random.default_rng(seed)
    segment = rng.permutation(len(market.tastes)) % segments
    angle, radius = 2 * np.pi * segment / segments, EVERYDAY_DISTANCE / 2 / np.sin(np.pi / segments)
    shifts = radius * np.column_stack([0 * angle, np.cos(angle), np.sin(angle), 0 * angle])
    market = replace(market, segment=segment, tastes=market.tastes + shifts)
    liking = everyday.on_nine_points(market.utilities(), everyday.NOISE, rng).ravel()
    ratings = market.study.ratings[["consumer", "product"]].assign(liking=liking)
    return replace(market, study=build_study(ratings, market.study.products.reset_index(), simulated=True))


def _pairs(shape: tuple[int, ...], seed: int) -> Pairs:
    """A consumer and two products: every such pair, or a sample of `PAIRS`."""
    first, second = np.triu_indices(shape[1], 1)
    count = shape[0] * len(first)
    chosen = np.random.default_rng(seed).choice(count, min(count, PAIRS), replace=False)
    who, pair = np.divmod(chosen, len(first))
    return who, first[pair], second[pair]


def _chances(truth: Floats, pairs: Pairs, size: str) -> tuple[Floats, Floats]:
    """That a new tasting rates the first product higher, and that it rates the second higher."""
    who, first, second = pairs
    lead, spread = truth[who, first] - truth[who, second], NOISE[size] * np.sqrt(2)
    return tuple(special.ndtr((side * lead - HALF_A_POINT[size]) / spread) for side in (1, -1))


def expected_error(truth: Floats, scores: Floats, size: str) -> float:
    """The percent of pairs that these scores would order wrongly, were everyone to taste again."""
    who, first, second = pairs = _pairs(truth.shape, 0)
    wins, losses = _chances(truth, pairs, size)
    ahead = (1 + np.sign(scores[who, first] - scores[who, second])) / 2
    return float(100 * (ahead @ losses + (1 - ahead) @ wins) / (wins + losses).sum())


def best_plane(truth: Floats, size: str) -> Floats:
    """The scores of a g_cl plane fitted to the true utilities, with no penalty to keep it readable.

    From the least-squares plane, every place is moved to lower a smoothed count of wrong pairs.
    """
    table, people = Unfolding.of(truth, np.eye(truth.shape[1])), len(truth)
    products = table.products(PLANE)
    start = np.vstack([table.people(products), products])
    who, first, second = pairs = _pairs(truth.shape, 1)
    stake = np.subtract(*_chances(truth, pairs, size)) / len(who)

    def scores(places: Floats) -> Floats:
        return -squared_distances(places[:people], places[people:])

    def smoothed_error(flat: Floats, sharpness: Floats) -> tuple[float, Floats]:
        places = flat.reshape(-1, 2)
        own = scores(places)
        right = special.expit(sharpness * (own[who, first] - own[who, second]))
        slopes = -stake * sharpness * right * (1 - right)
        cells = (np.bincount(who * own.shape[1] + each, slopes, own.size) for each in (first, second))
        slope = np.subtract(*cells).reshape(own.shape)
        on_products = slope.T @ places[:people] - slope.sum(axis=0)[:, None] * places[people:]
        return -float(stake @ right), 2 * np.vstack([slope @ places[people:], on_products]).ravel()

    sharpness = 4 / scores(start).std(axis=1)[who]
    found = optimize.minimize(
        smoothed_error, start.ravel(), (sharpness,), "L-BFGS-B", jac=True, options={"maxiter": 150}
    )
    planes = [scores(start), scores(found.x.reshape(-1, 2))]
    return min(planes, key=lambda plane: expected_error(truth, plane, size))


def told_the_market(market: Market, analysis: Analysis) -> Floats:
    """Everyone's expected utilities, given their ratings and the truth about all but themselves: the products'
    traits and effects, and the segments' centres, sizes and spread. No plane limits it."""
    ratings, latent = analysis.ratings, market.latent
    rated = ratings.centred(ratings.value).reshape(ratings.shape)
    centres = pd.DataFrame(market.tastes).groupby(market.segment).mean().to_numpy()
    means, personal = centres @ latent.T + market.effects, EVERYDAY_SPREAD**2 * latent @ latent.T
    seen = personal + everyday.NOISE**2 * np.eye(len(latent))
    gaps = rated[:, None] - (means - means.mean(axis=1, keepdims=True))
    fit = stats.multivariate_normal(cov=seen).logpdf(gaps).reshape(len(rated), -1)
    membership = special.softmax(fit + np.log(np.bincount(market.segment)), axis=1)
    return np.einsum("ik,ikj->ij", membership, means + gaps @ np.linalg.solve(seen, personal))
