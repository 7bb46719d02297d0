"""What drives liking? A `link` is a row of `Graded.links`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.charts.labels import clipped, spaced_labels
from palate.charts.shapes import Bars, Line, Points, Scatter, Series, figures, group_colours, room_for
from palate.charts.style import GREY
from palate.findings.finding import Finding, needs, non_empty
from palate.findings.grades import LIKELY, UNCLEAR, grade, percent
from palate.findings.phrasing import amount, confounding, if_likely, in_words, level_gap, named
from palate.findings.subject import Subject
from palate.insights.drivers.attributes import SURVIVES
from palate.insights.drivers.graded import MARKET, Graded, graded_drivers
from palate.insights.liking import liking
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW

DRIVER, EFFECT, PROBABILITY = "Attribute or factor", "Effect", "Chance (%)"
DIRECTIONS = {"more": "More", "less": "Less", "middle": "The middle"}
NOTE = (
    "An effect is the change in mean liking across an attribute's range in these products, or between a factor's "
    "best and worst level. An attribute is judged by its own correlation r with mean liking, allowing for how many "
    "were tried; a design factor by its test under Design factors. A correlation does not prove a cause."
)
MOST_CLAIMS = 3
WORTH_A_WORD = 0.1
"""A p-value."""
UNBOUNDED = 3
"""An interval this many times as wide as the gap between the best and the worst product bounds nothing."""
MOST_NAMED = 40
LONGEST_NAME = 18
PLOT_LINES = (30, 20)
"""A scatter plot spans about this many lines of a label, across and up."""
SPAN = " (best less worst)"
ACROSS_RANGE = "Change in liking from its lowest to its highest (rating points)"
MOST_DRIVERS, MOST_SCATTERS = 8, 2


@dataclass(frozen=True, eq=False)
class Drivers:
    """The attributes and factors that are linked to liking.

    Attributes:
        table: a row per group and `DRIVER`, with its `EFFECT` in rating points. The best of each graded family come
            first. It has no rows where drivers cannot be sought.
        probability: that the `finding` is right; None where nothing was found.
        brief: the few of the `points` that belong beside the finding wherever it stands.
        phrases: by group, what it is shown or likely to like, such as `more tender`.
    """

    graded: Graded
    table: pd.DataFrame
    finding: str
    probability: float | None
    points: list[str]
    brief: list[str]
    phrases: dict[str, list[str]]
    unit: str


def drivers(fitted: Fitted) -> Drivers:
    """Regress the products' mean liking on each attribute and designed factor, and grade the links.

    Args:
        fitted: an analysis; pass `fitted.grouped` for its default groups in place of its segments.

    Returns:
        For the market and each group, effects in rating points across an attribute's range, with r and p.
    """
    return describe_drivers(graded_drivers(fitted), fitted.wording.unit)


def describe_drivers(graded: Graded, unit: str = "point") -> Drivers:
    """`unit` is what liking is measured in."""
    leading = {group: graded.leading(group) for group in graded.means.columns}
    phrases = {
        WHOLE_MARKET if group == MARKET else group: [
            wish(link, graded) + " (likely)" * (link["grade"] == LIKELY) for _, link in rows.iterrows()
        ]
        for group, rows in leading.items()
    }
    table = _table(graded, leading)
    if graded.links["p"].isna().all():
        return Drivers(graded, table[:0], not_sought(graded), None, [], [], phrases, unit)
    finding, probability, points, brief = summary(graded, leading[MARKET], phrases, unit)
    return Drivers(graded, table, finding, probability, points, brief, phrases, unit)


def _table(graded: Graded, leading: dict[str, pd.DataFrame]) -> pd.DataFrame:
    first = [name for rows in leading.values() for name in rows["descriptor"]]
    order = pd.Index([*first, *graded.ranked()["descriptor"], *graded.links["descriptor"]]).unique()
    links = graded.links.iloc[
        np.argsort(order.get_indexer(pd.Index(graded.links["descriptor"])), kind="stable")
    ]
    factor = links["descriptor"].isin(graded.designed) & ~links["descriptor"].isin(graded.numeric)
    return pd.DataFrame(
        {
            "Group": links["group"].replace(MARKET, WHOLE_MARKET),
            DRIVER: links["descriptor"],
            "Grade": links["grade"],
            PROBABILITY: links["probability"].where(links["grade"] != UNCLEAR).map(percent).astype(float),
            "Liked": links["direction"].map(DIRECTIONS).mask(factor, links["level"]),
            EFFECT: links["effect"],
            LOW: links["effect"] - links["half_width"],
            HIGH: links["effect"] + links["half_width"],
            "Optimum": links["optimum"].where(links["descriptor"].isin(graded.numeric)),
            "r": links["r"],
            "p-value": links["p"],
            "Note": links["descriptor"].map(table_notes(graded)),
        }
    ).reset_index(drop=True)


def moved_table(graded: Graded) -> pd.DataFrame:
    """Which attributes each factor moves, in the attributes' own units."""
    names = ["Factor", "Attribute", "Highest at", "Lowest at", "Difference", "p-value"]
    return graded.moved.iloc[:, :-1].set_axis(names, axis=1) if len(graded.moved) else pd.DataFrame()


