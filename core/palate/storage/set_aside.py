"""What an exclusion or a refit took from the user, kept so that undoing it brings that back."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from palate.analysis import Analysis
from palate.insights.groups.names import NamedGroups, carried_names

MOST_LOST = 8
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class LostNames:
    """Groups whose names fitted none of a later analysis of this aspect, and the notice that said so."""

    aspect: str
    groups: NamedGroups
    notice: str


def with_lapsed(now: T, whole: T, left: T) -> T:
    """Put back into the choices `now` what an exclusion took from `whole` when it made them `left`.

    Lists get back their missing members. A single value comes back unless the user has chosen another since.
    """
    if whole == left:
        return now
    if is_dataclass(now) and not isinstance(now, type):
        merged: dict[str, Any] = {
            each.name: with_lapsed(*(getattr(record, each.name) for record in (now, whole, left)))
            for each in fields(now)
        }
        return replace(now, **merged)
    if now == left:
        return whole
    if isinstance(now, tuple) and isinstance(whole, tuple) and isinstance(left, tuple):
        return (*now, *(each for each in whole if each not in (*left, *now)))  # type: ignore[return-value]
    return now


def named_again(
    analysis: Analysis, latest: NamedGroups | None, lost: tuple[LostNames, ...]
) -> tuple[Analysis, tuple[LostNames, ...]]:
    """Give a new fit the names of the `latest` groups, and any `lost` ones whose people are together again.

    Returns:
        The named analysis, and the names that are lost now, the newest last.
    """
    still_lost = []
    for each in lost:
        if each.aspect != analysis.aspect:
            still_lost.append(each)
            continue
        in_use = [*(latest.given_names if latest else ()), *_names(analysis)]
        analysis, missing = carried_names(_without(each.groups, in_use), analysis)
        if missing:
            still_lost.append(replace(each, groups=_without(each.groups, _names(analysis))))
    if latest:
        analysis, missing = carried_names(latest, analysis)
        still_lost += [
            LostNames(analysis.aspect, _without(latest, _names(analysis)), text) for text in missing
        ]
    return analysis, tuple(still_lost[-MOST_LOST:])


def _names(analysis: Analysis) -> list[str]:
    return list(analysis.grouped.segmentation.given_names)


def _without(groups: NamedGroups, names: list[str]) -> NamedGroups:
    """These names now count as Palate's own, which are never carried over."""
    return replace(groups, suggested_names=tuple(dict.fromkeys([*groups.suggested_names, *names])))
