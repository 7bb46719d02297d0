"""The sensory map: a principal component analysis of the products' standardised profiles."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.memo import once
from palate.stats.ordination import ellipse, hotelling
from palate.stats.significance import margin
from palate.study.study import Study

AXES = ["Across", "Up"]


@dataclass(frozen=True, eq=False)
class SensoryMap:
    """Products and traits on the plane that shows most of the differences between the profiles.

    Attributes:
        products: their places, by `AXES`.
        traits: their correlations with the axes.
        shown: the percent of the variance on each axis.
        outlines: by product, points on the 95% ellipse of its place, where three experts or more scored it.
        profiles, margins: products by traits: the means, and half their 95% intervals (NaN without experts).
        from_experts: whether the traits are experts' scores, rather than the numeric descriptors.
    """

    products: pd.DataFrame
    traits: pd.DataFrame
    shown: tuple[float, float]
    outlines: dict[str, Floats]
    profiles: pd.DataFrame
    margins: pd.DataFrame
    from_experts: bool
    finding: str


@once
def sensory_map(study: Study) -> SensoryMap | None:
    """Map the experts' traits or, without experts, the numeric descriptors. None where nothing varies."""
    from_experts = bool(study.experts[study.traits].notna().any(axis=None))
    profiles = study.description[study.traits if from_experts else study.descriptors].select_dtypes("number")
    profiles = profiles.loc[:, profiles.max() - profiles.min() > 1e-9 * profiles.abs().max()].dropna(
        how="all"
    )
    if profiles.empty:
        return None
    profiles = profiles.rename_axis(index="Product", columns="Trait")
    standard = ((profiles - profiles.mean()) / profiles.std(ddof=0)).fillna(0).to_numpy()
    _, strengths, directions = np.linalg.svd(standard, full_matrices=False)
    axes = np.zeros((standard.shape[1], 2))
    kept = min(2, np.count_nonzero(strengths > 1e-9 * strengths[0]))
    axes[:, :kept] = directions[:kept].T
    # Each axis points toward its strongest trait, so that a refit does not mirror the picture.
    axes *= np.sign(axes[np.abs(axes).round(9).argmax(axis=0), [0, 1]])
    places = standard @ axes
    lengths = np.linalg.norm(places, axis=0)
    across, up = 100 * lengths**2 / np.sum(standard**2)
    traits = pd.DataFrame(axes * lengths / np.linalg.norm(standard, axis=0)[:, None], profiles.columns, AXES)
    products = pd.DataFrame(places, profiles.index, AXES)
    outlines, margins = (
        _uncertainty(study, profiles, products, axes) if from_experts else ({}, profiles * np.nan)
    )
    finding = _sentence(traits[AXES[0]], across + up)
    return SensoryMap(products, traits, (across, up), outlines, profiles, margins, from_experts, finding)


def _uncertainty(
    study: Study, profiles: pd.DataFrame, products: pd.DataFrame, axes: Floats
) -> tuple[dict[str, Floats], pd.DataFrame]:
    """How far the experts, each one's own level aside, scatter around the panel's mean."""
    cells = study.experts.groupby(["expert", "product"])[list(profiles.columns)].mean().dropna(how="all")
    gaps = cells - cells.groupby("product").transform("mean")
    gaps -= gaps.groupby("expert").transform("mean")
    by_product = gaps.groupby("product")
    count = by_product.count().reindex(profiles.index)
    margins = margin((by_product.std().reindex(profiles.index) / count**0.5).to_numpy(), count.to_numpy() - 1)
    scatter = (gaps / profiles.std(ddof=0)).fillna(0).to_numpy() @ axes
    outlines = {}
    for product, rows in by_product.indices.items():
        if (size := len(rows)) >= 3:
            centre = products.loc[str(product)].to_numpy(float)
            outlines[str(product)] = ellipse(centre, np.cov(scatter[rows].T) * hotelling(size) / size)
    return outlines, pd.DataFrame(margins, profiles.index, profiles.columns)


def _sentence(across: pd.Series, shown: float) -> str:
    right, left = across.idxmax(), across.idxmin()
    direction = f"from {left} to {right}" if across.min() < -0.5 else f"from less to more {right}"
    return f"The products run mainly {direction}; the PCA shows {shown:.0f}% of their differences."
