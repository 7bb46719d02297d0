"""The `.palate` file: a zip of JSON, CSV and NumPy arrays, described in docs/study-file.md."""

import json
import os
from dataclasses import fields, replace
from pathlib import Path

from palate import __version__, limits
from palate.analysis import Analysis
from palate.errors import InputError
from palate.insights.difference.statistics import DifferenceTest
from palate.insights.groups.names import NamedGroups
from palate.intervals.kept import KeptCurves
from palate.reading.table.anonymous import plain_codes
from palate.storage.archive import MANIFEST, check_limits, pack, unpack
from palate.storage.atomic import write_atomically
from palate.storage.checks import check
from palate.storage.encoding import Decoder, Encoder
from palate.storage.project import KeptPlan, Project, Work
from palate.storage.versions import current_version, upgraded

__all__ = [
    "FORMAT_VERSION",
    "Project",
    "Work",
    "from_bytes",
    "load",
    "load_work",
    "save",
    "to_bytes",
    "work_from_bytes",
    "work_to_bytes",
    "write_atomically",
]
FORMAT_VERSION = current_version()


def to_bytes(work: Project | Analysis) -> bytes:
    """Results for earlier data are left out; those for earlier settings are kept, and stay out of date."""
    project = (
        work if isinstance(work, Project) else Project(work.source, work.settings, work.aspect).holding(work)
    )
    return work_to_bytes(Work(project))


def work_to_bytes(work: Work) -> bytes:
    encoder = Encoder()
    manifest = {
        "format": "palate",
        "format_version": current_version(),
        "written_by": __version__,
        "project": work.project and encoder.encode(_without_earlier_data(work.project), Project),
        "curves": work.curves and encoder.encode(work.curves, KeptCurves, ("curves",)),
        "plan": work.plan and encoder.encode(work.plan, KeptPlan, ("plan",)),
        "differences": encoder.encode(work.differences, tuple[DifferenceTest, ...]),
    }
    members = {MANIFEST: json.dumps(manifest, indent=1).encode()} | encoder.members
    # A refusal now is better than a file that turns out not to open.
    check_limits(members, "The study with its results")
    return pack(members)


def _without_earlier_data(project: Project) -> Project:
    kept = {aspect: each for aspect, each in project.analyses.items() if each.source is project.study}
    named = {aspect: NamedGroups.of(each) for aspect, each in project.analyses.items() if aspect not in kept}
    groups = {
        aspect: _without_names(each, project) for aspect, each in (project.earlier_groups | named).items()
    }
    return replace(project, analyses=kept, earlier_groups=groups)


def _without_names(groups: NamedGroups, project: Project) -> NamedGroups:
    """Members who were known by a name that has since given way to a code are left out."""
    ids = groups.members.index
    return replace(
        groups, members=groups.members[ids.isin([*project.study.consumers.index, *plain_codes(ids)])]
    )


def from_bytes(data: bytes, name: str = "The file") -> Project:
    return _project(work_from_bytes(data, name), name)


def _project(work: Work, name: str) -> Project:
    if (project := work.project) is None:
        raise InputError(
            f"{name} holds curves, a plan or a difference test, and no ratings. Open it on the dashboard's Data page."
        )
    return project


def work_from_bytes(data: bytes, name: str = "The file") -> Work:
    damaged = InputError(f"{name} is damaged, or is not a saved Palate study. Open another copy of it.")
    try:
        members = unpack(data, name)
        manifest = upgraded(json.loads(members[MANIFEST]), members, name)
        contents = {part.name: manifest.get(part.name) for part in fields(Work)}
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any library, in any way
        raise damaged from error
    try:
        work: Work = Decoder(members).decode(contents, Work)
        if work.project:
            check(work.project)
        if work.plan:
            work.plan.check()
    except Exception as error:  # an InputError from here would blame a setting that the user never chose
        raise damaged from error
    if work == Work():
        raise damaged
    return work


def save(work: Project | Analysis, path: str | os.PathLike[str]) -> None:
    """Write a `.palate` file. A failure leaves any earlier file of that name whole.

    Args:
        work: a project, or one analysis with its study.
        path: the file to write.
    """
    write_atomically(Path(path), to_bytes(work))


def load(path: str | os.PathLike[str]) -> Project:
    """Open a `.palate` file of this or any earlier release, with nothing refitted.

    Args:
        path: the file to read.

    Returns:
        Its data, settings and results; `analysis()` gives those of one aspect.
    """
    return _project(load_work(path), Path(path).name)


def load_work(path: str | os.PathLike[str]) -> Work:
    """All that a `.palate` file holds."""
    path = Path(path)
    try:
        limits.check(path.stat().st_size, limits.UNPACKED_BYTES, "bytes", path.name)
        return work_from_bytes(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from error
