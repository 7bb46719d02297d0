"""Measured attributes as drivers: each one's own link to mean liking, graded with the help of its family."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.findings.grades import UNCLEAR, grade, probability_of_effect
from palate.insights.drivers.families import TOGETHER, Family
from palate.insights.drivers.search import (
    DIVIDER,
    FIRST_DRIVER,
    FURTHER_DRIVER,
    MOST_FAMILIES,
    Slope,
    search,
    slope,
)
from palate.insights.liking import Liking
from palate.insights.panel.experts import SEPARATES, trait_table
from palate.memo import once
from palate.stats.significance import CORRECTED, LEVEL, holm, margin, ratio, two_sided
from palate.study.study import Study

MEMBER, PEAK = 0.72, 0.3
"""Prior probabilities: that a member of a linked family is itself linked, and that some family peaks in the middle."""
SURVIVES, AS_CLOSE = 0.5, 0.9
"""A link must keep this share of its strength without any one product. One that then has this share of the strongest
graded link's is as well supported."""
END = 0.2
"""The share of the products that make up each end of an attribute's range."""


@once
def indistinct(study: Study) -> list[str]:
    """The attributes on which the experts were tested, and do not tell the products apart."""
    if not study.panel_layouts:
        return []
    table = trait_table(study)
    return list(table.index[table[CORRECTED].notna() & ~table[SEPARATES]])


def family_scores(values: pd.DataFrame, related: Mapping[str, Family]) -> pd.DataFrame:
    """Products by families: the standardised first component of each, turned as its lead is."""
    standard, scores = ((values - values.mean()) / values.std(ddof=0)).fillna(0), {}
    for lead, others in related.items():
        members = standard[[lead, *others]].to_numpy()
        loadings = np.linalg.svd(members, full_matrices=False)[2][0]
        score = members @ loadings * np.copysign(1, loadings[0])
        scores[lead] = score / score.std()
    return pd.DataFrame(scores, values.index, dtype=float)


def own_links(values: Floats, means: Floats) -> dict[str, Floats]:
    """Each column's straight line through the products that have a value of it.

    Returns:
        Pearson's `r` and its `p`; the `least` that is left of r's size without one product; and the `effect`, the
        line's rise across the column's range, with the `half_width` of its 95% interval. NaN for too few products.
    """
    given = ~np.isnan(values)
    count = given.sum(axis=0)
    x, y = (
        np.where(given, each - ratio(np.sum(each, axis=0, where=given), count), 0)
        for each in (values, np.broadcast_to(means[:, None], values.shape))
    )
    xx, xy, yy = np.sum(x * x, axis=0), np.sum(x * y, axis=0), np.sum(y * y, axis=0)
    r, df = np.clip(ratio(xy, np.sqrt(xx * yy) * (yy > 1e-18)), -1, 1), count - 2
    unexplained, span = ratio(np.maximum(1 - r**2, 1e-18), df), np.ptp(x, axis=0)
    pull = ratio(count, count - 1)
    variances = np.maximum(xx - pull * x**2, 0) * np.maximum(yy - pull * y**2, 0)
    without = ratio(xy - pull * x * y, np.sqrt(variances * (variances > 1e-12 * xx * yy)))
    return {
        "r": r,
        "least": np.min(np.nan_to_num(without * np.sign(r)), axis=0, initial=1),
        "p": two_sided(r / np.sqrt(unexplained), df),
        "effect": ratio(xy, xx) * span,
        "half_width": margin(np.sqrt(unexplained * ratio(yy, xx)), df) * span,
    }


