"""The cluster tree of Díez et al.: split people by the cosine of their rankers while splits hold up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.diez import dubnov
from palate.models.kernels import cosines, unit_rows
from palate.progress import Progress, silent

LANDMARKS = 240
"""A larger node splits a sample of this many people and assigns the rest."""
SMALLEST_TO_SPLIT = 18
"""With fewer, each third is so small that chance alone gives high agreement."""
MOST_CLUSTERS = 16


@dataclass(eq=False)
class Node:
    """A group of consumers and the split that was tried on it. A rejected split keeps its two halves.

    Attributes:
        confidence: of the split; None where the group was too small to measure it.
        cut: the clusters part here. That follows `accepted` unless a number of groups was asked for.
    """

    members: Ints
    confidence: float | None = None
    accepted: bool = False
    cut: bool = False
    children: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """Every node, each before its children."""
        yield self
        for child in self.children:
            yield from child.walk()

    def clusters(self) -> list["Node"]:
        return [leaf for child in self.children for leaf in child.clusters()] if self.cut else [self]

    def among(self, people: Ints) -> "Node":
        """The same tree over only these people, renumbered in rising order."""
        children = tuple(child.among(people) for child in self.children)
        return replace(self, members=np.flatnonzero(np.isin(people, self.members)), children=children)

    def accepted_count(self) -> int:
        return sum(child.accepted_count() for child in self.children) if self.accepted else 1

    def labels(self) -> Ints:
        """For the root: each consumer's cluster, numbered from left to right."""
        labels = np.zeros(len(self.members), int)
        for number, cluster in enumerate(self.clusters()):
            labels[cluster.members] = number
        return labels


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits groups by their rankers' `weights`. Only the `eligible` decide; the rest join the nearer side."""

    weights: Floats
    eligible: Mask
    rng: np.random.Generator
    exact: bool = False

    def grow(self, threshold: float = 0.9, count: int | None = None, progress: Progress = silent) -> Node:
        """The tree over all consumers, cut at its accepted splits or, as far as it can be, into `count` groups."""
        root = Node(np.arange(len(self.weights)))
        waiting = [root]
        while waiting and root.accepted_count() < MOST_CLUSTERS:
            progress(
                1 - sum(len(node.members) for node in waiting) / len(root.members), "Growing the cluster tree"
            )
            node = waiting.pop(0)
            self._try_split(node, SMALLEST_TO_SPLIT, threshold if count is None else 0)
            node.accepted = (node.confidence or 0) > threshold
            node.cut = node.accepted and count is None
            waiting += node.children * node.accepted
        while len(groups := root.clusters()) < (count or 0):
            for group in groups:
                self._try_split(group, 2)
            if not (splittable := [group for group in groups if group.children]):
                break
            max(
                splittable, key=lambda group: (group.accepted, group.confidence or 0, len(group.members))
            ).cut = True
        return root

    def replay(self, model: Node, members: Ints | None = None, cuts_only: bool = False) -> Node:
        """A tree of the model's shape, with every split made afresh from these weights."""
        members = np.arange(len(self.weights)) if members is None else members
        if not (model.cut if cuts_only else model.children):
            return Node(members)
        halves = self._halves(members, 2)[0] or [members, members[:0]]
        overlap = [[np.isin(half, child.members).sum() for child in model.children] for half in halves]
        if overlap[0][1] + overlap[1][0] > overlap[0][0] + overlap[1][1]:
            halves.reverse()
        children = (
            self.replay(child, half, cuts_only) for child, half in zip(model.children, halves, strict=True)
        )
        return Node(members, cut=model.cut, children=tuple(children))

    @property
    def _divergence(self) -> dubnov.Divergence:
        return dubnov.exact_divergence if self.exact else dubnov.fast_divergence

    def _try_split(self, node: Node, fewest: int, needed: float = 0) -> None:
        if not node.children:
            halves, distances = self._halves(node.members, fewest)
            node.children = tuple(map(Node, halves))
            if halves and len(distances) >= SMALLEST_TO_SPLIT:
                node.confidence = dubnov.confidence(distances, self.rng, self._divergence, needed)

    def _halves(self, members: Ints, fewest: int) -> tuple[list[Ints], Floats]:
        """Both sides of a split, the larger first, or none; and the distances among those who decided it."""
        deciders = members[self.eligible[members]]
        if len(deciders) > LANDMARKS:
            deciders = np.sort(self.rng.choice(deciders, LANDMARKS, replace=False))
        distances = 1 - cosines(self.weights[deciders], self.weights[deciders])
        np.fill_diagonal(distances, 0)
        if len(deciders) < fewest or distances.max(initial=0) < 1e-6:
            return [], distances
        apart = dubnov.split(distances, self._divergence)
        if apart.all() or not apart.any():
            return [], distances
        directions = unit_rows(self.weights[deciders])
        lean = self.weights[members] @ (directions[apart].mean(axis=0) - directions[~apart].mean(axis=0))
        side = np.where(lean == 0, apart.mean() > 0.5, lean > 0)
        side[np.searchsorted(members, deciders)] = apart
        return sorted([members[side], members[~side]], key=len, reverse=True), distances
