"""Random divisions of labelled curves that keep the classes in proportion."""

import numpy as np

from palate.arrays import Ints, Mask


def folds(classes: np.ndarray, count: int, rng: np.random.Generator) -> Ints:
    """Each curve's fold, stratified by class."""
    shuffled = rng.permutation(len(classes))
    return np.argsort(shuffled[np.argsort(classes[shuffled], kind="stable")]) % count


def held_third(classes: np.ndarray, rng: np.random.Generator) -> Mask:
    """About a third of each class. Every class keeps at least one curve to learn from."""
    held = np.zeros(len(classes), dtype=bool)
    for name in np.unique(classes):
        members = np.flatnonzero(classes == name)
        held[rng.choice(members, round(len(members) / 3), replace=False)] = True
    return held
