"""Memoisation. A result is kept with the study, fit or workspace that it is of, and goes when that does."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from inspect import signature, unwrap
from typing import Any, ClassVar, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Memo:
    """A least-recently-used cache of calls. Tables and other unhashable arguments count by identity."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._results: OrderedDict[tuple[Any, ...], tuple[Any, Any]] = OrderedDict()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Memo, (self._size,)  # a copy of its owner starts afresh

    def __call__(self, work: Callable[..., T], *arguments: Any) -> T:
        work = unwrap(work)
        key = (work, *(id(each) if type(each).__hash__ is None else each for each in arguments))
        with self._lock:
            known = self._results.get(key)
        known = known or (work(*arguments), arguments)  # holding the arguments keeps their ids from reuse
        with self._lock:
            known = self._results.setdefault(key, known)
            self._results.move_to_end(key)
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        return known[0]


class Remembering:
    """Holds the results of the functions that take it as their first argument."""

    REMEMBERED: ClassVar[int] = 200

    @property
    def memo(self) -> Memo:
        return vars(self).get("_memo") or vars(self).setdefault("_memo", Memo(self.REMEMBERED))

    def forget(self) -> None:
        vars(self).pop("_memo", None)


def once(work: Callable[P, T]) -> Callable[P, T]:
    """Memoise a function whose first argument is `Remembering`."""
    parameters = signature(work)

    @wraps(work)
    def remembered(*arguments: P.args, **keywords: P.kwargs) -> T:
        call = parameters.bind(*arguments, **keywords)
        call.apply_defaults()
        return call.args[0].memo(work, *call.args)

    return remembered
