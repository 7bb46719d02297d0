"""Where the library is and who shares it. `palate app` hands this to the dashboard in its environment."""

import hashlib
import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

LOCAL_HOSTS = ("localhost", "127.0.0.1")
BROWSER_COOKIE = "palate_browser"
SECRET_VARIABLE = "PALATE_SECRET"
OPEN_BROWSER_VARIABLE = "PALATE_OPEN_BROWSER"
NO_LIBRARY = "none"
"""A word, as Windows drops a variable that is empty."""


@dataclass(frozen=True)
class Hosting:
    """How one server keeps studies.

    Attributes:
        library: its folder; None keeps everything in memory.
        shared: the server has no owner, and so no secret link. Everyone has a list of their own.
        user_header: in which the proxy names who has signed in. Without one, a browser is a user.
        secret: of the owner's link. The server sets it as it starts.
    """

    library: Path | None
    shared: bool = False
    user_header: str | None = None
    secret: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls) -> "Hosting":
        folder = os.environ.get("PALATE_LIBRARY") or user_data_path("Palate", appauthor=False) / "library"
        header = os.environ.get("PALATE_USER_HEADER") or None
        shared = bool(header or os.environ.get("PALATE_SHARED"))
        library = None if folder == NO_LIBRARY else Path(folder).expanduser()
        return cls(library, shared, header, os.environ.get(SECRET_VARIABLE))

    @property
    def owner_cookie(self) -> str:
        """The name of the cookie that keeps the secret. Each library has its own, as all ports share cookies."""
        return f"palate_owner_{hashlib.sha256(os.fsencode(self.library or NO_LIBRARY)).hexdigest()[:8]}"

    def admits(self, secret: str | None) -> bool:
        """Whether this is the owner's secret."""
        if self.shared or not (secret and self.secret):
            return False
        return secrets.compare_digest(secret.encode(errors="replace"), self.secret.encode())

    def environment(self) -> dict[str, str]:
        return {
            "PALATE_LIBRARY": str(self.library.resolve()) if self.library else NO_LIBRARY,
            "PALATE_SHARED": "yes" if self.shared else "",
            "PALATE_USER_HEADER": self.user_header or "",
        }
