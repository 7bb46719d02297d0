"""Which products win?"""

from functools import partial

from palate.charts import sketches
from palate.charts.league import league_chart
from palate.findings.finding import Finding, said
from palate.findings.subject import Subject
from palate.insights.league.standings import league


def league_table(subject: Subject) -> Finding:
    ranked = subject.once(league, subject.study, subject.aspect)
    return Finding(
        "League table",
        ranked.finding,
        cautions=said(ranked.caution),
        notes=ranked.notes[:2],
        figure=partial(league_chart, ranked),
        sketch=sketches.league_bars(ranked),
        tables={"League table": ranked.table},
    )


def raw_means(subject: Subject) -> Finding:
    ranked = subject.once(league, subject.study, subject.aspect)
    sentence = "These are the plain figures that other sensory software reports."
    return Finding(
        "Raw means", sentence, notes=[*ranked.raw_notes, *ranked.notes[2:]], tables={"Raw means": ranked.raw}
    )
