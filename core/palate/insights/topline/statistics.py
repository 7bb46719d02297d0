"""The topline: n, mean, top and bottom boxes and significance letters, for every question and product; and the
regression of overall liking on its parts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from palate.arrays import Ints
from palate.insights.group_means import within_sets
from palate.insights.liking import Liking, mean_answers
from palate.memo import once
from palate.reading.vocabulary import kind
from palate.stats.anova import effective_df
from palate.stats.significance import HIGH, LEVEL, LOW, margin, two_sided
from palate.study.bands import subgroup_levels
from palate.study.questionnaire import Measure
from palate.study.rating_scale import top_box
from palate.study.study import Study

EVERYONE, SMALL_BASE = "all", 30
COLUMNS = [
    "question",
    "subgroup",
    "product",
    "n",
    "mean",
    "top_two_boxes",
    "letters",
    "bottom_two_boxes",
    "control",
    "adjusted_mean",
]
ABOVE, BELOW = "above", "below"
MOST_LETTERED = 60
JAR_SIDES = ("Too little", "Just right", "Too much")
SLOPE = "Points of overall liking per point"
FEWEST_PEOPLE = 10


def topline(study: Study) -> pd.DataFrame:
    """Tabulate every rated question by product, for everyone and for each subgroup. It needs no fit.

    The order and the letters are those of `adjusted_mean`, which is the one estimate of liking and the figure that
    pages show. `mean` is the plain one. For ranks, both are mean ranks, with 1 as the best.

    Returns:
        `COLUMNS`. Boxes are in percent. A subgroup is `all`, or such as `Region: North`. `control` is `above` or
        `below` where a product differs significantly from the control.
    """
    return pd.concat(
        [of_everyone(study), *(by_subgroup(study, name) for name in study.consumers.columns)],
        ignore_index=True,
    )


def of_everyone(study: Study) -> pd.DataFrame:
    """The rows of `topline` for the whole panel."""
    return _rows(study, None)


def by_subgroup(study: Study, demographic: str) -> pd.DataFrame:
    """The rows of `topline` for one demographic."""
    return _rows(study, demographic)


def jar_shares(study: Study) -> pd.DataFrame:
    """By just-about-right question and product, the weighted percent who gave each of `JAR_SIDES`."""
    weights, shares = study.ratings["consumer"].map(study.weight), {}
    for question in study.jar:
        sides = pd.DataFrame(
            {
                name: weights * (np.sign(study.ratings[question]) == at - 1)
                for at, name in enumerate(JAR_SIDES)
            }
        )
        totals = sides.groupby(study.ratings["product"]).sum()
        shares[question] = (100 * totals.div(totals.sum(axis=1), axis=0)).dropna()
    return pd.concat(shares, names=["question", "product"])


@once
def _rows(study: Study, demographic: str | None) -> pd.DataFrame:
    """A question's rows are those of its one estimate, for everyone or within each subgroup."""
    parts = []
    levels = None if demographic is None else subgroup_levels(study.consumers[demographic])
    for question in (*study.aspects, *study.intensities, *study.questionnaire.columns(Measure.OTHER)):
        if study.ratings[question].isna().all():
            continue
        if levels is None:
            parts.append(_figures(study, EVERYONE, mean_answers(study, question)))
            continue
        for code, each in within_sets(study, question, levels.cat.codes.to_numpy()):
            parts.append(_figures(study, f"{demographic}: {levels.cat.categories[code]}", each))
    columns: dict[str, Any] = {
        name: np.concatenate([part[name] for part in parts]) if parts else [] for name in COLUMNS
    }
    return pd.DataFrame(columns).astype(
        dict.fromkeys(["question", "subgroup", "product", "letters", "control"], "str")
    )


@once
def _servings(study: Study) -> tuple[Ints, Ints]:
    """The person and the product of each row of the ratings."""
    person, product = (pd.Index(study.ratings[key]) for key in ("consumer", "product"))
    return study.consumers.index.get_indexer(person), study.products.index.get_indexer(product)


