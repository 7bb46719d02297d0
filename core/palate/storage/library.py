"""The studies that are kept on this machine, as docs/library.md describes them.

Each is a folder, `SHELF/KEY/`, with two copies of its study file, so that damage to one loses nothing.
A deleted one waits in `SHELF/deleted/KEY/`. Only the user who runs Palate can read any of them.
"""

import hashlib
import json
import re
import secrets
import shutil
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from palate import limits
from palate.errors import InputError
from palate.storage import Work, work_from_bytes, work_to_bytes
from palate.storage.archive import MANIFEST
from palate.storage.atomic import DRAFT, PRIVATE_FILE, move, write_atomically
from palate.storage.project import name_without_study

COPIES = ("study.palate", "spare.palate")
OWN_SHELF = "mine"
DELETED, TASTINGS = "deleted", "tastings"
DELETED_DAYS = 30
SECRET = "secret"
LOCK_SECONDS = 10
PRIVATE_FOLDER = 0o700
_KEY = re.compile("[0-9a-f]{32}")

Stamp = tuple[int, ...]
"""Tells one save of a study from another. It is empty where there has been none."""


class Conflict(Exception):
    """Another process has saved the study since this one read it."""


@dataclass(frozen=True)
class Entry:
    """A line of someone's list. `size` is its number of consumers and of products."""

    shelf: str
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
    """128 random bits, as whoever has a study's key may be able to read it."""
    return secrets.token_hex(16)


