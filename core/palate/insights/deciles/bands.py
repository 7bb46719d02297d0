"""Bands of one descriptor, and whether they part a segment's liked products from its disliked ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import floor, log10

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError
from palate.stats.cuts import SUPERVISED, find_cuts
from palate.study.study import MOST_FACTOR_VALUES

LEVEL = 0.05
"""The largest share of unrelated descriptors that may be shown as a finding."""
_SHUFFLES, _ENOUGH = 499, 26
_FIRM = 10.8  # χ² between two neighbouring bands, at about 1 in 1,000, to allow for the search
_SHARP = 10.0  # twice the log-likelihood by which a step must beat a slope
_RULES = {
    "ewi": "of equal width",
    "efi": "with about equally many products",
    "cum": "that are narrower where products crowd",
}
FEWEST_PRODUCTS = 8
"""With fewer, chance parts liked from disliked products perfectly more than once in twenty times."""
CONSTANT = "The tasted products do not differ in {}, so it has no threshold."
LIKED_ALIKE = "The products are liked equally, so {} has no threshold."
MOST_CUTS = 19


@dataclass(frozen=True)
class Bands:
    cuts: tuple[float, ...]
    """Rising; a value equal to a cut belongs to the band below it."""
    p_value: float | None
    """How often shuffled liking gave as good a parting. None for a method that ignores liking."""
    trusted: bool
    """False where there are no cuts, or where they claim to follow liking and could be chance."""
    finding: str
    """Plain text, which holds the descriptor's name."""


def suggest_bands(values: pd.Series, liking: pd.Series, method: str, labels: int = 3, seed: int = 0) -> Bands:
    """Cut `values`, a descriptor by product. The supervised methods part the products whose `liking` is
    above the average from the rest.

    Give the mean ratings as `liking` where there are ratings. A score fitted on the descriptors follows
    them even when the ratings are noise, so with one the test speaks of the model, not of the panel.
    """
    name = "this attribute" if values.name is None else f'"{values.name}"'
    if not pd.api.types.is_numeric_dtype(values):
        raise InputError(f"Only numbers can be cut into bands, and {name} holds text. Use its own levels.")
    if method not in SUPERVISED:
        cuts = find_cuts(values.astype(float), method, labels)
        return Bands(tuple(cuts.tolist()), None, bool(cuts.size), _by_rule(name, method, cuts.size + 1))

    x, score = values.to_numpy(float, na_value=np.nan), liking.reindex(values.index).to_numpy(float)
    known = np.isfinite(x) & np.isfinite(score)
    x, score = x[known], score[known]
    if len(np.unique(x)) < 2:
        return Bands((), 1.0, False, CONSTANT.format(name))
    if np.ptp(score) <= 1e-9 * max(1.0, np.abs(score).max()):
        return Bands((), 1.0, False, LIKED_ALIKE.format(name))
    liked = score > score.mean()
    cuts = find_cuts(x, method, classes=liked)
    p_value = _p_value(x, liked, method, np.random.default_rng(seed))
    trusted = bool(cuts.size) and p_value <= LEVEL
    if trusted:
        firm = _firm_cuts(x, liked, cuts)
        finding = _threshold(x, liked, firm, name, _jumps(x, score, firm))
    else:
        finding = _could_be_chance(name, len(x), p_value)
    return Bands(tuple(cuts.tolist()), p_value, trusted, finding)


def _p_value(x: Floats, liked: Mask, method: str, rng: np.random.Generator) -> float:
    """Products that share a measurement may be one thing served several ways, such as one animal at three
    ageings, and so be liked alike. A parting must therefore also beat shuffles that keep them together,
    unless the values are the few levels of a design."""
    distinct, places = np.unique(x, return_inverse=True)
    p_value = 0.0
    if MOST_FACTOR_VALUES < len(distinct) < len(x):
        p_value = _share_matched(places, liked, method, lambda: rng.permutation(len(distinct))[places])
    if p_value > LEVEL:
        return p_value
    return max(p_value, _share_matched(places, liked, method, lambda: rng.permutation(places)))


def _share_matched(places: Ints, liked: Mask, method: str, shuffle: Callable[[], Ints]) -> float:
    """Repeat the whole search on shuffles. Stopping once enough have matched it keeps the p-value exact."""

    def strength(order: Ints) -> float:
        cuts = find_cuts(order, method, classes=liked)
        return _chi_square(np.searchsorted(cuts, order), liked) / (len(cuts) + 1)

    found, matched = strength(places), 0
    for tries in range(1, _SHUFFLES + 1):
        matched += strength(shuffle()) >= found - 1e-9
        if matched == _ENOUGH:
            return matched / tries
    return (matched + 1) / (_SHUFFLES + 1)


