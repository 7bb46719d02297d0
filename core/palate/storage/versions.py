"""The format's history. A study saved by any release must open whole in every later one.

Adding, renaming or removing a field of a stored class, or changing what one means, makes a new
version: append a step to `UPGRADES` and run tests/storage/make_fixture.py. The tests fail until both are done.
"""

from collections.abc import Callable
from typing import Any

from palate.errors import InputError
from palate.storage.archive import Members
from palate.storage.version1 import upgrade_analyses
from palate.storage.version2 import upgrade_project

Upgrade = Callable[[dict[str, Any], Members], None]
"""Rewrites the manifest's `project`, and the members if need be, from one version to the next."""

UPGRADES: list[Upgrade] = [upgrade_analyses, upgrade_project]
"""The first takes version 1 to version 2, and so on."""


def current_version() -> int:
    return len(UPGRADES) + 1


def upgraded(manifest: dict[str, Any], members: Members, source: str) -> dict[str, Any]:
    """The manifest's `project` as this release would have written it."""
    version = manifest["format_version"]
    if manifest["format"] != "palate" or type(version) is not int or version < 1:
        raise ValueError("this is not Palate's manifest")
    if version > current_version():
        raise InputError(f"{source} was saved by a newer release of Palate. Upgrade Palate to open it.")
    project: dict[str, Any] = manifest["project"]
    for upgrade in UPGRADES[version - 1 :] if project is not None else ():
        upgrade(project, members)
    return project
