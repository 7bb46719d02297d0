"""The `.palate` file: a zip of JSON, CSV and NumPy arrays, described in docs/study-file.md."""

import io
import json
import tempfile
import zipfile
from dataclasses import replace
from os import PathLike
from pathlib import Path

from palate import __version__, limits
from palate.analysis import Analysis
from palate.errors import InputError
from palate.storage.encoding import Decoder, Encoder
from palate.storage.project import Project

__all__ = ["FORMAT_VERSION", "Project", "from_bytes", "load", "save", "to_bytes"]
FORMAT_VERSION = 1
MANIFEST = "palate.json"


def to_bytes(work: Project | Analysis) -> bytes:
    """Results for earlier data are left out; those for earlier settings are kept, and stay out of date."""
    project = (
        work if isinstance(work, Project) else Project(work.source, work.settings, work.aspect).holding(work)
    )
    kept = {
        aspect: analysis for aspect, analysis in project.analyses.items() if analysis.source is project.study
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        encoder = Encoder(archive)
        contents = encoder.encode(replace(project, analyses=kept), "")
        manifest = {
            "format": "palate",
            "format_version": FORMAT_VERSION,
            "written_by": __version__,
            "project": contents,
        }
        encoder.write(MANIFEST, json.dumps(manifest, indent=1).encode())
    return buffer.getvalue()


def from_bytes(data: bytes, name: str = "The file") -> Project:
    limits.check(len(data), limits.UNPACKED_BYTES, "bytes", name)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check(
                sum(member.file_size for member in archive.infolist()),
                limits.UNPACKED_BYTES,
                "bytes once unpacked",
                name,
            )
            limits.check(
                archive.getinfo(MANIFEST).file_size, limits.MANIFEST_BYTES, "bytes of settings", name
            )
            decoder = Decoder(archive)
            manifest = json.load(decoder.member(MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer release of Palate. Upgrade Palate to open it.")
            project: Project = decoder.decode(manifest["project"], Project)
        project.check()
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any library, in any way
        raise InputError(
            f"{name} is damaged, or is not a saved Palate study. Open another copy of it."
        ) from error
    return project


def save(work: Project | Analysis, path: str | PathLike[str]) -> None:
    """Write a `.palate` file. A failure leaves any earlier file of that name whole."""
    write_atomically(Path(path), to_bytes(work))


def load(path: str | PathLike[str]) -> Project:
    """Open a `.palate` file: data, settings and results, with nothing refitted."""
    path = Path(path)
    try:
        limits.check(path.stat().st_size, limits.UNPACKED_BYTES, "bytes", path.name)
        return from_bytes(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from error


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".palate-") as folder:
        draft = Path(folder) / "draft"
        draft.write_bytes(data)
        draft.replace(path)
