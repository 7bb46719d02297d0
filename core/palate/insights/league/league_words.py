"""The sentences on which products win: the league, its rank test, and the control.

How sure each one sounds follows from the grade of its probability.
"""

import re

from palate.insights.grades import SHOWN, UNCLEAR, grade
from palate.insights.liking import Liking
from palate.insights.phrasing import in_words, named, p_words
from palate.stats.significance import LEVEL, kish
from palate.study.rating_scale import scale_changes, top_box
from palate.study.study import Study

_LIKING = re.compile(r"lik|accept|overall|global|prefer|hedon|rating|score|rank", re.IGNORECASE)
AVERAGE_SCALE = "The scale changes between sittings, so points here are those of an average scale."


def finding(study: Study, estimate: Liking, probability: float, close: list[str], differ: bool) -> str:
    """Name the winner.

    Args:
        probability: the leader's, of being best.
        close: the products that it is not shown to be ahead of.
        differ: whether any test tells the products apart.
    """
    leader, rivals = estimate.leader, study.roles.competitors
    role = ", a competitor," if leader in rivals else ""
    name, opening = named(leader) + role, named(leader, opening=True) + role
    figure = score(study, estimate, leader)
    highest = f"{'was ranked' if estimate.ranked else 'scored'} highest ({figure})"
    if len(estimate.products) == 1:
        return f"Only {named(leader)} was rated ({figure}), so there is nothing to compare."
    if estimate.means.round(10).nunique() == 1:
        return "No difference was found: every product has the same mean."
    if not estimate.testable:
        return f"{opening} {highest}, but too few people rated to tell that from chance."
    if not estimate.comparable.all():
        firsts = in_words(f"{named(each)} ({score(study, estimate, each)})" for each in estimate.leaders)
        return f"Products that were never ranked together cannot be compared. Each block has its own leader: {firsts}."
    ours = estimate.best_of(study.ours) if role else None
    beside = f"; the best of ours, {named(ours)}, is {gap(estimate, leader, ours)} behind" if ours else ""
    if grade(probability) == UNCLEAR:
        if not differ:
            return f"No significant difference was found: {name} {highest}, but that could be chance."
        return f"There is no clear winner: {name} {highest}{beside or _behind(estimate, close)}."
    surely = "" if grade(probability) == SHOWN else "probably "
    best = (
        "best liked"
        if estimate.ranked or _LIKING.search(estimate.aspect)
        else f"best rated for {estimate.aspect}"
    )
    return f"{opening} is {surely}the {best} ({figure}){beside or _behind(estimate, close)}."


def points(study: Study, estimate: Liking, probability: float) -> tuple[str, ...]:
    """What qualifies the finding, the weightiest first."""
    leader, lines = estimate.leader, []
    if estimate.detectable > 0 and not estimate.apart.any() and grade(probability) == UNCLEAR:
        lines.append(
            f"No two products differ significantly, but a gap of up to {amount(estimate, estimate.detectable)} "
            "could have been missed."
        )
    rival = estimate.best_of(study.roles.competitors)
    if rival and rival != leader and estimate.comparable.all():
        lines.append(f"The best competitor, {named(rival)}, is {gap(estimate, leader, rival)} behind.")
    if _differs_from_plain(estimate, leader):
        lines.append(
            f"Means are adjusted for who tasted what. The plain {'mean rank' if estimate.ranked else 'mean'} of "
            f"{named(leader)} is {estimate.as_shown(estimate.plain)[leader]:.1f}."
        )
    if not estimate.ranked and scale_changes(study.rated(estimate.aspect), estimate.aspect):
        lines.append(AVERAGE_SCALE)
    if estimate.thin.any():
        lines.append(
            f"Too few people rated {named(estimate.products[estimate.thin])} for a place in the order."
        )
    return tuple(lines)


def score(study: Study, estimate: Liking, product: str) -> str:
    """`6.7 of 9`, `mean rank 2.0` or `adjusted mean 6.7 of 9, n = 12`."""
    figure = f"{estimate.as_shown(estimate.means)[product]:.1f}"
    if estimate.ranked:
        figure = f"mean rank {figure}"
    elif study.scales.get(estimate.aspect) or top_box(study, estimate.aspect)[0]:
        figure += f" of {estimate.scale[1]:g}"
    if _differs_from_plain(estimate, product):
        figure = f"adjusted {'' if estimate.ranked else 'mean '}{figure}"
    return figure if estimate.people.nunique() == 1 else f"{figure}, n = {estimate.people[product]:,}"


def amount(estimate: Liking, size: float) -> str:
    """`0.4 points` or, of ranks, `0.4 places`."""
    return f"{size:.{2 if abs(size) < 0.095 else 1}f} {'places' if estimate.ranked else 'points'}"


def gap(estimate: Liking, product: str, other: str) -> str:
    return amount(estimate, abs(estimate.means[product] - estimate.means[other]))


