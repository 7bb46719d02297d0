"""Which product wins? With a control: which of ours beats it?"""

from palate.findings.finding import non_empty
from palate.findings.overview.answer import BEATS, WINNER, Answer
from palate.findings.subject import Subject
from palate.insights.league.control import against_control
from palate.insights.league.small_tests import SmallTest, outcome
from palate.insights.league.standings import league
from palate.insights.liking import liking


def winner(subject: Subject) -> Answer:
    """Name the best liked product, or ours that beat the control. It needs no fit, and answers small tests too."""
    study, aspect = subject.study, subject.aspect
    table, small = league(study, aspect), subject.once(outcome, study, aspect)
    question, products, cautions = WINNER, tuple(liking(study, aspect).leaders), non_empty(table.caution)
    challenge = (
        None
        if small and small.kind is not SmallTest.MONADIC
        else against_control(study, aspect, subject.choices.margin)
    )
    if small and not challenge:
        sentence, probability, points = small.finding, small.probability, list(small.points)
        products = tuple(small.table.index[:1])
    elif challenge:
        question, products = BEATS, challenge.products
        sentence, probability = challenge.finding, challenge.probability
        rival_leads = (
            table.table.index[0] in study.roles.competitors and table.table.index[0] != study.roles.control
        )
        points = [*challenge.points, *non_empty(table.finding if rival_leads else None), *cautions]
    else:
        sentence, probability, points = table.finding, table.probability, [*table.points, *cautions]
    return Answer(question, sentence, "overview", points, probability, products)