def _chi_square(bands: Ints, liked: Mask) -> float:
    sizes, share = np.bincount(bands), liked.mean()
    excess = np.bincount(bands, liked) - share * sizes
    return float((excess**2 / sizes.clip(min=1)).sum() / (share * (1 - share) or 1))


def _firm_cuts(x: Floats, liked: Mask, cuts: Floats) -> Floats:
    """The test vouches for the parting as a whole, so a further cut is named only if it stands alone."""
    while len(cuts) > 1:
        bands = np.searchsorted(cuts, x)
        beside = [(bands == band) | (bands == band + 1) for band in range(len(cuts))]
        strengths = [_chi_square(bands[rows], liked[rows]) for rows in beside]
        if min(strengths) >= _FIRM:
            break
        cuts = np.delete(cuts, np.argmin(strengths))
    return cuts


def _jumps(x: Floats, score: Floats, cuts: Floats) -> bool:
    """Whether steps at the cuts fit far better than slopes. A steady trend also parts the products."""
    distinct, places = np.unique(x, return_inverse=True)
    means = np.bincount(places, score) / np.bincount(places)
    beyond = (distinct[:, None] - cuts) / x.std()
    curve = np.vander(beyond[:, 0], 4)
    spare = len(distinct) - curve.shape[1] - len(cuts)
    if spare < 3:
        return False
    # A noiseless, smooth score is missed by very little, and mending that little is no step.
    slack = 0.01 * len(means) * means.var()
    sloped, stepped = (
        slack + np.sum((means - design @ np.linalg.lstsq(design, means)[0]) ** 2)
        for design in (np.hstack([curve, np.tanh(2 * beyond)]), np.hstack([curve, beyond > 0]))
    )
    return bool(spare * np.log(sloped / stepped) > _SHARP)


def _threshold(x: Floats, liked: Mask, cuts: Floats, name: str, sharp: bool) -> str:
    """Say where liking is lower. It is `sharp` where steps at the cuts fit better than slopes."""
    bands = np.searchsorted(cuts, x)
    shares = np.bincount(bands, liked) / np.bincount(bands)
    texts = [_rounded(cut, float(np.ptp(x))) for cut in cuts]
    spans = [f"below {texts[0]}", *map("between {} and {}".format, texts, texts[1:]), f"above {texts[-1]}"]
    low = shares < liked.mean()
    where = " and ".join(span for span, is_low in zip(spans, low, strict=True) if is_low)
    counts = (
        f"{liked[low[bands]].sum()} of the {low[bands].sum()} products there are liked more than the average, "
        f"against {liked[~low[bands]].sum()} of the other {(~low[bands]).sum()}."
    )
    if sharp:
        return f"Liking drops {where} of {name}: {counts}"
    return f"Liking tends to be lower {where} of {name}: {counts} The change may be gradual, not a step."


def _rounded(cut: float, spread: float) -> str:
    """Three digits, or more where the products differ only in later ones."""
    digits = 3 + max(0, floor(log10(max(abs(cut) / spread, 1))))
    return np.format_float_positional(cut, digits, fractional=False, trim="-")


def _by_rule(name: str, method: str, bands: int) -> str:
    if bands == 1:
        return f"All products fall in one band of {name}."
    return f"The {bands} bands of {name}, {_RULES[method]}, take no account of liking."


def _could_be_chance(name: str, products: int, p_value: float) -> str:
    if products < FEWEST_PRODUCTS:
        return f"With only {products} tasted products, a threshold in {name} could be chance."
    return (
        f"A threshold in {name} could be chance: shuffled liking parts the products as well "
        f"in {p_value:.0%} of tries."
    )


def typed_cuts(text: str, values: pd.Series) -> tuple[float, ...] | None:
    """Numbers parted by spaces, semicolons, or a comma and a space. Any other comma is a decimal one."""
    words = [word for word in re.split(r",?\s+|;|,$", text.strip()) if word]
    if len(words) > MOST_CUTS:
        raise InputError(f"Give at most {MOST_CUTS} cuts.")
    cuts = set()
    for word in words:
        try:
            cut = float(word.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise InputError(f'"{word}" is not a number. Put a space between cuts, as in 1.5 3.') from None
        if not values.min() <= cut < values.max():
            raise InputError(
                f"A cut at {cut:g} parts nothing: the products run from {values.min():.4g} to "
                f"{values.max():.4g}."
            )
        cuts.add(cut)
    return tuple(sorted(cuts)) or None
