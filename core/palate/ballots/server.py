"""Serves one test's ballots, as plain forms, and nothing else.

`/KEY` gives out seats, and `/KEY/TOKEN` is one seat's ballot, always at its first unanswered step. The handlers share
one thread, so nothing comes between a check and its write.
"""

import asyncio
import math
import re
import secrets
import sqlite3
import time
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from palate.ballots.pages import page
from palate.ballots.steps import Answer
from palate.ballots.store import Refused, State, Store

LARGEST_FORM, PATIENCE = 64 * 1024, 30
"""In bytes, and in seconds for them to arrive."""
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
NO_TEST = "There is no test at this address. Please check it, or scan the code again."
_TOKEN = re.compile("[0-9a-f]{32}")
Handler = Callable[[Request, State, Answer], Response]


class Allowance:
    """How many requests each sender may make in a minute. Senders are held in memory, for that minute alone."""

    def __init__(self, most: int) -> None:
        self.most, self._minute, self._counts = most, 0, dict[str, int]()

    def spend(self, sender: str) -> None:
        if (minute := int(monotonic() // 60)) != self._minute:
            self._minute, self._counts = minute, {}
        self._counts[sender] = self._counts.get(sender, 0) + 1
        if self._counts[sender] > self.most:
            raise HTTPException(429, "Too many requests. Please wait a minute.", {"Retry-After": "60"})


class Ballots:
    def __init__(self, store: Store) -> None:
        self.store = store
        # A whole room may come through one proxy, so the door's allowance is wide.
        self._at_seat, self._at_door, self._astray = Allowance(300), Allowance(3000), Allowance(60)

    def app(self) -> Starlette:
        paths = {"/{key}": self._door, "/{key}/": self._door, "/{key}/{token}": self._seat}
        return Starlette(
            routes=[Route(path, self._guarded(each), methods=["GET", "POST"]) for path, each in paths.items()]
        )

    def _guarded(self, handle: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            sender, token = request.client.host if request.client else "", request.path_params.get("token")
            if not secrets.compare_digest(
                request.path_params["key"].lower().encode(), self.store.state.key.encode()
            ):
                self._astray.spend(sender)
                raise HTTPException(404, NO_TEST)
            if token and self.store.visit(token):
                self._at_seat.spend(token)
            else:
                self._at_door.spend(sender)
            form = await _form(request) if request.method == "POST" else {}
            response = handle(request, self.store.state, form)
            response.headers.update(HEADERS)
            return response

        return endpoint

    def _door(self, request: Request, state: State, form: Answer) -> Response:
        cookie, session = f"seat_{state.key[:4]}", state.session
        if not state.open:
            return _page(state, "message", 403, message="closed")
        earlier = self.store.visit(request.cookies.get(cookie, ""))
        if earlier and earlier.session == session and not self.store.finished(earlier):
            return RedirectResponse(f"/{state.key}/{earlier.token}", 303)
        # The token comes with the form, so that a double tap asks twice for the same seat.
        token = "".join(form.get("token", ()))
        welcome = partial(_page, state, "welcome", session=session, token=secrets.token_hex(16))
        if not _TOKEN.fullmatch(token):
            waiting = self.store.free_seats(session) or self.store.awaits_a_phone(session)
            return welcome() if waiting else _page(state, "message", 409, message="full")
        typed = re.sub(r"^\D*", "", written := "".join(form.get("seat", ())).strip())
        if written and not (typed.isdecimal() and len(typed) < 9):
            return welcome(422, message="no_seat")
        try:
            self.store.claim(token, int(typed) if typed else None)
        except Refused as refusal:
            return welcome(409, message=str(refusal))
        except sqlite3.OperationalError:
            return welcome(503, message="unsaved")
        response = RedirectResponse(f"/{state.key}/{token}", 303)
        response.set_cookie(cookie, token, 24 * 3600, httponly=True)
        return response

    def _seat(self, request: Request, state: State, form: Answer) -> Response:
        token, door = request.path_params["token"], f"/{state.key}"
        if (visit := self.store.visit(token)) is None:
            return _page(state, "message", 404, message="freed", onward=door)
        steps, here = self.store.steps(state.ballot, visit.seat, visit.session), f"{door}/{token}"
        say = partial(_page, state, "message", seat=visit.seat)
        if visit.done == len(steps):
            return say(message="thanks", again=visit.session < self.store.sessions, onward=door)
        if not state.open or visit.session != state.session:
            return say(403, message="closed")
        step, wait = steps[visit.done], math.ceil(visit.seen + state.ballot.pause - time.time())
        if visit.done and step.codes and state.ballot.pause and wait > 0:
            return say(message="pause", refresh=min(wait, state.ballot.pause), onward=here)
        ask = partial(_page, state, "step", seat=visit.seat, steps=steps, number=visit.done)
        if request.method != "POST":
            return ask()
        if form.get("step") == [str(visit.done)]:
            if faults := step.faults(answer := step.given(form)):
                return ask(422, answer=answer, faults=faults, message=next(iter(faults.values())))
            try:
                self.store.record(token, visit.done, answer)
            except sqlite3.OperationalError:
                return ask(503, answer=answer, message="unsaved")
        return RedirectResponse(here, 303)


def _page(state: State, view: str, status: int = 200, **values: object) -> Response:
    return HTMLResponse(page(state.ballot, view, **values), status)


async def _form(request: Request) -> Answer:
    body = b""
    try:
        async with asyncio.timeout(PATIENCE):
            async for part in request.stream():
                if len(body := body + part) > LARGEST_FORM:
                    raise HTTPException(413, "That is too long for a ballot.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The answers did not arrive. Please go back and try again.") from None
    return parse_qs(body.decode(errors="replace"))
