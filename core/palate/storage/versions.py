"""The format's history. A study saved by any release must open whole in every later one.

Adding, renaming or removing a field of a stored class, or changing what one means, makes a new
version, whose step may leave a new field to its default: append a step to `UPGRADES` and run
tests/storage/make_fixture.py. The tests fail until both are done.
"""

from collections.abc import Callable
from typing import Any

from palate.errors import InputError
from palate.storage.archive import Members
from palate.storage.version1 import upgrade_analyses
from palate.storage.version2 import upgrade_project
from palate.storage.version3 import upgrade_work

Upgrade = Callable[[dict[str, Any], Members], None]
"""Rewrites the manifest, and the members if need be, from one version to the next."""


def _of_project(upgrade: Upgrade) -> Upgrade:
    return lambda work, members: upgrade(work["project"], members) if work["project"] else None


UPGRADES: list[Upgrade] = [_of_project(upgrade_analyses), _of_project(upgrade_project), upgrade_work]
"""The first takes version 1 to version 2, and so on."""


def current_version() -> int:
    return len(UPGRADES) + 1


def upgraded(manifest: dict[str, Any], members: Members, source: str) -> dict[str, Any]:
    """The manifest as this release would have written it."""
    version = manifest["format_version"]
    if manifest["format"] != "palate" or type(version) is not int or version < 1:
        raise ValueError("this is not Palate's manifest")
    if version > current_version():
        raise InputError(f"{source} was saved by a newer release of Palate. Upgrade Palate to open it.")
    for upgrade in UPGRADES[version - 1 :]:
        upgrade(manifest, members)
    return manifest
