"""Simulated studies of every ordinary design, as files, each with a planted truth."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

import palate
from palate.reading.files.grid import Source

NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel"]
AXES = {
    "answer": ("ratings", "ranks", "pairs"),
    "layout": ("complete", "incomplete", "monadic", "cells", "replicates"),
    "gaps": (False, True),
    "weights": ("none", "equal", "unequal"),
    "best": ("high", "low"),
    "roles": ("none", "control", "competitor", "both"),
    "descriptors": ("none", "numbers", "words"),
    "demographics": (False, True),
}
PROFILE_AXES = {
    "layout": ("complete", "incomplete", "sessions", "teams"),
    "replicates": ("one", "two", "control twice"),
    "gaps": (False, True),
    "control": (False, True),
    "constant": (False, True),
}
LEAD = 1.8
"""Of the planted winner over the next product, in points."""


def saved(table, name):
    return Source(f"{name}.csv", table.to_csv(index=False).encode())


@dataclass(frozen=True)
class Design:
    """A consumer test. Where weights are unequal, the light majority has another favourite than the market."""

    answer: str = "ratings"
    layout: str = "complete"
    gaps: bool = False
    weights: str = "none"
    best: str = "high"
    roles: str = "none"
    descriptors: str = "none"
    demographics: bool = False
    seed: int = 0

    def __str__(self):
        return "-".join(name if value is True else str(value) for name, value in vars(self).items() if value)

    @property
    def possible(self):
        return self.answer == "ratings" or self.layout != "monadic"

    @property
    def truth(self):
        """Each product's mean liking in the market."""
        means = np.r_[5 + LEAD + 0.4, np.linspace(5.4, 3.6, len(NAMES) - 1)]
        return pd.Series(np.random.default_rng(self.seed).permutation(means), NAMES)

    @property
    def winner(self):
        return self.truth.idxmax()

    @property
    def linked(self):
        """Ratings share a scale, which links people who tasted separate products. Orders do not."""
        return self.answer == "ratings" or self.layout != "cells"

    def tables(self):
        rng, people = np.random.default_rng([self.seed, 1]), 240 if self.layout == "monadic" else 96
        ids, south = np.array([f"C{number:03}" for number in range(people)]), np.arange(people) % 5 < 2
        liked = (
            self.truth.to_numpy() + rng.normal(0, 0.5, (people, 1)) + rng.normal(0, 0.5, (people, len(NAMES)))
        )
        if self.weights == "unequal":  # the South is 40% of the panel, and 80% of the market
            swing = 1.0 * (self.truth.rank(ascending=False) == 2) - 1.0 * (
                self.truth.rank(ascending=False) == 1
            )
            liked += np.outer(np.where(south, -0.6, 2.4), swing)
        rows = [
            (ids[person], session, NAMES[product], liked[person, product] + rng.normal(0, 0.7))
            for person in range(people)
            for session, served in enumerate(self._served(person, rng), 1)
            for product in served
        ]
        ratings = pd.DataFrame(rows, columns=["consumer", "session", "product", "felt"])
        if self.gaps:
            ratings = ratings[rng.random(len(ratings)) > 0.06]
        consumers = pd.DataFrame({"consumer": ids})
        if self.demographics:
            consumers = consumers.assign(
                Region=np.where(south, "South", "North"), Age=rng.integers(18, 75, people)
            )
        if self.weights != "none":
            consumers["Survey weight"] = np.where(south, 2, 1 / 3) if self.weights == "unequal" else 2.5
        return {
            "ratings": self._answers(ratings, rng),
            "products": self._products(rng),
            "consumers": consumers[consumers["consumer"].isin(ratings["consumer"])],
        }

    def _served(self, person, rng):
        everything = np.arange(len(NAMES))
        return {
            "complete": [everything],
            "incomplete": [rng.permutation(everything)[:4]],
            "monadic": [[person % len(NAMES)]],
            "cells": [everything[:4] + 4 * (person % 2)],
            "replicates": [everything] * 2,
        }[self.layout]

    def _answers(self, ratings, rng):
        sittings, low = ratings.groupby(["consumer", "session"]), self.best == "low"
        if self.answer == "pairs":
            rows = [
                (consumer, *own.iloc[list(pair)].sort_values("felt", ascending=False)["product"])
                for (consumer, _), own in sittings
                for pair in rng.permutation(list(combinations(range(len(own)), 2)))[:10]
            ]
            return pd.DataFrame(rows, columns=["consumer", "winner", "loser"])
        table = ratings.drop(columns="felt")
        if self.answer == "ranks":
            ranks = sittings["felt"].rank(ascending=False).astype(int)
            return table.assign(rank=ranks if low else ranks.max() + 1 - ranks)
        liking = ratings["felt"].round().clip(1, 9).astype(int)
        noisy = ratings["felt"].to_numpy() + rng.normal(size=(3, len(ratings)))
        extras = {"Sweetness JAR": np.where(noisy[0] < 4, 2, 3 + (noisy[0] > 8))}
        extras |= {
            "CATA_Fresh": 1 * (noisy[1] > 5),
            "CATA_Dry": 1 * (noisy[2] < 4),
            "CATA_Nutty": rng.integers(2, size=len(table)),
        }
        return table.assign(liking=10 - liking if low else liking, **extras)

    def _products(self, rng):
        table, truth = pd.DataFrame({"product": NAMES}), self.truth.to_numpy()
        if self.descriptors == "numbers":
            table[["Sugar", "Salt", "Fat"]] = (
                np.outer(truth, [1, 0, 0]) + rng.normal(4, 0.3, (len(NAMES), 3))
            ).round(2)
        if self.descriptors == "words":
            table = table.assign(Flour=["Oat", "Rye", "Spelt", "Wheat"] * 2, Bake=["Pale"] * 4 + ["Dark"] * 4)
        return table

    def corrections(self, names=None):
        order, names = self.truth.sort_values(ascending=False).index, names or {}
        control, competitor = (names.get(order[place], order[place]) for place in (3, 1 - self.seed % 2))
        given = {
            "control": control if self.roles in ("control", "both") else None,
            "competitor": [competitor] if self.roles in ("competitor", "both") else None,
            "best": None if self.answer == "pairs" else self.best,
            "scale": "1:9" if self.answer == "ratings" else None,
        }
        return {name: value for name, value in given.items() if value}

    def study(self, change=lambda table: table, names=None):
        """`change` is made to each table before it is saved. `names` are other names for the products."""
        files = {
            name: saved(change(table.replace(names or {})), name)
            for name, table in self.tables().items()
            if table.shape[1] > 1
        }
        return palate.read_study(**files, **self.corrections(names))

    def but(self, **changes):
        return replace(self, **changes)


