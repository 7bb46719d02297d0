"""Where does each level of a factor stand in each group's order?"""

from palate.insights import sources
from ui import findings
from ui.controls import profiles, way
from ui.state import guard

way.header("Deciles", sources.of_deciles)
findings.attempt(profiles.deciles, guard.subject())
