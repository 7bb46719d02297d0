"""A simulated file for each method without liking, laid out as a lab would save it. Most are of the demo's yoghurts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.study.demos import TERMS, YOGHURTS

NAMES, LATENT = list(YOGHURTS), np.array(list(YOGHURTS.values()))
SENSED = LATENT @ np.array(list(TERMS.values())).T
"""Products by terms: how far each applies."""
EMOTIONS = {
    "comforted": (0.9, 0.9, 0),
    "refreshed": (-0.6, -0.3, 1),
    "guilty": (1, 0.5, -0.5),
    "bored": (-0.3, -0.6, -1),
}
PHRASES = {
    "sugary": ("Too sweet", "very sweet", "sweet"),
    "tangy": ("Sour", "not sweet", "a bit too sour"),
    "rich": ("Creamy", "really creamy", "thick"),
    "runny": ("Watery", "not creamy at all", "thin"),
    "real fruit": ("Fruity", "tastes of fresh fruit", "fruity"),
    "bland": ("Bland", "no fruit", "rather plain"),
}
SECONDS = np.arange(31)


def _servings(people: int, products: int = len(NAMES)) -> pd.DataFrame:
    ids = [f"P{number + 1:03}" for number in range(people)]
    return pd.MultiIndex.from_product([ids, NAMES[:products]], names=["Person", "Product"]).to_frame(
        index=False
    )


def _felt(people: int, rng: np.random.Generator, truth: Floats = SENSED) -> Floats:
    """Servings by terms: above 0 where someone notices it."""
    return rng.logistic(np.tile(truth, (people, 1)) - 0.8)


def shelf_life(people: int = 80, seed: int = 0) -> pd.DataFrame:
    """Half of people reject the plain pack by day 21, and the barrier pack by day 33."""
    rng, ages = np.random.default_rng(seed), np.arange(0, 49, 8)
    person, pack, age = (each.ravel() for each in np.indices((people, 2, len(ages))))
    limits = np.array([24, 38]) * rng.weibull(2.6, (people, 2))
    liking = (
        7.2
        + rng.normal(0, 0.7, people)[person]
        - np.array([0.06, 0.035])[pack] * ages[age]
        + rng.normal(0, 1, len(age))
    )
    table = {
        "Consumer": [f"C{each + 1:03}" for each in person],
        "Product": np.array(["Plain pack", "Barrier pack"])[pack],
        "Day": ages[age],
        "Accept": np.where((ages[age] < limits[person, pack]) != (rng.random(len(age)) < 0.015), "Yes", "No"),
        "Liking (1-9)": liking.round().clip(1, 9),
    }
    return pd.DataFrame(table)


def cata(people: int = 100, seed: int = 0) -> pd.DataFrame:
    terms = TERMS | EMOTIONS
    felt = _felt(people, np.random.default_rng(seed), LATENT @ np.array(list(terms.values())).T)
    return _servings(people).join(pd.DataFrame(1 * (felt > 0), columns=list(terms)))


def rata(people: int = 60, seed: int = 0) -> pd.DataFrame:
    steps = pd.DataFrame(np.ceil(_felt(people, np.random.default_rng(seed)).clip(0, 3)), columns=list(TERMS))
    return _servings(people).join(steps.where(steps > 0))


def comments(people: int = 100, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    felt, phrases = _felt(people, rng), list(PHRASES.values())
    texts = [
        ", ".join(phrases[at][rng.integers(3)] for at in np.argsort(-row)[: rng.integers(1, 4)]) + "."
        for row in felt
    ]
    liking = 5.5 + np.tanh(felt) @ [0, -0.3, 0.6, -0.5, 0.6, -0.4] + rng.normal(0, 1, len(felt))
    return _servings(people).assign(**{"Liking (1-9)": liking.round().clip(1, 9), "Comment": texts})


def sorting(people: int = 40, seed: int = 0) -> pd.DataFrame:
    """Each person gathers the yoghurts around a few of them, and names each group. The last sorts at random."""
    rng, columns = np.random.default_rng(seed), {"Product": NAMES}
    for person in range(people):
        seen = rng.normal(LATENT * (person < people - 1), 0.5)
        centres = rng.choice(len(NAMES), rng.integers(3, 6), replace=False)
        group = np.linalg.norm(seen[:, None] - seen[centres], axis=2).argmin(axis=1)
        words = [
            list(TERMS)[(seen[group == at].mean(axis=0) @ np.array(list(TERMS.values())).T).argmax()]
            for at in range(len(centres))
        ]
        columns[f"Judge {person + 1}"] = [f"{at + 1}: {words[at]}" for at in group]
    return pd.DataFrame(columns)


def napping(people: int = 25, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    views = [np.linalg.qr(rng.normal(size=(3, 2)) * [[2], [1.3], [1]])[0] for _ in range(people)]
    places = np.vstack([rng.normal(LATENT @ view, 0.45) for view in views]) * 7 + [30, 20]
    return _servings(people).join(pd.DataFrame(places.round(1), columns=["X", "Y"]))


def _unfolding(people: int, products: int, rng: np.random.Generator) -> Floats:
    """Servings by terms by seconds: sweetness and fruit come early, and acid and richness later."""
    peaks = np.array([6, 20, 14, 12, 9, 24])[:, None] * rng.lognormal(0, 0.2, (people * products, 1, 1))
    heights = np.logaddexp(0, rng.normal(np.tile(SENSED[:products], (people, 1)), 1))[..., None]
    return heights * (SECONDS / peaks * np.exp(1 - SECONDS / peaks)) ** 3


def tds(people: int = 50, seed: int = 0, products: int = 6) -> pd.DataFrame:
    """A row for each click."""
    felt = _unfolding(people, products, np.random.default_rng(seed))
    leader = np.where(felt.max(axis=1) > 0.15, felt.argmax(axis=1), -1)
    leader[:, -1] = -1
    serving, second = np.nonzero(np.diff(leader, prepend=-1))
    clicks = {"Time": second, "Attribute": np.array([*TERMS, "STOP"])[leader[serving, second]]}
    return _servings(people, products).iloc[serving].assign(**clicks)


def tcata(people: int = 50, seed: int = 0, products: int = 6) -> pd.DataFrame:
    on = _unfolding(people, products, np.random.default_rng(seed)) > 0.6
    rows = _servings(people, products).merge(pd.Series(list(TERMS), name="Attribute"), "cross")
    return rows.join(pd.DataFrame(1 * on.reshape(len(rows), -1), columns=[f"{each} s" for each in SECONDS]))


def time_intensity(people: int = 12, seed: int = 0, products: int = 4) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    rows = _servings(people, products).merge(pd.Series([1, 2], name="Replicate"), "cross")
    person, product = (pd.factorize(rows[key])[0] for key in ("Person", "Product"))
    peaks = (8 - 1.5 * LATENT[product, 2])[:, None] * rng.lognormal(0, 0.15, (len(rows), 1))
    heights = rng.normal(5 + 1.6 * LATENT[product, 0] + rng.normal(0, 0.6, people)[person], 0.6).clip(0.5, 10)
    sweetness = heights[:, None] * (SECONDS / peaks * np.exp(1 - SECONDS / peaks)) ** 2
    return rows.merge(pd.Series(SECONDS, name="Time (s)"), "cross").assign(
        Sweetness=sweetness.round(1).ravel()
    )


TABLES: dict[str, tuple[str, Callable[..., pd.DataFrame]]] = {
    "shelf-life": ("Simulated shelf life of two packs", shelf_life),
    "cata": ("Simulated CATA and emotions", cata),
    "rata": ("Simulated RATA", rata),
    "comments": ("Simulated comments", comments),
    "sorting": ("Simulated free sorting", sorting),
    "napping": ("Simulated napping", napping),
    "tds": ("Simulated TDS", tds),
    "tcata": ("Simulated TCATA", tcata),
    "time-intensity": ("Simulated sweetness over time", time_intensity),
}
"""By kind: the study's name, and its table for a number of people."""
