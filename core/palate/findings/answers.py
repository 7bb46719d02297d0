"""Which just-about-right answers and ticked terms go with liking?"""

from functools import partial

from palate.charts import sketches
from palate.charts.penalties import answers_chart
from palate.findings.finding import Finding, needs
from palate.findings.subject import Subject
from palate.insights.drivers.penalties import Effects, lifts, penalties


def just_about_right(subject: Subject) -> Finding:
    return _answers("Just about right", penalties(subject.study, subject.aspect, subject.analysis.membership))


def ticked_terms(subject: Subject) -> Finding:
    return _answers("Ticked terms", lifts(subject.study, subject.aspect, subject.analysis.membership))


def _answers(topic: str, effects: Effects) -> Finding:
    needs(effects.table[effects.measure].notna().any(), effects.finding)
    return Finding(
        topic,
        effects.finding,
        notes=[effects.note],
        figure=partial(answers_chart, effects),
        sketch=sketches.answer_bars(effects),
        tables={topic: effects.table},
    )
