"""Where do people and products sit?"""

from functools import partial

from palate.charts import sketches
from palate.charts.preference_map import IDEALS, map_chart
from palate.findings.finding import Finding, said
from palate.findings.subject import Subject
from palate.insights.cautions import across_blocks
from palate.insights.tastes.preference_map import HOW_TO_READ, accuracy_sentence


def preference_map(subject: Subject) -> Finding:
    analysis = subject.analysis
    return Finding(
        "Preference map",
        accuracy_sentence(analysis),
        notes=said(HOW_TO_READ, across_blocks(analysis)),
        figure=partial(map_chart, analysis, layers=[IDEALS]),
        sketch=sketches.map_points(analysis),
        details={"Map": analysis.map.rename(columns={"kind": "Kind", "id": "Id"})},
    )