def unlinked(estimate: Liking) -> str:
    """The caution for products that no chain of sittings joins; empty where there are none."""
    blocks = int(estimate.adjusted.block.max()) + 1
    if blocks == 1:
        return ""
    apart = blocks == len(estimate.products)
    design = (
        "No two products were tasted in the same sitting."
        if apart
        else f"The products fall into {blocks:,} blocks that were never tasted in the same sitting."
    )
    if estimate.ranked:
        return f"{design} Ranks say nothing about products of different blocks: read each block by itself."
    return (
        f"{design} Comparisons {'between them' if apart else 'across blocks'} rest on plain means, so they may "
        "reflect the day or the people rather than the products."
    )


def letters_note(estimate: Liking, lettered: bool) -> str:
    if not lettered:
        reason = (
            "this many products would need more than the alphabet has"
            if estimate.testable
            else "too few people rated"
        )
        return f"There are no letters: {reason}."
    test = "Nemenyi's test at 95%" if estimate.ranked else str(estimate.letters)
    compared = "" if estimate.is_plain else ", on the adjusted means"
    blocks = " Letters compare products of one block only." * (not estimate.comparable.all())
    return f"Products that share a letter are not significantly different ({test}{compared}).{blocks}"


def notes(study: Study, estimate: Liking) -> list[str]:
    lines = []
    if not estimate.is_plain:
        lines.append(
            "Adjusted means allow for generous and harsh tasters, and for the company that each product kept. "
            "One that rests on few people is pulled toward the average."
        )
    if study.weights is not None:
        lines.append(weighted(study))
    if len(untasted := study.products.index.drop(estimate.products)):
        lines.append(f"Nobody rated {named(untasted)}.")
    return lines


def weighted(study: Study) -> str:
    """A note on the survey weights; empty without any."""
    if study.weights is None:
        return ""
    size = kish(study.weight.to_numpy())
    return f"Figures are weighted by {study.weights.columns[0]}: the effective base is {size:,.0f}."


def _differs_from_plain(estimate: Liking, product: str) -> bool:
    """Whether the adjusted and the plain mean differ at the one decimal that a sentence prints."""
    return round(estimate.means[product], 1) != round(estimate.plain[product], 1)


def _behind(estimate: Liking, close: list[str]) -> str:
    if not close:
        second = estimate.order[1]
        return (
            ""
            if estimate.thin[second]
            else f", {gap(estimate, estimate.leader, second)} ahead of {named(second)}"
        )
    if len(close) == 1:
        return f", with {named(close)} close behind ({estimate.as_shown(estimate.means)[close[0]]:.1f})"
    return f", with {named(close, 2)} close behind"


def rank_finding(estimate: Liking) -> str:
    test = estimate.rank_test
    if not test.df:
        return "Nobody put one product above another, so there is nothing to test."
    figures = (
        f"{test.name.removeprefix('The ')}: chi-square({test.df}) = {test.statistic:.1f}, {p_words(test.p)}"
    )
    if test.p >= LEVEL:
        return f"The rankings show no significant difference between the products ({figures})."
    if not estimate.comparable.all():
        return f"The products differ within their blocks ({figures})."
    return f"The products differ, and {named(estimate.leader)} is ranked highest ({figures})."


def rank_notes(estimate: Liking, lettered: bool) -> tuple[str, ...]:
    notes = ["Tied products share the mean of their places."]
    if lettered:
        notes.append("Products that share a letter are not significantly different, at 5%.")
    if estimate.repeated:
        notes.append("In the test, a person who compared a product more than once counts once.")
    if estimate.ratings.sitting_sizes.min() < len(estimate.order):
        notes.append("People ranked different products, so order and letters allow for what each one met.")
    return tuple(notes)


def control_holds(
    estimate: Liking, control: str, best: str, ahead: bool, probability: float
) -> tuple[str, ...]:
    """The finding and its points, where `best` is the best of ours and `probability` that none beats the control."""
    distance = f"{named(best)}, is {gap(estimate, best, control)} {'ahead' if ahead else 'behind'}"
    if grade(probability) != UNCLEAR:
        opening = "None" if grade(probability) == SHOWN else "Probably none"
        return (f"{opening} of ours beats the control, {named(control)}: the closest, {distance}.",)
    return (
        f"None of ours clearly beats the control, {named(control)}: the best, {distance}.",
        f"A lead of up to {amount(estimate, estimate.detectable)} could have been missed.",
    )


def control_matched(control: str, best: str, margin: float) -> str:
    return (
        f"None of ours beats the control, {named(control)}, by enough to matter: the best, {named(best)}, is equal to "
        f"it within {margin:g} points."
    )


def control_beaten(
    estimate: Liking, control: str, winners: list[str], probability: float, leaning: list[str]
) -> tuple[str, ...]:
    """The finding and its points. `leaning` are probably ahead of the control too."""
    surely = "" if grade(probability) == SHOWN else "probably "
    lead = gap(estimate, winners[0], control)
    beat, by = ("beats", lead) if len(winners) == 1 else ("beat", f"up to {lead}")
    lines = [f"{named(winners, 3, opening=True)} {surely}{beat} the control, {named(control)}, by {by}."]
    if leaning:
        lines.append(f"Probably ahead of it too, though that is not settled: {named(leaning)}.")
    return tuple(lines)
