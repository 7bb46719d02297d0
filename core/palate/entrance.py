"""How a browser comes to be known: the link that the server prints, and the cookies that it sets."""

import os
import secrets
import threading
import webbrowser
from contextlib import suppress
from pathlib import PurePosixPath

from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from palate.hosting import BROWSER_COOKIE, SECRET_VARIABLE, Hosting
from palate.storage.library import Library, new_key

PARAMETER = "token"
COOKIE_SECONDS = 400 * 24 * 3600  # as long as browsers allow


class Entrance:
    """The owner's link holds a secret, as Jupyter's does. Her browser keeps it in a cookie.

    The browser that the server opens gets a ticket in its place, which works once: other users of the machine can
    read a program's arguments.
    """

    def __init__(self) -> None:
        self._ticket: str | None = new_key()

    def open(self, address: str, browser: bool) -> None:
        """Once the server listens: close the library to other users, print the link, and open it if asked."""
        hosting = Hosting.from_environment()
        library = Library(hosting.library) if hosting.library else None
        if library:
            library.tidy()
        link = opened = address
        if not hosting.shared:
            secret = new_key()  # for this run, where no library can keep one
            with suppress(OSError):
                secret = library.secret() if library else secret
            os.environ[SECRET_VARIABLE] = secret
            link, opened = f"{link}?{PARAMETER}={secret}", f"{link}?{PARAMETER}={self._ticket}"
        advice = "" if hosting.shared else " This link shows all your studies, so keep it to yourself."
        print(f"\nPalate is running.{advice}\n\n  URL: {link}\n", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(opened,), daemon=True).start()

    async def admit(self, request: Request, respond: RequestResponseEndpoint) -> Response:
        """Set or renew the cookies with each page. The secret leaves the address, which people pass on."""
        hosting = Hosting.from_environment()
        if offered := request.query_params.get(PARAMETER):
            response: Response = RedirectResponse(request.url.remove_query_params(PARAMETER), 303)
            if self._ticket and secrets.compare_digest(offered.encode(), self._ticket.encode()):
                offered, self._ticket = hosting.secret, None
        elif not _is_page(request, response := await respond(request)):
            return response
        cookies = {BROWSER_COOKIE: request.cookies.get(BROWSER_COOKIE) or new_key()}
        if hosting.secret and any(map(hosting.admits, (offered, request.cookies.get(hosting.owner_cookie)))):
            cookies[hosting.owner_cookie] = hosting.secret
        for name, value in cookies.items():
            response.set_cookie(
                name, value, COOKIE_SECONDS, secure=request.url.scheme == "https", httponly=True
            )
        response.headers["Cache-Control"] = "private, no-cache"
        return response


def _is_page(request: Request, response: Response) -> bool:
    """A 304, which answers a refresh, has no type."""
    if response.status_code == 304:
        return PurePosixPath(request.url.path).suffix in ("", ".html")
    return "text/html" in response.headers.get("content-type", "")
