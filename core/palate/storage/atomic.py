"""The one way in which Palate writes a file."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

DRAFT = ".palate-draft-"
"""How the name of an unfinished file starts."""
PRIVATE_FILE = 0o600
RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    """The file is as it was or wholly new, also after a power cut. It keeps who may read it, unless `private`."""
    with _draft(path, data, private) as draft:
        move(draft, path)


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write every file or, if one cannot be written, leave them all as they were."""
    with ExitStack() as cleaning:
        drafts = {path: cleaning.enter_context(_draft(path, data)) for path, data in files.items()}
        with ExitStack() as undoing:
            for path, draft in drafts.items():
                earlier = cleaning.enter_context(_draft(path, path.read_bytes())) if path.is_file() else None
                move(draft, path)
                undoing.callback(partial(move, earlier, path) if earlier else path.unlink)
            undoing.pop_all()


@contextmanager
def _draft(path: Path, data: bytes, private: bool = False) -> Iterator[Path]:
    """A file that is ready to take the place of `path`, and is deleted unless it does.

    It stands beside that file, so a new file gets the permissions of its own folder. One made in a temporary folder
    would stay private on Windows.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFT + secrets.token_hex(8))
    try:
        mode = PRIVATE_FILE if private else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if path.is_file() and not private:
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    except OSError as error:  # the user knows nothing of the draft, and a failed write names no file
        named = error.filename if error.filename and DRAFT not in str(error.filename) else str(path)
        raise OSError(error.errno, error.strerror, named) from error
    finally:
        if draft.exists():
            draft.unlink()


def move(source: Path, target: Path) -> None:
    """Rename a file, over any other. Windows refuses that while a reader has either open, so it is tried again.

    Raises:
        OSError: with `errno.EBUSY` if it is still refused after three seconds.
    """
    for pause in (0, *RETRY_SECONDS):
        time.sleep(pause)
        try:
            source.replace(target)
            return
        except PermissionError as error:
            refusal = error
    raise OSError(errno.EBUSY, "it is locked, or open in another program", str(target)) from refusal
