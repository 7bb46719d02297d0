"""What does a small test say: new against current, one product, or one product for each person?"""

from palate.charts.league import outcome_bars
from palate.findings.finding import Finding, Lacking
from palate.findings.subject import Subject
from palate.insights.league.small_tests import SmallTest, outcome

TOPICS = {SmallTest.PAIRED: "Preference", SmallTest.ONE_PRODUCT: "Liking", SmallTest.MONADIC: "Mean liking"}


def result(subject: Subject) -> Finding:
    if (found := subject.once(outcome, subject.study, subject.aspect)) is None:
        raise Lacking("This is a full panel, not a small test.")
    bars, topic = outcome_bars(found, subject.aspect), TOPICS[found.kind]
    tables = {topic: found.table} | ({} if found.spread is None else {"Ratings given": found.spread})
    return Finding(
        topic,
        found.finding,
        found.points,
        found.notes,
        None,
        bars,
        tables,
    )
