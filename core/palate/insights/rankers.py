"""Individuals: what each likes, how well that is known, and how far they disagree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.drawing import dots, named_rows
from palate.charts.style import ACCENT, GREY, styled
from palate.errors import counted
from palate.findings.finding import Finding
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights import sources
from palate.insights.launch.posterior_markets import Plausible
from palate.memo import once
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW, ratio
from palate.validation.scores import PairErrors, disagreement

CHUNK = 2000
LIKING, OWN = "Liking", "Own ranker's score"
RATING, RANK = "Their rating", "Their rank"
POOLED = "Pooled, unseen (% wrong)"
UNSEEN = "Own ranker, unseen (% wrong)"
SEEN = "Own ranker, seen pairs (% wrong)"
MOST_ROWS = 20
FAVOURITES = 5


@dataclass(frozen=True, eq=False)
class Disagreement:
    """In percent. `tastes`: how often two people would order two products differently, rating noise aside.
    `judgments` and `judged_once` are those of `validation.scores.disagreement`."""

    tastes: float
    judgments: float
    judged_once: float
    finding: str


def people_table(fitted: Fitted) -> pd.DataFrame:
    suite, ratings, pooled = fitted.suite, fitted.ratings, fitted.suite.pooled
    own = PairErrors.of(ratings, suite.score("personal", ratings.consumer, ratings.product))
    favourite = np.concatenate(
        [
            (suite.market + tastes @ pooled.products.coordinates.T).argmax(axis=1)
            for tastes in np.split(
                pooled.tastes * suite.usable[:, None], range(CHUNK, len(pooled.tastes), CHUNK)
            )
        ]
    )
    errors = {
        SEEN: own,
        UNSEEN: fitted.accuracy.models["personal"],
        POOLED: fitted.accuracy.models["pooled"],
    }
    return pd.DataFrame(
        {
            "Consumer": fitted.study.consumers.index,
            "Segment": fitted.membership.array,
            "Ratings": np.bincount(ratings.consumer, minlength=ratings.shape[0]),
            "Judgments": ratings.judgment_counts,
            "Likely favourite": fitted.study.products.index[favourite],
            **{name: 100 * ratio(each.wrong, each.pairs) for name, each in errors.items()},
            "Too few judgments": ~suite.eligible,
        }
    )


def ranking(fitted: Fitted, consumer: str) -> pd.DataFrame:
    """One person's products, best first: pooled liking with its interval, own SVM's score and rank, and ratings."""
    study, suite = fitted.study, fitted.suite
    person, products = study.consumers.index.get_indexer(pd.Index([consumer])), np.arange(len(study.products))
    tastes = suite.pooled.taste_draws(fitted.ratings, person, 400, fitted.rng("person"))
    spread = np.concatenate(list(Plausible(fitted, person, tastes).utilities())).std(axis=0)
    liking, own = (
        suite.score(model, person.repeat(len(products)), products) for model in ("pooled", "personal")
    )
    table = pd.DataFrame(
        {
            "Product": study.products.index,
            LIKING: liking,
            LOW: liking - 1.96 * spread,
            HIGH: liking + 1.96 * spread,
        }
    )
    table[OWN] = own / max(float(own[fitted.ratings.tasted].std()), 1e-9)
    table[OWN] -= table[OWN][fitted.ratings.tasted].mean()
    table["Rank by own ranker"] = pd.Series(own).rank(ascending=False, method="min").astype(int)
    table[RANK if study.ranked else RATING] = (
        as_given(fitted, int(person[0])).reindex(study.products.index).to_numpy()
    )
    return table.sort_values(LIKING, ascending=False, kind="stable").reset_index(drop=True)


def as_given(fitted: Fitted, person: int) -> pd.Series:
    """By product, one person's mean rating or, for ranks, her mean place with 1 as the first."""
    ratings = fitted.ratings.where(fitted.ratings.consumer == person)
    values = pd.Series(ratings.value)
    values = values.groupby(ratings.sitting).rank(ascending=False) if fitted.study.ranked else values
    return values.groupby(fitted.study.products.index[ratings.product]).mean()


@once
def how_far_apart(fitted: Fitted) -> Disagreement:
    ratings, plausible, rng = fitted.ratings, Plausible.of(fitted), fitted.rng("disagreement")
    against, once = disagreement(
        ratings.product[ratings.judgments.better], ratings.product[ratings.judgments.worse]
    )
    placed, tasted = fitted.suite.pooled.products, np.flatnonzero(ratings.tasted)
    first = rng.integers(len(tasted), size=400)
    first, second = tasted[first], tasted[(first + rng.integers(1, len(tasted), len(first))) % len(tasted)]
    gaps = (
        placed.market[first]
        - placed.market[second]
        + plausible.tastes[:10] @ (placed.coordinates[first] - placed.coordinates[second]).T
    )
    ahead = (gaps > 0).mean(axis=(0, 1))
    tastes = float(100 * np.mean(2 * ahead * (1 - ahead)))
    return Disagreement(tastes, against, once, disagreement_finding(fitted, tastes))


