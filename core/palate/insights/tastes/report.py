"""Is this one market or several? The verdict and its evidence, in words that a marketer can repeat."""

import numpy as np
import pandas as pd

from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT, GREY
from palate.errors import counted
from palate.findings.finding import Finding, needs, non_empty
from palate.findings.grades import UNCLEAR, grade
from palate.findings.phrasing import AGE, f_words, is_a_word, named
from palate.findings.subject import Subject
from palate.insights import sources
from palate.insights.cautions import few_judgments
from palate.insights.group_means import group_means
from palate.insights.rankers import disagreement_note, how_far_apart
from palate.insights.tastes import axes, certainty
from palate.insights.tastes.axes import Axis
from palate.insights.topline.subgroups import Subgroups, subgroups
from palate.models.fitted import Fitted
from palate.models.pooled.estimate import LEARNERS
from palate.models.pooled.verdict import FEWEST_PEOPLE, Verdict
from palate.stats.significance import HIGH, LOW, kish, wilson

VERDICTS = (
    "Segments: groups that stand apart. A continuum: tastes differ, but shade into each other. "
    "One market: no differences in taste were found. Inconclusive: the panel cannot tell."
)
CANDIDATE_NOTE = (
    "The gain is how much better that many groups fit people left out of the fit than one smooth spread of "
    "tastes does (log-likelihood a person). Separation is the gap between the two closest groups, over the "
    "scatter within a group."
)
AXES_NOTE = (
    "The attributes say what the products at each end are like; the drivers say which are shown to matter."
)
MOST_ROWS, MOST_ARROWS = 16, 24
STABILITY = (
    "Stability is how much of a group stays together when the panel is resampled: 1 is perfect, "
    "above 0.85 is firm, and below 0.6 the group would not recur."
)


def headline(fitted: Fitted) -> str:
    """State in one sentence the chosen method's verdict on the market."""
    return pooled_sentence(fitted) if fitted.settings.method == "pooled" else tree_sentence(fitted)


def tree_sentence(fitted: Fitted) -> str:
    count = fitted.suite.tree.accepted_count()
    if count == 1:
        if fitted.suite.tree.confidence is None:
            return "The cluster tree cannot test a split, as too few people have enough judgments."
        if certainty.tastes_differ(fitted):
            return "The cluster tree accepts no split, though tastes do differ."
        return "The cluster tree accepts no split, and so leaves the panel as one market."
    noun = "segments" if fitted.settings.method == "tree" else "clusters"
    return f"The cluster tree splits the panel into {count} {noun}."


def pooled_sentence(fitted: Fitted) -> str:
    verdict, parted = fitted.evidence, certainty.demographic(fitted)
    if verdict.count > 1 and certainty.segments_recur(fitted):
        return f"This market has {verdict.count} segments, which stand apart and like different products."
    if verdict.count > 1:
        return f"Tastes differ, but another panel might not fall into the same {verdict.count} segments."
    if parted:
        return demographic_sentence(fitted, parted)
    if not verdict.told_apart:
        return "These ratings do not tell the products apart. They could be chance, so they say nothing of tastes."
    if verdict.kind == "continuum":
        return "Tastes differ from person to person, but they shade into each other: no groups stand apart."
    if verdict.tastes_differ:
        return (
            "Tastes differ from person to person, but this panel cannot tell whether they fall into segments: "
            "one of its design would often miss strong ones."
        )
    bound = certainty.missed(fitted) if verdict.people >= FEWEST_PEOPLE else None
    size = f"{max(bound.largest, 0.1):.1f} {fitted.wording.unit}s" if bound else None
    if verdict.kind == "inconclusive":
        limit = (
            f"differences of up to {size} are possible"
            if size
            else "it would often miss even large differences"
        )
        return f"This panel cannot tell whether tastes differ: {limit}."
    if size is None:
        return (
            "No clear differences in taste were found, but people tasted too few products to rule them out."
        )
    if grade(certainty.probability_of_one_market(fitted)) == UNCLEAR:
        return f"No clear differences in taste were found, but differences of up to {size} could have been missed."
    return f"This is one market: any differences in taste are under about {size}."


def subgroup_name(parted: Subgroups, level: str) -> str:
    """A subgroup's name as it follows `for`: `France`, `gender = 2`, `age up to 35`."""
    if level.endswith(")") and level.startswith(("Low (", "Medium (", "High (")):
        return f"{parted.demographic} {level[level.index('(') + 1 : -1]}"
    if is_a_word(level):
        return level
    return f"age {level}" if AGE.fullmatch(parted.demographic) else f"{parted.demographic} = {level}"


def demographic_sentence(fitted: Fitted, parted: Subgroups) -> str:
    gap = group_means(fitted.study, fitted.aspect, parted.levels).widest_gap()
    if gap is None:
        return f"Tastes differ by {parted.demographic}."
    high, low = (
        f"{mean:.1f} for {subgroup_name(parted, level)}"
        for mean, level in zip(gap.means, gap.sets, strict=True)
    )
    figures = "" if fitted.study.ranked else f": {high}, against {low}"
    return f"Tastes differ by {parted.demographic}, most clearly on {named(gap.product)}{figures}."


