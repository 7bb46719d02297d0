"""Which products win?"""

import pandas as pd

from palate.charts.league import league_bars, parity_bars
from palate.findings.finding import Finding, Lacking, non_empty
from palate.findings.subject import Subject
from palate.insights.league.overall_test import product_test, ranking_test
from palate.insights.league.parity import Parity, benchmark_by_role, parity, tasted_products, why_no_parity
from palate.insights.league.standings import league
from palate.insights.phrasing import f_words
from palate.stats.anova import FTest

AGAINST = "Against the benchmark"


def league_table(subject: Subject) -> Finding:
    ranked = league(subject.study, subject.aspect)
    return Finding(
        "Mean liking",
        ranked.finding,
        ranked.points,
        cautions=non_empty(ranked.caution),
        notes=ranked.notes,
        sketch=league_bars(ranked),
        tables={"Mean liking": ranked.table},
    )


def raw_means(subject: Subject) -> Finding:
    ranked, test = league(subject.study, subject.aspect), product_test(subject.study, subject.aspect)
    anova = test.p >= 0 and not ranked.ranked
    return Finding(
        "Raw means",
        "These are the plain figures that other sensory software reports.",
        non_empty(f"The ANOVA of the products gives {f_words(test)}." if anova else None),
        ranked.raw_notes,
        tables={"Raw means": ranked.raw} | ({"ANOVA": _anova(test)} if anova else {}),
    )


def _anova(test: FTest) -> pd.DataFrame:
    figures = {"F": test.f, "df": test.df, "df of error": test.df_error, "p-value": test.p}
    return pd.DataFrame(figures, pd.Index(["Product"], name="Term"))


def rank_test(subject: Subject) -> Finding:
    ranks = subject.once(ranking_test, subject.study, subject.aspect)
    return Finding("Rank test", ranks.finding, notes=ranks.notes, tables={"Rank test": ranks.table})


def parity_of(subject: Subject, benchmark: str | None = None) -> Parity:
    """Test parity against the chosen benchmark, else the control or best competitor, else the leader."""
    study, aspect = subject.study, subject.aspect
    if reason := why_no_parity(study, aspect):
        raise Lacking(reason)
    benchmark = benchmark or next(iter(benchmarks(subject)), None)
    return subject.once(parity, study, aspect, benchmark, subject.choices.margin)


def benchmarks(subject: Subject) -> list[str]:
    """The chosen one, else the control or best competitor. Without one, a report has the league table alone."""
    tasted, chosen = tasted_products(subject.study, subject.aspect), subject.choices.benchmark
    return (
        [chosen]
        if chosen is not None and chosen in tasted
        else non_empty(benchmark_by_role(subject.study, subject.aspect))
    )


def against_benchmark(subject: Subject, benchmark: str | None = None) -> Finding:
    found = parity_of(subject, benchmark)
    return Finding(
        AGAINST,
        found.finding,
        found.points,
        found.notes,
        sketch=parity_bars(found),
        tables={AGAINST: found.table},
        cautions=found.cautions,
    )
