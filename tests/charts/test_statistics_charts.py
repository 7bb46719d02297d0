import re

import numpy as np
import pytest

import palate
from palate.charts import drawing, panel
from palate.charts.demographics import demographics_chart
from palate.charts.league import league_chart
from palate.charts.penalties import answers_chart
from palate.charts.sensory_map import biplot, spider
from palate.insights.drivers.penalties import lifts, penalties
from palate.insights.league.standings import league
from palate.insights.panel.experts import check_experts
from palate.insights.panel.raters import check_raters
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.panel.serving_order import serving_order
from palate.insights.tastes.demographics import who_is_in
from tests.panels import degenerate_studies, segments_of, study_of

pytestmark = pytest.mark.filterwarnings("error")
STUDIES = degenerate_studies()


def everything(study):
    """Every result with its charts."""
    segment = segments_of(study, np.arange(len(study.consumers)) % 2)
    yield league(study), [league_chart]
    yield who_is_in(study, segment), [demographics_chart]
    yield penalties(study, None, segment), [answers_chart]
    yield lifts(study, None, segment), [answers_chart]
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
    assert figure.layout.yaxis.ticktext == ("1", "0", "2")
    highs = np.concatenate([trace.x + trace.error_x.array for trace in figure.data])
    np.testing.assert_allclose(highs, result.table["95% high"])


def test_many_products_are_a_curve_with_the_best_named():
    figure = league_chart(league(palate.simulate(100, products=200).study))
    assert len(figure.layout.yaxis.ticktext) == 15
    assert max(len(trace.x) for trace in figure.data) > 150
    assert figure.layout.height < 600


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