def _figures(study: Study, subgroup: str, estimate: Liking) -> dict[str, np.ndarray]:
    """`COLUMNS`, in the estimate's order. In the plain mean and the boxes, every serving is one rating."""
    question, names, (person, product) = estimate.aspect, estimate.products, _servings(study)
    values, order = study.ratings[question].to_numpy(float), estimate.ranking
    rows = np.isin(person, estimate.ratings.consumer) & ~np.isnan(values)
    boxes = top_box(study, question)[0] if question in study.aspects else None
    values, weight = values[rows], estimate.weight[person[rows]]
    marked = [values >= boxes.liked, values <= boxes.disliked] if boxes else [values * np.nan] * 2
    mass, total, top, bottom = (
        np.bincount(product[rows], weight * each, len(study.products))[estimate.ratings.tasted]
        for each in (1, values, *marked)
    )
    means, control = estimate.means.to_numpy(), np.full(len(names), "")
    if study.roles.control in names:
        at = names.get_loc(study.roles.control)
        control = np.where(estimate.apart[at], np.where(means > means[at], ABOVE, BELOW), "")
    lettering = estimate.lettering if len(names) <= MOST_LETTERED else None
    figures = {
        "product": names.to_numpy(),
        "n": estimate.people.to_numpy(),
        "mean": estimate.as_shown(estimate.plain).to_numpy() if estimate.ranked else total / mass,
        "top_two_boxes": 100 * top / mass,
        "bottom_two_boxes": 100 * bottom / mass,
        "control": control,
        "adjusted_mean": estimate.as_shown(estimate.means).to_numpy(),
    }
    return {name: each[order] for name, each in figures.items()} | {
        "question": np.full(len(names), question, object),
        "subgroup": np.full(len(names), subgroup, object),
        "letters": np.full(len(names), "") if lettering is None else lettering.to_numpy(),
    }


@dataclass(frozen=True, eq=False)
class Carrying:
    """`table` has each question's `SLOPE`, the others held fixed, steepest first. `level` are those not
    significantly below the first, and `explained` is the share of the variance within people."""

    overall: str
    table: pd.DataFrame
    level: list[str]
    explained: float


def parts_of_liking(study: Study) -> list[str]:
    """The aspects that may carry the first. Purchase intent follows from liking, and is no part of it."""
    return (
        []
        if study.ranked
        else [
            name
            for name in study.aspects[1:]
            if study.question(name).measure == Measure.LIKING and kind(name) not in ("intent", "overall")
        ]
    )


@once
def carrying(study: Study) -> Carrying | None:
    """Least squares on deviations from each sitting's mean, with errors clustered by person.

    Returns:
        None where too few people answered all the questions, or one question repeats another.
    """
    overall, parts = study.aspect(), parts_of_liking(study)
    rows = study.ratings.dropna(subset=[overall, *parts])
    person, answers = pd.factorize(rows["consumer"])[0], rows[[overall, *parts]]
    if not parts or len(set(person)) < max(FEWEST_PEOPLE, 2 * len(parts)):
        return None
    sittings = answers.groupby([rows["consumer"], rows["session"]])
    weight = study.weight_of(rows)
    centre = sittings.transform("mean") if sittings.ngroups < len(rows) else np.average(answers, 0, weight)
    values = (answers - centre).to_numpy() * np.sqrt(weight)[:, None]
    y, x, people = values[:, 0], values[:, 1:], person.max() + 1
    if np.linalg.matrix_rank(x) < len(parts) or not y.any():
        return None
    bread = np.linalg.inv(x.T @ x)
    slopes = bread @ x.T @ y
    scores = pd.DataFrame(x * (y - x @ slopes)[:, None]).groupby(person).sum().to_numpy() @ bread
    covariance = scores.T @ scores * people / (people - 1)
    own, first = np.diag(covariance), int(slopes.argmax())
    df = effective_df(people - 1, person, weight)
    half_width = margin(np.sqrt(own), df)
    gaps = (slopes[first] - slopes) / np.sqrt(np.maximum(own + own[first] - 2 * covariance[first], 1e-24))
    table = pd.DataFrame(
        {SLOPE: slopes, LOW: slopes - half_width, HIGH: slopes + half_width}, pd.Index(parts, name="Question")
    )
    level = table.index[two_sided(gaps, df) * max(len(parts) - 1, 1) >= LEVEL]
    table = table.sort_values(SLOPE, ascending=False, kind="stable")
    explained = 1 - float(np.sum((y - x @ slopes) ** 2) / (y @ y))
    return Carrying(overall, table, [name for name in table.index if name in level], explained)
