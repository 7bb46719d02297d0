"""Simulated markets with the design of the papers' beef panel, and with the truth kept."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Floats, Ints
from palate.errors import InputError
from palate.study.build import build_study
from palate.study.study import Study

SHARED_WEIGHT = 0.6
LIKING_FOR_THE_MIDDLE = 0.08
NOISE = 0.7
JOBS = ["Employee", "Homemaker", "Professional", "Retired", "Student"]
DEMOS: dict[str, dict[str, Any]] = {
    "segments": {"segments": 2},
    "continuum": {"segments": 1, "spread": 0.55},
    "one_market": {"segments": 1},
}
"""The arguments of `simulate` for the built-in demos, by the verdict that each is made to deserve."""
LATENT_TRAITS = 4
"""Tenderness, fat, strength of flavour and juiciness."""
AGEING_DAYS = [1, 7, 21]
EXPERTS = 11
BREEDS = pd.DataFrame.from_dict(
    {
        "Asturiana de los Valles": [4.77, 0.89, 16.00, 78.34, 0.90],
        "Avileña": [13.17, 3.53, 19.25, 64.05, 2.28],
        "Morucha": [12.46, 3.46, 19.28, 64.80, 2.10],
        "Parda Alpina": [9.65, 2.32, 20.86, 67.17, 1.82],
        "Pirenaica": [9.02, 3.01, 17.33, 70.63, 1.48],
        "Retinta": [14.16, 4.75, 20.89, 60.20, 2.13],
        "Rubia Gallega": [5.73, 1.20, 16.56, 76.52, 1.12],
    },
    orient="index",
    columns=["intermuscular fat", "subcutaneous fat", "bone", "muscle", "intramuscular fat"],
)
"""Percent of the carcass, and of the muscle for intramuscular fat."""
TRAITS = {
    "tender": [1, 0, 0, 0],
    "fibrous": [-0.9, 0, 0, -0.2],
    "residue": [-0.8, 0, 0, -0.3],
    "fat flavour": [0, 1, 0.1, 0],
    "greasy": [0, 0.9, 0, 0.2],
    "odour intensity": [0, 0.1, 0.9, 0],
    "beef flavour": [0, 0.2, 0.9, 0],
    "liver flavour": [0.1, 0, 0.8, 0],
    "acid flavour": [0, -0.2, 0.7, 0],
    "juicy": [0.1, 0.1, 0, 1],
    "moist surface": [0, 0, 0, 0.9],
    "dry finish": [0, -0.1, 0.1, -0.8],
}
TEXTURE = {
    "shear force": [-0.9, 0, 0, 0],
    "toughness": [-0.8, -0.1, 0, 0],
    "compression 20%": [-0.7, 0, 0, -0.2],
    "compression 80%": [-0.5, -0.4, 0, 0],
    "cooking loss": [0, -0.2, 0, -0.8],
    "water holding": [0.1, 0, 0, 0.8],
}


@dataclass(frozen=True, eq=False)
class Market:
    """A simulated study and its truth. Rows follow the study's consumers and products."""

    study: Study
    segment: Ints
    tastes: Floats
    latent: Floats
    effects: Floats
    """By product, what everyone adds to their own weighing of the latent traits."""

    def utilities(self) -> Floats:
        """True acceptability, consumers by products."""
        return self.tastes @ self.latent.T + self.effects

    def utility(self, consumer: Ints, product: Ints) -> Floats:
        """True acceptability of each product to the consumer beside it."""
        return np.vecdot(self.tastes[consumer], self.latent[product]) + self.effects[product]


def simulate(
    consumers: int = 171,
    segments: int = 2,
    seed: int = 0,
    *,
    distance: float = 1.0,
    spread: float | None = None,
    products: int = 303,
    sessions: int = 2,
    per_session: int = 7,
    dropout: float = 0.0,
) -> Market:
    """Simulate a beef panel.

    Tastes are weights on four latent traits. Everyone likes tenderness; segments differ on fat and,
    from three on, on the strength of flavour. Older people are more often in the first segment.

    Args:
        distance: half the gap between neighbouring segments: 1 is strong, 0.6 weak.
        spread: of each personal weight around its segment's. By default 0.3, or 0 for one segment;
            one segment with a spread of 0.4 to 0.7 is a continuum.
        dropout: the share of servings after a person's first nine that are missed.

    Returns:
        The `study`, with the true `segment` and `utilities()` of each consumer.
    """
    if min(consumers, segments) < 1 or segments > consumers or products < 2 or seed < 0:
        raise InputError(
            "Simulate at least 2 products, 1 segment and as many consumers as segments, from a seed of 0 or "
            "more."
        )
    limits.check(consumers, limits.CONSUMERS, "consumers", "The simulated study")
    rng = np.random.default_rng(seed)
    described, experts, latent = beef_products(products, rng)
    segment = rng.permutation(consumers) % segments
    spread = (0.3 if segments > 1 else 0.0) if spread is None else spread
    tastes = _centres(segments, distance)[segment] + spread * rng.normal(size=(consumers, LATENT_TRAITS))
    people = pd.DataFrame(
        {
            "consumer": [f"C{number + 1:03}" for number in range(consumers)],
            "sex": rng.choice(["Female", "Male"], consumers),
            "age": np.clip(rng.normal(39 + 10 * (segment == 0), 12), 18, 85).round(),
            "job": rng.choice(JOBS, consumers),
        }
    )
    size = min(per_session, products)
    served = _servings(consumers, products, sessions, size, rng)
    who, session, position = np.indices(served.shape)
    ratings = pd.DataFrame(
        {
            "consumer": people["consumer"].to_numpy()[who.ravel()],
            "session": session.ravel() + 1,
            "product": described["product"].to_numpy()[served.ravel()],
            "position": position.ravel() + 1,
            **_answers(tastes, latent[served], rng),
        }
    )
    missed = ((session * size + position).ravel() >= 9) & (rng.random(served.size) < dropout)
    study = build_study(
        ratings[~missed],
        described,
        experts,
        people,
        explain_only=["breed"],
        name="Simulated beef panel",
        simulated=True,
    )
    return Market(study, segment, tastes, latent, -_extremeness(latent))