def people_finding(fitted: Fitted) -> str:
    own, pooled = fitted.accuracy.models["personal"], fitted.accuracy.models["pooled"]
    if fitted.accuracy.held_out == "consumers" or np.isnan(own.margin):
        return (
            "People rated too few products to test their own rankers, so take each ranking as a rough guide."
        )
    return (
        f"A ranker trained on one person alone gets {own.percent:.0f}% of their unseen pairs wrong; "
        f"the pooled model, which borrows from everyone, gets {pooled.percent:.0f}% wrong."
    )


def person_sentence(people: pd.DataFrame, consumer: str) -> str:
    """Say how well one person's taste is known, from their row of `people_table`."""
    row = people[people["Consumer"] == consumer].iloc[0]
    if not row["Judgments"]:
        return f"Consumer {consumer} never rated one product above another, and is given the shared taste."
    made = (
        f"Consumer {consumer} gave {counted(row['Ratings'], 'rating')}, which make "
        f"{counted(row['Judgments'], 'judgment')}."
    )
    fit = f"Their own ranker gets {row[SEEN]:.0f}% of those wrong"
    if not np.isnan(row[UNSEEN]):
        fit += (
            f", and {row[UNSEEN]:.0f}% of unseen pairs, where the pooled model gets {row[POOLED]:.0f}% wrong"
        )
    return f"{made} {fit}."


def ranking_sentence(ranked: pd.DataFrame, consumer: str) -> str:
    """Name one person's best and worst products, from their `ranking`."""
    best, worst = ranked.iloc[0], ranked.iloc[-1]
    sure = "" if best[LOW] > worst[HIGH] else ", but their ratings leave even that in doubt"
    return (
        f"Consumer {consumer} is expected to like {named(best['Product'])} most "
        f"and {named(worst['Product'])} least{sure}."
    )


def disagreement_note(judgments: float, judged_once: float) -> str:
    """The papers' figure, where enough pairs were judged twice for it to mean something."""
    if judged_once > 50:
        return (
            "Most pairs of products were judged only once, so people's judgments cannot be set against each "
            "other directly."
        )
    return (
        f"In the ratings themselves, noise included, {judgments:.0f}% of judgments go against the "
        "majority for their pair of products."
    )


def disagreement_finding(fitted: Fitted, tastes: float) -> str:
    return (
        f"Two people would order two products differently about {tastes:.0f}% of the time, rating noise "
        "aside; unrelated tastes would give 50%."
        if fitted.evidence.tastes_differ and not fitted.evidence.by_demographic
        else "Person by person, ratings are not shown to disagree more than noise can explain."
    )


def ranking_chart(ranking: pd.DataFrame, own_title: str = "Their own ranker") -> go.Figure:
    """`ranking` is `people.ranking`. Of many products, it shows their likely favourites and those that they rated."""
    given, verb = (RANK, "ranked") if RANK in ranking else (RATING, "rated")
    rated, place = ranking[given].notna().to_numpy(), np.arange(len(ranking))
    if len(ranking) > MOST_ROWS:
        theirs = place[rated]
        spread = theirs[np.linspace(0, len(theirs) - 1, min(len(theirs), MOST_ROWS - FAVOURITES)).astype(int)]
        ranking = ranking.iloc[np.union1d(place[:FAVOURITES], spread)]
    rated = ranking[given].notna().to_numpy()
    labels = np.array(
        [
            f"{product} · {verb} {rating:.3g}" if known else product
            for product, rating, known in zip(ranking["Product"], ranking[given], rated, strict=True)
        ]
    )
    titles = ["Pooled model: borrows from everyone", own_title]
    figure = make_subplots(cols=2, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.04)
    for name, which, colour in (("They tasted it", rated, ACCENT), ("Predicted only", ~rated, GREY)):
        if which.any():
            rows, own = np.flatnonzero(which), ranking[which].assign(**{LOW: np.nan, HIGH: np.nan})
            shared: dict[str, Any] = {"name": name, "legendgroup": name}
            figure.add_trace(dots(ranking[which], LIKING, rows, labels[which], colour, **shared), 1, 1)
            figure.add_trace(dots(own, OWN, rows, labels[which], colour, showlegend=False, **shared), 1, 2)
    figure.update_annotations(font_size=13)
    return styled(
        figure,
        170 + 22 * max(len(ranking), 6),
        showlegend=not rated.all(),
        legend_y=1.08,
        xaxis_title="Liking, with 95% interval",
        xaxis2_title="Score (0 is the average product)",
        yaxis=named_rows(list(labels)),
    )


def rankers(subject: Subject) -> Finding:
    return Finding(
        "Rankers",
        people_finding(subject.analysis),
        notes=[
            "A ranker is one person's order of all the products, learned from their judgments: which they rated "
            "above which in one session. People with too few do not shape the cluster tree, and are placed in "
            "it afterwards. Seen pairs are those that the ranker was trained on, so they flatter it; one "
            "person's unseen error rests on a few pairs, and varies a good deal by luck.",
            sources.of_rankers(subject.analysis),
        ],
        tables={"Rankers": people_table(subject.analysis)},
    )
