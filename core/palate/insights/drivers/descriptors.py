"""Drivers of liking: which descriptors matter to the market and to each segment, and which way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.errors import InputError, listing
from palate.insights.drivers.descriptor_families import Family, numbers
from palate.insights.drivers.driver_search import LINE, Grade
from palate.insights.drivers.graded import MARKET, Graded, graded_drivers
from palate.insights.drivers.regression import Response, comparable_liking
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LEVEL, LOW, margin

MORE, LESS, MIDDLE, CHANCE = "More is liked", "Less is liked", "Best in the middle", "Could be chance"
SHOWN = (MORE, LESS, MIDDLE)
"""The readings that are findings."""
COLUMNS = [
    "Group",
    "Descriptor",
    "Effect",
    LOW,
    HIGH,
    "Reading",
    "Optimum",
    "Optimum from",
    "Optimum to",
    "Moves with",
]
NOTE = (
    "The effect is the change in liking, in rating points, from the least of a descriptor among these products to "
    "the most. Descriptors that rise and fall together are one family, since the ratings cannot say which of them "
    "acts. Shown: only 5% of panels would show any driver by chance. Of those shown or likely, about nine in "
    "ten are real. A driver goes with liking; only an experiment shows that it causes it."
)
NONE_FOUND = "No descriptor is shown or likely to drive liking: each link seen here could be chance."
GRADES = [grade.name for grade in Grade]
FOLLOWS = 0.4
"""A slope that is clear by itself, but not graded, is credited to a driver that it follows this closely."""
MOST_WORTH_TASTING = 40


@dataclass(frozen=True, eq=False)
class Drivers:
    """The descriptors that go with liking.

    Attributes:
        table: `COLUMNS`, by group and family of descriptors, surest family first. `Effect` and its interval are
            for one standard deviation. After them come `Grade`, and `Widths`: the range in such deviations.
        phrases: by group, what it is shown or likely to like, such as `more "tender"`.
        advice: what these products cannot settle, and what would.
    """

    table: pd.DataFrame
    phrases: dict[str, list[str]]
    finding: str
    advice: tuple[str, ...] = ()
    graded: Graded | None = None

    @property
    def found(self) -> pd.DataFrame:
        """The rows that are shown or likely."""
        return self.table[self.table["Grade"] != "unclear"]

    @property
    def by_group(self) -> list[str]:
        """A line for each group but the market, with its families by their leads alone."""
        found = self.found[self.found["Group"] != WHOLE_MARKET]
        wishes = [
            _wish(name, sign, optimum, self.graded) + (" (likely)" if grade == "likely" else "")
            for name, sign, optimum, grade in found[["Descriptor", "Effect", "Optimum", "Grade"]].to_numpy()
        ]
        listed = pd.Series(wishes, found["Group"], dtype="str").groupby(level=0).agg(", ".join)
        return [f"{group}: {listed[group]}." for group in self.phrases if group in listed]

    @property
    def in_points(self) -> pd.DataFrame:
        """The table as people read it: the effect and its interval across each descriptor's range."""
        table = self.table
        scaled = table[["Effect", LOW, HIGH]].astype(float).mul(table["Widths"], axis=0)
        return table.assign(**scaled)[[*COLUMNS[:2], "Grade", *COLUMNS[2:]]]


def responses(fitted: Fitted) -> dict[str, Response]:
    """The whole market, then each segment where there are several."""
    liking, labels = comparable_liking(fitted.ratings), fitted.suite.labels
    members = {WHOLE_MARKET: labels >= 0} | {
        name: labels == number for number, name in enumerate(fitted.names)
    }
    return {name: Response(fitted.ratings, liking, mask) for name, mask in members.items()}


