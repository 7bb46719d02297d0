"""Simulated markets of everyday size, with the truth kept: about 100 people who each taste all of 10 products."""

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.study.build import build_study
from palate.study.simulator import Market

TRAITS = {
    "sweet": ["sweet", "caramel", "honey", "sugar (g)"],
    "sour": ["sour", "citrus", "sharp", "acidity (%)"],
    "creamy": ["creamy", "thick", "smooth", "fat (g)"],
    "fruity": ["fruity", "berry", "floral", "fruit (%)"],
}
"""The descriptors of each latent trait. Everyone weighs the first alike; segments differ on the second."""
DESCRIPTOR_NOISE, UNEXPLAINED, NOISE = 0.4, 0.25, 1.2
LARGER_SEGMENT = 0.6


def everyday(
    consumers: int = 100,
    segments: int = 1,
    seed: int = 0,
    *,
    products: int = 10,
    shared: float | None = None,
    distance: float | None = None,
    spread: float = 0.3,
    unexplained: float = UNEXPLAINED,
    noise: float = NOISE,
) -> Market:
    """Simulate a panel on a 1-9 scale. A seed gives the same products and market to any number of consumers.

    Args:
        segments: 1, or 2 in shares of 60:40.
        shared: everyone's weight on the first trait; by default drawn from 0.45 to 0.6.
        distance: between the segments on the second trait; by default drawn from 1.2 to 1.8.
        spread: of each personal weight around its segment's.
        unexplained: the spread of the products' effects that no descriptor explains.
    """
    rng = np.random.default_rng([seed, products])
    latent = rng.normal(size=(products, len(TRAITS)))
    latent = (latent - latent.mean(axis=0)) / latent.std(axis=0)
    values = 5 + latent.repeat(4, axis=1) + rng.normal(0, DESCRIPTOR_NOISE, (products, 4 * len(TRAITS)))
    described = pd.DataFrame(values.round(2), columns=[name for names in TRAITS.values() for name in names])
    described["product"] = [f"P{number + 1:02}" for number in range(products)]
    effects, drawn = unexplained * rng.normal(size=products), rng.uniform([0.45, 1.2], [0.6, 1.8])

    segment = (rng.permutation(consumers) >= LARGER_SEGMENT * consumers) * (segments - 1)
    tastes = spread * rng.normal(size=(consumers, len(TRAITS)))
    tastes[:, 0] += drawn[0] if shared is None else shared
    tastes[:, 1] += (drawn[1] if distance is None else distance) * ((segments - 1) / 2 - segment)
    ratings = pd.DataFrame(
        {
            "consumer": np.repeat([f"C{number + 1:03}" for number in range(consumers)], products),
            "product": np.tile(described["product"], consumers),
            "liking": on_nine_points(tastes @ latent.T + effects, noise, rng).ravel(),
        }
    )
    study = build_study(ratings, described, name="Simulated everyday panel", simulated=True)
    return Market(study, segment, tastes, latent, effects)


def on_nine_points(utilities: Floats, noise: float, rng: np.random.Generator) -> Floats:
    """Ratings, consumers by products, through each person's level and use of the scale."""
    level, reach = rng.normal(5.8, 0.7, (len(utilities), 1)), rng.lognormal(0, 0.2, (len(utilities), 1))
    return np.clip(level + reach * (utilities + rng.normal(0, noise, utilities.shape)), 1, 9).round()
