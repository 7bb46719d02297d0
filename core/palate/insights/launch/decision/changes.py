"""What to change in our best product, by the drivers, its JAR penalties and the CATA terms that it lacks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from palate.findings.phrasing import jar_attribute, named
from palate.insights.drivers.factors import factor_model
from palate.insights.drivers.graded import Graded, grade_drivers
from palate.insights.drivers.penalties.pooled import CLEAR, LIFT, SHARE, lifts
from palate.insights.drivers.product_penalties import WEIGHT, lifts_by_product, penalties_by_product
from palate.insights.liking import liking
from palate.memo import once
from palate.reading.vocabulary import fold, is_verdict
from palate.study.study import Study

DRIVERS, JAR, CATA = "Drivers", "JAR", "CATA"
LEAST_GAIN, LEAST_SHARE, LEAST_TICKS = 0.05, 20, 10
"""Rating points; the percent who must find a fault; and the gap in the percent who tick a term."""
ENDING = re.compile(r"(i?ness|ity|y)$")
FILLERS = {"intensity", "level", "strength", "amount", "of", "too", "jar", "cata"}


@dataclass(frozen=True)
class Change:
    """One thing to change.

    Attributes:
        way: 1 for more, -1 for less; 0 for another level, or where the sources disagree.
        evidence: a phrase from each of the `sources`, which says how far.
        gain: in rating points, if the link is a cause. Several sources give their mean. NaN where they disagree.
    """

    attribute: str
    way: int
    sources: tuple[str, ...]
    evidence: tuple[str, ...]
    gain: float
    level: str = ""

    @property
    def words(self) -> str:
        if self.level:
            return f"{self.attribute} {self.level}"
        return f"{('less', 'unsettled:', 'more')[self.way + 1]} {self.attribute}"


@once
def changes(study: Study, aspect: str, product: str, model: str | None) -> list[Change]:
    """The largest gain first, and last any on which the sources disagree. Gains overlap, and do not add up.

    Args:
        model: a better liked product to move toward. Without one, a driver is moved to the best end of what was tasted.
    """
    found: dict[frozenset[str], list[Change]] = {}
    for each in (
        *_by_drivers(study, aspect, product, model),
        *_by_penalties(study, aspect, product),
        *_by_terms(study, aspect, product, model),
    ):
        if each.gain >= LEAST_GAIN:
            found.setdefault(_stems(each.attribute), []).append(each)
    return sorted(map(_joined, found.values()), key=lambda each: -np.nan_to_num(each.gain))


def _stems(attribute: str) -> frozenset[str]:
    """The same for `sweet`, `Sweetness` and `sweet_intensity`."""
    words = [word for word in map(fold, re.split(r"[\W_]+", attribute)) if word and word not in FILLERS]
    return frozenset(ENDING.sub("", word) for word in words or [attribute])


def _joined(alike: list[Change]) -> Change:
    agree = len({each.way for each in alike}) == 1
    return replace(
        alike[0],
        way=alike[0].way * agree,
        sources=tuple(dict.fromkeys(each.sources[0] for each in alike)),
        evidence=tuple(each.evidence[0] for each in alike),
        gain=float(np.mean([each.gain for each in alike])) if agree else np.nan,
    )


def _by_drivers(study: Study, aspect: str, product: str, model: str | None) -> Iterator[Change]:
    """One change for each graded family, as its members move together."""
    graded = grade_drivers(study, aspect)
    for _, link in graded.leading().iterrows():
        if link["family"] in graded.designed:
            yield from _of_factor(study, aspect, link["family"], product)
        elif link["descriptor"] in graded.numeric:
            yield from _of_attribute(graded, link, product, model, liking(study, aspect).means)


def _of_factor(study: Study, aspect: str, name: str, product: str) -> Iterator[Change]:
    if (fit := factor_model(study, aspect)) and product in fit.design.products:
        effect, levels = fit.factors[name], fit.design.levels[name]
        own = int(fit.design.codes[name][fit.design.products.get_loc(product)])
        evidence = f"it has {name} {levels[own]}"
        yield Change(
            name, 0, (DRIVERS,), (evidence,), effect.gap(effect.best, own)[0], str(levels[effect.best])
        )


def _of_attribute(
    graded: Graded, link: pd.Series, product: str, model: str | None, means: pd.Series
) -> Iterator[Change]:
    values = graded.values[link["descriptor"]].dropna()
    if product not in values:
        return
    own = values[product]
    if link["direction"] == "middle":
        aim, whose = link["optimum"], "the best level"
        gain = link["effect"] * ((own - aim) / (values - aim).abs().max()) ** 2
    else:
        toward = str(model if model in values else (values * link["effect"]).idxmax())
        aim, whose = values[toward], f"as in {named(toward)}"
        # A line through few products can overshoot the product that it aims at.
        gain = min(link["effect"] * (aim - own) / np.ptp(values), (means.max() - means[product]) or np.inf)
    evidence = f"from {own:.3g} to {aim:.3g}, {whose}"
    yield Change(link["descriptor"], int(np.sign(aim - own)), (DRIVERS,), (evidence,), float(gain))


def _by_penalties(study: Study, aspect: str, product: str) -> Iterator[Change]:
    if not study.jar:
        return
    table = study.memo(penalties_by_product, study, aspect).table
    faults = table[(table["Product"] == product) & table[CLEAR] & (table[SHARE] >= LEAST_SHARE)]
    for question, answer, share, weight in faults[["Attribute", "Answer", SHARE, WEIGHT]].to_numpy():
        way, evidence = 1 if answer == "Too little" else -1, f"{share:.0f}% say {answer.lower()}"
        yield Change(jar_attribute(question), way, (JAR,), (evidence,), -weight)


def _by_terms(study: Study, aspect: str, product: str, model: str | None) -> Iterator[Change]:
    """Praise, such as `Tasty`, follows from liking and cannot be put in."""
    if not study.cata or model is None:
        return
    ticks = study.memo(lifts_by_product, study, aspect).table.pivot(
        index="Term", columns="Product", values=SHARE
    )
    ticks, pooled = ticks.reindex(columns=[product, model]).fillna(0), study.memo(lifts, study, aspect).table
    for term, lift in pooled[pooled[CLEAR]][["Term", LIFT]].to_numpy():
        own, theirs = ticks.loc[term]
        if abs(theirs - own) >= LEAST_TICKS and not is_verdict(term):
            evidence = f"{own:.0f}% tick it, against {theirs:.0f}% for {named(model)}"
            yield Change(term, int(np.sign(theirs - own)), (CATA,), (evidence,), lift * (theirs - own) / 100)