@dataclass(frozen=True)
class ProfileDesign:
    """A trained panel. Products differ on Salt and Crunch alone; sessions and teams differ on everything."""

    layout: str = "complete"
    replicates: str = "two"
    gaps: bool = False
    control: bool = False
    constant: bool = False
    seed: int = 0

    __str__ = Design.__str__
    possible = True
    products = NAMES[:6]

    @property
    def truth(self):
        rng = np.random.default_rng(self.seed)
        steps = {
            name: rng.permutation(np.linspace(2.5, 7.5, len(self.products))) for name in ("Salt", "Crunch")
        }
        return pd.DataFrame(steps | {"Sweet": 5.0, "Bitter": 4.0}, self.products)

    def table(self):
        rng, truth, rows = np.random.default_rng([self.seed, 1]), self.truth, []
        for assessor in range(12):
            felt = truth + rng.normal(0, 0.6, truth.shape[1]) + rng.normal(0, 0.3, truth.shape)
            felt += 1.5 * (self.layout == "teams") * (assessor % 2)
            for session, served in enumerate(self._served(assessor, rng)):
                for product in [self.products[at] for at in served]:
                    twice = self.replicates == "two" or (
                        self.replicates != "one" and product == self.products[0]
                    )
                    for _ in range(1 + twice):
                        scores = felt.loc[product] + 1.5 * session + rng.normal(0, 0.5, truth.shape[1])
                        rows.append((f"J{assessor:02}", session + 1, product, *scores.round(1)))
        table = pd.DataFrame(rows, columns=["Assessor", "Session", "Product", *truth.columns])
        if self.gaps:
            table[truth.columns] = table[truth.columns].mask(rng.random((len(table), truth.shape[1])) < 0.04)
        table = table.assign(Rancid=1.0) if self.constant else table
        return table if self.layout == "sessions" else table.drop(columns="Session")

    def _served(self, assessor, rng):
        return {
            "complete": [range(6)],
            "incomplete": [rng.permutation(6)[:4]],
            "sessions": [[0, 1, 2], [0, 3, 4, 5]],
            "teams": [np.arange(3) + 3 * (assessor % 2)],
        }[self.layout]

    def study(self, change=lambda table: table, names=None):
        control = {"control": (names or {}).get(NAMES[0], NAMES[0])} if self.control else {}
        return palate.read_study(
            saved(change(self.table().replace(names or {})), "profile"), kind="profile", **control
        )


def covering(kind, axes):
    """Seeded designs in which every two values of any two axes meet, where they can."""
    rng, chosen, met = np.random.default_rng(0), [], set()
    while True:
        drawn = (
            {name: values[rng.integers(len(values))] for name, values in axes.items()} for _ in range(300)
        )
        new = {
            design: set(combinations(each.items(), 2)) - met
            for each in drawn
            if (design := kind(**each, seed=len(chosen))).possible
        }
        if not new[best := max(new, key=lambda design: len(new[design]))]:
            return chosen
        chosen.append(best)
        met |= new[best]


DESIGNS, PROFILES = covering(Design, AXES), covering(ProfileDesign, PROFILE_AXES)
