"""Simulated studies of every method without a winner, in every ordinary design, each with a planted truth.

Where anything is planted, Alder and Birch are alike and sweet, and the others are not; and Alder keeps longest.
"""

from dataclasses import dataclass
from itertools import product as crossed

import numpy as np
import pandas as pd

import palate
from tests.net.designs import NAMES, Design, saved

PRODUCTS, TERMS, TIMES = NAMES[:6], ["sweet", "sour", "bitter", "creamy", "smoky"], np.arange(12)
KINDS = (
    "difference-from-control", "shelf-life", "cata", "rata", "comments", "sorting", "napping", "tds", "tcata",
    "time-intensity",
)  # fmt: skip


@dataclass(frozen=True)
class Method:
    kind: str
    layout: str = "complete"
    planted: bool = True
    seed: int = 0
    people: int = 60

    __str__ = Design.__str__

    def servings(self, rng):
        count, rows = len(PRODUCTS), []
        for person in range(self.people * (4 if self.layout == "monadic" else 1)):
            served = {
                "incomplete": [0, *1 + rng.permutation(count - 1)[:3]]
                if self.kind.startswith("diff")
                else rng.permutation(count)[:4],
                "monadic": [person % count],
                "gaps": np.flatnonzero(rng.random(count) > 0.1),
            }.get(self.layout, range(count))
            rows += [
                (f"C{person:03}", each + 1, PRODUCTS[at])
                for each in range(1 + (self.layout == "replicates"))
                for at in served
            ]
        table = pd.DataFrame(rows, columns=["Consumer", "Replicate", "Product"])
        return table if self.layout == "replicates" else table.drop(columns="Replicate")

    def table(self):
        rng = np.random.default_rng([self.seed, KINDS.index(self.kind)])
        rows = self.servings(rng)
        person, sweet = (
            pd.factorize(rows["Consumer"])[0],
            rows["Product"].isin(NAMES[:2]).to_numpy() * self.planted,
        )
        # People have habits of their own, which a test that ignored who is who would take for effects.
        felt = (
            rng.logistic(size=(len(rows), len(TERMS)))
            + rng.normal(-1, 0.7, (person.max() + 1, len(TERMS)))[person]
        )
        felt[:, 0] += 3 * sweet
        table = getattr(self, "_" + self.kind.replace("-", "_"))(rows, felt, sweet, rng)
        weights = rng.choice([0.5, 1, 2.0], person.max() + 1)[pd.factorize(table["Consumer"])[0]]
        return table.assign(**{"Survey weight": weights}) if self.layout == "weighted" else table

    def study(self, change=lambda table: table):
        control = {"control": NAMES[0]} if self.kind.startswith("diff") else {}
        return palate.read_study(
            saved(change(self.table()), "study"), kind=self.kind, confirm="time-order", **control
        )

    def _difference_from_control(self, rows, felt, sweet, rng):
        return rows.assign(Difference=(3 + felt[:, 1] + 3 * (self.planted - 1 * sweet)).round().clip(0, 10))

    def _shelf_life(self, rows, felt, sweet, rng):
        lives = 20 * rng.weibull(2.5, len(rows)) * (1 + self.planted * (rows["Product"] == NAMES[0]))
        aged = rows.assign(life=lives, level=felt[:, 1] / 2).merge(
            pd.Series(range(0, 49, 8), name="Day"), "cross"
        )
        rancid = 3 + aged["level"] + aged["Day"] / 20 * self.planted + rng.normal(size=len(aged))
        aged = aged.assign(Accept=np.where(aged["Day"] < aged["life"], "Yes", "No"), Rancid=rancid.round(1))
        return aged.drop(columns=["life", "level"])

    def _cata(self, rows, felt, sweet, rng):
        return rows.join(pd.DataFrame(1 * (felt > 0), columns=TERMS))

    def _rata(self, rows, felt, sweet, rng):
        return rows.join(pd.DataFrame(np.ceil(felt.clip(0, 3)), columns=TERMS).replace(0, np.nan))

    def _comments(self, rows, felt, sweet, rng):
        rare = [
            "apple",
            "pear",
            "plum",
            "lemon",
            "melon",
            "toast",
            "grass",
            "pepper",
            "butter",
            "caramel",
            "vanilla",
            "almond",
            "mint",
            "metallic",
            "soapy",
        ]
        said = [
            ", ".join([*np.array(TERMS)[each > 0], *[rng.choice(rare)] * (rng.random() < 0.25), "nice"])
            for each in felt
        ]
        return rows.assign(
            Liking=(5 + 2 * self.planted * (felt[:, 0] > 0) + rng.normal(size=len(rows))).round().clip(1, 9),
            Comment=said,
        )

    def _sorting(self, rows, felt, sweet, rng):
        return rows.assign(
            Group=np.where(sweet * (rng.random(len(rows)) < 0.85), 4, rng.integers(1, 4, len(rows)))
        )

    def _napping(self, rows, felt, sweet, rng):
        places = rng.normal(size=(2, len(rows))) * (8 - 5 * sweet) + 25 * sweet
        return rows.assign(X=places[0].round(1) + 30, Y=places[1].round(1) + 20)

    def _over_time(self, rows, values):
        across = pd.DataFrame(values.reshape(-1, len(TIMES)), columns=[f"{each} s" for each in TIMES])
        return rows.merge(pd.Series(TERMS, name="Attribute"), "cross").join(across)

    def _wandering(self, felt, rng):
        return felt[..., None] + rng.normal(0, 0.6, (*felt.shape, len(TIMES))).cumsum(axis=2)

    def _tds(self, rows, felt, sweet, rng):
        now = self._wandering(felt, rng)
        return self._over_time(rows, 1 * (now == now.max(axis=1, keepdims=True)))

    def _tcata(self, rows, felt, sweet, rng):
        return self._over_time(rows, 1 * (self._wandering(felt, rng) > 0))

    def _time_intensity(self, rows, felt, sweet, rng):
        peaks = 3 * rng.lognormal(0, 0.2, (*felt.shape, 1))
        return self._over_time(
            rows,
            ((5 + felt[..., None] / 2).clip(1, 10) * (TIMES / peaks * np.exp(1 - TIMES / peaks)) ** 3).round(
                1
            ),
        )


def _possible(kind, layout):
    if layout == "monadic":
        return kind not in ("sorting", "napping", "rata", "difference-from-control")
    return (kind, layout) != ("rata", "weighted")


METHODS = [
    Method(kind, layout)
    for kind, layout in crossed(
        KINDS, ("complete", "incomplete", "monadic", "gaps", "weighted", "replicates")
    )
    if _possible(kind, layout)
]
