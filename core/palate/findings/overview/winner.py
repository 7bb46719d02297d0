"""Which product wins?"""

from palate.findings.finding import said
from palate.findings.overview.answer import WINNER, Answer
from palate.findings.subject import Subject
from palate.insights.grades import grade
from palate.insights.league.standings import league
from palate.insights.liking import liking


def winner(subject: Subject) -> Answer:
    ranked, estimate = (
        subject.once(league, subject.study, subject.aspect),
        liking(subject.study, subject.aspect),
    )
    probability = float(estimate.probability_best()[estimate.leader])
    return Answer(
        WINNER,
        ranked.finding,
        grade(probability),
        "overview",
        said(ranked.caution),
        probability,
        (estimate.leader,),
    )
