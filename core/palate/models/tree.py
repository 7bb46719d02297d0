"""The cluster tree of Díez et al.: split people by the cosine of their rankers while splits hold up."""

from dataclasses import dataclass

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models import dubnov
from palate.models.kernels import cosines, unit_rows
from palate.progress import Progress, silent

LANDMARKS = 240
"""A larger node splits a sample of this many people and assigns the rest."""
SMALLEST_TO_SPLIT = 18
"""With fewer, each third is so small that chance alone gives high agreement."""


@dataclass(frozen=True, eq=False)
class Node:
    """A group of consumers and the split that was tried on it. A rejected split keeps its two halves."""

    members: Ints
    confidence: float | None = None
    accepted: bool = False
    children: tuple["Node", ...] = ()

    def leaves(self) -> list["Node"]:
        return [leaf for child in self.children for leaf in child.leaves()] if self.accepted else [self]


def grow(
    weights: Floats,
    eligible: Mask,
    rng: np.random.Generator,
    threshold: float = 0.9,
    exact: bool = False,
    progress: Progress = silent,
) -> Node:
    """The tree over all consumers. Only the `eligible` decide the splits; the rest join the nearer side."""
    divergence = dubnov.exact_divergence if exact else dubnov.fast_divergence
    settled = 0

    def node(members: Ints) -> Node:
        nonlocal settled
        progress(settled / len(weights), "Growing the cluster tree")
        deciders = members[eligible[members]]
        if len(deciders) > LANDMARKS:
            deciders = np.sort(rng.choice(deciders, LANDMARKS, replace=False))
        distances = 1 - cosines(weights[deciders], weights[deciders])
        splittable = len(deciders) >= SMALLEST_TO_SPLIT and distances.max() > 1e-6
        if not (splittable and (apart := dubnov.split(distances, divergence)).any()):
            settled += len(members)
            return Node(members)
        halves = _halves(weights, members, deciders, apart)
        confidence = dubnov.confidence(distances, rng, divergence)
        if confidence > threshold:
            return Node(members, confidence, True, tuple(map(node, halves)))
        settled += len(members)
        return Node(members, confidence, False, tuple(map(Node, halves)))

    return node(np.arange(len(weights)))


def _halves(weights: Floats, members: Ints, deciders: Ints, apart: Mask) -> list[Ints]:
    """Both sides of a split, the larger first. Those who did not decide it go by their mean cosine."""
    directions = unit_rows(weights[deciders])
    lean = weights[members] @ (directions[apart].mean(axis=0) - directions[~apart].mean(axis=0))
    side = np.where(lean == 0, apart.mean() > 0.5, lean > 0)
    side[np.searchsorted(members, deciders)] = apart
    return sorted([members[side], members[~side]], key=len, reverse=True)


def cut(root: Node, count: int | None = None) -> Ints:
    """A cluster number for each consumer, largest cluster first: the accepted leaves, or `count` groups
    from the most confident splits, rejected ones included. A tree may hold fewer than are asked for."""
    groups = root.leaves() if count is None else [root]
    while len(groups) < (count or 0) and any(group.children for group in groups):
        surest = max(groups, key=lambda group: group.confidence or 0)
        groups = [group for group in groups if group is not surest] + list(surest.children)
    labels = np.zeros(len(root.members), int)
    for number, group in enumerate(sorted(groups, key=lambda group: -len(group.members))):
        labels[group.members] = number
    return labels
