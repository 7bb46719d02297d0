import numpy as np

import palate
from palate.storage import Project
from tests.insights.drivers.test_part_worths import DESIGN
from tests.pages.conftest import labelled, rerun, said


def monadic():
    """Each person tastes one of six designed products, and finds the least sweet too little so."""
    rng = np.random.default_rng(0)
    ratings = DESIGN.loc[np.arange(180) % 6].rename_axis("product").reset_index().rename_axis("consumer")
    sweet = -1 * ((ratings["sugar"] == 4) & (rng.random(180) < 0.5))
    ratings = ratings[["product"]].assign(sweet=sweet, liking=rng.normal(6 + 3 * sweet, 0.7)).reset_index()
    return palate.build_study(ratings, DESIGN.rename_axis("product").reset_index(), jar=["sweet"])


def test_the_benchmark_factors_and_product_are_chosen_on_the_page_and_kept(open_page):
    app = rerun(open_page("overview", Project(monadic())), overview_tab="Against a benchmark")
    labelled(app.selectbox, "Benchmark").set_value("0")
    labelled(app.number_input, "Margin").set_value(0.3)
    assert "Against sample 0: 4 products are better" in said(rerun(app, overview_tab="Against a benchmark"))

    assert "higher with sugar 6" in said(rerun(app, overview_tab="Design factors"))
    labelled(app.multiselect, "Design factors").set_value(["label"])
    assert "No design factor clearly" in said(rerun(app, overview_tab="Design factors"))

    labelled(rerun(app, overview_tab="JAR penalties").radio, "Show").set_value("One product")
    assert "sample 0" in said(
        rerun(app, overview_tab="JAR penalties")
    ).lower() and "too little sweet" in said(rerun(app, overview_tab="JAR penalties"))
    chosen = app.workspace.project.choices
    assert (chosen.benchmark, chosen.margin) == ("0", 0.3)
    assert app.workspace.project.study.stated_factors == ("label",)