def peak(values: Floats, means: Floats) -> dict[str, float] | None:
    """Where a parabola through the products is highest, if the products bear that out: those between the ends of the
    range must be liked significantly more than those at either end, and keep half of that lead without any one product.

    Returns:
        The `optimum`; the parabola's correlation `r` with the means; the `p` of the weaker of the two comparisons;
        and the `effect`, the fall from the optimum to the farther end.
    """
    x, y = values[~np.isnan(values)], means[~np.isnan(values)]
    if len(np.unique(x)) < 3 or len(x) < 5:
        return None
    low, high = np.quantile(x, END, method="lower"), np.quantile(x, 1 - END, method="higher")
    parts = [y[x <= low], y[(low < x) & (x < high)], y[x >= high]]
    curve = np.polynomial.Polynomial.fit(x, y, 2)
    if not len(parts[1]) or curve.coef[2] > -1e-9 or not low < (optimum := curve.deriv().roots()[0]) < high:
        return None
    error = np.sqrt(np.sum((y - curve(x)) ** 2) / (len(x) - 3)) + 1e-12
    t = min(
        (parts[1].mean() - end.mean()) / (error * np.sqrt(1 / len(parts[1]) + 1 / len(end)))
        for end in parts[::2]
    )
    if t < 0 or not (p_value := float(two_sided(t, len(x) - 3))) < LEVEL:
        return None
    for end in parts[::2]:
        lead, trimmed = parts[1].mean() - end.mean(), np.sort(end)[int(len(end) > 1) :]
        middle = np.sort(parts[1])[:-1]
        if (
            not len(middle)
            or min(middle.mean() - end.mean(), parts[1].mean() - trimmed.mean()) < SURVIVES * lead
        ):
            return None
    fall = curve(optimum) - curve(np.array([x.min(), x.max()])).min()
    return {"optimum": optimum, "r": np.corrcoef(curve(x), y)[0, 1], "p": p_value, "effect": fall}


