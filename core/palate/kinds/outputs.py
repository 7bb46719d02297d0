"""The tables that `palate analyze` writes, under the column names that scripts rely on."""

from typing import Any

import numpy as np
import pandas as pd

from palate import __version__
from palate.errors import InputError, listing
from palate.findings.choices import Choices
from palate.findings.subject import Subject
from palate.findings.tables import EFFECT_COLUMNS, INTERVAL, selected
from palate.insights.cata.report import cata_table
from palate.insights.deciles.report import DECILE_COLUMNS
from palate.insights.drivers.graded import COLUMNS as DRIVER_COLUMNS
from palate.insights.drivers.part_worths import ALIASES, SLOPE, TREND, Conjoint, conjoint, part_worths_table
from palate.insights.drivers.penalties.report import lifts_table, penalties_table
from palate.insights.groups.solutions import COLUMNS as SOLUTION_COLUMNS
from palate.insights.launch.decision.standard import standard_of
from palate.insights.launch.reach.top_boxes import reach_kinds
from palate.insights.league import small_tests
from palate.insights.league.parity import benchmark_by_role, parity, parity_table, why_no_parity
from palate.insights.league.report import LETTERS, MEAN_RANK, league, ranking_test
from palate.insights.league.small_tests import Outcome, SmallTest, outcome, small_test
from palate.insights.league.statistics import BOXES, MEAN, PEOPLE, TOP_TWO, plain_means, product_test
from palate.insights.sensory.report import profile_tables
from palate.insights.topline import topline
from palate.insights.topline.report import subgroups_table
from palate.kinds.registry import kind_of
from palate.models.segmentation import WHOLE_MARKET
from palate.models.suite import MODELS
from palate.stats.significance import HIGH, LEVEL, LOW
from palate.study.study import Study


def check_choices(subject: Subject) -> None:
    """Refuse a choice that was asked for in so many words and cannot be met. Findings would pass over it."""
    study, aspect, choices = subject.study, subject.aspect, subject.choices
    kind = kind_of(study, aspect)
    for name in ("benchmark", "margin", "must", "reach", "tolerance"):
        if getattr(choices, name) not in (None, ()) and name not in kind.choices:
            raise InputError(f'The choice "{name}" does not apply, as this is {kind.title}. Leave it out.')
    if choices.benchmark is not None or choices.margin is not None:
        parity(study, aspect, choices.benchmark, choices.margin)
    if choices.tolerance is not None and not 0 < choices.tolerance < np.inf:
        raise InputError("The tolerance is a number of points above 0, such as 1.5.")
    if choices.must:
        standard_of(subject)
    if study.stated_factors:
        conjoint(study, aspect)
    if choices.reach is not None and choices.reach not in (kinds := reach_kinds(study, aspect)):
        raise InputError(
            f'Reach cannot be counted as "{choices.reach}" on this scale. Choose {listing(kinds)}.'
        )


def classical_tables(
    study: Study, aspect: str | None = None, choices: Choices | None = None, groups: pd.Series | None = None
) -> dict[str, pd.DataFrame]:
    """The tables that need no fit. One that the study gives no grounds for has its headings and no rows,
    so that none is left over from an earlier run."""
    aspect, choices = study.aspect(aspect), choices or Choices()
    design = conjoint(study, aspect, None, groups)
    benchmark = choices.benchmark or benchmark_by_role(study, aspect)
    held = (benchmark or choices.margin) and not why_no_parity(study, aspect)
    return {
        "effects": effects_table(study, aspect, design),
        "league": league_table(study, aspect),
        "penalties": penalties_table(study, aspect),
        "lifts": lifts_table(study, aspect),
        "part_worths": part_worths_table(design),
        "parity": parity_table(parity(study, aspect, benchmark, choices.margin) if held else None),
        "topline": topline(study),
        "subgroups": subgroups_table(study, aspect),
        "cata": cata_table(study),
    } | profile_tables(study, choices.corrected)


