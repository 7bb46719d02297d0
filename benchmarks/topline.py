"""The processor time of a large topline, beside that of pandas for its plain means alone."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measures import Table
from palate.insights.topline.statistics import by_subgroup, of_everyone
from palate.study.build import build_study

PEOPLE, PRODUCTS, QUESTIONS, DEMOGRAPHICS = 1000, 10, 20, 30


def run() -> Iterator[Table]:
    rng, (person, product) = np.random.default_rng(0), np.indices((PEOPLE, PRODUCTS)).reshape(2, -1)
    answers = np.clip(rng.normal(4 + product[:, None] / 4, 2, (len(person), QUESTIONS)).round(), 1, 9)
    ratings = pd.DataFrame(answers).add_prefix("liking ").assign(consumer=person, product=product)
    people = pd.DataFrame(rng.choice([*"abc"], (PEOPLE, DEMOGRAPHICS))).add_prefix("about ")
    study = build_study(ratings, consumers=people.assign(consumer=range(PEOPLE)))
    marks = [time.process_time()]
    for name in people:
        ratings.groupby([people[name].to_numpy()[person], product]).mean()
    marks.append(time.process_time())
    of_everyone(study)
    marks.append(time.process_time())
    for name in study.consumers.columns:
        by_subgroup(study, name)
    plain, everyone, subgroups = np.diff([*marks, time.process_time()])
    yield [
        (
            f"{PEOPLE:,} people, {QUESTIONS} questions, {DEMOGRAPHICS} demographics",
            "Time (target: 2 s)",
            "Over plain means",
        ),
        ("The topline", f"{everyone:.1f} s", f"{everyone / plain:.0f} times"),
        (
            "With every subgroup and its letters",
            f"{everyone + subgroups:.1f} s",
            f"{(everyone + subgroups) / plain:.0f} times",
        ),
    ]