def drivers(fitted: Fitted) -> Drivers:
    graded = graded_drivers(fitted)
    rows, groups = graded.by_family, list(dict.fromkeys([WHOLE_MARKET, *fitted.names]))
    if rows.empty:
        cause = (
            "there are too few products or consumers"
            if graded.families
            else "the products have no descriptors"
        )
        empty = pd.DataFrame(columns=[*COLUMNS, "Grade", "Widths"])
        return Drivers(empty, {group: [] for group in groups}, f"No drivers can be sought, as {cause}.")
    effect, give = rows["rise"] / rows["widths"], rows["margin"] / rows["widths"]
    optimum = [rows[name] for name in ("optimum", "optimum_low", "optimum_high")]
    others = [_listed(graded.families[lead]) for lead in rows["family"]]
    group = rows["group"].replace(MARKET, WHOLE_MARKET)
    columns = [
        group,
        rows["family"],
        effect,
        effect - give,
        effect + give,
        _readings(graded),
        *optimum,
        others,
    ]
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))).assign(
        Grade=rows["grade"], Widths=rows["widths"]
    )
    weight = effect.abs() / max(effect.abs().max(), 1e-9) + 2 * rows["grade"].map(GRADES.index)
    order = weight.groupby(rows["family"]).transform("max").sort_values(ascending=False, kind="stable").index
    found = rows.assign(group=group).loc[weight.sort_values(ascending=False, kind="stable").index]
    found = found[found["grade"] != "unclear"]
    phrases = {name: _phrases(found[found["group"] == name], graded, fitted.study.traits) for name in groups}
    advice = tuple(_advice(graded, list(found["family"].unique())))
    return Drivers(
        table.loc[order].reset_index(drop=True), phrases, _finding(phrases, found, graded), advice, graded
    )


def _readings(graded: Graded) -> list[str]:
    rows, readings = graded.by_family, []
    for group, lead, direction, grade, chance in rows[
        ["group", "family", "direction", "grade", "chance"]
    ].to_numpy():
        reading = {"more": MORE, "less": LESS, "middle": MIDDLE}[direction]
        if grade == "unclear":
            found = (
                rows["family"][(rows["group"] == group) & (rows["grade"] != "unclear")]
                if chance < LEVEL
                else []
            )
            links = (
                graded.values[list(found)].corrwith(graded.values[lead]).abs() if len(found) else pd.Series()
            )
            reading = f"Follows {links.idxmax()}" if (links > FOLLOWS).any() else CHANCE
        readings.append(f"Likely: {reading.lower()}" if grade == "likely" else reading)
    return readings


def _listed(others: Family) -> str:
    return ", ".join(name + (" (opposite)" if sign < 0 else "") for name, sign in others.items())


def _phrases(found: pd.DataFrame, graded: Graded, traits: list[str]) -> list[str]:
    """A measured family is never spoken of by one member alone. Its second is one that people can taste, if any."""
    phrases = []
    for name, direction, grade, optimum in found[["family", "direction", "grade", "optimum"]].to_numpy():
        others, sign = (
            graded.families[name],
            1 if direction == "more" else -1,
        )
        phrase = _wish(name, sign, optimum, graded)
        asides = ["likely"] if grade == "likely" else []
        if others and (name not in graded.designed or set(others) & set(traits)):
            second = min(others, key=lambda other: other not in traits)
            partner = f'"{second}"' if direction == "middle" else _way(second, sign * others[second])
            asides.append(f"it goes with {partner}{', among others' if len(others) > 1 else ''}")
        phrases.append(f"{phrase} ({'; '.join(asides)})" if asides else phrase)
    return phrases


def _wish(name: str, sign: float, optimum: float, graded: Graded | None) -> str:
    if np.isnan(optimum):
        return _way(name, sign)
    return f'a middling "{name}"' if graded and name in graded.stepped else f'"{name}" near {optimum:.3g}'


def _way(name: str, sign: float) -> str:
    if ": " in name:  # one level of a category
        return f'"{name}"' if sign > 0 else f'products other than "{name}"'
    return f'{"more" if sign > 0 else "less"} "{name}"'