@dataclass(frozen=True, eq=False)
class Response:
    """One descriptor against mean liking.

    Attributes:
        products: by product, the descriptor's `Value` and the market's mean `Liking`.
        curves: by value of the descriptor, each group's fitted line, or its parabola where the middle is best.
        grade: of the market's link.
    """

    descriptor: str
    products: pd.DataFrame
    curves: pd.DataFrame
    finding: str
    grade: str


def plottable(found: Drivers) -> list[str]:
    """The descriptors that have a `scatter`, in the order of the table."""
    graded = found.graded
    return [name for name in found.table[DRIVER].unique() if name in graded.numeric and name in graded.values]


def scatter(found: Drivers, descriptor: str) -> Response:
    """Regress mean liking on one of the `plottable` descriptors, for the market and each group."""
    graded = found.graded
    values, links = graded.values[descriptor].dropna(), graded.links[graded.links["descriptor"] == descriptor]
    grid, curves = np.linspace(values.min(), values.max(), 40), {}
    for group, direction in links[["group", "direction"]].to_numpy():
        means, degree = graded.means[group][values.index].dropna(), 2 if direction == "middle" else 1
        if values[means.index].nunique() > degree:
            curve = np.polynomial.Polynomial.fit(values[means.index], means, degree)
            curves[WHOLE_MARKET if group == MARKET else group] = curve(grid)
    link = links.iloc[0]
    finding = unclear_link(link, graded) if link["grade"] == UNCLEAR else claim(link, graded, found.unit)
    products = pd.DataFrame({"Value": values, "Liking": graded.means[MARKET][values.index]}).rename_axis(
        "Product"
    )
    return Response(descriptor, products, pd.DataFrame(curves, grid), finding, link["grade"])


def claim(link: pd.Series, graded: Graded, unit: str) -> str:
    """What a link says of liking, with its size."""
    name, effect = link["descriptor"], link["effect"]
    if link["family"] in graded.designed:
        sentence = level_gap(link["family"], link["level"], link["worst"], effect, unit)
        aliases = list(graded.families[link["family"]])
        return f"{sentence} {confounding(link['family'], aliases)}" if aliases else sentence
    if link["direction"] == "middle":
        return f"Liking is highest with {wish(link, graded)}, by up to {amount(effect, unit)}."
    if pd.notna(link["level"]):
        way = "higher" if effect > 0 else "lower"
        return f"Liking is {amount(effect, unit)} {way} with {link['column']} {link['level']} than without."
    way = "rises" if effect > 0 else "falls"
    return f"Liking {way} with {name}, by {amount(effect, unit)} across its range (r = {link['r']:.2f})."


