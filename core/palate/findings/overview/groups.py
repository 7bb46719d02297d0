"""Who likes what?"""

from collections.abc import Iterable

from palate.findings.finding import non_empty
from palate.findings.overview.answer import WHO, Answer
from palate.findings.subject import Subject
from palate.findings.tastes import glance
from palate.insights.grades import probability_of_effect
from palate.insights.group_means import group_means, means_of
from palate.insights.phrasing import named
from palate.insights.tastes import axes, certainty, verdict_words
from palate.insights.tastes.group_words import group_lines, groups_sentence
from palate.insights.tastes.subgroups import Subgroups
from palate.models.fitted import Fitted
from palate.models.pooled.stability import RECURS

MOST_LISTED = 5
LOOSE = "Another panel might be cut in other places."


def who_likes_what(subject: Subject) -> Answer:
    """The segments come first, then a demographic, then working groups, and else the verdict."""
    analysis = subject.analysis
    parted = certainty.demographic(analysis)
    if analysis.n_segments == 1 or not analysis.groups_are_real:
        return _without_groups(subject, parted)
    lines, favourites = group_lines(analysis, glance(subject)), means_of(analysis).favourites
    given = dict(zip(analysis.names, analysis.segmentation.given_names, strict=True))
    gist = _favourites({given[name]: product for name, product in favourites.items()}, "group") or ""
    backed = analysis.settings.method == "pooled" and not analysis.segmentation.working
    sentence, loose = (
        groups_sentence(analysis),
        LOOSE if analysis.segmentation.stability.min() < RECURS else None,
    )
    if parted and not backed:
        lead, lines = verdict_words.demographic_sentence(analysis, parted), [sentence, *lines]
        return _answer(
            lead, probability_of_effect(parted.p_order), non_empty(*lines, loose), favourites.values(), gist
        )
    probability = (certainty.probability_of_verdict if backed else certainty.probability_of_groups)(analysis)
    also = verdict_words.demographic_sentence(analysis, parted) if parted else None
    return _answer(sentence, probability, non_empty(*lines, loose, also), favourites.values(), gist)


def _without_groups(subject: Subject, parted: Subgroups | None) -> Answer:
    analysis = subject.analysis
    sentence, probability = (
        verdict_words.pooled_sentence(analysis),
        certainty.probability_of_verdict(analysis),
    )
    asked = verdict_words.working_note(analysis) if analysis.segmentation.working else None
    if parted and analysis.evidence.count == 1:
        favourites = group_means(analysis.study, analysis.aspect, parted.levels).favourites
        called = {
            verdict_words.subgroup_name(parted, level): product for level, product in favourites.items()
        }
        points = non_empty(_favourites(called, "subgroup"), asked)
        return _answer(sentence, probability_of_effect(parted.p_order), points, favourites.values())
    leading = subject.once(axes.leading_axes, analysis)
    how = verdict_words.axes_sentence(leading) if leading else None
    return _answer(sentence, probability, non_empty(how, asked or _why_no_groups(analysis)))


def _why_no_groups(analysis: Fitted) -> str | None:
    return verdict_words.why_no_groups(analysis) if analysis.evidence.tastes_differ else None


def _favourites(favourites: dict[str, str], noun: str) -> str | None:
    """`favourites` are by what each set of people is called."""
    if len(set(favourites.values())) == 1:
        return f"{named(set(favourites.values()), opening=True)} is the favourite of every {noun}."
    each = [f"{named(product)} ({who})" for who, product in favourites.items()]
    return f"Favourites: {'; '.join(each)}." if len(each) <= MOST_LISTED else None


def _answer(
    sentence: str,
    probability: float | None,
    points: list[str],
    products: Iterable[str] = (),
    gist: str | None = None,
) -> Answer:
    return Answer(WHO, sentence, "segments", points, probability, tuple(dict.fromkeys(products)), gist=gist)
