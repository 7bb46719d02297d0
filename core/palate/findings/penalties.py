"""Which just-about-right answers and ticked terms go with liking?"""

from collections.abc import Callable
from functools import partial

import pandas as pd

from palate.charts.penalties import (
    answer_bars,
    by_product_chart,
    leading_answers,
    left_off,
    product_answer_bars,
)
from palate.findings.finding import Finding, needs, non_empty
from palate.findings.subject import Subject
from palate.insights.drivers.penalties import PLAIN, SHARES, Effects, lifts, penalties
from palate.insights.drivers.penalty_words import CLEAR, COST, DROP, NO_CATA, NO_JAR
from palate.insights.drivers.product_penalties import ByProduct, lifts_by_product, penalties_by_product
from palate.insights.league.small_tests import small_test
from palate.insights.phrasing import fault, in_words
from palate.stats.significance import CORRECTED
from palate.study.study import Study


def just_about_right(subject: Subject, product: str | None = None) -> Finding:
    """Describe the JAR penalties over all products, or for one."""
    if product is not None:
        return _answers("JAR penalties", _by_product(subject, penalties_by_product).of(product))
    return _answers("JAR penalties", penalties(subject.study, subject.aspect, _groups(subject)))


def ticked_terms(subject: Subject, product: str | None = None) -> Finding:
    if product is not None:
        return _answers("CATA lifts", _by_product(subject, lifts_by_product).of(product))
    return _answers("CATA lifts", lifts(subject.study, subject.aspect, _groups(subject)))


def penalties_of_each(subject: Subject) -> Finding:
    needs(subject.study.jar, NO_JAR)
    return _each("JAR by product", _by_product(subject, penalties_by_product))


def lifts_of_each(subject: Subject) -> Finding:
    needs(subject.study.cata, NO_CATA)
    return _each("Lifts by product", _by_product(subject, lifts_by_product))


def _groups(subject: Subject) -> pd.Series | None:
    return (
        subject.analysis.membership
        if subject.fitted and not small_test(subject.study, subject.aspect)
        else None
    )


def _by_product(subject: Subject, work: Callable[[Study, str], ByProduct]) -> ByProduct:
    return subject.once(work, subject.study, subject.aspect)


def _answers(topic: str, effects: Effects) -> Finding:
    needs(effects.table[effects.measure].notna().any(), effects.finding)
    leading, welcome = leading_answers(effects), []
    if effects.measure == DROP:
        gains = leading[leading[CLEAR] & (leading[DROP] < 0)]
        welcome = list(map(fault, gains["Answer"], gains["Attribute"]))
    return Finding(
        topic,
        effects.finding,
        [f"Liking is higher, not lower, with {in_words(welcome)}, so that is no penalty."] if welcome else [],
        notes=[effects.note],
        sketch=answer_bars(effects) if len(leading) else None,
        tables={topic: effects.table if len(effects.groups) > 1 else effects.table.drop(columns="Group")},
    )


def _each(topic: str, effects: ByProduct) -> Finding:
    needs(effects.table["Product"].nunique() > 1, "These answers were given for one product at most.")
    needs(effects.table[CORRECTED].notna().any(), effects.finding)
    leading = effects.leading.drop(columns=[*SHARES[1:], COST, PLAIN, CORRECTED, CLEAR], errors="ignore")
    return Finding(
        topic,
        effects.finding,
        notes=non_empty(left_off(effects), effects.note),
        figure=partial(by_product_chart, effects),
        sketch=product_answer_bars(effects) if len(leading) else None,
        tables={f"{topic}, in brief": leading} if len(leading) else {},
        details={topic: effects.table.drop(columns=COST, errors="ignore")},
    )
