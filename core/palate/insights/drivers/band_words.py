"""The sentences on bands of one descriptor."""

from math import floor, log10

import numpy as np

from palate.arrays import Floats, Mask

_RULES = {
    "ewi": "of equal width",
    "efi": "with about equally many products",
    "cum": "that are narrower where products crowd",
}
FEWEST_PRODUCTS = 8
"""With fewer, chance parts liked from disliked products perfectly more than once in twenty times."""
CONSTANT = "The tasted products do not differ in {}, so it has no threshold."
LIKED_ALIKE = "The products are liked equally, so {} has no threshold."


def threshold(x: Floats, liked: Mask, cuts: Floats, name: str, sharp: bool) -> str:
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


def by_rule(name: str, method: str, bands: int) -> str:
    if bands == 1:
        return f"All products fall in one band of {name}."
    return f"The {bands} bands of {name}, {_RULES[method]}, take no account of liking."


def could_be_chance(name: str, products: int, p_value: float) -> str:
    if products < FEWEST_PRODUCTS:
        return f"With only {products} tasted products, a threshold in {name} could be chance."
    return (
        f"A threshold in {name} could be chance: shuffled liking parts the products as well "
        f"in {p_value:.0%} of tries."
    )
