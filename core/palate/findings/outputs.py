"""The tables that `palate analyze` writes, under the column names that scripts rely on."""

from typing import Any

import numpy as np
import pandas as pd

from palate import __version__
from palate.errors import InputError, listing
from palate.insights.choices import Choices
from palate.insights.drivers.deciles import DECILE_COLUMNS
from palate.insights.drivers.graded import COLUMNS as DRIVER_COLUMNS
from palate.insights.drivers.part_worths import ALIASES, IMPORTANCE, SLOPE, TREND, WORTH, Conjoint, conjoint
from palate.insights.drivers.penalties import PLAIN, Effects, lifts, penalties
from palate.insights.drivers.penalty_words import DROP, LIFT, SHARE
from palate.insights.drivers.product_penalties import ByProduct, lifts_by_product, penalties_by_product
from palate.insights.launch.top_boxes import reach_kinds
from palate.insights.league import small_tests
from palate.insights.league.overall_test import product_test, ranking_test
from palate.insights.league.parity import Parity, benchmark_by_role, parity, why_no_parity
from palate.insights.league.parity_words import GAP, IN_BRIEF, VERDICT
from palate.insights.league.plain_means import BOXES, MEAN, PEOPLE, TOP_TWO, plain_means
from palate.insights.league.small_tests import Outcome, SmallTest, outcome, small_test
from palate.insights.league.standings import LETTERS, MEAN_RANK, league
from palate.insights.sensory.cata import cata, correspondence
from palate.insights.sensory.profile import profile
from palate.insights.tastes.solutions import COLUMNS as SOLUTION_COLUMNS
from palate.insights.tastes.subgroups import subgroups
from palate.insights.topline import topline
from palate.models.segmentation import WHOLE_MARKET
from palate.models.suite import MODELS
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW
from palate.study.study import Study

EFFECT_COLUMNS = ["term", "F", "df", "df_error", "p"]
INTERVAL = {LOW: "low", HIGH: "high"}


def check_choices(study: Study, aspect: str, choices: Choices) -> None:
    """Refuse a choice that was asked for in so many words and cannot be met. Findings would pass over it."""
    if choices.benchmark is not None or choices.margin is not None:
        parity(study, aspect, choices.benchmark, choices.margin)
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
        "part_worths": _part_worths_table(design),
        "parity": _parity_table(parity(study, aspect, benchmark, choices.margin) if held else None),
        "topline": topline(study),
        "subgroups": subgroups_table(study, aspect),
        "cata": cata_table(study),
    } | profile_tables(study, choices.corrected)


def subgroups_table(study: Study, aspect: str) -> pd.DataFrame:
    """Each demographic's interaction with product. `p` is uncorrected."""
    rows = [
        (e.demographic, e.test.f, e.test.df, e.test.df_error, e.test.p, e.p_corrected)
        for e in subgroups(study, aspect)
    ]
    return pd.DataFrame(rows, columns=["demographic", *EFFECT_COLUMNS[1:], "p_corrected"])


def _long(figures: pd.DataFrame, letters: pd.DataFrame, key: str, name: str) -> pd.DataFrame:
    """From products by attributes to a row for each pair that has a figure."""
    table = pd.DataFrame({name: figures.T.stack(), "letters": letters.T.stack()})
    return table.dropna(subset=name).rename_axis([key, "product"]).reset_index()


def cata_table(study: Study) -> pd.DataFrame:
    columns = ["term", "product", "share", "Q", "p", "letters"]
    if not study.cata or (found := cata(study)).shares.empty:
        return pd.DataFrame(columns=columns)
    tests = _named(found.tests, {"Q": "Q", "p-value": "p"})
    return _long(found.shares, found.letters, "term", "share").join(tests, on="term")[columns]


