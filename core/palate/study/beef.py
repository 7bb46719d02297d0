"""Simulated beef samples and expert scores, around the design and Table 5 of Díez et al."""

import numpy as np
import pandas as pd

from palate.arrays import Floats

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
