import io
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pptx import Presentation

import palate
from palate.reports import describe, to_html
from tests.reading.exports import rows_of, workbook

FIELD = Path(__file__).parents[1] / "reading" / "field"
PAGES = [
    "Segments",
    "Profiles",
    "Rankers",
    "Cluster tree",
    "Map",
    "Launch",
    "Models",
    "Panel",
    "Curves",
    "Report",
]
DRAWN = {"Rankers", "Cluster tree", "Map", "Profiles", "Launch", "Panel"}
SPLIT_WORDS = """main => {
    const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT), range = document.createRange(), split = [];
    while (texts.nextNode())
        for (const word of texts.currentNode.data.matchAll(/[A-Za-z]+/g)) {
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map(each => each.top)).size > 1) split.push(word[0]);
        }
    return split;
}"""


def visit_every_page(tab):
    for title in PAGES:
        assert not re.search(r"\bnan\b|NaN|not been analysed", tab.visit(title).text), title
        if title in DRAWN:
            expect(tab.page.locator(".js-plotly-plot .main-svg").first).to_be_visible()


@pytest.mark.long
def test_a_public_panel_from_upload_to_deck(new_tab, public_data):
    tab = new_tab()
    for table in ("ratings", "products", "experts", "consumers"):
        if (path := public_data / "panels" / "wine" / f"{table}.csv").exists():
            tab.upload(table, path)
    assert "106 consumers gave 848" in tab.text
    assert "Mean liking" in tab.click("Analyse").text
    visit_every_page(tab)
    assert len(Presentation(io.BytesIO(tab.download("PowerPoint deck"))).slides) >= 10


def test_a_real_project_goes_from_its_raw_workbooks_to_the_deck_with_four_answers(new_tab, public_data):
    folder, tab = public_data / "raw" / "biscuit_project", new_tab()
    tab.upload("ratings", folder / "biscuits_consumer_test.xlsx")
    tab.click('Turn "end_liking 9pt" round').click("That is right")
    tab.upload("experts", folder / "biscuits_sensory_profile.xlsx")
    text = tab.click("Use the suggested pairs").click("Yes, a competitor's").text
    assert "9 experts" in text and not re.search("Please check|Your answer is needed", text)
    assert "Sample 10, a competitor, is the best liked" in tab.click("Analyse").text
    deck = Presentation(io.BytesIO(tab.visit("Report").download("PowerPoint deck")))
    tables = [shape.table for slide in deck.slides for shape in slide.shapes if shape.has_table]
    cells = " ".join(cell.text for table in tables for cell in table.iter_cells())
    assert "Time Consumption" in cells and "were assumed to mean liked more" in cells


def test_a_messy_workbook_is_corrected_fitted_through_a_refresh_saved_and_opened(new_tab, tmp_path):
    study = palate.simulate(80, products=12, sessions=1, per_session=12).study
    wide = study.ratings.pivot(index="consumer", columns="product", values="acceptability")
    wide = (
        wide.assign(Moyenne=wide.mean(axis=1), Site=1 + (wide.index > "C040"))
        .rename_axis("Juge")
        .reset_index()
    )
    wide.loc[3, "B002"] = 77
    sheets = {
        "Notes": [["Dégustation, mars"], [], *rows_of(wide)],
        "Produits": rows_of(study.description.reset_index()),
    }
    (tmp_path / "essai.xlsx").write_bytes(workbook(sheets).data)

    tab = new_tab().upload("ratings", tmp_path / "essai.xlsx")
    assert '"77" on line 7' in tab.text and "959 ratings" in tab.text
    assert "--role Site=ignore" in tab.choose("Site", "Left out").text

    tab.page.get_by_role("button", name="Analyse").click()
    tab.page.get_by_role("button", name="Cancel").wait_for()
    assert "The 2 segments disagree" in tab.open(tab.page.url).text
    overview = tab.text
    (tmp_path / "essai.palate").write_bytes(tab.download("Save study"))

    fresh = new_tab("overview")
    assert "No study is open" in fresh.text
    assert fresh.visit("Data").upload("study", tmp_path / "essai.palate").text == overview

    fresh.visit("Cluster tree").page.locator(".scatterlayer .point").nth(1).click(force=True)
    expect(fresh.page.get_by_text("people, whose favourite is")).to_be_visible()
    box = (
        fresh.visit("Map")
        .page.wait_for_function(
            "() => { const box = document.querySelector('.nsewdrag')?.getBoundingClientRect();"
            " return box?.bottom > innerHeight - 50 && box.bottom <= innerHeight && box.toJSON() }"
        )
        .json_value()
    )
    mouse = fresh.settle().page.mouse
    mouse.move(box["x"] + 3, box["y"] + 3)
    mouse.down()
    for across, down in ((0.5, 0.01), (0.5, 0.8), (0.01, 0.8), (0.01, 0.02)):
        mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
    mouse.up()
    expect(fresh.page.get_by_text(re.compile(r"What the \d+ selected consumers like"))).to_be_visible()


