"""Who groups with whom, by the likeness of their rankers?"""

from palate.insights import sources
from ui import findings
from ui.controls import grouping, way
from ui.state import guard

way.header("Cluster tree", sources.of_tree)
findings.tabs("tree", guard.subject(), {"Cluster tree": grouping.tree, "Overlaps": grouping.overlaps})
grouping.settings_form()