def wish(link: pd.Series, graded: Graded) -> str:
    """What is liked, as a phrase: `more sweet`, `ham H3`, `sugar near 6`."""
    name = link["descriptor"]
    if link["family"] in graded.designed:
        ordered = link["direction"] in ("more", "less") and name in graded.numeric
        phrase = f"{link['direction']} {name}" if ordered else f"{link['family']} {link['level']}"
        aliases = list(graded.families[link["family"]])
        return f"{phrase} (confounded with {in_words(aliases)})" if aliases else phrase
    if link["direction"] == "middle":
        return f"{name} near {link['optimum']:.3g}" if name in graded.numeric else f"medium {name}"
    if pd.notna(link["level"]):
        return f"{link['column']} {'' if link['effect'] > 0 else 'other than '}{link['level']}"
    return f"{link['direction']} {name}"


def correlated(link: pd.Series, graded: Graded) -> list[str]:
    """Which attributes could act in this one's place, and then what product would tell; none for a factor."""
    name = link["descriptor"]
    if (r := graded.rivals(name)).empty:
        return []
    others = [f"{other} (inversely)" if each < 0 else str(other) for other, each in r.items()]
    rival, cause = r.index[-1], "either" if len(r) == 1 else "any of them"
    parting = f"more {name} but less {rival}" if r.iloc[-1] > 0 else f"more of both {name} and {rival}"
    return [
        f"In these products {name} is correlated with {in_words(others)}, so {cause} could be the cause.",
        f"A product with {parting} would start to separate them.",
    ]


def moves(factor: str, graded: Graded) -> Iterator[str]:
    """Which attributes a factor moves, from the level at which they are lowest."""
    own = graded.moved[graded.moved["factor"] == factor]
    if len(own) and not graded.families[factor]:
        own = own.sort_values("p", kind="stable")
        high, low = own.iloc[0][["highest", "lowest"]]
        more, less = (
            list(own["attribute"][(own["highest"] == first) & (own["lowest"] == second)])
            for first, second in ((high, low), (low, high))
        )
        changes = [
            f"{way} on {in_words(names)}" for way, names in (("higher", more), ("lower", less)) if names
        ]
        yield f"Against {factor} {low}, products with {factor} {high} are {', and '.join(changes)}."


def disagreement(graded: Graded, groups: str = "groups") -> tuple[str, float] | None:
    """What the `groups` disagree on most, and the probability that it sets them apart."""
    if (link := graded.divider) is None:
        return None
    name = link["descriptor"]
    if name not in graded.designed and pd.notna(link["level"]):
        name = f"{link['column']} {link['level']}"
    own = graded.links[(graded.links["descriptor"] == name) & (graded.links["group"] != MARKET)]
    best = list(
        own["level"][(own["grade"] != UNCLEAR) & own["family"].isin(graded.designed)].dropna().unique()
    )
    sides = f": some like {best[0]} best, others {in_words(best[1:], last='or')}" if len(best) > 1 else ""
    sentence = f"The {groups} disagree most on {name}{sides}."
    if name in graded.designed and graded.families[name]:
        sentence += f" {confounding(name, list(graded.families[name]))}"
    return sentence, float(link["apart"])


def none_found(graded: Graded, unit: str) -> list[str]:
    """Say that no driver was found, how much could have been missed, and what came nearest."""
    rows = graded.ranked()
    rows = rows[~rows["descriptor"].isin(graded.indistinct)].dropna(subset=["half_width"])
    if rows.empty:
        return [
            "No driver can be named, as the experts do not clearly tell the products apart on any attribute."
        ]
    largest, nearest = (rows["effect"].abs() + rows["half_width"]).max(), rows.iloc[0]
    wide = largest > UNBOUNDED * np.ptp(graded.means[MARKET].dropna())
    size = "any size" if wide else f"up to {amount(largest, unit)}"
    return [
        f"No driver of liking stands out, but one of {size} could have been missed.",
        f"The nearest is {wish(nearest, graded)}, which could be chance among {len(graded.values)} products.",
    ]