def shelf_of(visitor: str) -> str:
    """The shelf of any visitor but the owner, whose shelf is `OWN_SHELF`."""
    return hashlib.sha256(visitor.encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class Library:
    folder: Path

    def entries(self, shelf: str) -> list[Entry]:
        """List a shelf's studies, the latest first. Only their manifests are read."""
        found = filter(None, (_entry(shelf, each, _any_stamp(each)) for each in self._folders(shelf)))
        return sorted(found, key=lambda entry: entry.changed, reverse=True)

    def deleted(self, shelf: str) -> list[Entry]:
        """List the deleted studies that can be restored. Their `changed` is when they were deleted."""
        self._erase_expired(shelf)
        return [
            replace(entry, changed=_modified(folder))
            for folder in self._folders(f"{shelf}/{DELETED}")
            if (entry := _entry(shelf, folder, _any_stamp(folder))) and not self.stamp(shelf, entry.key)
        ]

    def shelf_holding(self, key: str) -> str | None:
        folders = self.folder.glob(f"*/{key}/") if _KEY.fullmatch(key) else ()
        return next((folder.parent.name for folder in folders if _any_stamp(folder)), None)

    def open(self, key: str) -> Opened | None:
        """Open a study; None if there is no such study. Raises `InputError` if neither copy opens."""
        if (shelf := self.shelf_holding(key)) is None:
            return None
        folder = self.folder / shelf / key
        stamp = _stamp(folder)  # before the reading, so that a save in between shows as a later one
        faults: list[str] = []
        for name in COPIES:
            try:
                work = work_from_bytes((folder / name).read_bytes(), "This study")
                return Opened(work, shelf, stamp, from_spare=bool(faults))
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
        self._make(folder)
        with _lock(folder):
            if _stamp(folder) not in (since, ()):
                raise Conflict
            for draft in folder.glob(f"{DRAFT}*"):  # of a save that was killed
                draft.unlink()
            # The first copy comes last, so that a save which fails half way leaves the study as it was.
            for name in reversed(COPIES):
                write_atomically(folder / name, data, private=True)
            return _stamp(folder)

    def write(self, shelf: str, name: str, data: bytes) -> None:
        """Keep a small file on a shelf, beside its studies. Raises `OSError`."""
        self._make(self.folder / shelf)
        write_atomically(self.folder / shelf / name, data, private=True)

    def delete(self, shelf: str, key: str) -> None:
        """Delete a study, which can then be restored for `DELETED_DAYS`."""
        if _KEY.fullmatch(key):
            self._move(self.folder / shelf / key, self.folder / shelf / DELETED / key)

    def restore(self, shelf: str, key: str) -> None:
        """A study that another Palate has saved again since is left as that one saved it."""
        if _KEY.fullmatch(key) and not self.stamp(shelf, key):
            self._move(self.folder / shelf / DELETED / key, self.folder / shelf / key)

    def erase(self, shelf: str, key: str) -> None:
        """A deleted study, for good."""
        if _KEY.fullmatch(key) and (folder := self.folder / shelf / DELETED / key).is_dir():
            shutil.rmtree(folder)

    def tastings(self, shelf: str) -> list[Path]:
        """The folders of a shelf's tastings, the latest first."""
        return sorted(self.folder.glob(f"{shelf}/{TASTINGS}/*/"), reverse=True)

    def new_tasting(self, shelf: str) -> Path:
        """An empty folder, named after the time. Raises `OSError`."""
        self._make(
            folder := self.folder / shelf / TASTINGS / f"{datetime.now():%Y-%m-%d_%H%M%S}_{new_key()[:8]}"
        )
        return folder

    def secret(self) -> str:
        """The secret of the owner's link, made once so that her browser stays known. Raises `OSError`."""
        path = self.folder / SECRET
        if not (path.is_file() and _KEY.fullmatch(path.read_text(errors="replace"))):
            self._make(self.folder)
            write_atomically(path, new_key().encode(), private=True)
        return path.read_text()

    def tidy(self) -> None:
        """Close to other users what an earlier release left open, and erase what was deleted too long ago.

        The library's own folder is closed too, unless it holds other things as well.
        """
        found = list(self.folder.glob("*"))
        ours = [each for each in found if each.name in (OWN_SHELF, SECRET) or _KEY.fullmatch(each.name)]
        for each in ours:
            self._erase_expired(each.name)
        inside = [path for each in ours for path in each.rglob("*")]
        for path in [*([self.folder] if ours == found else []), *ours, *inside]:
            with suppress(OSError):  # on a read-only disk, studies can still be read
                path.chmod(path.stat().st_mode & (PRIVATE_FOLDER if path.is_dir() else PRIVATE_FILE))

    def _folders(self, shelf: str) -> list[Path]:
        return [each for each in self.folder.glob(f"{shelf}/*/") if _KEY.fullmatch(each.name)]

    def _erase_expired(self, shelf: str) -> None:
        for folder in self._folders(f"{shelf}/{DELETED}"):
            if datetime.now() - _modified(folder) > timedelta(DELETED_DAYS):
                shutil.rmtree(folder, ignore_errors=True)

    def _make(self, folder: Path) -> None:
        self.folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        within = folder.relative_to(self.folder)
        for each in [*reversed(within.parents), within]:
            (self.folder / each).mkdir(PRIVATE_FOLDER, exist_ok=True)

    def _move(self, source: Path, target: Path) -> None:
        """File by file, as Windows does not rename a folder whose lock is held."""
        if not source.is_dir():
            return
        self._make(target)
        with _lock(source):
            for name in reversed(COPIES):
                if (source / name).exists():
                    move(source / name, target / name)
        shutil.rmtree(source, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "lock", timeout=LOCK_SECONDS, mode=PRIVATE_FILE)


def _modified(folder: Path) -> datetime:
    stamp = _stamp(folder.parent, folder.name)
    return datetime.fromtimestamp(stamp[0] / 1e9) if stamp else datetime.now()


def _stamp(folder: Path, name: str = COPIES[0]) -> Stamp:
    try:
        about = (folder / name).stat()
    except OSError:
        return ()
    return about.st_mtime_ns, about.st_size, about.st_ino


def _any_stamp(folder: Path) -> Stamp:
    return _stamp(folder) or _stamp(folder, COPIES[1])


@lru_cache(maxsize=4096)
def _entry(shelf: str, folder: Path, stamp: Stamp) -> Entry | None:
    if not stamp:
        return None
    changed = datetime.fromtimestamp(stamp[0] / 1e9)
    for name in COPIES:
        try:
            with zipfile.ZipFile(folder / name) as archive, archive.open(MANIFEST) as manifest:
                held = json.loads(manifest.read(limits.MANIFEST_BYTES))
            if (project := held["project"]) is None:
                return Entry(
                    shelf,
                    folder.name,
                    name_without_study(
                        held.get("curves"),
                        held.get("plan"),
                        held.get("differences") or held.get("difference"),
                    ),
                    changed,
                )
            study = project["study"]
            size = int(study["consumers"]["rows"]), int(study["products"]["rows"])
            return Entry(shelf, folder.name, str(study["name"]), changed, size)
        except Exception:  # a damaged archive can fail in any library, in any way
            continue
    return Entry(shelf, folder.name, "A damaged study", changed, damaged=True)
