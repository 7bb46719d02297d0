"""A Palate server on a free loopback port, and Chromium to drive it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)


class Tab:
    """One person's browser. `page` is Playwright's."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.requests = []
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, address=""):
        self.page.goto(address if address.startswith("http") else f"{self.server}/{address}")
        self.page.get_by_test_id("stSidebar").get_by_role("link", name="Report").wait_for()
        return self.settle()

    def settle(self):
        """Wait until no script runs and no background work shows."""
        busy = (
            "[data-test-script-state=running], [data-test-script-state=rerunRequested], "
            "[data-testid=stProgress], [data-stale=true], [data-testid=stSkeleton]"
        )
        quiet, deadline = 0, time.monotonic() + PATIENCE / 1000
        while quiet < 4:
            assert time.monotonic() < deadline, "the page never came to rest"
            self.page.wait_for_timeout(100)
            quiet = 0 if self.page.locator(busy).count() else quiet + 1
        expect(self.page.locator("[data-testid=stException], .st-key-fault")).to_have_count(0, timeout=1000)
        return self

    def visit(self, title):
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        return self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.settle()  # a scroll that is still under way would close the list
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def turn_to(self, tab):
        self.page.get_by_role("tab", name=tab).click()
        return self.settle()

    def upload(self, table, path):
        """Into a card of the Data page, which then shows the file's name or leaves for the results."""
        picker = self.page.locator(f".st-key-upload_{table} input[type=file]")
        picker.set_input_files(path)
        expect(picker).to_have_count(0)
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as waiting:
            self.page.get_by_role("button", name=name).first.click()
        return Path(waiting.value.path()).read_bytes()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")


class Server:
    """`palate app` on a free port, started from a folder of its own, which also holds its library.

    `link` is the one that it printed. Without `--shared`, a browser that opens it is the owner's.
    """

    def __init__(self, folder, *flags, **environment):
        self.environment = {"STREAMLIT_SERVER_HEADLESS": "true"} | environment
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.folder, self.flags, self.address = folder, flags, f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        command = [sys.executable, "-m", "palate.cli", "app", "--port", str(self.port), *self.flags]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--library", "my studies"],
                cwd=self.folder,
                stdout=log,
                stderr=log,
                env=os.environ | self.environment,
            )
        while not (printed := re.search(r"(http://\S+)\n", (self.folder / "log").read_text())):
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.1)
        self.link = printed[1]
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of a shared server, so that no test sees another's studies."""
    with Server(tmp_path_factory.mktemp("server"), "--shared") as running:
        yield running.address


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def new_tab(chromium, server):
    """Makes fresh browsers, each at the first screen. Afterwards, none may have asked another host for anything."""
    tabs = []

    def make(address="", **options):
        context = chromium.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        tabs.append(Tab(context.new_page(), server))
        return tabs[-1].open(address)

    yield make
    for tab in tabs:
        tab.page.context.close()
    assert not [
        url for tab in tabs for url in tab.requests if url.startswith("http") and not url.startswith(server)
    ]
