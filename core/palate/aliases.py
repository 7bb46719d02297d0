"""Import paths that a release offered, and where their contents are now. Palate itself uses none of them."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MOVED = {
    "charts.accuracy": "charts.prediction_error",
    "insights.adjusted": "insights.league.adjusted_means",
    "insights.blocks": "study.blocks stats.two_way",
    "insights.clustered": "stats.cluster_robust",
    "insights.clusters": "insights.tastes.tree_clusters",
    "insights.comparison": "insights.comparison.cross_validation",
    "insights.deciles": "insights.drivers.deciles",
    "insights.demographics": "insights.tastes.demographics",
    "insights.drivers": "insights.drivers.descriptors insights.drivers.descriptor_families insights.drivers.graded "
    "insights.drivers.driver_search",
    "insights.experts": "insights.panel.experts",
    "insights.headline": "insights.tastes.verdict insights.comparison.prediction_error",
    "insights.launch": "insights.launch.favourites",
    "insights.league": "insights.league.standings",
    "insights.panel_check": "insights.panel.overall",
    "insights.penalties": "insights.drivers.penalties",
    "insights.people": "insights.tastes.people",
    "insights.plausible": "insights.launch.posterior_markets",
    "insights.portraits": "insights.tastes.portraits",
    "insights.preference_map": "insights.tastes.preference_map",
    "insights.range_search": "insights.launch.range_search",
    "insights.raters": "insights.panel.raters",
    "insights.raw_means": "insights.league.plain_means",
    "insights.response": "insights.drivers.regression",
    "insights.scale": "insights.league.rating_scale",
    "insights.sensory_map": "insights.panel.sensory_map",
    "insights.serving_order": "insights.panel.serving_order",
    "insights.significance": "stats.significance",
    "insights.thresholds": "insights.drivers.liking_bands",
    "insights.traits": "insights.panel.traits",
    "insights.two_way": "stats.two_way",
    "insights.typed_cuts": "insights.drivers.typed_cuts",
    "insights.what_if": "insights.launch.what_if",
    "intervals.accuracy": "intervals.hit_rates",
    "reading.curves": "reading.curves.files",
    "reading.grid": "reading.files.grid",
    "reading.interpreter": "reading.study.interpreter",
    "reports.contents": "reports.assembly findings.drivers",
    "reports.deck": "reports.deck_template reports.deck_text",
    "reports.sketches": "charts.sketches charts.labels SIDES:LABEL_SIDES",
}
"""A released module, and the modules that hold its names. `new:old` after them renames one."""


def released_names(module: str) -> Callable[[str], Any]:
    """`__getattr__` for a released module, or for the package that took its place."""
    return partial(_look_up, module)


def _look_up(module: str, name: str) -> Any:
    entries = MOVED[module.removeprefix("palate.")].split()
    renamed = {old: new for new, _, old in (entry.partition(":") for entry in entries) if old}
    # Asking a package for a submodule comes here first, and must not import that submodule's importers.
    if name == "__all__" or not (name.startswith("_") or _is_submodule(module, name)):
        homes = [vars(import_module(f"palate.{entry}")) for entry in entries if ":" not in entry]
        if name == "__all__":
            return [each for home in (*homes, renamed) for each in home if not each.startswith("_")]
        for home in homes:
            if renamed.get(name, name) in home:
                return home[renamed.get(name, name)]
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _is_submodule(module: str, name: str) -> bool:
    return PathFinder.find_spec(name, getattr(sys.modules[module], "__path__", [])) is not None


class ReleasedModules:
    """Finds and loads the modules of `MOVED` that no longer have a file."""

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        moved = name.startswith("palate.") and name.removeprefix("palate.") in MOVED
        return ModuleSpec(name, self) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = released_names(module.__name__)
