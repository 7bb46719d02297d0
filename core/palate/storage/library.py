"""The studies that are kept on this machine, as docs/library.md describes them.

Each is a folder, `SHELF/KEY/`, with two copies of its study file, so that damage to one loses nothing.
"""

import hashlib
import json
import re
import secrets
import shutil
import zipfile
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from palate import limits
from palate.errors import InputError
from palate.storage import Work, work_from_bytes, work_to_bytes
from palate.storage.archive import MANIFEST
from palate.storage.atomic import DRAFT, write_atomically
from palate.storage.project import CURVES_ONLY

COPIES = ("study.palate", "spare.palate")
OWN_SHELF = "mine"
LOCK_SECONDS = 10
_KEY = re.compile("[0-9a-f]{32}")

Stamp = tuple[int, ...]
"""Tells one save of a study from another. It is empty where there has been none."""


class Conflict(Exception):
    """Another process has saved the study since this one read it."""


@dataclass(frozen=True)
class Entry:
    """A line of someone's list. `size` is its number of consumers and of products."""

    key: str
    name: str
    changed: datetime
    size: tuple[int, int] | None = None
    damaged: bool = False


@dataclass(frozen=True)
class Opened:
    """`from_spare`: the first copy was damaged."""

    work: Work
    shelf: str
    stamp: Stamp
    from_spare: bool


def new_key() -> str:
    """128 random bits, as whoever has a study's key can open it."""
    return secrets.token_hex(16)


def shelf_of(owner: str | None) -> str:
    """None is the one user of a machine that is not shared."""
    return OWN_SHELF if owner is None else hashlib.sha256(owner.encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class Library:
    folder: Path

    def entries(self, shelf: str) -> list[Entry]:
        """The latest first. Only manifests are read."""
        folders = [each for each in self.folder.glob(f"{shelf}/*/") if _KEY.fullmatch(each.name)]
        found = filter(None, (_entry(each, _any_stamp(each)) for each in folders))
        return sorted(found, key=lambda entry: entry.changed, reverse=True)

    def open(self, key: str) -> Opened | None:
        """None if there is no such study. Raises `InputError` if neither copy opens."""
        folder = next(self.folder.glob(f"*/{key}/"), None) if _KEY.fullmatch(key) else None
        if folder is None or not _any_stamp(folder):
            return None
        stamp = _stamp(folder)  # before the reading, so that a save in between shows as a later one
        faults: list[str] = []
        for name in COPIES:
            try:
                work = work_from_bytes((folder / name).read_bytes(), "This study")
                return Opened(work, folder.parent.name, stamp, from_spare=bool(faults))
            except InputError as error:
                faults.append(str(error))
            except OSError as error:
                faults.append(f"This study cannot be read: {error.strerror}.")
        raise InputError(f"{faults[0]} Its files are left as they are, in {folder}.")

    def stamp(self, shelf: str, key: str) -> Stamp:
        return _stamp(self.folder / shelf / key)

    def save(self, shelf: str, key: str, work: Work, since: Stamp = ()) -> Stamp:
        """`since` is the stamp of the save that `work` grew from. Raises `Conflict`, `OSError` or `InputError`."""
        folder, data = self.folder / shelf / key, work_to_bytes(work)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock", timeout=LOCK_SECONDS):
            if _stamp(folder) not in (since, ()):
                raise Conflict
            for draft in folder.glob(f"{DRAFT}*"):  # of a save that was killed
                draft.unlink()
            # The first copy comes last, so that a save which fails half way leaves the study as it was.
            for name in reversed(COPIES):
                write_atomically(folder / name, data)
            return _stamp(folder)

    def delete(self, shelf: str, key: str) -> None:
        folder = self.folder / shelf / key
        if _KEY.fullmatch(key) and folder.is_dir():
            with FileLock(folder / "lock", timeout=LOCK_SECONDS):
                for path in [*(folder / name for name in COPIES), *folder.glob(f"{DRAFT}*")]:
                    path.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)


def _stamp(folder: Path, name: str = COPIES[0]) -> Stamp:
    try:
        about = (folder / name).stat()
    except OSError:
        return ()
    return about.st_mtime_ns, about.st_size, about.st_ino


def _any_stamp(folder: Path) -> Stamp:
    return _stamp(folder) or _stamp(folder, COPIES[1])


@lru_cache(maxsize=4096)
def _entry(folder: Path, stamp: Stamp) -> Entry | None:
    if not stamp:
        return None
    changed = datetime.fromtimestamp(stamp[0] / 1e9)
    for name in COPIES:
        try:
            with zipfile.ZipFile(folder / name) as archive, archive.open(MANIFEST) as manifest:
                project = json.loads(manifest.read(limits.MANIFEST_BYTES))["project"]
            if project is None:
                return Entry(folder.name, CURVES_ONLY, changed)
            study = project["study"]
            size = int(study["consumers"]["rows"]), int(study["products"]["rows"])
            return Entry(folder.name, str(study["name"]), changed, size)
        except Exception:  # a damaged archive can fail in any library, in any way
            continue
    return Entry(folder.name, "A damaged study", changed, damaged=True)
