"""Products that nobody has tasted: a changed one, the study's prototypes, or uploaded candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import InputError, listing
from palate.findings.grades import percent
from palate.insights.launch.first_choices import map_places, shares_against_rivals
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.prediction import Prediction
from palate.insights.launch.untasted import Basis, Forecaster
from palate.insights.liking import liking
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW
from palate.study.study import Study

MOST_CANDIDATES, MOST_BASES = 500, 20
AS_IT_IS, WHAT_IF = "As it is", "What-if"
LIKING, LIKING_LOW, LIKING_HIGH = "Mean liking", f"Liking, {LOW}", f"Liking, {HIGH}"
GAIN, PROBABILITY, SHARE = "Against the leader", "Chance to beat it (%)", "First choice (%)"


@dataclass(frozen=True, eq=False)
class Outlook:
    """How untasted products would fare.

    Attributes:
        table: by product and group, its mean liking in rating points, its gain over the league's leader and the
            chance of one, its rank among the tasted products (1 is best), and its share of first choices against the
            rivals. `LOW` and `HIGH` are the share's.
        predictions: by product, for the whole market.
        places: by product, `x` and `y` on the map.
        extrapolation: by product, why it is unlike anything tasted; empty where it is not.
    """

    table: pd.DataFrame
    predictions: dict[str, Prediction]
    places: pd.DataFrame
    extrapolation: pd.Series
    finding: str = ""
    points: Sequence[str] = ()
    cautions: Sequence[str] = ()
    notes: Sequence[str] = ()


def adjustable(fitted: Fitted) -> pd.DataFrame:
    """Every product's values in the columns that a prediction can use."""
    if (tasted := Forecaster.of(fitted.study, fitted.aspect).tasted).empty:
        raise InputError(
            "A product that nobody tasted can be judged only by its attributes, and this study has none. Add "
            "a products or experts table."
        )
    return fitted.study.description[tasted.columns]


def usual_rivals(study: Study, aspect: str) -> tuple[str, ...]:
    """The league's leader, and the control and competitors that were tasted."""
    estimate, roles = liking(study, aspect), study.roles
    named = [name for name in (roles.control, *roles.competitors) if name and name in estimate.products]
    return tuple(dict.fromkeys([estimate.leader, *named]))


def first_change(study: Study, aspect: str) -> tuple[str, str]:
    """Where to begin a what-if: our best tasted product, and the number that liking is most correlated with."""
    forecaster = Forecaster.of(study, aspect)
    usual = forecaster.tasted[list(forecaster.design if forecaster.is_recipe else forecaster.attributes)]
    links = usual.select_dtypes("number").corrwith(forecaster.liking.means).abs().dropna()
    column = links.idxmax() if len(links) else forecaster.tasted.columns[0]
    return forecaster.liking.best_of(study.ours) or str(study.ours[0]), str(column)


def prototypes(study: Study, aspect: str) -> pd.DataFrame:
    """The descriptions of our products that nobody tasted, less any of which nothing is known."""
    untasted = study.ours.difference(liking(study, aspect).products, sort=False)
    if untasted.empty:
        return pd.DataFrame()
    return study.description.loc[untasted, Forecaster.of(study, aspect).tasted.columns].dropna(how="all")


def extrapolations(fitted: Fitted, products: pd.DataFrame) -> pd.Series:
    """By product, why its prediction reaches beyond the tasted products; empty where it does not."""
    forecaster = Forecaster.of(fitted.study, fitted.aspect)
    return pd.Series([forecaster.extrapolation(row) for _, row in products.iterrows()], products.index)


def changed(
    fitted: Fitted, base: str, changes: Mapping[str, float | str], together: bool = True
) -> pd.DataFrame:
    """Describe a product of the study after some changes.

    Args:
        base: one of our products.
        changes: new values, by column.
        together: measured attributes move as they usually do with the changed ones, and the rest of a mixture
            makes up its total. What a designed factor does to the attributes is in its effect already.

    Returns:
        One row, for `what_if`.
    """
    table, forecaster = adjustable(fitted), Forecaster.of(fitted.study, fitted.aspect)
    if unknown := [name for name in changes if name not in table] or [base] * (base not in table.index):
        raise InputError(f"The study has no product or attribute {listing(unknown)}.")
    if base not in fitted.study.ours:
        raise InputError(f'"{base}" is a competitor. Start from one of your own products.')
    numeric = table.select_dtypes("number").columns
    if wrong := [name for name, value in changes.items() if isinstance(value, str) == (name in numeric)]:
        raise InputError(
            f"Give a number for a column of numbers, and a level for one of words: {listing(wrong)}."
        )
    row = table.T[base].astype(object)
    if together:
        causes = pd.Series(
            {name: changes[name] for name in changes if name not in forecaster.design}, dtype=object
        )
        row = forecaster.followed(row, causes, forecaster.attributes)
    row[list(changes)] = list(changes.values())
    made = forecaster.predictor(forecaster.design) if set(changes) & set(forecaster.design) else None
    if together and made and (total := made.variables.total):
        rest = [name for name in made.variables.varied if name not in changes]
        if spare := row[rest].sum():
            row[rest] *= max(total - row[made.variables.varied].sum() + spare, 0) / spare
    return pd.DataFrame([row.to_dict()], table.loc[[base]].index)


