"""Saving one study to the library after every change, on a thread, so that nobody waits for it."""

import errno
import logging
import threading
from dataclasses import dataclass, field

from filelock import Timeout

from palate.errors import InputError
from palate.storage.library import Conflict, Library, Stamp, new_key
from palate.storage.project import Work

PAUSE_SECONDS = 0.25
"""Changes this close together are saved as one, and the page is drawn first."""
THREAD = "palate-autosave"
REMEDIES = {
    errno.ENOSPC: "the disk is full. Free some space",
    errno.EDQUOT: "the disk is full. Free some space",
    errno.EBUSY: "another program has the study's file open. Close that program",
    errno.EROFS: "the library's folder is read-only. Allow writing to it",
    errno.EACCES: "the library's folder is read-only. Allow writing to it",
    errno.EPERM: "the library's folder is read-only. Allow writing to it",
}


@dataclass(eq=False)
class Autosave:
    """The saving of one study.

    Attributes:
        problem: why the last save failed, if it did.
        rival: the key under which the work was saved instead, once another process had changed the study.
    """

    library: Library
    shelf: str
    key: str
    stamp: Stamp = ()
    problem: str | None = None
    rival: str | None = None
    _rival_stamp: Stamp = ()
    _waiting: Work | None = None
    _thread: threading.Thread | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _hurry: threading.Event = field(default_factory=threading.Event)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    @property
    def overtaken(self) -> bool:
        """Whether the library holds a later state of the study, from another process."""
        with self._lock:
            return not self.busy and self.library.stamp(self.shelf, self.key) not in (self.stamp, ())

    def request(self, work: Work) -> None:
        with self._lock:
            self._waiting = work
            if self._thread is None:
                self._hurry.clear()
                self._thread = threading.Thread(target=self._run, name=THREAD, daemon=False)
                self._thread.start()

    def finish(self) -> None:
        """Wait until all that was requested has been saved, or has failed."""
        self._hurry.set()
        if thread := self._thread:
            thread.join()

    def _run(self) -> None:
        while True:
            self._hurry.wait(PAUSE_SECONDS)
            with self._lock:
                work, self._waiting = self._waiting, None
                if work is None:
                    self._thread = None
                    return
            self.problem = self._attempt(work)

    def _attempt(self, work: Work) -> str | None:
        try:
            self._save(work)
        except Timeout:
            return "another Palate is holding this study. Close that one"
        except OSError as error:
            return REMEDIES.get(error.errno or 0, f"{error.strerror}. Check the library's folder")
        except InputError as error:
            return str(error).removesuffix(".")
        except Exception:
            logging.getLogger("palate").exception("A study could not be saved")
            return "Palate met a fault of its own. The server's log has the details"
        return None

    def _save(self, work: Work) -> None:
        try:
            self.stamp = self.library.save(self.shelf, self.key, work, self.stamp)
        except Conflict:
            key, copy = self.rival or new_key(), work.named(f"{work.name} (conflicting copy)")
            self._rival_stamp = self.library.save(self.shelf, key, copy, self._rival_stamp)
            self.rival = key


def finish_all() -> None:
    """Before the process ends."""
    for thread in threading.enumerate():
        if thread.name == THREAD:
            thread.join()
