"""The answers of a study with no liking: how do the products differ, which are alike, and can it be trusted?"""

import numpy as np

from palate.findings.cata import shares
from palate.findings.finding import non_empty
from palate.findings.overview.answer import ALIKE, DIFFER, TRUSTED, Answer
from palate.findings.panel import expert_check
from palate.findings.sensory import attributes, profile_of, what_marks_each
from palate.findings.subject import Subject
from palate.insights.grades import probability_of_effect
from palate.insights.panel.panel_words import AGREEMENT
from palate.insights.phrasing import named
from palate.insights.sensory.cata import cata
from palate.stats.significance import CORRECTED


def how_they_differ(subject: Subject) -> Answer:
    found, described = profile_of(subject), subject.once(attributes, subject)
    probability = probability_of_effect(found.tests[CORRECTED].min()) if found.differing else None
    points = [
        *described.points[:1],
        *non_empty(what_marks_each(subject).finding if found.differing else None),
        *found.cautions,
    ]
    return Answer(DIFFER, described.finding, "sensory", points, probability)


def how_terms_differ(subject: Subject) -> Answer:
    found, described = cata(subject.study), subject.once(shares, subject)
    probability = probability_of_effect(found.tests[CORRECTED].min()) if found.differing else None
    note = "Nobody was asked for liking, so no product wins and none is advised."
    return Answer(DIFFER, described.finding, "sensory", [*described.points, note], probability)


def which_are_alike(subject: Subject) -> Answer:
    found = profile_of(subject)
    if not np.isfinite(found.detectable):
        return Answer(
            ALIKE, "The products cannot be compared, so none can be called alike.", "sensory", answered=False
        )
    if not found.alike:
        pairs = "that one team scored" if found.team.nunique() > 1 else "of products"
        sentence = f"Every pair {pairs} differs on some attribute. The closest are {named(found.nearest)}."
        return Answer(ALIKE, sentence, "sensory", graded=False)
    distances = found.distances
    closest, *rest = sorted(found.alike, key=lambda pair: distances[pair[0]][pair[1]])
    others = [f"Nor were {named(pair)}." for pair in rest[:3]]
    missed = f"That does not make them the same: gaps of up to {found.detectable:.1f} points could have been missed."
    more = non_empty(f"So it is with {len(found.alike) - 4:,} more pairs." if len(found.alike) > 4 else None)
    sentence = f"{named(closest, opening=True)} were not significantly different on any attribute."
    return Answer(ALIKE, sentence, "sensory", [*others, *more, missed], graded=False)


def can_it_be_trusted(subject: Subject) -> Answer:
    check = expert_check(subject)
    agreement = check.experts[AGREEMENT].dropna()
    typical = (
        f"A typical assessor agrees with the others at r = {agreement.median():.2f}."
        if len(agreement)
        else None
    )
    return Answer(
        TRUSTED, check.finding, "panel", non_empty(typical, *profile_of(subject).costs), graded=False
    )
