"""What each stored array holds and how its axes run, so that parts which do not fit together are refused."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from palate.models.diez.tree import Node
from palate.models.luaces.embedding import Embedding
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.model import Placed, PooledModel, ProductSpace
from palate.models.pooled.product_kernels import Kernels
from palate.models.pooled.shared_taste import SharedTaste
from palate.models.segmentation import Segmentation
from palate.models.suite import Suite
from palate.study.build import LARGEST_NUMBER
from palate.study.study import Study
from palate.validation.scores import PairErrors

SHAPES: dict[type, dict[str, str]] = {
    Suite: {
        "usable": "bool consumers",
        "features": "float products features",
        "weights": "float consumers features",
        "eligible": "bool consumers",
        "node_scores": "float nodes products",
        "labels": "int consumers",
        "segment_scores": "float segments products",
    },
    PooledModel: {
        "x": "float products inputs",
        "own": "int products",
        "leanings": "float consumers basis",
        "tastes": "float consumers basis",
    },
    Placed: {
        "market": "float products",
        "coordinates": "float products basis",
        "unexplained": "float products",
    },
    ProductSpace: {"basis": "float tasted basis", "personal_blend": "float kernels"},
    Kernels: {"x": "float tasted inputs", "rbf_means": "float tasted"},
    SharedTaste: {"blend": "float kernels", "dual": "float tasted", "shrink": "float tasted tasted"},
    Mixture: {"shares": "float parts", "centres": "float parts basis", "within": "float basis basis"},
    Node: {"members": "int members"},
    Embedding: {
        "consumers": "float consumers plane",
        "products": "float products plane",
        "projection": "float described plane",
    },
    Segmentation: {
        "probability": "float consumers segments",
        "draws": "float draws segments products",
        "stability": "float segments",
    },
    PairErrors: {"wrong": "float consumers", "pairs": "float consumers"},
}
"""By class and field: the kind of number, then the axes. Within an analysis, axes of one name have one length."""
OWN_AXES = ("parts", "members")
"""But these have a length of their own in each record."""
MAY_BE_EMPTY = ("inputs",)


def records(value: Any) -> Iterator[Any]:
    """Every dataclass within a value, but for the study."""
    if dataclasses.is_dataclass(value) and not isinstance(value, Study):
        yield value
        value = tuple(getattr(value, part.name) for part in dataclasses.fields(value))
    if isinstance(value, tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from records(item)


def check_shapes(value: Any, **lengths: int) -> None:
    """`lengths` are those of the axes that are known beforehand."""
    for record in records(value):
        lengths = {axis: length for axis, length in lengths.items() if axis not in OWN_AXES}
        for name, shape in SHAPES.get(type(record), {}).items():
            if (array := getattr(record, name)) is not None and not _fits(array, shape, lengths):
                raise ValueError(f"{type(record).__name__}.{name} is not {shape}")


def _fits(array: np.ndarray, shape: str, lengths: dict[str, int]) -> bool:
    kind, *axes = shape.split()
    return (
        array.dtype.name in (kind, f"{kind}32", f"{kind}64")
        and array.ndim == len(axes)
        and all(
            lengths.setdefault(axis, length) == length and (length or axis in MAY_BE_EMPTY)
            for axis, length in zip(axes, array.shape, strict=True)
        )
        and float(np.abs(array).max(initial=0)) < LARGEST_NUMBER**2
    )
