from itertools import combinations

from playwright.sync_api import expect

import palate

BOXES = "found => found.filter(each => each.textContent).map(each => each.getBoundingClientRect().toJSON())"


def apart(one, other):
    """A box of text has a little empty room above and below its letters."""
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return across <= 0 or min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) <= 2


def test_the_map_fills_the_window_with_clear_labels_and_a_click_names_a_point(new_tab, small, tmp_path):
    analysis = small[1]
    palate.save(analysis, tmp_path / "small.palate")
    tab = new_tab().upload("study", tmp_path / "small.palate").visit("Map")
    page = tab.page
    for width, height in ((1920, 1080), (1024, 768)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(
            "() => { const plot = document.querySelector('.nsewdrag')?.getBoundingClientRect();"
            " return plot?.bottom <= innerHeight && plot.bottom > innerHeight - 50 && plot.width > innerWidth - 430 }"
        )
        labels = tab.settle().page.locator(".annotation-text").evaluate_all(BOXES)
        assert all(apart(*pair) for pair in combinations(labels, 2))
        written = "".join(page.locator(".annotation-text").all_text_contents())
        assert all(name in written for name in (*analysis.study.products.index, *analysis.grouped.names))

    people, products = (page.locator(".cartesianlayer .trace:has(.point)").nth(place) for place in (0, -1))
    for points, kind in ((products, ""), (people, "Consumer ")):
        points.locator(".point").first.hover(force=True)
        name = page.locator(".hovertext tspan tspan").first.text_content()
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(".st-key-card")).to_contain_text(kind + name)
        expect(page.locator(".st-key-card")).to_be_in_viewport()
        expect(tab.click("Close").page.locator(".st-key-card")).to_have_count(0)
