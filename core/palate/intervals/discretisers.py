"""The five discretisers as scikit-learn transformers: each column becomes interval numbers from 0."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from palate.arrays import Floats
from palate.stats.cuts import SUPERVISED, find_cuts

_INPUT: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Discretiser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Learns `cuts_`, the inner cuts of each column. Gaps are ignored in fitting, and stay gaps."""

    method: ClassVar[str]
    cuts_: list[Floats]

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, **_INPUT)
        codes = [np.searchsorted(cuts, column) for cuts, column in zip(self.cuts_, table.T, strict=True)]
        return np.where(np.isnan(table), np.nan, np.column_stack(codes))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = self.method in SUPERVISED
        return tags


class _Unsupervised(_Discretiser):
    def __init__(self, labels: int = 3) -> None:
        self.labels = labels

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        table = validate_data(self, X, **_INPUT)
        self.cuts_ = [find_cuts(column, self.method, self.labels) for column in table.T]
        return self


class _Supervised(_Discretiser):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, classes = validate_data(self, X, y, **_INPUT)
        check_classification_targets(classes)
        self.cuts_ = [find_cuts(column, self.method, classes=classes) for column in table.T]
        return self


class EWI(_Unsupervised):
    """`labels` intervals of equal width."""

    method = "ewi"


class EFI(_Unsupervised):
    """`labels` intervals that hold equally many values, as far as ties allow."""

    method = "efi"


class CUM(_Unsupervised):
    """`labels` intervals at equal steps of the cumulated square root of frequency."""

    method = "cum"


class CAIM(_Supervised):
    """Intervals that one class each dominates: at least as many as there are classes."""

    method = "caim"


class Ameva(_Supervised):
    """Few intervals with a high χ² against the classes."""

    method = "ameva"
