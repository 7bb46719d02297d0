"""The built-in demos. All are simulated."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.study import simulator
from palate.study.build import build_study
from palate.study.everyday import LARGER_SEGMENT, on_nine_points
from palate.study.questionnaire import Measure, Question, Questionnaire
from palate.study.recipe_demo import recipe_study
from palate.study.study import Study

YOGHURTS = {
    "Vanilla Cream": (1.5, 0.8, -0.9),
    "Honey Greek": (0.2, 1.8, 0.1),
    "Strawberry Classic": (1.0, 0.0, 0.9),
    "Peach Light": (0.7, -1.4, 0.7),
    "Caramel Swirl": (1.4, -0.4, -1.2),
    "Plain Greek": (-1.5, 0.9, -1.1),
    "Lemon Skyr": (-1.0, 0.6, 0.6),
    "Wild Berry": (-0.4, 0.2, 1.6),
    "Natural Low Fat": (-1.2, -1.5, -1.0),
    "Rhubarb Kefir": (-0.9, -1.1, 0.7),
}
"""How sweet (against tart), creamy and fruity each is."""
TRAITS = {
    "sweet": (1.6, 0, 0),
    "sour": (-1.5, 0, 0.3),
    "astringent": (-0.9, -0.3, 0),
    "creamy": (0, 1.6, 0),
    "thick": (0, 1.4, -0.2),
    "watery": (0, -1.2, 0),
    "fruity": (0, 0, 1.7),
    "fresh": (-0.3, 0, 1.1),
}
TERMS = {
    "sugary": (1.5, 0, 0),
    "tangy": (-1.5, 0, 0.3),
    "rich": (0.2, 1.4, 0),
    "runny": (0, -1.5, 0),
    "real fruit": (0, 0, 1.6),
    "bland": (-0.4, -0.5, -0.8),
}
"""What consumers tick."""
SWEET_TOOTH, TART_TOOTH, SPREAD = (0.9, 0.8, 0.1), (-1.0, 0.8, 0.2), 0.22
PEOPLE, EXPERTS, REPLICATES = 120, 9, 2


@dataclass(frozen=True)
class Demo:
    """A study to try Palate on."""

    title: str
    about: str
    make: Callable[[], Study]


def _beef(verdict: str) -> Study:
    return simulator.simulate(**simulator.DEMOS[verdict]).study


def yoghurt_study(seed: int = 0) -> Study:
    rng, latent = np.random.default_rng(seed), np.array(list(YOGHURTS.values()))
    sweet = rng.permutation(PEOPLE) < LARGER_SEGMENT * PEOPLE
    people = _people(sweet, rng)
    tastes = np.where(sweet[:, None], SWEET_TOOTH, TART_TOOTH) + SPREAD * rng.normal(size=(PEOPLE, 3))
    shape = (PEOPLE, len(latent))

    def just_about_right(excess: Floats) -> Floats:
        return np.clip(0.6 * (excess + rng.normal(0, 0.6, shape)), -2, 2).round().ravel() + 0

    ratings = pd.DataFrame(
        {
            "consumer": people["consumer"].repeat(len(latent)).to_numpy(),
            "product": np.tile(list(YOGHURTS), PEOPLE),
            "position": rng.random(shape).argsort(axis=1).ravel() + 1,
            "liking": on_nine_points(tastes @ latent.T + rng.normal(0, 0.12, len(latent)), 1.0, rng).ravel(),
            "sweetness": just_about_right(latent[:, 0] - tastes[:, [0]]),
            "thickness": just_about_right(latent[:, 1] - tastes[:, [1]]),
        }
    )
    experts = _experts(latent, rng)
    parts = _other_likings(ratings["liking"].to_numpy(), tastes, latent, rng)
    ticks = _ticks(tastes, latent, rng)
    return build_study(
        ratings.assign(**parts, **ticks),
        experts=experts,
        consumers=people,
        jar=["sweetness", "thickness"],
        cata=list(TERMS),
        ideals={term: f"{term} (ideal)" for term in TERMS},
        name="Simulated yoghurt panel",
        simulated=True,
        scales=dict.fromkeys(["liking", *parts], (1, 9)),
    )


DEMOS = {
    "yoghurt": Demo(
        "Ten yoghurts",
        "A simulated everyday panel: 120 people, three liking questions, JAR, CATA and experts.",
        yoghurt_study,
    ),
    "recipe": Demo(
        "A mango drink", "A simulated recipe study: 27 blends of sugar, acid and purée.", recipe_study
    ),
    "beef_segments": Demo(
        "Beef: two segments",
        "The papers' design, simulated: two groups want different things.",
        partial(_beef, "segments"),
    ),
    "beef_continuum": Demo(
        "Beef: a continuum", "Simulated tastes that differ by degrees.", partial(_beef, "continuum")
    ),
    "beef_one_market": Demo(
        "Beef: one market", "Simulated people who all want much the same.", partial(_beef, "one_market")
    ),
}


def yoghurt_profile() -> Study:
    """The trained panel's scores alone."""
    return build_study(
        None, experts=yoghurt_study().experts, name="Simulated yoghurt profile", simulated=True
    )