@pytest.mark.long
def test_files_from_the_field_show_their_sheet_and_what_it_gives(new_tab):
    tab = new_tab().upload("ratings", FIELD / "treatment-no-taster.csv")
    assert "Answer first" in tab.text and "Who tasted?" in tab.text
    assert "64 consumers gave" in tab.click("Each row is a person").text
    for name, gist in {
        "key-below-table.xlsx": "12 people × 4",
        "favourite-column.csv": "20 people × 3",
    }.items():
        assert gist in tab.click("Open or start another study").upload("ratings", FIELD / name).text


@pytest.mark.long
def test_two_browsers_fit_at_once_and_each_gets_its_own_results(new_tab, tmp_path):
    tabs = {people: new_tab() for people in (11, 12)}
    for people, tab in tabs.items():
        palate.simulate(people, products=6).study.ratings.to_csv(tmp_path / "own.csv", index=False)
        tab.upload("ratings", tmp_path / "own.csv")
    for tab in tabs.values():
        tab.page.get_by_role("button", name="Analyse").dispatch_event("click")
    for people, tab in tabs.items():
        expect(tab.page.get_by_text(f"{people} consumers · 6 products")).to_be_visible()
        assert "fills in when" not in tab.settle().text


@pytest.mark.long
def test_the_html_report_draws_its_charts_offline(chromium, small, tmp_path):
    report = describe(small[1])
    (tmp_path / "report.html").write_bytes(to_html(report))
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".js-plotly-plot .cartesianlayer")).to_have_count(
            sum(bool(each.figure) for each in report.sections)
        )


def test_on_a_tablet_no_word_of_the_first_screen_is_split_and_the_trees_labels_fit(new_tab, small, tmp_path):
    tab = new_tab(viewport={"width": 820, "height": 1180})
    assert not tab.page.get_by_test_id("stMain").evaluate(SPLIT_WORDS)
    palate.save(small[1], tmp_path / "small.palate")
    tab.upload("study", tmp_path / "small.palate").visit("Cluster tree")
    tree = tab.page.locator(".js-plotly-plot").first
    expect(tree.locator(".textpoint").first).to_be_visible()
    box, labels = tree.bounding_box(), [each.bounding_box() for each in tree.locator(".textpoint").all()]
    assert box["width"] > 550
    assert all(box["x"] <= each["x"] <= box["x"] + box["width"] - each["width"] for each in labels)


@pytest.mark.long
def test_new_settings_for_the_curves_leave_the_same_tab_open(new_tab):
    tab = new_tab("curves").click("Open the simulated curves").turn_to("Similarity")
    tab.page.get_by_text("Method settings").click()
    tab.settle().page.get_by_role("spinbutton", name="Labels").fill("4")
    expect(tab.settle().click("Apply").page.get_by_test_id("stMain")).to_contain_text("with 4 labels")
    expect(tab.page.get_by_role("tab", name="Similarity")).to_have_attribute(
        "aria-selected", "true", timeout=2000
    )
    assert (
        tab.turn_to("Accuracy").page.get_by_role("tab", name="Accuracy").get_attribute("aria-selected")
        == "true"
    )


@pytest.mark.long
def test_the_tree_the_map_and_the_deciles_agree_in_both_ways(new_tab, tmp_path):
    market = palate.simulate(80, seed=3)
    palate.save(palate.analyze(market.study), tmp_path / "beef.palate")
    tab = new_tab().upload("study", tmp_path / "beef.palate")
    links = tab.page.get_by_test_id("stSidebar").get_by_role("link").all_inner_texts()
    assert "Rankers/Cluster tree/Map/Deciles" in "/".join(text.split("\n")[-1] for text in links)
    assert "Palate's own pooled model" in (ours := tab.visit("Deciles").text)
    tab.page.get_by_text("As published", exact=True).click()
    assert "each cluster's own ranking SVM" in (theirs := tab.settle().text)
    assert all("Retinta is highest for" in text for text in (ours, theirs))
    assert (
        "their Algorithm 1" in tab.visit("Map").text and "into 2 segments" in tab.visit("Cluster tree").text
    )
    assert "almost the same groups" in tab.visit("Both ways").text


def test_an_upload_of_new_people_stays_on_its_tab(new_tab, small, tmp_path):
    palate.save(small[1], tmp_path / "small.palate")
    small[1].study.ratings.to_csv(tmp_path / "wave.csv", index=False)
    tab = new_tab().upload("study", tmp_path / "small.palate").visit("Segments").turn_to("New people")
    tab.page.locator("input[type=file]").set_input_files(tmp_path / "wave.csv")
    expect(tab.page.get_by_text("These ratings were read")).to_be_visible()
    assert "Of 60 new people" in tab.settle().text
