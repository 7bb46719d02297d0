"""The verdict and its evidence, in words that a marketer can repeat."""

import pandas as pd

from palate.models.fitted import Fitted
from palate.models.pooled.verdict import FEWEST_PEOPLE, Verdict
from palate.validation.scores import PairErrors

TITLES = {"one_market": "One market", "continuum": "A continuum of tastes", "inconclusive": "Inconclusive"}
VERDICTS = (
    "Segments: groups that stand apart. A continuum: tastes differ, but shade into each other. "
    "One market: one shared taste. Inconclusive: the panel is too small to tell."
)
CANDIDATE_NOTE = (
    "The gain is how much better that many groups fit people left out of the fit than one smooth spread of "
    "tastes does (log-likelihood a person). Separation is the gap between the two closest groups, over the "
    "scatter within a group."
)


def title(fitted: Fitted) -> str:
    count = fitted.suite.tree.accepted_count() if fitted.settings.method == "tree" else fitted.evidence.count
    return TITLES.get(fitted.verdict, f"{count} segments")


def headline(fitted: Fitted) -> str:
    """One sentence, by the chosen method."""
    return pooled_sentence(fitted.evidence) if fitted.settings.method == "pooled" else tree_sentence(fitted)


def tree_sentence(fitted: Fitted) -> str:
    count = fitted.suite.tree.accepted_count()
    if count == 1:
        return "The cluster tree accepts no split, and so leaves the panel as one market."
    return f"The cluster tree parts the panel into {count} segments."


def tree_against_verdict(fitted: Fitted) -> str | None:
    """Why the tree's count of segments is not the pooled model's, and which to believe."""
    tree, pooled = fitted.suite.tree.accepted_count(), fitted.evidence.count
    if tree == pooled:
        return None
    if tree < pooled:
        return (
            f"The tree accepts fewer clusters than the pooled model's {pooled} segments. It works from each person's "
            "ranker alone, which a few ratings leave noisy, and it only ever splits in two. Believe the pooled model."
        )
    return (
        f"The tree accepts {tree} clusters, where the pooled model finds {pooled if pooled > 1 else 'no'} segments. "
        "The tree asks only whether a split recurs in other parts of the panel, and a smooth spread of tastes splits "
        "the same way each time too. The pooled model asks whether there is a gap between the groups. Believe it on "
        "whether segments exist, and take the tree's clusters as one more way to cut the panel."
    )


def pooled_sentence(verdict: Verdict) -> str:
    if not verdict.told_apart:
        return "These ratings do not tell the products apart. They could be chance, so they say nothing of tastes."
    if verdict.kind == "inconclusive" and verdict.tastes_differ:
        return (
            "Tastes differ from person to person, but this panel cannot tell whether they fall into segments: "
            "one of its size and design would often miss strong ones."
        )
    return {
        "segments": (
            f"This market has {verdict.count} segments, which stand apart and like different products."
        ),
        "continuum": (
            "Tastes differ from person to person, but they shade into each other: no groups stand apart."
        ),
        "one_market": "This is one market: one shared taste predicts people as well as personal tastes do.",
        "inconclusive": (
            "This panel cannot tell whether there are segments: one of its size and design would often miss "
            "strong ones."
        ),
    }[verdict.kind]


def reasons(fitted: Fitted) -> list[str]:
    """The evidence, a sentence for each question asked of the ratings."""
    verdict, lines = fitted.evidence, []
    if fitted.settings.method == "tree":
        lines += [
            _tree_reason(fitted),
            f"A second opinion, from the pooled model: {pooled_sentence(verdict)}",
        ]
    if verdict.people < FEWEST_PEOPLE:
        lines.append(
            f"Segments cannot be sought among fewer than {FEWEST_PEOPLE} people with preferences, and there "
            f"are {verdict.people}."
        )
    else:
        lines += [_personal_reason(verdict), *_group_reason(verdict), *_power_reason(verdict)]
    if fitted.segmentation.working:
        lines.append(working_note(fitted))
    return lines


def groups_gain(fitted: Fitted) -> PairErrors:
    """How many fewer held-out pairs the groups' tastes get wrong than one taste for all."""
    if fitted.n_segments == 1:
        return PairErrors.none(0)
    models = fitted.accuracy.models
    return fitted.accuracy.working_gain or models["market"] - models["segment"]


def working_note(fitted: Fitted) -> str:
    if not fitted.accuracy.working_gain:
        return (
            f"The {fitted.n_segments} working groups were asked for. They are a way to talk about the panel, "
            "not a finding."
        )
    return (
        f"The {fitted.n_segments} working groups cut through tastes that shade into each other, so people near a "
        f"border could be in either. {gain_sentence(fitted)}"
    )


def why_no_groups(fitted: Fitted) -> str:
    if fitted.settings.segments == 1 or fitted.settings.method == "tree":
        return "With these settings everyone is one group."
    if fitted.accuracy.taste_axes is None:
        return "This analysis was saved before Palate sought working groups. Analyse the study again to seek them."
    if not fitted.evidence.tastes_differ:
        return "Tastes are not shown to differ, so there are no groups: go by the market's own order."
    return (
        "Tastes differ, but no cut into groups predicts people's other ratings better than one taste for all. "
        "More products for each person would place people more surely."
    )


def why_no_axes(fitted: Fitted) -> str:
    if not fitted.evidence.tastes_differ:
        return "Tastes are not shown to differ, so they have no axes."
    return "People differ over single products, in no pattern that carries from one product to another."


def gain_sentence(fitted: Fitted) -> str:
    gain = groups_gain(fitted)
    return (
        f"The groups predict which of two products a person prefers {gain.percent:.1f} percentage points more often "
        f"than one taste for all does (give or take {gain.margin:.1f}), on ratings hidden from them."
    )


def _tree_reason(fitted: Fitted) -> str:
    confidence = fitted.suite.tree.confidence
    if confidence is None:
        return "Too few people have rankers for the tree to test a split."
    return (
        f"The first split has a confidence of {confidence:.2f}, and a split needs more than "
        f"{fitted.settings.threshold:.2f}."
    )


def _personal_reason(verdict: Verdict) -> str:
    if verdict.tastes_differ:
        return (
            "People really differ: allowing for personal tastes predicts people left out of the fit better "
            "than one shared taste does."
        )
    return (
        "Allowing for personal tastes does not clearly improve the predictions for people left out of the "
        "fit."
    )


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


def _power_reason(verdict: Verdict) -> list[str]:
    if not verdict.trials:
        return []
    found = f"{sum(verdict.trials)} of {len(verdict.trials)} simulated panels"
    advice = " More people, or more products each, would help." if verdict.kind == "inconclusive" else ""
    return [f"Two strong segments, planted in this very design, were found in {found}.{advice}"]


def candidate_table(verdict: Verdict) -> pd.DataFrame:
    """Each number of groups that was tried."""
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