def _saved_without_demographics(fitted: Fitted) -> bool:
    return certainty.tastes_differ(fitted) and not fitted.evidence.tastes_differ


def reasons(fitted: Fitted) -> list[str]:
    """The evidence, a sentence for each question asked of the ratings."""
    verdict, lines = fitted.evidence, []
    if fitted.settings.method == "tree":
        lines += [
            _tree_reason(fitted),
            f"A second opinion, from the pooled model: {pooled_sentence(fitted)}",
        ]
    if verdict.people < FEWEST_PEOPLE:
        lines.append(
            f"Segments cannot be sought among fewer than {FEWEST_PEOPLE} people with preferences, and there "
            f"are {verdict.people}."
        )
    else:
        lines += [
            _personal_reason(verdict),
            *_demographic_reason(fitted),
            *_missed_reason(fitted),
            *_group_reason(verdict),
            *_power_reason(fitted),
        ]
    if fitted.segmentation.working:
        lines.append(working_note(fitted))
    return lines


def working_note(fitted: Fitted) -> str:
    count, gain = fitted.n_segments, certainty.groups_gain(fitted)
    if not certainty.tastes_differ(fitted) or not gain.percent > 0:
        return f"The {count} working groups were asked for. They are a way to talk about the panel, not a finding."
    return (
        f"The {count} working groups cut through tastes that shade into each other, so people near a border could be "
        f"in either. {gain_sentence(fitted)}"
    )


def why_no_groups(fitted: Fitted) -> str:
    if fitted.settings.segments == 1 or fitted.settings.method == "tree":
        return "With these settings everyone is one group."
    if fitted.accuracy.taste_axes is None:
        return "This analysis was saved before Palate sought working groups. Analyse the study again to seek them."
    if parted := certainty.demographic(fitted):
        return (
            f"Ratings alone do not place people in groups, so compare the subgroups of {parted.demographic}."
        )
    if not fitted.evidence.tastes_differ:
        return "Tastes are not shown to differ, so there are no groups: go by the market's own order."
    return (
        "Tastes differ, but no cut into groups both holds still and predicts clearly better than one taste for all. "
        "More products for each person would place people more surely."
    )


def why_no_axes(fitted: Fitted) -> str:
    if parted := certainty.demographic(fitted):
        return f"Tastes differ by {parted.demographic}, but single people's ratings show no clear axis."
    if not fitted.evidence.tastes_differ:
        return "Tastes are not shown to differ, so they have no axes."
    return "People differ over single products, in no pattern that carries from one product to another."


def gain_sentence(fitted: Fitted) -> str:
    if not (gain := certainty.groups_gain(fitted)).pairs.any():
        return "The groups' gain cannot be measured: with a pair of ratings hidden, too little is left to place people."
    if gain.percent <= 0:
        return "On ratings hidden from them, the groups predict no better than one taste for all."
    return (
        f"The groups predict which of two products a person prefers {gain.percent:.1f} percentage points more often "
        f"than one taste for all does (give or take {gain.margin:.1f}), on ratings hidden from them."
    )


def _tree_reason(fitted: Fitted) -> str:
    confidence = fitted.suite.tree.confidence
    if confidence is None:
        return few_judgments(fitted) or "Too few people have rankers for the tree to test a split."
    return (
        f"The first split has a confidence of {confidence:.2f}, and a split needs more than "
        f"{fitted.settings.threshold:.2f}."
    )


def _personal_reason(verdict: Verdict) -> str:
    if verdict.tastes_differ and not verdict.by_demographic:
        if verdict.personal_gain <= verdict.personal_error:
            return "People really differ: how they depart from the shared taste follows a pattern across products."
        return (
            "People really differ: allowing for personal tastes predicts people left out of the fit better "
            "than one shared taste does."
        )
    return (
        "Allowing for personal tastes does not clearly improve the predictions for people left out of the "
        "fit."
    )


def _demographic_reason(fitted: Fitted) -> list[str]:
    tested = subgroups(fitted.study, fitted.aspect)
    found = [
        f"Which products people like depends on {each.demographic}: {f_words(each.test)}."
        for each in tested
        if each.differ
    ]
    if _saved_without_demographics(fitted):
        return [
            *found,
            "The saved verdict did not ask the demographics. Analyse the study again to count them.",
        ]
    return found or ["No demographic clearly changes which products people like."] * bool(tested)


def _missed_reason(fitted: Fitted) -> list[str]:
    if certainty.tastes_differ(fitted) or not fitted.evidence.told_apart or not certainty.missed(fitted):
        return []
    return [
        "The size of a difference in taste is how far apart two halves of the market would rate a typical product. "
        "A person's liking for single products, in no pattern that others share, does not count."
    ]


