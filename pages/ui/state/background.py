"""Long work on a thread of its own, which outlives the page that started it."""

import logging
import threading
from collections.abc import Callable

from palate import limits
from palate.errors import InputError
from palate.progress import Cancelled, Progress

WORKERS = threading.BoundedSemaphore(limits.CONCURRENT_FITS)
BUSY = (
    f"This server is already running {limits.CONCURRENT_FITS} fits, which is its limit. Try again in a "
    "moment."
)
FAULT = (
    "Palate met a fault of its own and stopped this work. Your data is unchanged; the server's log has the "
    "details."
)


class Job:
    """`work` takes a progress callback and stores its own result. It must not call Streamlit."""

    def __init__(self, work: Callable[[Progress], None]) -> None:
        self.done, self.doing = 0.0, "Starting"
        self.error: str | None = None
        self.cancelled = False
        self.finished = threading.Event()
        if WORKERS.acquire(blocking=False):
            threading.Thread(target=self._run, args=(work,), daemon=True).start()
        else:
            self.error = BUSY
            self.finished.set()

    @property
    def running(self) -> bool:
        return not (self.finished.is_set() or self.cancelled)

    def cancel(self) -> None:
        """The work stops at its next report of progress."""
        self.cancelled = not self.finished.is_set()

    def _report(self, done: float, doing: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.done, self.doing = min(max(done, 0.0), 1.0), doing

    def _run(self, work: Callable[[Progress], None]) -> None:
        try:
            work(self._report)
        except Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger("palate").exception("Background work failed")
            self.error = FAULT
        finally:
            WORKERS.release()
            self.finished.set()