def unclear_link(link: pd.Series, graded: Graded) -> str:
    name = link["descriptor"]
    if name in graded.indistinct:
        return f"The experts do not clearly tell the products apart on {name}, so it is not graded."
    figures = f" (r = {link['r']:.2f}, p = {link['p']:.2g})" if link[["r", "p"]].notna().all() else ""
    return f"The link of {name} to the whole market's liking is unclear{figures}."


def summary(
    graded: Graded, leading: pd.DataFrame, phrases: dict[str, list[str]], unit: str
) -> tuple[str, float | None, list[str], list[str]]:
    """The finding, its probability, its points, and those in brief. `leading` has the market's graded links."""
    found = [link for _, link in leading.iterrows()]
    divided = disagreement(graded)
    brief, probability = [if_likely(*divided)] if divided else [], None
    caveat: list[str] = []
    if found:
        finding, probability = claim(found[0], graded, unit), float(found[0]["probability"])
        rivals = graded.rivals(found[0]["descriptor"])
        others = [
            if_likely(claim(link, graded, unit), link["probability"])
            for link in found[1:]
            if link["descriptor"] not in rivals
        ]
        caveat = correlated(found[0], graded)
        brief = [*caveat[:1], *others[: MOST_CLAIMS - 1], *brief]
    elif divided:
        (finding, probability), brief = divided, none_found(graded, unit)[:1]
        brief = [f"For the market as a whole, {brief[0][0].lower()}{brief[0][1:]}"]
    else:
        finding, *brief = none_found(graded, unit)
    moved = [sentence for factor in graded.designed for sentence in moves(factor, graded)]
    groups = [
        f"{group}: {', '.join(liked)}."
        for group, liked in phrases.items()
        if group != WHOLE_MARKET and any(each not in group for each in liked)  # else its name says it
    ]
    points = [*caveat, *brief[bool(caveat) :], *([" ".join(groups)] if groups else []), *moved]
    return finding, probability, points, brief


def not_sought(graded: Graded) -> str:
    cause = (
        "there are too few products or consumers"
        if graded.families
        else f"the products have no attributes{' but praise and outcomes' * bool(graded.judging)}"
    )
    return f"No drivers can be sought, as {cause}."


def not_searched(graded: Graded) -> list[str]:
    names = in_words(graded.judging, 5)
    return [
        f"Praise, and what follows from liking, cannot explain it. So these were left out: {names}."
    ] * bool(names)


def table_notes(graded: Graded) -> dict[str, str]:
    """By descriptor, why it cannot be read by itself."""
    notes = dict.fromkeys(graded.indistinct, "The experts do not clearly tell the products apart on it")
    for lead, others in graded.families.items():
        for name in (members := [lead, *others]) if others or lead in graded.designed else ():
            rest = in_words([other for other in members if other != name])
            kind = "Design factor, confounded with" if lead in graded.designed else "Correlated with"
            notes[name] = f"{kind} {rest}" if others else "Design factor"
    market = graded.links[(graded.links["group"] == MARKET) & (graded.links["grade"] == UNCLEAR)]
    fragile = market[(market["p"] < WORTH_A_WORD) & (market["least"] < SURVIVES * market["r"].abs())]
    for name, least in fragile[["descriptor", "least"]].to_numpy():
        notes[name] = f"It rests on one product, without which r is {least:.2f} in size"
    return notes


def driver_labels(drivers: Drivers, names: Iterable[str]) -> list[str]:
    """An effect that is no rise or fall says what it is."""
    links = drivers.graded.links
    spans = set(links["descriptor"][links["direction"].isin(["level", "middle"])])
    return [name + SPAN if name in spans else name for name in names]