def _group_reason(verdict: Verdict) -> list[str]:
    if chosen := verdict.chosen:
        return [
            f"{chosen.count} groups fit those people better than one smooth spread of tastes, by far more "
            f"than chance. The closest two lie {chosen.separation:.1f} times further apart than people "
            "scatter within a group."
        ]
    if not verdict.candidates:
        return []
    best = max(verdict.candidates, key=lambda candidate: candidate.gain / max(candidate.gain_error, 1e-9))
    return [
        f"Of the groupings tried, {best.count} groups came closest, and fell short: "
        f"{str(best.objection).lower()}."
    ]


def _power_reason(fitted: Fitted) -> list[str]:
    verdict = fitted.evidence
    if verdict.kind != "inconclusive" or not verdict.told_apart:
        return ["A panel of this design would have shown two strong segments."] * bool(verdict.trials)
    if verdict.people >= LEARNERS:
        return ["More products for each person would help; more people would not."]
    return ["More people, or more products each, would help."]


def candidate_table(verdict: Verdict) -> pd.DataFrame:
    """Tabulate the held-out evidence for each number of segments that was tried."""
    return pd.DataFrame(
        {
            "Groups": each.count,
            "Gain over one spread": each.gain,
            "Give or take": 1.96 * each.gain_error,
            "Separation": each.separation,
            "Smallest group (%)": 100 * each.smallest_share,
            "Outcome": ("Chosen" if each.count == verdict.count else each.objection or "Fits less well"),
        }
        for each in verdict.candidates
    )


def axes_sentence(axes: list[Axis]) -> str:
    how = ", which is mostly how strongly they feel what everyone feels" if axes[0].of_strength else ""
    return f"People differ most on {axes[0]}{how}."


def axes_table(axes: list[Axis]) -> pd.DataFrame:
    rows = [(number, each.share, str(each.high), str(each.low)) for number, each in enumerate(axes, 1)]
    return pd.DataFrame(rows, columns=["Axis", "Share of the differences (%)", "One end", "The other end"])


def _ends(places: pd.Series) -> pd.Series:
    ordered = places.sort_values(ascending=False, kind="stable")
    return (
        ordered if len(ordered) <= MOST_ROWS else ordered.iloc[np.r_[: MOST_ROWS // 2, -MOST_ROWS // 2 : 0]]
    )


def axis_bars(axes: list[Axis]) -> Bars:
    """The products along the first two axes of taste, in the order of the first."""
    shown = _ends(axes[0].places).index
    series = [
        Series.bare(f"{name} axis: {axis.share:.0f}% of the differences", colour, axis.places[shown])
        for name, colour, axis in zip(("Main", "Second"), (ACCENT, GREY), axes, strict=False)
    ]
    key = "The bars are a typical person who leans one way along an axis. As many lean the other way."
    key += f" These are the {len(shown)} at its ends, of {len(axes[0].places):,} products." * (
        len(shown) < len(axes[0].places)
    )
    return Bars(list(shown), series, "Liking against the average person's (rating points)", key)


def market(subject: Subject) -> Finding:
    analysis = subject.analysis
    several = analysis.n_segments > 1
    return Finding(
        "The market",
        headline(analysis),
        [*reasons(analysis), how_far_apart(analysis).finding],
        non_empty(VERDICTS, STABILITY if several else None, sources.of_groups(analysis) if several else None),
        tables={"Segment sizes": sizes(analysis)} if several else {},
    )


def taste_axes(subject: Subject) -> Finding:
    found = axes.leading_axes(subject.analysis)
    needs(found, why_no_axes(subject.analysis))
    return Finding(
        "How tastes differ",
        axes_sentence(found),
        [f"They also differ on {axis}." for axis in found[1:]],
        [AXES_NOTE],
        sketch=axis_bars(found),
        tables={"Axes of taste": axes_table(found)},
    )


def evidence(subject: Subject) -> Finding:
    analysis = subject.analysis
    tried, apart = (
        candidate_table(analysis.evidence),
        how_far_apart(analysis),
    )
    return Finding(
        "Evidence",
        headline(analysis),
        [
            *reasons(analysis),
            disagreement_note(apart.judgments, apart.judged_once),
        ],
        [CANDIDATE_NOTE] if len(tried) else [],
        tables={"Numbers of groups tried": tried},
    )


def uncounted(fitted: Fitted) -> str | None:
    people = int((~fitted.counted).sum())
    return (
        f"In no group's size: {counted(people, 'person', 'people')} who preferred nothing to anything."
        if people
        else None
    )


def sizes(fitted: Fitted) -> pd.DataFrame:
    people = np.bincount(fitted.suite.labels[fitted.counted], minlength=fitted.n_segments)
    share = fitted.shares.to_numpy()
    low, high = wilson(share, np.full(len(share), kish(fitted.weight[fitted.counted])))
    table = pd.DataFrame({"Segment": fitted.names, "People": people, "Share (%)": 100 * share})
    if fitted.n_segments == 1:
        return table
    return table.assign(**{LOW: 100 * low, HIGH: 100 * high, "Stability": fitted.segmentation.stability})