def _finding(phrases: dict[str, list[str]], found: pd.DataFrame, graded: Graded) -> str:
    sentences = [f"The market likes {' and '.join(liked[:2])}." for liked in [phrases[WHOLE_MARKET]] if liked]
    if dividing := [lead for lead in graded.dividing if lead in set(found["family"])]:
        named = ", and over ".join(_poles(lead, graded) for lead in dividing[:2])
        sure = (found["grade"][found["family"] == dividing[0]] == "shown").any()
        sentences.append(f"The groups {'part' if sure else 'likely part'} over {named}.")
    own = [f'"{group}" likes {liked[0]}.' for group, liked in phrases.items() if liked]
    return " ".join(sentences or own[:1]) or NONE_FOUND


def _poles(lead: str, graded: Graded) -> str:
    opposite = [name for name, sign in graded.families[lead].items() if sign < 0]
    return " against ".join(f'"{name}"' for name in [lead, *opposite[:1]])


def _advice(graded: Graded, found: list[str]) -> Iterator[str]:
    for lead in found[:2]:
        if (others := graded.families[lead]) and lead not in graded.designed:
            rival = graded.values[list(others)].corrwith(graded.values[lead]).abs().idxmin()
            parting = (
                f'more "{lead}" but less "{rival}"'
                if others[str(rival)] > 0
                else f'more of both "{lead}" and "{rival}"'
            )
            yield (
                f'These products cannot tell "{lead}" from {listing(others, 4)}. A product with {parting} would '
                "start to part them."
            )
    market = graded.by_family[
        (graded.by_family["group"] == MARKET) & ~graded.by_family["family"].isin(graded.designed)
    ]
    if not found and len(market):
        best, products = market.nsmallest(1, "chance").iloc[0], len(graded.values)
        # Evidence grows with the root of the products, until a link of this strength is shown four times in five.
        needed = ndtri(1 - LINE.shown / 2 / len(market)) + ndtri(0.8)
        more = 3 + (products - 3) * (needed / max(ndtri(1 - best["chance"] / 2), 1e-3)) ** 2
        would = f"about {more:.0f}" if more <= MOST_WORTH_TASTING else f"more than {MOST_WORTH_TASTING}"
        yield (
            f"The nearest thing to a driver is {_way(best['family'], np.sign(best['rise']))}. A driver is judged on "
            f"products, not people: if it is as strong as it looks in these {products}, {would} products would show it."
        )


def response_curves(fitted: Fitted, descriptor: str, points: int = 40) -> pd.DataFrame:
    """`Group`, `Value` and `Liking` above the average product, with a 95% band, over the tasted range."""
    values = numbers(fitted)
    if descriptor not in values:
        raise InputError(
            f'The rankers use no descriptor "{descriptor}". Choose from {listing(values.columns)}.'
        )
    tasted = values[descriptor][fitted.ratings.tasted]
    grid = np.linspace(tasted.min(), tasted.max(), points)
    known, wanted = (
        ((each - tasted.mean()) / tasted.std(ddof=0))[:, None] ** [1, 2]
        for each in (values[descriptor].to_numpy(), grid)
    )
    wanted = wanted - known[fitted.ratings.tasted].mean(axis=0)
    curves = []
    for group, response in responses(fitted).items():
        if line := response.fit(known) or response.fit(known[:, :1]):
            terms = wanted[:, : len(line.slopes)]
            liking, give = (
                terms @ line.slopes,
                margin(np.sqrt(np.abs(np.vecdot(terms @ line.covariance, terms))), line.freedom),
            )
            curves.append(
                pd.DataFrame(
                    {"Group": group, "Value": grid, "Liking": liking, LOW: liking - give, HIGH: liking + give}
                )
            )
    return (
        pd.concat(curves, ignore_index=True)
        if curves
        else pd.DataFrame(columns=["Group", "Value", "Liking", LOW, HIGH])
    )
