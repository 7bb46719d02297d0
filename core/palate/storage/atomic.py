"""The one way in which Palate writes a file."""

import os
import secrets
import shutil
from pathlib import Path

DRAFT = ".palate-draft-"
"""How the name of an unfinished file starts."""


def write_atomically(path: Path, data: bytes) -> None:
    """The file is as it was or wholly new, also after a power cut. It keeps who may read it.

    The draft stands beside the file, so a new file gets the permissions of its own folder. One made in a
    temporary folder would stay private on Windows.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFT + secrets.token_hex(8))
    try:
        with draft.open("xb") as file:
            if path.is_file():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # the user knows nothing of the draft, and a failed write names no file
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()
