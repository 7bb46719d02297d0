import re

import numpy as np
import pytest

import palate
from palate.charts import drawing
from palate.insights.drivers.penalties.pooled import lifts, penalties
from palate.insights.drivers.penalties.report import answer_bars, leading_answers
from palate.insights.groups.report import demographics_chart
from palate.insights.league.report import league, league_bars
from palate.insights.panel import report as panel
from palate.insights.panel.experts import check_experts
from palate.insights.panel.raters import check_raters
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.panel.serving_order import serving_order
from palate.insights.sensory.report import biplot, spider
from palate.insights.tastes.demographics import who_is_in
from tests.panels import degenerate_studies, segments_of, study_of

pytestmark = pytest.mark.filterwarnings("error")
STUDIES = degenerate_studies()


def league_chart(result):
    return drawing.drawn(league_bars(result))


def everything(study):
    """Every result with its charts."""
    segment = segments_of(study, np.arange(len(study.consumers)) % 2)
    yield league(study), [league_chart]
    yield who_is_in(study, segment), [demographics_chart]
    for effects in (penalties(study, None, segment), lifts(study, None, segment)):
        yield effects, [lambda each: drawing.drawn(answer_bars(each))] * (len(leading_answers(effects)) > 0)
    yield check_raters(study), [panel.raters_chart]
    yield serving_order(study), [panel.order_chart]
    if experts := check_experts(study):
        yield experts, [panel.agreement_chart, panel.traits_chart, panel.expert_grid]
    if sensory := sensory_map(study):
        yield (
            sensory,
            [
                lambda sensory: drawing.drawn(biplot(sensory)),
                lambda sensory: spider(sensory, list(sensory.products.index[:2])),
            ],
        )


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.long(but=["two products", "one rating", "ranks"])
def test_degenerate_studies_give_a_sentence_and_charts_without_nan_or_markup(name):
    for result, charts in everything(STUDIES[name]):
        assert result.finding.endswith(".")
        assert not re.search(r"\b(nan|inf)\b", result.finding)
        for chart in charts:
            drawn = chart(result).update_layout(template=None).to_plotly_json()
            assert not re.search(r"<b>|\$a|%\{y\}|: nan|nan%", str(drawn))


def test_the_league_chart_draws_the_tables_intervals_best_first():
    result = league(study_of(np.random.default_rng(0).normal([5, 7, 3], 1, (30, 3))))
    figure = league_chart(result)
    assert [label[0] for label in figure.layout.yaxis.ticktext] == ["1", "0", "2"]
    highs = np.concatenate([trace.base + trace.x + trace.error_x.array for trace in figure.data])
    np.testing.assert_allclose(highs, result.table["95% high"])


def test_of_many_products_the_best_are_drawn_and_the_key_says_so():
    bars = league_bars(league(palate.simulate(100, products=200).study))
    assert len(bars.categories) == 15 and bars.key.startswith("These are the top 15 of 200")


def test_only_findings_are_solid():
    market = palate.simulate(products=20)
    figure = demographics_chart(who_is_in(market.study, segments_of(market.study, market.segment)))
    solid = [
        text
        for trace in figure.data
        if trace.hovertext
        for text, symbol in zip(trace.hovertext, trace.marker.symbol, strict=True)
        if symbol == "circle"
    ]
    assert [text.split(":")[0] for text in solid] == ["Segment 1, Average", "Segment 2, Average"]
