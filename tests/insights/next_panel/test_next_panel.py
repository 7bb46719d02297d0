import numpy as np
import pandas as pd
import pytest

import palate
from palate.findings.subject import Subject
from palate.insights.next_panel import power
from palate.insights.next_panel.power import PEOPLE, PROBABILITY, PRODUCTS, Crowd
from palate.insights.next_panel.report import power_to_settle, prototypes_of
from palate.study.everyday import TRAITS, everyday
from palate.study.ratings import normalised


@pytest.fixture(scope="module")
def panel():
    return palate.analyze(everyday(60, segments=2, seed=1, products=8, distance=2.4, unexplained=0.5).study)


def test_a_simulated_crowd_rates_like_the_real_one(panel):
    market = panel.suite.pooled.products.market
    simulated = Crowd.like(panel).rate(2000, market, np.eye(8), np.random.default_rng(0))
    real, made = (
        normalised(panel.ratings)[0].reshape(-1, 8),
        simulated.centred(simulated.value).reshape(-1, 8),
    )
    assert made.std() == pytest.approx(real.std(), rel=0.1)
    assert np.corrcoef(np.cov(made.T).ravel(), np.cov(real.T).ravel())[0, 1] > 0.9


def test_a_driver_needs_products_more_than_people(panel):
    table = power.driver_power(panel, trials=15).table.pivot(
        index=PEOPLE, columns=PRODUCTS, values=PROBABILITY
    )
    assert table.loc[120, 24] > table.loc[180, 8] and table[24].mean() > table[8].mean() + 20


def test_segments_that_were_found_would_be_found_again(panel, monkeypatch):
    monkeypatch.setattr(power, "TIMES", (2,))
    found = power.segment_power(panel, trials=2)
    assert found.table[PROBABILITY].tolist() == [100] and "as they seem" in power_to_settle(found).finding


def test_prototypes_part_the_descriptors_of_a_true_driver(panel):
    found, described = prototypes_of(Subject(panel.study, panel.aspect, panel)), panel.study.description
    parting = found.levels.loc[:, found.reasons.str.startswith("It separates")].T
    family = next(names for names in (TRAITS["sweet"], TRAITS["sour"]) if set(names) <= set(parting))
    before, after = (
        table[family].corr().min(axis=None) for table in (described, pd.concat([described, parting]))
    )
    assert before > 0.6 and after < before - 0.2
    assert parting.ge(described.min()[parting.columns]).all(axis=None)
    assert parting.le(described.max()[parting.columns]).all(axis=None)
    assert found.reasons.index[-1] == found.control
