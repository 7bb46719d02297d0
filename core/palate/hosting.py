"""Where the library is and who shares it. `palate app` hands this to the dashboard in its environment."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

LOCAL_HOSTS = ("localhost", "127.0.0.1")
BROWSER_COOKIE = "palate_browser"
NO_LIBRARY = "none"
"""A word, as Windows drops a variable that is empty."""


@dataclass(frozen=True)
class Hosting:
    """How one server keeps studies.

    Attributes:
        library: its folder; None keeps everything in memory.
        shared: several people use the server, and each has a list of their own.
        user_header: in which the proxy names who has signed in. Without one, a browser is a user.
    """

    library: Path | None
    shared: bool = False
    user_header: str | None = None

    @classmethod
    def from_environment(cls) -> "Hosting":
        folder = os.environ.get("PALATE_LIBRARY") or user_data_path("Palate", appauthor=False) / "library"
        header = os.environ.get("PALATE_USER_HEADER") or None
        shared = bool(header or os.environ.get("PALATE_SHARED"))
        return cls(None if folder == NO_LIBRARY else Path(folder).expanduser(), shared, header)

    def environment(self) -> dict[str, str]:
        return {
            "PALATE_LIBRARY": str(self.library.resolve()) if self.library else NO_LIBRARY,
            "PALATE_SHARED": "yes" if self.shared else "",
            "PALATE_USER_HEADER": self.user_header or "",
        }
