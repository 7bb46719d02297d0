import os
import signal
import time

import pytest
from playwright.sync_api import expect

import palate
from palate.study.everyday import everyday
from tests.browser.conftest import Server, Tab


@pytest.mark.long
def test_a_study_outlives_a_kill_and_then_takes_another_table(chromium, tmp_path):
    study = everyday(20, 5).study
    study.ratings.assign(Email=study.ratings["consumer"] + "@example.org").to_csv(
        tmp_path / "ciders.csv", index=False
    )
    study.description.to_csv(tmp_path / "products.csv")
    server, forced = Server(tmp_path), study.products.index[0]

    def file():
        return next(tmp_path.glob("my studies/*/*/study.palate"))

    def kept():
        return palate.load(file())

    with chromium.new_context() as browser:
        with server:
            tab = Tab(browser.new_page(), server.address).open(server.link)
            tab.upload("ratings", tmp_path / "ciders.csv").visit("Launch").click("Analyse")
            tab.choose("Must include", forced).page.keyboard.press("Escape")
            address, shown = tab.settle().page.url, tab.text
            tab.page.close()
            deadline = time.monotonic() + 30
            while kept().choices.include != (forced,) and time.monotonic() < deadline:
                time.sleep(0.1)
            server.process.kill()
        stamp = file().stat().st_mtime_ns

        with server:
            tab = Tab(browser.new_page(), server.address).open(address)
            assert tab.text == shown  # and not read-only, as the browser has kept the link's secret
            assert file().stat().st_mtime_ns == stamp  # a new fit would have been saved
            tab.visit("Data").upload("products", tmp_path / "products.csv")
            expect(tab.page.get_by_role("button", name="Analyse")).to_be_visible()
            server.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
            server.process.wait(30)
    assert kept().study.descriptors == study.descriptors and kept().choices.include == (forced,)
    assert b"example.org" not in kept().batches[0].sources["ratings"].data
