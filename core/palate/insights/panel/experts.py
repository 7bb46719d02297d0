"""Whether the experts can be trusted: who tells products apart, repeats, and agrees with the others."""

from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Ints
from palate.errors import counted
from palate.findings.phrasing import in_words
from palate.memo import once
from palate.stats.profile_anova import Attribute
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, f_p_value, holm, ratio
from palate.study.study import Study

AGREEMENT, FLAGGED = "Agreement", "Out of line"
DISCRIMINATION, REPEAT_ERROR = "p-value of telling products apart", "Repeat error"
LEVEL_USED, RANGE_USED = "Level (points above the panel)", "Range used (panel = 1)"
RELATIVE_ERROR = "Repeat error (panel = 1)"
FEEDBACK = [AGREEMENT, DISCRIMINATION, RELATIVE_ERROR, LEVEL_USED, RANGE_USED]
RELIABILITY, SEPARATES = "Reliability", "Separates the products"


@dataclass(frozen=True, eq=False)
class ExpertCheck:
    """The expert panel's performance. Without replicates, the columns that need them are left out.

    Attributes:
        experts: a row per expert, the least agreeing first. Agreement is the correlation with the other
            experts' means, over all traits.
        traits: a row per trait, the clearest first.
        details: a row per expert and trait.
        flagged: the experts who are out of line.
    """

    experts: pd.DataFrame
    traits: pd.DataFrame
    details: pd.DataFrame
    flagged: tuple[str, ...]
    finding: str


@once
def check_experts(study: Study) -> ExpertCheck | None:
    """Measure each expert's agreement, discrimination, repeatability and use of the scale.

    Returns:
        Correlations, F tests and errors in points of the scale; None for a study without expert scores.
    """
    if (scores := expert_scores(study)).empty:
        return None
    traits = trait_table(study)
    own, others = _own_and_others(scores.groupby(["expert", "product"], sort=False).mean())
    experts = _overall_agreement(own, others)
    experts[FLAGGED] &= bool(traits[SEPARATES].any())
    sums = [frame.groupby("expert", sort=False).sum() for frame in (own * others, own**2, others**2)]
    agreement = _correlation(*(frame.to_numpy() for frame in sums))
    low, high = _interval(agreement, own.groupby("expert", sort=False).count().to_numpy() - 3)
    by_trait = {AGREEMENT: agreement, LOW: low, HIGH: high}
    by_trait |= _use_of_scale(scores)
    experts[LEVEL_USED] = pd.DataFrame(by_trait[LEVEL_USED]).mean(axis=1).to_numpy()
    experts[RANGE_USED] = pd.DataFrame(by_trait[RANGE_USED]).median(axis=1).to_numpy()
    if scores.index.has_duplicates:
        by_trait |= _replicates(scores)
        experts["Attributes told apart"] = (by_trait[DISCRIMINATION] < LEVEL).sum(axis=1)
        experts[RELATIVE_ERROR] = np.sqrt(pd.DataFrame(by_trait[RELATIVE_ERROR] ** 2).mean(axis=1).to_numpy())
    details = pd.DataFrame(
        {name: figures.ravel() for name, figures in by_trait.items()},
        index=pd.MultiIndex.from_product([experts.index, scores.columns], names=["Expert", "Trait"]),
    )
    experts = experts.sort_values(AGREEMENT, kind="stable")
    flagged = tuple(experts.index[experts[FLAGGED]])
    called = "assessor" if study.ratings.empty else "expert"  # those who fill in a RATA are seldom experts
    return ExpertCheck(experts, traits, details, flagged, _sentence(traits, experts, flagged, called))


