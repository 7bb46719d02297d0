"""How this server was started: where its library is, and whose list a visitor sees."""

import secrets

import streamlit as st

from palate.hosting import BROWSER_COOKIE, LOCAL_HOSTS, Hosting
from palate.storage.library import Library, shelf_of

PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host")


def library() -> Library | None:
    folder = Hosting.from_environment().library
    return Library(folder) if folder else None


def shared() -> bool:
    """As the flags say, and also wherever others can plainly reach the server, so a forgotten flag shows no list."""
    hosts = st.get_option("server.allowedHosts")
    reachable = not hosts or not {*hosts, st.get_option("server.address")} <= set(LOCAL_HOSTS)
    proxied = any(name in st.context.headers for name in PROXY_HEADERS)
    return Hosting.from_environment().shared or reachable or proxied


def shelf() -> str:
    """The visitor's part of the library. One who cannot be told from others gets a part of their own."""
    if not shared():
        return shelf_of(None)
    header = Hosting.from_environment().user_header
    if header and (user := st.context.headers.get(header)):
        return shelf_of(f"user {user}")
    browser = st.context.cookies.get(BROWSER_COOKIE)
    return shelf_of(f"browser {browser or st.session_state.setdefault('_visitor', secrets.token_hex(16))}")