@dataclass(frozen=True, eq=False)
class AttributeSearch:
    """What the searches found. Families are numbered by the columns of `scores`.

    Attributes:
        values, scores: the tasted products' attributes, and their families' first components.
        lines, peaks, dividers: by family, the probability that the market's liking rises or falls with it, that it is
            best in the middle, and that it sets the groups apart. Only those that are graded.
        strong: by attribute, the market's `r` and the `probability` of that link by itself, corrected for the number
            of attributes. Only those whose `r` is beyond `TOGETHER`: the family of such a one may have lost the
            search to a rival, or be a blend that hides it. One that is `AS_CLOSE` as the winner has its probability.
    """

    values: pd.DataFrame
    related: Mapping[str, Family]
    scores: pd.DataFrame
    market: Liking
    lines: dict[int, float]
    peaks: dict[int, float]
    dividers: dict[int, float]
    strong: pd.DataFrame

    @classmethod
    def of(
        cls, values: pd.DataFrame, related: Mapping[str, Family], market: Liking, groups: list[Liking]
    ) -> "AttributeSearch":
        """Attributes that are in no family of `related` are measured, but never graded. `groups` are real ones."""
        table = family_scores(values, related)
        scores, means = table.to_numpy(), market.means.to_numpy()
        lines = search(means, market.adjusted, scores, (FIRST_DRIVER, FURTHER_DRIVER))
        p_values = np.ones(min(len(related), MOST_FAMILIES))
        for family, score in enumerate(scores.T[:MOST_FAMILIES]):
            bend = slope(means, market.adjusted, score**2, scores[:, list({family, *lines})])
            p_values[family] = bend.p if bend.value < 0 else 1
        peaks = {family: probability_of_effect(p, PEAK) for family, p in enumerate(holm(p_values))}
        dividers: dict[int, float] = {}
        for group in (contrasted := groups[:1] if len(groups) == 2 else groups):
            rows = market.products.get_indexer(group.products)
            gaps = group.adjusted.means - market.adjusted.means[rows]
            found = search(gaps, group.adjusted, scores[rows], (DIVIDER, FURTHER_DRIVER), len(contrasted))
            dividers |= {family: max(each, dividers.get(family, 0)) for family, each in found.items()}
        peaks = {family: each for family, each in peaks.items() if grade(each) != UNCLEAR}
        searched = [name for lead, others in related.items() for name in (lead, *others)]
        own = own_links(values[searched].to_numpy(), means)
        strong = pd.DataFrame(
            {"r": own["r"], "probability": list(map(probability_of_effect, holm(own["p"])))}, searched
        )
        least = pd.Series(own["least"], searched)
        found_members = [
            name for family in lines for lead in [table.columns[family]] for name in (lead, *related[lead])
        ]
        if found_members:
            as_close = least >= AS_CLOSE * least[found_members].max()
            strong["probability"] = np.fmax(strong["probability"], as_close * max(lines.values()))
        strong = strong[(strong["r"].abs() > TOGETHER) & (strong["probability"].map(grade) != UNCLEAR)]
        return cls(values, related, table, market, lines, peaks, dividers, strong)

    def links(self, estimate: Liking, graded: bool = True) -> pd.DataFrame:
        """A row for each attribute: `own_links` with these people's mean liking, or its `peak`; its `family`; the
        `probability` of the link; and that of its setting groups `apart`.

        The probability is the lesser of its own link's and of its support: its family's, or its being `strong`. It is
        NaN without support, and where the link does not survive the loss of one product.
        """
        values, means = self.values.loc[estimate.products], estimate.means.to_numpy()
        links = own_links(values.to_numpy(), means)
        links |= {name: np.full(values.shape[1], np.nan) for name in ("optimum", "probability", "apart")}
        leads = {name: lead for lead, others in self.related.items() for name in others}
        for family in {*self.lines, *self.peaks, *self.dividers} if graded else ():
            lead = self.scores.columns[family]
            sign, probability = self._family_link(family, estimate)
            for name, turned in ({lead: 1} | self.related[lead]).items():
                row = list(values.columns).index(name)
                links["apart"][row] = self.dividers.get(family, np.nan)
                if family in self.peaks and (top := peak(values[name].to_numpy(), means)):
                    for figure, value in (top | {"half_width": np.nan}).items():
                        links[figure][row] = value
                    links["probability"][row] = min(
                        self.peaks[family], probability_of_effect(top["p"], MEMBER)
                    )
                elif sign * turned * links["r"][row] > 0:
                    own = probability_of_effect(links["p"][row], MEMBER)
                    links["probability"][row] = np.minimum(probability, own)
        for name, r, probability in self.strong.itertuples() if graded and estimate.testable else ():
            if r * links["r"][row := list(values.columns).index(name)] > 0 and np.isnan(
                links["optimum"][row]
            ):
                own = np.minimum(probability, probability_of_effect(links["p"][row], MEMBER))
                links["probability"][row] = np.fmax(links["probability"][row], own)
        fragile = np.isnan(links["optimum"]) & (links["least"] < SURVIVES * np.abs(links["r"]))
        links["probability"][fragile] = np.nan
        return pd.DataFrame(links).assign(
            descriptor=values.columns,
            family=[leads.get(name, name) for name in values.columns],
            direction=np.select(
                [~np.isnan(links["optimum"]), links["effect"] < 0], ["middle", "less"], "more"
            ),
        )

    def _family_link(self, family: int, estimate: Liking) -> tuple[float, float]:
        """The sign of a family's slope for these people, with the other finds held fixed, and its probability.

        A group's rests on the market's where they agree, or else on the family's setting the groups apart.
        """

        def fit(people: Liking, found: set[int]) -> Slope:
            scores = self.scores.loc[people.products].to_numpy()
            held = scores[:, list(found - {family})]
            return slope(people.means.to_numpy(), people.adjusted, scores[:, family], held)

        shared = fit(self.market, set(self.lines))
        own = shared if estimate is self.market else fit(estimate, {*self.lines, *self.dividers})
        support = [self.lines[family]] if family in self.lines and own.value * shared.value > 0 else []
        support += [self.dividers[family]] if family in self.dividers and estimate is not self.market else []
        probability = np.minimum(max(support, default=np.nan), probability_of_effect(own.p, MEMBER))
        return float(np.sign(own.value)), float(probability)
