"""Graded drivers: for the market and each group, how far every family of descriptors moves liking, and how surely."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.insights.drivers.descriptor_families import Family, as_numbers, families, in_steps
from palate.insights.drivers.driver_search import Grade, Link, Risk, Terms, links
from palate.insights.drivers.regression import Line, Response, comparable_liking
from palate.models.fitted import Fitted
from palate.stats.significance import margin
from palate.study.design import designed_factors
from palate.study.ratings import Ratings
from palate.study.study import Study

MARKET = "market"
COLUMNS = ["group", "descriptor", "family", "direction", "effect", "grade"]
FIGURES = ["group", "family", "grade", "chance", "slope", "give", "bend", "peak", "peak_give"]
WHERE_FOUND, ELSEWHERE = Risk(0.05, 0.1), Risk(0.02, 0.05)
"""A family that the search found must still matter to each group, with the other finds held fixed."""
LEAST_KEPT = 0.4
"""It must also keep this share of the slope that it has alone."""


@dataclass(frozen=True, eq=False)
class Graded:
    """The grades of every descriptor.

    Attributes:
        table: `COLUMNS`, for each numeric descriptor. `effect` is in rating points across its tasted range.
        by_family: the same for each family's lead, levels of categories included. It also has `rise`, a straight
            line's effect, with its `margin` and its p-value by itself, `chance`; `widths`, the range in standard
            deviations; and `optimum`, `optimum_low` and `optimum_high` where the middle is best.
        families: by its lead, each family's others.
        designed, dividing: the leads that the experimenter set, and those that set the groups apart.
        values: the tasted products' descriptors.
        stepped: those of them whose numbers only stand for low, medium and high.
    """

    table: pd.DataFrame
    by_family: pd.DataFrame
    families: dict[str, Family]
    designed: list[str]
    dividing: list[str]
    values: pd.DataFrame
    stepped: list[str]


_graded: WeakKeyDictionary[Ratings, dict[bytes, Graded]] = WeakKeyDictionary()


def graded_drivers(fitted: Fitted) -> Graded:
    """For the market and the segments of `fitted`; pass `fitted.grouped` for its default groups."""
    numbered = {str(number): name for number, name in enumerate(fitted.names) if len(fitted.names) > 1}
    known, labels = _graded.setdefault(fitted.ratings, {}), fitted.suite.labels
    if (key := labels.tobytes()) not in known:  # groups are graded to be named, and again under their names
        groups = {number: labels == int(number) for number in numbered}
        known[key] = grade(fitted.study, fitted.ratings, groups, fitted.groups_are_real)
    table, by_family = (
        each.replace({"group": numbered}) for each in (known[key].table, known[key].by_family)
    )
    return replace(known[key], table=table, by_family=by_family)


def grade(study: Study, ratings: Ratings, groups: dict[str, Mask] | None = None, real: bool = True) -> Graded:
    """Needs no fit. Where the `groups` are not `real`, they are measured but never graded."""
    values = as_numbers(study.description[study.descriptors], ratings.tasted)
    tasted, groups, factors = values[ratings.tasted], groups or {}, designed_factors(study)
    related = families(tasted, study)
    designed = [lead for lead in related if lead in factors or lead.split(": ")[0] in factors]
    standard = (values - tasted.mean()) / tasted.std(ddof=0)
    terms = _terms(standard, related, designed, ratings.tasted)
    liking, everyone = comparable_liking(ratings), np.ones(ratings.shape[0], bool)
    responses = {name: Response(ratings, liking, who) for name, who in ({MARKET: everyone} | groups).items()}
    found: list[Link] = []
    if related and responses[MARKET].freedom:
        found = links(
            responses[MARKET], list(groups.values()) if real else [], terms, np.random.default_rng(0)
        )
    rows = [
        {"group": group, "family": lead} | figures
        for group, response in responses.items()
        for number, lead in enumerate(related)
        if (
            figures := _figures(
                response, terms, number, found if real or group == MARKET else [], group == MARKET
            )
        )
    ]
    slopes = pd.DataFrame(rows, columns=FIGURES)
    scores = pd.DataFrame(terms.values[ratings.tasted], tasted.index, list(related))
    numeric = [name for name in study.descriptors if pd.api.types.is_numeric_dtype(study.description[name])]
    members = _by_descriptor(slopes, tasted, scores, related)
    return Graded(
        _every_row(members, list(responses), numeric, related),
        members[members["descriptor"] == members["family"]].reset_index(drop=True),
        related,
        designed,
        list(dict.fromkeys(list(related)[link.family] for link in found if link.dividing)),
        tasted,
        in_steps(study.description[study.descriptors]),
    )


def _terms(standard: pd.DataFrame, related: dict[str, Family], designed: list[str], tasted: Mask) -> Terms:
    """Each family's first component is turned as its lead is."""
    wholes = np.zeros((len(standard), len(related)))
    for number, (lead, others) in enumerate(related.items()):
        members = standard[[lead, *others]].to_numpy()
        loadings = np.linalg.svd(members[tasted], full_matrices=False)[2][0]
        wholes[:, number] = members @ loadings * np.copysign(1, loadings[0])
    wholes /= wholes[tasted].std(axis=0)
    is_designed = np.isin(list(related), designed)
    return Terms(np.where(is_designed, standard[list(related)], wholes), is_designed, tasted, wholes)


