"""The Streamlit entry point: `streamlit run app.py`."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from streamlit import net_util
from streamlit.web.server.server_util import get_display_address, get_url

from palate.entrance import Entrance
from palate.hosting import OPEN_BROWSER_VARIABLE
from palate.storage.autosave import finish_all

# When an unlisted Origin connects, Streamlit asks another host for this machine's outside address, and opens a
# socket towards one for its inside address. It has no setting against either.
vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


ENTRANCE = Entrance()


@asynccontextmanager
async def serving(_: object) -> AsyncIterator[None]:
    address = get_url(get_display_address(st.get_option("server.address") or "localhost"))
    browser = os.environ.get(OPEN_BROWSER_VARIABLE, not st.get_option("server.headless"))
    ENTRANCE.open(f"{address}/", bool(browser))
    yield
    finish_all()


def explain_fault(error: Exception) -> bool:
    """True, so that our message takes the place of Streamlit's."""
    from ui import faults

    faults.explain(error)
    return True


app = st.App(
    "pages/main.py",
    lifespan=serving,
    on_script_error=explain_fault,
    middleware=[Middleware(BaseHTTPMiddleware, dispatch=ENTRANCE.admit)],
)
