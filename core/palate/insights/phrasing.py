"""Figures as they read in a sentence."""

import numpy as np


def distinct_figures(first: float, second: float, unit: str = "") -> str:
    """`49 against 44`, with as few decimals as show the gap to about one part in four."""
    gap = abs(first - second)
    decimals = int(np.clip(np.ceil(-np.log10(gap / 2)), 0, 8)) if gap else 0
    return f"{first:.{decimals}f}{unit} against {second:.{decimals}f}{unit}"
