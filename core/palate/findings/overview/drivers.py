"""Why are products liked?"""

from palate.findings.drivers import drivers_of
from palate.findings.finding import non_empty
from palate.findings.overview.answer import WHY, Answer
from palate.findings.subject import Subject


def why(subject: Subject) -> Answer:
    driving = drivers_of(subject)
    if driving.table.empty:
        how = "Add the experts' scores, or a table that describes the products."
        return Answer(
            WHY, driving.finding, "data", non_empty(None if driving.graded.families else how), answered=False
        )
    return Answer(WHY, driving.finding, "profiles", driving.brief, driving.probability)
