"""From a blank page, through phones, to the report."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


@pytest.fixture
def phone(chromium):
    """Makes phones 360 pixels wide, with no JavaScript."""
    contexts = []

    def make(address):
        contexts.append(
            chromium.new_context(viewport={"width": 360, "height": 740}, java_script_enabled=False)
        )
        page = contexts[-1].new_page()
        page.goto(address)
        return page

    yield make
    for each in contexts:
        each.close()


def opened(tab, products, people):
    """Saves and opens the test that is being written. Gives its address, and the product of each code."""
    tab.page.get_by_role("textbox", name="Products").fill(products)
    tab.page.get_by_role("spinbutton", name="People").fill(str(people))
    tab.page.keyboard.press("Enter")
    tab.settle().click("Save the test")
    key = re.findall(
        r"<td[^>]*>([A-Z]\w+)</td>\s*<td[^>]*>(\d{3})</td>", tab.download("Serving sheet").decode()
    )
    tab.click("Open the test")
    return tab.page.get_by_test_id("stCode").inner_text().strip(), {code: name for name, code in key}


def test_a_consumer_test(new_tab, phone):
    tab = new_tab().visit("Tasting")
    address, product = opened(tab, "Alder\nBirch\nCedar", 6)
    tapped, tablet = {name: [] for name in product.values()}, phone(address)
    for seat in range(6):
        tablet.get_by_role("button", name="I agree").click()
        for _ in range(3):
            name = product[tablet.locator("h1 b").inner_text()]
            tapped[name].append(
                {"Alder": 4, "Birch": 7, "Cedar": 2}[name] + seat * len(tapped[name] + [name]) % 3
            )
            tablet.locator(f"[name=q0][value='{tapped[name][-1]}']").check()
            tablet.keyboard.press("Tab")
            tablet.keyboard.press("Space")
            assert tablet.locator("html").evaluate("page => page.scrollWidth") <= 360
            with tablet.expect_navigation():
                tablet.keyboard.press("Enter")
            if seat == 2:
                tablet.reload()
            if sum(map(len, tapped.values())) == 10:
                expect(tablet.locator("progress")).to_have_attribute("value", "1")
                tablet.go_back()
                expect(tablet.locator("progress")).to_have_attribute("value", "1")
        tablet.get_by_role("link", name="Next taster").click()
    assert "This test is full" in tablet.content()
    expect(tab.page.get_by_text("6 of 6 have finished")).to_be_visible()
    tab.click("Close and analyse")
    tab.page.wait_for_function("document.title.startsWith('Overview')")
    assert "Birch" in tab.settle().text
    book = openpyxl.load_workbook(io.BytesIO(tab.visit("Report").download("Excel")))
    rows = [row for sheet in book for row in sheet.iter_rows(values_only=True)]
    for name, values in tapped.items():
        assert any(row[0] == name and pytest.approx(sum(values) / 6, abs=0.005) in row for row in rows)


def test_a_triangle_test(new_tab, phone):
    tab = new_tab().visit("Tasting").choose("Start from", "Triangle test")
    address, product = opened(tab, "Old\nNew", 6)
    for seat in range(6):
        page = phone(address)
        page.get_by_role("button", name="I agree").dblclick()
        codes = page.locator("h1 b").inner_text().split(" · ")
        served = [product[code] for code in codes]
        odd = served.index(min(served, key=served.count))
        page.get_by_role("radio", name=codes[odd - (seat == 5)]).check()
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_text("Your answers are saved")).to_be_visible()
    tab.click("Close and analyse")
    tab.page.wait_for_function("document.title.startsWith('Difference')")
    assert "5 of 6" in tab.settle().text
    assert b"5 of 6" in tab.download("report")
