"""Simulated time-intensity curves: the sweetness of four sweeteners, recorded for a minute."""

import numpy as np
import pandas as pd

from palate.intervals.curves import Curves, make_curves

# The peak on a 0-100 scale, the seconds that it takes to come, and the seconds in which it fades.
SWEETENERS = {
    "Sugar": (66, 8, 13),
    "Quick and sharp": (78, 5, 8),
    "Slow onset": (58, 15, 14),
    "Lingering": (64, 10, 25),
}


def demo_curves(seed: int = 0) -> tuple[Curves, Curves]:
    """120 training curves, and a second set of 60 test curves and 6 unlabelled ones."""
    rng = np.random.default_rng(seed)
    names = list(SWEETENERS)
    train = _record(np.repeat(names, 30), "Record", rng)
    test = _record(np.repeat(names, 15), "Test", rng)
    unknown = _record(rng.choice(names, 6), "Unknown", rng)
    labels = np.r_[np.repeat(names, 15), np.full(6, None)]
    return (
        make_curves(train, np.repeat(names, 30), "Simulated training curves"),
        make_curves(pd.concat([test, unknown]), labels, "Simulated test curves"),
    )


def _record(sweeteners: np.ndarray, prefix: str, rng: np.random.Generator) -> pd.DataFrame:
    seconds = np.arange(61)
    typical = np.array([SWEETENERS[name] for name in sweeteners])
    peak, onset, fading = (typical * rng.lognormal(0, [0.1, 0.15, 0.15], typical.shape)).T[:, :, None]
    rise, fall = (
        np.sin(np.pi / 2 * seconds / onset) ** 2,
        np.exp(-(np.abs((seconds - onset) / fading) ** 1.5)),
    )
    intensity = peak * np.where(seconds < onset, rise, fall)
    unsteady_hand = rng.normal(0, 0.015, intensity.shape).cumsum(axis=1)
    names = [f"{prefix} {number + 1}" for number in range(len(sweeteners))]
    return pd.DataFrame((intensity * (1 + unsteady_hand)).clip(0, 100).round(1), index=names, columns=seconds)