def basis_of_change(forecaster: Forecaster, moved: list[str]) -> Basis:
    """The design's surface for a change of recipe; else the attributes', with whatever else was changed."""
    if set(moved) <= set(forecaster.design):
        return forecaster.design
    return (*forecaster.attributes, *(name for name in moved if name not in forecaster.attributes))


def checked_candidates(candidates: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The candidates under the study's columns."""
    limits.check(len(candidates), MOST_CANDIDATES, "products", "The table of candidates")
    spelling = {name.casefold(): name for name in known.columns}
    candidates = candidates.rename(
        columns=lambda name: name if name in known else spelling.get(name.casefold(), name)
    )
    given = candidates.loc[:, ~candidates.columns.duplicated()].reindex(columns=known.columns)
    if given.isna().all(axis=None):
        raise InputError(
            "The candidates have none of the study's attributes. Name their columns as in the study: "
            f"{listing(known.columns)}."
        )
    numeric = known.select_dtypes("number").columns
    if text := list(given[numeric].select_dtypes(exclude="number").columns):
        raise InputError(f"In the candidates, {listing(text)} must hold numbers, but holds text.")
    if len(twice := given.index[given.index.duplicated()]):
        raise InputError(f"The candidates have {listing(twice)} twice. Give each a name of its own.")
    return given


def forecasters_of(plausible: Plausible) -> dict[str, Forecaster]:
    """Make a forecaster for the whole market, and then one for each group."""
    fitted = plausible.fitted
    members = {name: (fitted.membership == name).to_numpy() for name in fitted.among(plausible.people)}
    return {
        name: Forecaster.of(fitted.study, fitted.aspect, None if name == WHOLE_MARKET else among)
        for name, among in members.items()
    }


def outlook_of(
    plausible: Plausible,
    products: pd.DataFrame,
    predictions: dict[str, list[Prediction]],
    extrapolation: pd.Series,
    rivals: Sequence[str],
    base: str | None = None,
) -> Outlook:
    """The figures, from each group's `predictions` for the `products`, which may be changed forms of `base`."""
    fitted, market = plausible.fitted, predictions[WHOLE_MARKET]
    if not rivals or not set(rivals) <= set(fitted.study.products.index):
        raise InputError("Choose at least one of the study's products as a rival.")
    like = [base or each.twin for each in market]
    shares, leader = shares_against_rivals(plausible, products, like, market, rivals), market[0].liking.leader
    # Groups that are no segments were cut by these same ratings, which would flatter their chances.
    sound = {group: group == WHOLE_MARKET or fitted.evidence.count > 1 for group in predictions}
    rows = [
        (
            name,
            group,
            *_figures(found[at], leader, base, sound[group]),
            *shares[group][at],
            bool(extrapolation.iloc[at]),
        )
        for at, name in enumerate(products.index)
        for group, found in predictions.items()
    ]
    columns = [
        LIKING,
        LIKING_LOW,
        LIKING_HIGH,
        GAIN,
        PROBABILITY,
        "Rank",
        "Best rank",
        "Worst rank",
        SHARE,
        LOW,
        HIGH,
    ]
    return Outlook(
        pd.DataFrame(rows, columns=["Product", "Group", *columns, "Extrapolation"]),
        dict(zip(products.index, market, strict=True)),
        map_places(fitted, products, like),
        extrapolation,
    )


def _figures(prediction: Prediction, leader: str, base: str | None, sound: bool) -> tuple[float, ...]:
    """A group that never tasted the leader has no gain over it."""
    gain = prediction.gain(leader) if leader in prediction.liking.products else None
    probability = percent(gain.probability) if gain and sound and gain.low < gain.high else None
    against = (gain.points if gain else np.nan, np.nan if probability is None else probability)
    return prediction.rating, *prediction.interval, *against, *prediction.ranks(base)
