"""What should be made?"""

from functools import partial

from palate.charts import sketches
from palate.charts.launch import reach_chart
from palate.findings.finding import Finding
from palate.findings.subject import Subject
from palate.insights.launch.favourites import best_range


def range_of_products(subject: Subject) -> Finding:
    chosen = subject.choices
    advice = subject.once(best_range, subject.analysis, chosen.size, chosen.include, chosen.exclude)
    return Finding(
        "What to launch",
        advice.finding,
        cautions=advice.notes,
        notes=[advice.definition],
        figure=partial(reach_chart, advice),
        sketch=sketches.reach_bars(advice),
        tables={"Range": advice.steps, "Reach by group": advice.groups},
        details={"Chance of being reached": advice.missed},
    )