def _figures(
    response: Response, terms: Terms, family: int, found: list[Link], market: bool
) -> dict[str, Any]:
    """One family's slope for one group: with the other finds held fixed where it is graded, and else by itself."""
    designed = bool(terms.designed[family])
    if (alone := response.fit(terms.of(family), designed)) is None:
        return {}
    figures = _slope(alone, -1) | {"grade": Grade.unclear, "chance": alone.chances()[0]}
    own = [link for link in found if link.family == family]
    others = list(dict.fromkeys(link.family for link in found if link.family != family))
    bent = [link.family for link in found if link.bent and link.family != family]
    for link in sorted(own, key=lambda link: not link.bent):
        square = [family] if link.bent else []
        line = response.fit(terms.of(family, others, square + bent), designed)
        line = line or response.fit(terms.of(family, (), square), designed)
        if line is None:
            continue
        risk = ELSEWHERE if market and link.dividing else WHERE_FOUND
        grade = min(link.grade, risk.grade(line.chances()[int(link.bent)]))
        if link.bent and grade and (peak := terms.peak(family, *line.slopes[:2])) is not None:
            gradient = np.array([-1, -2 * peak]) / (2 * line.slopes[1])
            give = margin(np.sqrt(abs(gradient @ line.covariance[:2, :2] @ gradient)), line.freedom)
            figures |= {"grade": grade, "bend": line.slopes[1], "peak": peak, "peak_give": float(give)}
            break
        kept = line.slopes[0] * alone.slopes[0] > LEAST_KEPT * alone.slopes[0] ** 2
        if not link.bent and kept and grade > figures["grade"]:
            figures |= _slope(line, 0) | {"grade": grade}
    return figures


def _slope(line: Line, term: int) -> dict[str, Any]:
    give = margin(np.sqrt(line.covariance[term, term]), line.freedom)
    return {"slope": line.slopes[term], "give": float(give)}


def _by_descriptor(
    slopes: pd.DataFrame, tasted: pd.DataFrame, scores: pd.DataFrame, related: dict[str, Family]
) -> pd.DataFrame:
    """Each family's figures in the units of each member, through the member's correlation with the family."""
    members = pd.DataFrame(
        [(name, lead) for lead, others in related.items() for name in (lead, *others)],
        columns=["descriptor", "family"],
    ).set_index("descriptor")
    values, own = tasted[members.index].to_numpy(), scores[members["family"]].to_numpy()
    mean, spread = values.mean(axis=0), values.std(axis=0)
    members = members.assign(
        link=((values - mean) / spread * own).mean(axis=0), widths=np.ptp(values, axis=0) / spread,
        mean=mean, spread=spread, lowest=values.min(axis=0), highest=values.max(axis=0),
        first=own.min(axis=0), last=own.max(axis=0),
    )  # fmt: skip
    rows = slopes.merge(members.reset_index(), on="family")
    peak, bend = rows["peak"].astype(float), rows["bend"].astype(float)
    fall: Floats = np.asarray(-bend * np.maximum(peak - rows["first"], rows["last"] - peak) ** 2)
    rows["rise"] = rows["slope"] * rows["link"] * rows["widths"]
    optimum, give = rows["mean"] + rows["spread"] * rows["link"] * peak, rows["spread"] * rows["peak_give"]
    return rows[["group", "descriptor", "family", "chance", "widths", "rise"]].assign(
        direction=np.select([peak.notna(), rows["rise"] < 0], ["middle", "less"], "more"),
        effect=np.where(peak.notna(), fall, rows["rise"]),
        margin=rows["give"] * rows["link"].abs() * rows["widths"],
        grade=[Grade(each).name for each in rows["grade"]],
        optimum=optimum,
        optimum_low=np.maximum(optimum - give, rows["lowest"]),
        optimum_high=np.minimum(optimum + give, rows["highest"]),
    )


def _every_row(
    members: pd.DataFrame, groups: list[str], numeric: list[str], related: dict[str, Family]
) -> pd.DataFrame:
    """A descriptor that does not vary, or has too few products to be measured, is unclear and has no effect."""
    rows = pd.MultiIndex.from_product([groups, numeric], names=["group", "descriptor"]).to_frame(index=False)
    table = (
        rows.merge(members.astype({"group": "str", "descriptor": "str"}), how="left")
        if len(rows)
        else members[:0]
    )
    leads = {name: lead for lead, others in related.items() for name in others}
    table = table.assign(family=[leads.get(name, name) for name in table["descriptor"]])
    return (
        table[COLUMNS]
        .astype({"grade": "str", "direction": "str"})
        .fillna({"grade": Grade.unclear.name, "direction": "more"})
    )