def _own_and_others(means: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each expert's product means and the others' means, centred, in units of each trait's spread."""
    own = _by_expert(means)
    by_product = own.groupby("product")
    count = by_product.transform("count") - 1
    others = (by_product.transform("sum") - own) / count.where(count > 0)
    spread = own.std().where(own.std() > 0)
    return _by_expert(own.where(others.notna())) / spread, _by_expert(others) / spread


def _use_of_scale(scores: pd.DataFrame) -> dict[str, Floats]:
    """Experts by traits: how far above the panel each scores the same products, and how widely."""
    level = (scores - scores.groupby("product").transform("mean")).groupby("expert", sort=False).mean()
    spread = scores.groupby("expert", sort=False).std()
    return {LEVEL_USED: level.to_numpy(), RANGE_USED: ratio(spread.to_numpy(), spread.median().to_numpy())}


def _by_expert(table: pd.DataFrame) -> pd.DataFrame:
    return table - table.groupby("expert").transform("mean")


def _overall_agreement(own: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Out of line is an agreement under half the typical expert's, and below it by more than chance."""
    experts = own.index.get_level_values("expert").unique().rename("Expert")
    rows = own.groupby("expert").indices
    mine, theirs = own.to_numpy(), others.to_numpy()
    agreement, size = np.transpose([_pooled(mine[rows[expert]], theirs[rows[expert]]) for expert in experts])
    low, high = _interval(agreement, size)
    typical = np.nanmedian(agreement) if np.isfinite(agreement).any() else np.nan
    shortfall = (_fisher(agreement) - _fisher(np.array(typical))) * np.sqrt(np.where(size > 0, size, np.nan))
    flagged = (holm(special.ndtr(shortfall)) < LEVEL) & (agreement < typical / 2)
    return pd.DataFrame({FLAGGED: flagged, AGREEMENT: agreement, LOW: low, HIGH: high}, experts)


def _pooled(own: Floats, others: Floats) -> tuple[float, float]:
    """One expert's correlation over products by traits, and the sample size behind it for Fisher's z."""
    comparisons = np.maximum(np.isfinite(own).sum(axis=0) - 1, 0).sum()
    own, others = np.nan_to_num(own), np.nan_to_num(others)
    both, variety, strength = np.sum([own * others, own**2, others**2], axis=(1, 2))
    errors = own - np.nan_to_num(ratio(both, strength)) * others
    # Traits that rise together, and are misjudged together, count as fewer traits.
    signal, noise = others.T @ others, errors.T @ errors
    overlap = np.fmax(ratio(np.sum(signal * noise), np.diag(signal) @ np.diag(noise)), 1)
    return float(_correlation(both, variety, strength)), float(comparisons / overlap - 2)


def _correlation(both: Floats, own: Floats, others: Floats) -> Floats:
    """An expert who scores alike what the others tell apart agrees with them not at all."""
    return np.where(others > 1e-12, np.clip(np.nan_to_num(ratio(both, np.sqrt(own * others))), -1, 1), np.nan)


def _fisher(correlation: Floats) -> Floats:
    return np.arctanh(np.clip(correlation, -0.9999, 0.9999))


def _interval(correlation: Floats, size: Floats) -> tuple[Floats, Floats]:
    half = special.ndtri(1 - LEVEL / 2) * np.sqrt(ratio(1, size))
    return np.tanh(_fisher(correlation) - half), np.tanh(_fisher(correlation) + half)


def _replicates(scores: pd.DataFrame) -> dict[str, Floats]:
    """Experts by traits: each one's one-way ANOVA of products, and its error in points of the scale."""
    cells = scores.groupby(["expert", "product"], sort=False)
    fitted = cells.transform("mean").where(scores.notna())
    parts = (_by_expert(fitted) ** 2, (scores - fitted) ** 2, scores.notna(), cells.count() > 0)
    between, within, rows, products = (
        part.groupby("expert", sort=False).sum().to_numpy(float) for part in parts
    )
    df = rows - products
    signal, error = ratio(between, products - 1), ratio(within, df)
    f_statistic = ratio(signal, np.maximum(error, 1e-12 * signal))
    low, high = (np.sqrt(ratio(within, special.chdtri(df, tail))) for tail in (LEVEL / 2, 1 - LEVEL / 2))
    return {
        "F of products": f_statistic,
        DISCRIMINATION: f_p_value(f_statistic, products - 1, df),
        REPEAT_ERROR: np.sqrt(error),
        f"Error, {LOW}": low,
        f"Error, {HIGH}": high,
        RELATIVE_ERROR: np.sqrt(ratio(error, ratio(within.sum(axis=0), df.sum(axis=0)))),
    }


def _sentence(traits: pd.DataFrame, experts: pd.DataFrame, flagged: tuple[str, ...], called: str) -> str:
    if traits["F of products"].isna().all():
        return f"The {called}s cannot be checked: that takes two who scored the same products, and not all alike."
    clear = int(traits[SEPARATES].sum())
    if not clear:
        return f"The {called}s do not separate the products on any attribute by more than chance would."
    opening = f"The {called}s separate the products on {clear:,} of {counted(len(traits), 'attribute')}"
    if not flagged:
        few = experts[LOW].count() < 3
        return f"{opening}, " + (
            "but are too few to single one out." if few else "and none is clearly out of line."
        )
    who = f"{called} {flagged[0]} agrees" if len(flagged) == 1 else f"{called}s {in_words(flagged)} agree"
    return f"{opening}, but {who} with the rest far less than is usual in this panel."


def expert_scores(study: Study) -> pd.DataFrame:
    """The scores, indexed by expert and product, without empty rows and traits."""
    scores = study.experts.set_index(["expert", "product"])[study.traits].astype(float)
    return scores.dropna(how="all").dropna(how="all", axis="columns")


@once
def attribute_fits(study: Study) -> dict[str, tuple[Ints, Attribute]]:
    """By trait, the rows of the products that were scored on it, and its ANOVA."""
    return {name: (rows, layout.fit(scores)) for name, (layout, rows, scores) in study.panel_layouts.items()}


@once
def trait_table(study: Study) -> pd.DataFrame:
    """A row per trait, the clearest first.

    Reliability is the share of the differences between product means that another panel would find again.
    """
    fits = attribute_fits(study)
    tests = [astuple(test) for _, fit in fits.values() for test in (fit.products, fit.conflict)]
    f_statistic, product_df, mixed_df, conflict, _, error_df = np.reshape(tests, (-1, 6)).astype(float).T
    p_value = holm(f_p_value(f_statistic, product_df, mixed_df))
    low, high = (
        f_statistic / special.fdtri(product_df, mixed_df, tail) for tail in (1 - LEVEL / 2, LEVEL / 2)
    )
    table = pd.DataFrame(
        {
            SEPARATES: p_value < LEVEL,
            RELIABILITY: _reliability(f_statistic),
            LOW: _reliability(low),
            HIGH: _reliability(high),
            "F of products": f_statistic,
            "df": product_df,
            "df of error": mixed_df,
            "p-value": f_p_value(f_statistic, product_df, mixed_df),
            CORRECTED: p_value,
            "Experts differ on products": holm(f_p_value(conflict, mixed_df, error_df)) < LEVEL,
            "F of expert by product": conflict,
        },
        index=pd.Index(fits, name="Trait"),
    )
    if not error_df.any():
        table = table.iloc[:, :-2]
    return table.sort_values("F of products", ascending=False, kind="stable")


def _reliability(f_statistic: Floats) -> Floats:
    return 1 - 1 / np.maximum(f_statistic, 1)