def _paired(study: Study, aspect: str) -> Outcome | None:
    return outcome(study, aspect) if small_test(study, aspect) is SmallTest.PAIRED else None


def effects_table(study: Study, aspect: str, design: Conjoint | None = None) -> pd.DataFrame:
    """The test of the products, then those of the designed factors. No p-value is corrected."""
    row: dict[str, object]
    if paired := _paired(study, aspect):
        row = {"p": paired.p}
    elif study.ranked:
        ranks = ranking_test(study, aspect)
        row = {"df": ranks.df, "p": ranks.p, "chi_square": ranks.statistic}
    else:
        test = product_test(study, aspect)
        row = {"F": test.f, "df": test.df, "df_error": test.df_error, "p": test.p}
    rows = [dict.fromkeys(EFFECT_COLUMNS, np.nan) | {"term": "product"} | row]
    if design:
        tests = design.tests.sort_values("Kind", key=lambda kind: kind == TREND, kind="stable")
        terms = tests["Term"] + np.where(tests["Kind"] == TREND, " (trend)", "")
        names = {"F": "F", "df": "df", "df of error": "df_error", "p-value": "p", SLOPE: "slope"}
        names |= {"Grade": "grade", ALIASES: "confounded_with"}
        rows += selected(tests, names).assign(term=terms).to_dict("records")  # type: ignore[arg-type]
    return pd.DataFrame(rows).astype({"df": "Int64", "df_error": "Int64"})


def league_table(study: Study, aspect: str) -> pd.DataFrame:
    """The league in its order, with letters. `mean` is the plain one, and higher is liked more also for ranks."""
    found = league(study, aspect)
    plain = plain_means(study, aspect).assign(
        letters=found.table.get(LETTERS) if len(found.table) > 1 else "A"
    )
    table = selected(
        plain, {PEOPLE: "n", MEAN: "mean", TOP_TWO: "top_two_boxes", "letters": "letters"} | INTERVAL
    )
    if paired := _paired(study, aspect):
        shares = selected(
            paired.table.iloc[:2], {small_tests.SHARE: "share", LOW: "share_low", HIGH: "share_high"}
        )
        table = table.loc[shares.index].drop(columns=["low", "high"])
        table = table.assign(letters=["A", "B" if paired.p < LEVEL else "A"], **shares)
    elif study.ranked:
        table = table.assign(mean_rank=found.raw[MEAN_RANK], adjusted_mean_rank=found.table[found.measure])
    else:
        table["adjusted_mean"] = found.table[found.measure]
        table["top_boxes"] = plain.get(BOXES)
    return table.rename_axis("product").reset_index()


def unfitted_tables(study: Study) -> dict[str, pd.DataFrame]:
    """The `Analysis.tables` of a small test: everyone is one group, and there is no map and no driver."""
    everyone, numeric = (
        study.consumers.index,
        study.description[study.descriptors].select_dtypes("number").columns,
    )
    drivers = {"group": "market", "descriptor": numeric, "family": numeric, "grade": "unclear"}
    return {
        "segments": pd.DataFrame({"consumer": everyone, "segment": WHOLE_MARKET, "probability": 1.0}),
        "groups": pd.DataFrame({"consumer": everyone, "group": WHOLE_MARKET, "probability": 1.0}),
        "map": pd.DataFrame(columns=["kind", "id", "x", "y"]),
        "deciles": pd.DataFrame(columns=DECILE_COLUMNS),
        "drivers": pd.DataFrame(drivers, columns=DRIVER_COLUMNS),
        "solutions": pd.DataFrame(columns=SOLUTION_COLUMNS),
    }


def unfitted_summary(study: Study, aspect: str) -> dict[str, Any]:
    return study.counts(aspect) | {
        "aspect": aspect,
        "n_segments": 1,
        "verdict": "inconclusive",
        "working_groups": False,
        "groups": [{"name": WHOLE_MARKET, "share": 1.0}],
        "groups_gain": 0.0,
        "pair_error": dict.fromkeys(MODELS),
        "simulated": study.simulated,
        "version": __version__,
    }