def weekly_lots() -> Study:
    """Twelve assessors score two lots and a blind control each week. Two lots are truly off."""
    rng, off = np.random.default_rng(0), {5: 1.8, 12: 3.0}
    week, person, cup = (each.ravel() for each in np.indices((8, 12, 3)))
    lot = np.where(cup > 0, 2 * week + cup, 0)
    scores = (
        1.5
        + rng.normal(0, 0.5, 12)[person]
        + [off.get(each, 0) for each in lot]
        + rng.normal(0, 0.8, len(lot))
    )
    ratings = {
        "consumer": [f"A{each + 1:02}" for each in person],
        "session": pd.date_range("2026-03-02", periods=8, freq="7D").strftime("%Y-%m-%d")[week],
        "product": [f"Lot {100 + each}" if each else "Control" for each in lot],
        "difference": scores.clip(0, 10).round(),
    }
    study = build_study(pd.DataFrame(ratings), name="Simulated weekly lots", simulated=True)
    return replace(study, questionnaire=Questionnaire((Question("difference", Measure.DIFFERENCE),)))


def _other_likings(
    liking: Floats, tastes: Floats, latent: Floats, rng: np.random.Generator
) -> dict[str, Floats]:
    """Flavour follows sweetness and fruit, and texture creaminess. Both have a halo of overall liking."""
    felt = {
        "flavour liking": (tastes * [1, 0, 1]) @ latent.T,
        "texture liking": (tastes * [0, 1, 0]) @ latent.T,
    }
    halo = 0.35 * (liking - liking.mean()).reshape(len(tastes), -1)
    return {name: on_nine_points(0.7 * own + halo, 0.9, rng).ravel() for name, own in felt.items()}


def _ticks(tastes: Floats, latent: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    """Each term for each serving, and for each person's ideal."""
    ticks = {}
    for term, loadings in TERMS.items():
        ticks[term] = (
            rng.logistic(latent @ loadings - 0.6, size=(len(tastes), len(latent))) > 0
        ).ravel() * 1.0
        ticks[f"{term} (ideal)"] = (rng.logistic(2 * tastes @ loadings - 0.6) > 0).repeat(len(latent)) * 1.0
    return ticks


def _people(sweet: Mask, rng: np.random.Generator) -> pd.DataFrame:
    """Those with a sweet tooth are younger."""
    age = np.clip(rng.normal(np.where(sweet, 36, 50), 12), 18, 80)
    return pd.DataFrame(
        {
            "consumer": [f"C{number + 1:03}" for number in range(PEOPLE)],
            "age": np.array(["18-34", "35-54", "55+"])[np.digitize(age, [35, 55])],
            "gender": rng.choice(["Female", "Male"], PEOPLE),
            "eats yoghurt": rng.choice(["Daily", "Weekly", "Monthly"], PEOPLE, p=[0.35, 0.45, 0.2]),
        }
    )


def _experts(latent: Floats, rng: np.random.Generator) -> pd.DataFrame:
    profiles = 5 + latent @ np.array(list(TRAITS.values())).T + rng.normal(0, 0.3, (len(latent), len(TRAITS)))
    expert, replicate, product = (each.ravel() for each in np.indices((EXPERTS, REPLICATES, len(latent))))
    scores = profiles[product] + rng.normal(0, 0.5, (EXPERTS, len(TRAITS)))[expert]
    table = pd.DataFrame(
        np.clip(scores + rng.normal(0, 0.9, scores.shape), 0, 10).round(1), columns=list(TRAITS)
    )
    names = np.array(list(YOGHURTS))[product]
    return table.assign(expert=[f"E{each + 1}" for each in expert], replicate=replicate + 1, product=names)