def response_points(response: Response, segments: Sequence[str]) -> Scatter:
    """The products by one attribute and the market's mean liking, with each group's fitted line."""
    colours, places = group_colours(list(segments)), response.products.dropna()
    lines = [
        Line(colours[str(group)], np.c_[curve.index, curve], name=str(group))
        for group, curve in response.curves.items()
    ]
    everything = np.vstack([places, *(line.places for line in lines)])
    span = np.maximum(np.ptp(everything, axis=0), 1e-9)
    low, high = everything.min(axis=0) - 0.12 * span, everything.max(axis=0) + 0.12 * span
    names = [clipped(name, LONGEST_NAME) * (len(places) <= MOST_NAMED) for name in places.index]
    in_lines = everything / (high - low) * PLOT_LINES
    labels = spaced_labels(names, in_lines[: len(names)], 1, dots=in_lines[len(names) :])
    points = Points("Products", GREY, places.to_numpy(), True, labels, names=list(places.index))
    key = (
        "Each square is a product's mean, and "
        f"{'each line a group' if len(lines) > 1 else 'the line the market'}'s trend."
    )
    return Scatter([points], low, high, key, lines, (response.descriptor, "Mean liking"), measured=True)


def driver_bars(drivers: Drivers, segments: list[str]) -> Bars:
    names = drivers.table[DRIVER].unique()[: min(MOST_DRIVERS, room_for(len(segments) + 1))]
    colours, series = group_colours(segments), []
    for group, rows in drivers.table.groupby("Group", sort=False):
        own = rows.set_index(DRIVER).reindex(names)
        shown = own["Grade"].isin(["shown", "likely"]).tolist()
        series.append(Series(str(group), colours[str(group)], figures(own, EFFECT), shown))
    return Bars(
        driver_labels(drivers, names),
        series,
        ACROSS_RANGE,
        "Pale bars are unclear: neither shown nor likely to drive liking.",
    )


def drivers_of(subject: Subject) -> Drivers:
    return subject.memo(drivers, subject.analysis)


@once
def drivers_of_liking(subject: Subject) -> Finding:
    driving, names = drivers_of(subject), subject.analysis.names
    needs(len(driving.table), driving.finding, "data")
    table = driving.table if len(names) > 1 else driving.table.drop(columns="Group")
    tables = {
        "Drivers": table.dropna(axis=1, how="all"),
        "What the factors move": moved_table(driving.graded),
    }
    doubt = f"This is likely, not shown: its chance is {percent(driving.probability)}%."
    return Finding(
        "Drivers of liking",
        driving.finding,
        non_empty(doubt if grade(driving.probability) == LIKELY else None, *driving.points),
        [NOTE, *not_searched(driving.graded)],
        sketch=driver_bars(driving, names),
        tables={name: table for name, table in tables.items() if len(table)},
        telling=not driving.table[DRIVER]
        .isin(driving.graded.designed)
        .all(),  # or the part-worths say it all
    )


def attribute_scatter(subject: Subject, descriptor: str) -> Finding:
    found = scatter(drivers_of(subject), descriptor)
    ordered = found.products.dropna().sort_values("Value")
    estimate = liking(subject.study, subject.aspect)
    ordered["Liking"], verb = estimate.as_shown(ordered["Liking"]), estimate.wording.has_mean
    (least, low), (most, high) = ((str(ordered.index[at]), ordered["Liking"].iloc[at]) for at in (0, -1))
    table = found.products.rename(columns={"Value": f"Mean {descriptor}"})
    return Finding(
        f"Liking against {descriptor}",
        (
            f"{named(most, opening=True)}, with the highest {descriptor}, {verb} {high:.1f}; "
            f"{named(least)}, with the lowest, {verb} {low:.1f}."
        ),
        [found.finding],
        sketch=response_points(found, subject.analysis.names),
        tables={
            f"Liking against {descriptor}": table.assign(**{"Mean rank": ordered["Liking"]})
            if estimate.ranked
            else table
        },
    )


def leading_attributes(subject: Subject) -> list[str]:
    """The market's graded attributes whose scatter plots a report shows: the best of each family."""
    driving = drivers_of(subject)
    leading = driving.graded.leading()
    measured = leading["descriptor"][~leading["family"].isin(driving.graded.designed)]
    return [name for name in measured if name in plottable(driving)][:MOST_SCATTERS]
