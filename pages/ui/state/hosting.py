"""How this server was started: where its library is, and whose studies a visitor has."""

import secrets
from collections.abc import Mapping

import streamlit as st

from palate.hosting import BROWSER_COOKIE, Hosting
from palate.storage.library import OWN_SHELF, Library, shelf_of


def library() -> Library | None:
    folder = Hosting.from_environment().library
    return Library(folder) if folder else None


def has_accounts() -> bool:
    """Whether a proxy names each user. If not, lists go by cookie."""
    return bool(Hosting.from_environment().user_header)


def lacks_sign_in() -> bool:
    return has_accounts() and not _user()


def is_owner() -> bool:
    """Whether this browser has opened the link that the server printed."""
    hosting = Hosting.from_environment()
    return hosting.admits(_cookies().get(hosting.owner_cookie))


def lacks_link() -> bool:
    """Whether the server has an owner, and this browser is not known as hers."""
    return not (Hosting.from_environment().shared or is_owner())


def shelves() -> tuple[str, ...]:
    """The visitor's parts of the library. New studies go on the first.

    The owner also keeps what this browser saved before it had the link.
    """
    if user := _user():
        return (shelf_of(f"user {user}"),)
    browser = None if has_accounts() else _cookies().get(BROWSER_COOKIE)
    shelf = shelf_of(f"browser {browser or st.session_state.setdefault('_visitor', secrets.token_hex(16))}")
    return (OWN_SHELF, shelf) if is_owner() else (shelf,)


def _user() -> str | None:
    header = Hosting.from_environment().user_header
    return st.context.headers.get(header) if header else None


def _cookies() -> Mapping[str, str]:
    return st.context.cookies