def _centres(segments: int, distance: float) -> Floats:
    """Centres on a circle in the plane of fat and flavour, with neighbours `2 * distance` apart."""
    angles = 2 * np.pi * np.arange(segments) / segments
    radius = distance / np.sin(np.pi / segments) if segments > 1 else 0.0
    centres = np.zeros((segments, LATENT_TRAITS))
    centres[:, 0] = SHARED_WEIGHT if segments > 1 else np.hypot(SHARED_WEIGHT, 0.8)
    centres[:, 1], centres[:, 2] = radius * np.cos(angles), radius * np.sin(angles)
    return centres


def _servings(consumers: int, products: int, sessions: int, size: int, rng: np.random.Generator) -> Ints:
    """Products by consumer, session and position. Nobody gets one twice while there are others left."""
    at_once = sessions if sessions * size <= products else 1
    draws = [
        rng.choice(products, at_once * size, replace=False) for _ in range(consumers * sessions // at_once)
    ]
    return np.reshape(draws, (consumers, sessions, size))


def _answers(tastes: Floats, served: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    """Three aspects on a 1-10 scale, through each person's use of the scale and each session's mood."""
    consumers, sessions = served.shape[:2]
    level = rng.normal(5.8, 0.7, (consumers, 1, 1)) + rng.normal(0, 0.4, (consumers, sessions, 1))
    reach = rng.lognormal(np.log(1.2), 0.2, (consumers, 1, 1))
    weights = {
        "acceptability": tastes,
        "flavour": tastes * [0.3, 1, 1, 1],
        "tenderness": tastes * [0.5, 0.3, 0.3, 0.3] + [0.7, 0, 0, 0],
    }
    answers: dict[str, Floats] = {}
    for aspect, taste in weights.items():
        felt = _utility(taste[:, None, None], served) + rng.normal(0, NOISE, served.shape[:3])
        answers[aspect] = np.clip(level + reach * felt, 1, 10).round().ravel()
    return answers


def _utility(tastes: Floats, latent: Floats) -> Floats:
    return (tastes * latent).sum(axis=-1) - _extremeness(latent)


def _extremeness(latent: Floats) -> Floats:
    return LIKING_FOR_THE_MIDDLE * (latent**2).sum(axis=-1)


def beef_products(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, Floats]:
    """The products table, the experts table and the latent traits of `count` samples, three to an animal."""
    animal, ageing = np.divmod(np.arange(count), len(AGEING_DAYS))
    animals = animal[-1] + 1
    breed = np.arange(animals) % len(BREEDS)
    breed_fat = _standardised(BREEDS[["intermuscular fat", "subcutaneous fat"]].to_numpy()).mean(axis=1)
    own = rng.normal(size=(animals, LATENT_TRAITS))
    by_sample = rng.normal(size=(count, LATENT_TRAITS)) * [0.4, 0.15, 0.6, 0.6]
    latent: Floats = own[animal] * [0.5, 0.5, 0.8, 0.8] + by_sample
    latent[:, 0] += ageing
    latent[:, 1] += breed_fat[breed][animal]
    latent = _standardised(latent)

    wobble = rng.normal(size=(animals, 5)) * [0.05, 0.08, 0.04, 0.01, 0.06]
    wobble += own[:, [1]] * [0.12, 0.15, 0, -0.02, 0.15]
    carcass = (BREEDS.to_numpy()[breed] * np.exp(wobble))[animal]
    texture = 5 + latent @ np.array(list(TEXTURE.values())).T + rng.normal(0, 0.5, (count, len(TEXTURE)))
    ids = [f"B{number + 1:03}" for number in range(count)]
    products = pd.DataFrame(
        {
            "product": ids,
            "breed": BREEDS.index[breed][animal],
            "ageing": np.take(AGEING_DAYS, ageing),
            **dict(zip(BREEDS.columns, carcass.round(2).T, strict=True)),
            **dict(zip(TEXTURE, texture.round(2).T, strict=True)),
        }
    )
    return products, _expert_scores(ids, latent, rng), latent


def _expert_scores(ids: list[str], latent: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """Each expert scores each sample once, with a bias of their own on each trait."""
    shape = (len(ids), len(TRAITS))
    felt = 5 + 1.2 * latent @ np.array(list(TRAITS.values())).T + rng.normal(0, 0.4, shape)
    scores = felt + rng.normal(0, 0.6, (EXPERTS, 1, len(TRAITS))) + rng.normal(0, 0.9, (EXPERTS, *shape))
    table = pd.DataFrame(np.clip(scores, 0, 10).round(1).reshape(-1, len(TRAITS)), columns=list(TRAITS))
    experts = [f"E{number + 1:02}" for number in range(EXPERTS)]
    return table.assign(expert=np.repeat(experts, len(ids)), product=ids * EXPERTS)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0)
