"""Why are products liked?"""

from palate.findings.design import conjoint_of
from palate.findings.drivers import drivers_of
from palate.findings.finding import Lacking, said
from palate.findings.overview.answer import WHY, Answer, _grade
from palate.findings.subject import Subject
from palate.models.segmentation import WHOLE_MARKET


def why(subject: Subject) -> Answer:
    driving = drivers_of(subject)
    if driving.table.empty:
        how = "Add the experts' scores, or a table that describes the products."
        return Answer(WHY, driving.finding, None, "data", said(None if subject.study.descriptors else how))
    found = driving.found  # the sentence opens with the market's drivers, so the grade is theirs
    market = found[found["Group"] == WHOLE_MARKET]
    grades = (market if len(market) else found)["Grade"]
    trust = _grade((grades == "shown").any(), (grades == "likely").any())
    try:
        points = [conjoint_of(subject).finding]
    except Lacking:
        points = list(driving.advice[:1])
    return Answer(WHY, driving.finding, trust, "profiles", points)
