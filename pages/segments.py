"""How do tastes differ, and are the groups real?"""

from palate.insights import sources
from palate.insights.tastes.report import headline
from ui import findings, show
from ui.controls import grouping, newcomers, way
from ui.state import guard

way.header("Segments", sources.of_groups)
subject = guard.subject()
analysis = subject.analysis
show.finding(headline(analysis))
grouping.controls(analysis)
if analysis.n_segments > 1:
    grouping.sizes_at_a_glance(analysis)
first = (
    "Groups"
    if analysis.n_segments > 1
    else "How tastes differ"
    if analysis.accuracy.taste_axes
    else "Evidence"
)
own = {
    "Solutions": newcomers.solutions,
    "Short test": newcomers.short_test,
    "New people": newcomers.new_people,
}
findings.tabs("segments", subject, own, first)
show.link("tree", "See the cluster tree")
grouping.settings_form()