def product_map(study: Study) -> tuple[pd.DataFrame, list[float]]:
    """The products on the map of their ticked terms, and the percent that each axis explains."""
    if (plane := correspondence(cata(study))) is None:
        return pd.DataFrame(columns=["product", "x", "y"]), []
    return plane.products.set_axis(["x", "y"], axis=1).rename_axis("product").reset_index(), list(plane.shown)


def profile_tables(study: Study, corrected: bool = True) -> dict[str, pd.DataFrame]:
    """The trained panel's means with letters, and each attribute's test."""
    names = {
        "F of products": "F",
        "df": "df",
        "df of error": "df_error",
        "p-value": "p",
        CORRECTED: "p_corrected",
    }
    found, means = (
        profile(study, corrected),
        pd.DataFrame(columns=["attribute", "product", "mean", "letters"]),
    )
    tests = _named(found.tests if found else pd.DataFrame(), names).astype(
        {"df": "Int64", "df_error": "Int64"}
    )
    if found:
        means = _long(found.means, found.letters, "attribute", "mean")
        means = means.assign(team=means["product"].map(found.team + 1)) if found.team.any() else means
    return {
        "profile": means,
        "attributes": tests.rename_axis("attribute").reset_index(),
    }


def _named(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """Select and rename columns; one that the table lacks is left blank."""
    return table.reindex(columns=list(names)).rename(columns=names)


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
        rows += _named(tests, names).assign(term=terms).to_dict("records")  # type: ignore[arg-type]
    return pd.DataFrame(rows).astype({"df": "Int64", "df_error": "Int64"})


def league_table(study: Study, aspect: str) -> pd.DataFrame:
    """The league in its order, with letters. `mean` is the plain one, and higher is liked more also for ranks."""
    found = league(study, aspect)
    plain = plain_means(study, aspect).assign(
        letters=found.table.get(LETTERS) if len(found.table) > 1 else "A"
    )
    table = _named(
        plain, {PEOPLE: "n", MEAN: "mean", TOP_TWO: "top_two_boxes", "letters": "letters"} | INTERVAL
    )
    if paired := _paired(study, aspect):
        shares = _named(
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


def penalties_table(study: Study, aspect: str) -> pd.DataFrame:
    """The pooled rows, whose product is `all`, then each product's."""
    names = {"Attribute": "question", "Answer": "side", SHARE: "share", DROP: "drop"}
    table = _answers(
        (study.once(penalties, aspect), penalties_by_product(study, aspect)) if study.jar else None, names
    )
    return table.assign(side=table["side"].astype(str).str.lower())


def lifts_table(study: Study, aspect: str) -> pd.DataFrame:
    names = {"Term": "term", SHARE: "share", LIFT: "lift"}
    return _answers(
        (study.once(lifts, aspect), lifts_by_product(study, aspect)) if study.cata else None, names
    )


def _answers(found: tuple[Effects, ByProduct] | None, names: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame()
    if found:
        pooled, each = found
        table = pd.concat([pooled.table.assign(Product="all"), each.table])
    more = INTERVAL | {PLAIN: "plain_difference", CORRECTED: "p_corrected"}
    return _named(table, {"Product": "product"} | names | more)


def _part_worths_table(design: Conjoint | None) -> pd.DataFrame:
    table = design.worths.merge(design.importance, "left") if design else pd.DataFrame()
    names = {"Group": "group", "Factor": "factor", "Level": "level", WORTH: "part_worth"}
    return _named(table, names | INTERVAL | {IMPORTANCE: "importance", ALIASES: "confounded_with"}).replace(
        {"group": {WHOLE_MARKET: "market"}}
    )


def _parity_table(found: Parity | None) -> pd.DataFrame:
    table = pd.DataFrame()
    if found:
        verdicts = found.table[VERDICT].map(IN_BRIEF)
        table = found.table.assign(
            verdict=verdicts, benchmark=found.benchmark, margin=found.margin
        ).reset_index()
    same = {name: name for name in ("verdict", "benchmark", "margin")}
    return _named(table, {"Product": "product", GAP: "difference"} | INTERVAL | same)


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
