import os
import runpy
import socket
import sys

import pytest
import requests
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from palate.cli import main
from palate.commands.app import dashboard_folder
from palate.hosting import OPEN_BROWSER_VARIABLE, Hosting

HEADLESS = "--server.headless=true"


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Runs `palate app` up to Streamlit's door, and gives Streamlit's flags and how studies are kept."""
    monkeypatch.setattr(os, "environ", {"PALATE_LIBRARY": str(tmp_path / "usual")})
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(runpy, "run_module", lambda *_, **__: None)
    monkeypatch.chdir(tmp_path)

    def run(*flags):
        assert main(["app", *flags]) == 0
        return sys.argv[3:], Hosting.from_environment()

    return run


def test_the_library_is_found_from_where_the_command_was_typed(start, tmp_path):
    assert start("--library", "my studies") == ([HEADLESS], Hosting(tmp_path / "my studies"))
    assert start("--no-library", "--port", "9000") == ([HEADLESS, "--server.port=9000"], Hosting(None))


@pytest.mark.parametrize(
    ("flags", "opens"), [([], True), (["--no-browser"], False), (["--public-host", "palate"], False)]
)
def test_a_browser_opens_unless_the_server_is_for_others(start, flags, opens):
    start(*flags)
    assert bool(os.environ[OPEN_BROWSER_VARIABLE]) == opens


def test_a_public_name_is_allowed_beside_the_local_ones_and_makes_the_server_shared(start):
    flags, hosting = start("--public-origin", "https://lab.example:8443/", "--public-host", "palate")
    hosts = {flag.split("=")[1] for flag in flags if "allowedHosts" in flag}
    assert hosts == {"localhost", "127.0.0.1", "lab.example", "palate"} and hosting.shared
    assert "--server.corsAllowedOrigins=https://lab.example:8443" in flags
    assert not [flag for flag in flags if "address" in flag]


@pytest.mark.parametrize(
    "flags",
    [["--public-host", "https://lab.example"], ["--public-origin", "lab.example"], ["--library", __file__]],
)
def test_a_wrong_flag_is_refused(start, flags, capsys):
    assert main(["app", *flags]) == 2 and "Give " in capsys.readouterr().err


def test_an_unlisted_origin_is_refused_without_asking_another_host(monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError

    class Socket(socket.socket):
        connect = refuse

    monkeypatch.setattr(requests, "get", refuse)
    monkeypatch.setattr(socket, "socket", Socket)
    monkeypatch.setattr(net_util, "_internal_ip", None)
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip.__wrapped__)
    monkeypatch.setattr(net_util, "get_internal_ip", net_util.get_internal_ip)
    assert not is_url_from_allowed_origins("https://unlisted.example")
    assert attempts, "Streamlit no longer looks up addresses, so app.py need not stop it"

    attempts.clear()
    monkeypatch.setattr(net_util, "_internal_ip", None)
    monkeypatch.setattr("streamlit.App", lambda *_, **__: None)
    runpy.run_path(str(dashboard_folder() / "app.py"))
    assert not is_url_from_allowed_origins("https://unlisted.example") and not attempts
