"""How drivers and factors are put into words. A `link` is a row of `Graded.links`."""

from collections.abc import Iterator, Sequence

import pandas as pd

from palate.insights.drivers.attributes import SURVIVES
from palate.insights.drivers.graded import MARKET, Graded
from palate.insights.grades import LIKELY, UNCLEAR, grade
from palate.insights.phrasing import in_words
from palate.models.segmentation import WHOLE_MARKET

NOTE = (
    "An effect is the change in mean liking across an attribute's range in these products, or between a factor's "
    "best and worst level. An attribute is judged by its own correlation r with mean liking, allowing for how many "
    "were tried; a design factor by its test under Design factors. A correlation does not prove a cause."
)
MOST_CLAIMS = 3
WORTH_A_WORD = 0.1
"""A p-value."""
NO_LINK = "No clear link was found between {} and liking, so these scores are only a description."
PLS_NOTE = (
    "This is the correlation circle of a PLS regression. An attribute that points the way of a group's liking is "
    "higher in the products that they like; one near the centre is badly shown here. With few products, chance alone "
    "lines some up, and lifts their VIP above 1: go by the grades under Drivers."
)


def amount(size: float, unit: str) -> str:
    """`0.8 points`, with a second decimal where it is small."""
    figure = f"{abs(size):.{1 if abs(size) >= 0.5 else 2}f}"
    return f"{figure} {unit}{'' if figure == '1.0' else 's'}"


def level_gap(factor: str, best: str, worst: str, size: float, unit: str) -> str:
    return f"Liking is {amount(size, unit)} higher with {factor} {best} than with {worst}."


def confounding(factor: str, aliases: Sequence[str]) -> str:
    cause = "either" if len(aliases) == 1 else "any of them"
    return f"In this design {factor} is confounded with {in_words(aliases)}, so {cause} could be the cause."


def if_likely(sentence: str, probability: float) -> str:
    """A supporting sentence has no badge beside it, so one that is only likely says so."""
    return f"{sentence[:-1]} (likely)." if grade(probability) == LIKELY else sentence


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
    return [
        f"No driver of liking stands out, but one of up to {amount(largest, unit)} could have been missed.",
        f"The nearest is {wish(nearest, graded)}, which could be chance among {len(graded.values)} products.",
    ]


def unclear_link(link: pd.Series, graded: Graded) -> str:
    name = link["descriptor"]
    if name in graded.indistinct:
        return f"The experts do not clearly tell the products apart on {name}, so it is not graded."
    figures = f" (r = {link['r']:.2f}, p = {link['p']:.2g})" if link[["r", "p"]].notna().all() else ""
    return f"The link of {name} to the whole market's liking is unclear{figures}."


def decile_sentence(links: pd.DataFrame, graded: Graded, column: str, unit: str) -> str | None:
    """Say what the graded `links` of one column show: the groups' where they differ, else the market's."""
    best = links[links["grade"] != UNCLEAR].sort_values("effect", ascending=False).drop_duplicates("group")
    wishes = {link["group"]: wish(link, graded) for _, link in best.iterrows()}
    groups = [group for group in graded.means.columns if group in wishes and group != MARKET]
    if len({wishes[group] for group in groups}) > 1:
        first, *rest = dict.fromkeys(wishes[group] for group in groups)
        return f"The groups differ on {column}: some like {first}, and others {in_words(rest, last='or')}."
    if groups and MARKET not in wishes:
        return f"The clearest preference on {column} is for {wishes[groups[0]]}, in {in_words(groups)}."
    if MARKET in wishes:
        link = best.set_index("group", drop=False).loc[[MARKET]].iloc[0]
        return if_likely(claim(link, graded, unit), link["probability"])
    return None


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


def best_levels(factor: str, best: pd.Series, groups: int) -> str:
    """`best` has the level that each group ranks clearly highest, where there is one."""
    if len(best) == groups and best.nunique() == 1:
        return (
            f"{'Every group' if len(best) > 1 else 'The market'} likes products best where {factor} is "
            f"{best.iloc[0]}."
        )
    return (
        f"For {factor}, " + "; ".join(f"{name} ranks {level} highest" for name, level in best.items()) + "."
    )


def circle_finding(along: pd.Series) -> str:
    """`along` is how far each attribute lies in the direction of liking."""
    return (
        f"In this picture, liking lies nearest to {along.idxmax()} and opposite {along.idxmin()}."
        if along.min() < 0 < along.max()
        else f"In this picture, liking lies most nearly in line with {along.abs().idxmax()}."
    )
