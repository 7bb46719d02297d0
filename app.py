"""The Streamlit entry point: `streamlit run app.py`."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from streamlit import net_util

from palate.hosting import BROWSER_COOKIE

COOKIE_SECONDS = 400 * 24 * 3600  # as long as browsers allow

# When an unlisted Origin connects, Streamlit asks another host for this machine's outside address, and opens a
# socket towards one for its inside address. It has no setting against either.
vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


async def tell_browsers_apart(request: Request, respond: RequestResponseEndpoint) -> Response:
    """On a shared server, this cookie decides whose studies are listed. Each visit renews it."""
    response = await respond(request)
    if "text/html" in response.headers.get("content-type", ""):
        browser = request.cookies.get(BROWSER_COOKIE) or secrets.token_hex(16)
        secure = request.url.scheme == "https"
        response.set_cookie(BROWSER_COOKIE, browser, COOKIE_SECONDS, secure=secure, httponly=True)
    return response


@asynccontextmanager
async def finishing_saves(_: object) -> AsyncIterator[None]:
    yield
    from palate.storage.autosave import finish_all

    finish_all()


def explain_fault(error: Exception) -> bool:
    """True, so that our message takes the place of Streamlit's."""
    from ui import faults

    faults.explain(error)
    return True


app = st.App(
    "pages/main.py",
    lifespan=finishing_saves,
    on_script_error=explain_fault,
    middleware=[Middleware(BaseHTTPMiddleware, dispatch=tell_browsers_apart)],
)
