"""A project of version 2 as version 3 holds it. A field that is new takes its default, and needs no step."""

from typing import Any

from palate.storage.archive import Members


def upgrade_project(project: dict[str, Any], members: Members) -> None:
    project["study"]["stated_factors"] = project.get("choices", {}).pop("designed", None)
    if project.get("choices", {}).get("size") == 2:  # the default of the time, which Palate now picks
        del project["choices"]["size"]
