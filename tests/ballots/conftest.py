import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
import requests
import uvicorn

from palate.ballots.ballot import Ballot, parse_asks
from palate.ballots.listening import LOOPBACK, address, listen
from palate.ballots.server import Ballots
from palate.ballots.store import Store
from palate.planning.servings import serving_plan
from palate.storage.tastings.setup import servings_of

PRODUCTS = ["Alder", "-20% sugar", "<b>Cedar</b>"]


class Phone:
    """A browser without scripts, which knows only what its page shows."""

    def __init__(self, door):
        self.client, self.door, self.pages = requests.Session(), door, []
        self.client.trust_env = False

    def _shows(self, response):
        self.page = response
        self.pages.append(response.text)
        return self

    def scan(self):
        return self._shows(self.client.get(self.door))

    def reload(self):
        return self._shows(self.client.get(self.page.url))

    @property
    def hidden(self):
        return dict(re.findall(r'type="hidden" name="(\w+)" value="(\w*)"', self.page.text))

    def tap(self, **values):
        return self._shows(self.client.post(self.page.url, data=self.hidden | values))

    def start(self, seat=""):
        return self.scan().tap(seat=seat)

    @property
    def seat(self):
        return int(re.search(r"<b>Seat (\d+)</b>", self.page.text)[1])

    @property
    def codes(self):
        return re.findall(r"\d{3}", re.search(r"<h1>.*?</h1>", self.page.text, re.S)[0])

    def finish(self, **values):
        while "step" in self.hidden:
            assert self.tap(**values or {"q0": "5"}).page.status_code == 200
        return self


@pytest.fixture
def tasting(tmp_path):
    """Opens a test, and gives its store and a maker of phones."""
    with ExitStack() as stack:

        def make(*asks, people=4, ballot=None, servings=None, **plan):
            store = stack.enter_context(Store(tmp_path))
            servings = servings or servings_of(serving_plan(PRODUCTS, people, **plan).servings)
            store.define(ballot or Ballot(parse_asks(asks)), servings)
            store.open()
            listener = stack.enter_context(listen(LOOPBACK, 0, None))
            server = uvicorn.Server(
                uvicorn.Config(Ballots(store).app(), ws="none", lifespan="off", log_config=None)
            )
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return store, partial(Phone, address(listener, store.state.key))

        yield make


@contextmanager
def collecting(folder):
    """`palate collect` on loopback: its process, and a maker of phones."""
    command = [sys.executable, "-m", "palate.cli", "collect", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            door = server.stdout.readline().removeprefix("URL: ").strip()
            assert door.startswith("http://127.0.0.1:")
            yield server, partial(Phone, door)
        finally:
            server.kill()
