"""The Streamlit entry point: `streamlit run app.py`."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from streamlit import net_util

from palate.entrance import Entrance
from palate.hosting import OPEN_BROWSER_VARIABLE
from palate.storage.autosave import finish_all

# When an unlisted Origin connects, Streamlit asks another host for this machine's outside address, and opens a
# socket towards one for its inside address. It has no setting against either, which is why `pyproject.toml`
# holds Streamlit to the release that is tested.
vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


ENTRANCE = Entrance()


def _address() -> str:
    """As a browser on this machine reaches the server."""
    host, port, path, certificate = (
        st.get_option(f"server.{name}") for name in ("address", "port", "baseUrlPath", "sslCertFile")
    )
    host = "localhost" if host in (None, "", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"{'https' if certificate else 'http'}://{host}:{port}/{path.strip('/')}".removesuffix("/") + "/"


@asynccontextmanager
async def serving(_: object) -> AsyncIterator[None]:
    browser = os.environ.get(OPEN_BROWSER_VARIABLE, not st.get_option("server.headless"))
    ENTRANCE.open(_address(), bool(browser))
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
