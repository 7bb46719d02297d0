import numpy as np

import palate
from palate.findings.choices import Choices
from palate.findings.subject import Subject
from palate.insights.cluster_tree import cluster_tree
from palate.insights.groups.report import groups_finding
from palate.insights.launch.reach.report import range_of_products
from palate.insights.tastes.axes import leading_axes
from palate.kinds.findings import answers
from palate.study.everyday import TRAITS
from tests.panels import public


def test_the_main_axis_is_the_trait_that_people_weigh_most_differently(everyday_panel):
    market, analysis = everyday_panel
    main = leading_axes(analysis)[0]
    truth = np.linalg.svd(market.utilities() - market.utilities().mean(axis=0), full_matrices=False)
    assert abs(np.corrcoef(main.places, truth.Vh[0])[0, 1]) > 0.9
    assert 0.7 < np.linalg.norm(main.places) / (truth.S[0] / 10) < 1.3
    assert (main.high.products[0], main.low.products[0]) == (main.places.idxmax(), main.places.idxmin())
    assert {main.high.traits[0][5:], main.low.traits[0][5:]} <= set(TRAITS["sour"])


def test_the_overview_answers_what_it_can_before_the_fit_and_all_four_after(everyday_panel):
    market, analysis = everyday_panel
    (early,) = answers(Subject(market.study, "liking"))
    subject = Subject(market.study, "liking", analysis)
    winner, who, why, what = answers(subject)
    assert winner == early
    assert (who.grade, why.grade, what.page) == ("shown", "shown", "launch")
    assert "working groups" in who.sentence and len(who.points) == 2
    favourites = groups_finding(subject).tables["Groups"]["Favourites"]
    for group, named in enumerate(favourites):
        best = market.utilities()[market.segment == group].mean(axis=0).argmax()
        assert market.study.products.index[best] in named


def test_the_page_says_why_the_tree_and_the_verdict_differ_on_ham(public_data):
    analysis = palate.analyze(public(public_data, "ham"))
    assert analysis.verdict == "continuum" and analysis.suite.tree.accepted
    (why,) = cluster_tree(Subject(analysis.study, analysis.aspect, analysis)).points
    assert "finds no segments" in why and "Believe it" in why


def test_a_forced_product_is_named_wherever_the_range_is_advised(everyday_panel):
    market, analysis = everyday_panel
    subject = Subject(market.study, "liking", analysis, Choices(include=("P03",)))
    for advice in (answers(subject)[-1], range_of_products(subject)):
        assert "made to include P03" in advice.points[0]
