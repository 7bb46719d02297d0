"""The built-in demos. All are simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from palate.study import simulator
from palate.study.recipe_demo import recipe_study
from palate.study.study import Study
from palate.study.yoghurt_demo import yoghurt_profile, yoghurt_study


@dataclass(frozen=True)
class Demo:
    """A study to try Palate on."""

    title: str
    about: str
    make: Callable[[], Study]


def _beef(verdict: str) -> Study:
    return simulator.simulate(**simulator.DEMOS[verdict]).study


DEMOS = {
    "yoghurt": Demo(
        "Ten yoghurts",
        "A simulated everyday panel: 120 people, three liking questions, JAR, CATA and experts.",
        yoghurt_study,
    ),
    "recipe": Demo(
        "A mango drink", "A simulated recipe study: 27 blends of sugar, acid and purée.", recipe_study
    ),
    "beef_segments": Demo(
        "Beef: two segments",
        "The papers' design, simulated: two groups want different things.",
        partial(_beef, "segments"),
    ),
    "beef_continuum": Demo(
        "Beef: a continuum", "Simulated tastes that differ by degrees.", partial(_beef, "continuum")
    ),
    "beef_one_market": Demo(
        "Beef: one market", "Simulated people who all want much the same.", partial(_beef, "one_market")
    ),
}
PROFILE = Demo("A trained panel alone", "A simulated profile of the ten yoghurts.", yoghurt_profile)
