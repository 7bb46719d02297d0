import io

import pandas as pd
import pytest


@pytest.mark.long
def test_a_download_has_what_was_typed_without_enter(new_tab):
    tab = new_tab("plan").turn_to("Serving plan")
    assert b"P6" in tab.download("Serving sheet to print")
    for names in (["Alder", "Birch", "Cedar"], ["Damson", "Elder"]):
        tab.settle().page.get_by_role("textbox", name="Products").fill(", ".join(names))
        served = pd.read_excel(io.BytesIO(tab.download("Workbook for the answers")), engine="calamine")
        assert sorted(set(served["product"])) == names


@pytest.mark.long
def test_a_download_works_where_streamlit_no_longer_marks_its_state(new_tab):
    tab = new_tab("plan").turn_to("Serving plan")
    tab.page.evaluate("""() => {
        const app = document.querySelector("[data-test-script-state]");
        const strip = () => app.removeAttribute("data-test-script-state");
        new MutationObserver(strip).observe(app, { attributes: true });
        strip();
    }""")
    assert b"P6" in tab.download("Serving sheet to print")
