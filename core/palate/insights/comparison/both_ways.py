"""Palate's way and the papers', side by side on one study: groups, held-out error, map and deciles."""

from functools import partial

import numpy as np
import pandas as pd

from palate.charts.shapes import Bars, Series, figures
from palate.charts.style import ACCENT, GREY
from palate.errors import InputError
from palate.findings.finding import Finding, non_empty
from palate.insights import sources
from palate.insights.cautions import few_judgments
from palate.insights.cluster_tree import overlap
from palate.insights.comparison.report import ERROR
from palate.insights.deciles.report import decile_table
from palate.insights.tastes.report import sizes
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW
from palate.validation.scores import PairErrors

OURS, THEIRS = "Palate's way", "As published"
PERSON, GROUP, MAP = "A person's ranker", "Their group's ranker", "The map"


def in_order(first: Fitted, second: Fitted) -> dict[str, Fitted]:
    """By name of the way, Palate's first."""
    ours, theirs = sorted((first, second), key=lambda each: each.settings.is_as_published)
    if ours.settings.is_as_published or not theirs.settings.is_as_published:
        raise InputError("One of the two analyses must be as published, and the other not.")
    if ours.aspect != theirs.aspect or not ours.study.consumers.index.equals(theirs.study.consumers.index):
        raise InputError("The two analyses must be of the same people and aspect.")
    return {OURS: ours, THEIRS: theirs}


def both_ways(first: Fitted, second: Fitted) -> Finding:
    ways = in_order(first, second)
    ours, theirs = ways.values()
    shared, errors = overlap(ours.membership, theirs.membership), _error_table(ways)
    series = [
        Series(name, colour, figures(errors[errors["Way"] == name], ERROR))
        for name, colour in zip(ways, (ACCENT, GREY), strict=True)
    ]
    bars = partial(
        Bars, list(errors["Model"].unique()), series, "Unseen pairs in the wrong order (%); lower is better"
    )
    deciles = pd.concat({name: decile_table(each) for name, each in ways.items()}, names=["way"]).droplevel(1)
    return Finding(
        "Both ways",
        f"Palate finds {_groups(ours)}, and the papers' way {_groups(theirs)}.",
        non_empty(shared.finding if min(shared.table.shape) > 1 else None, *_error_sentences(ours, theirs)),
        [f"{name}: {sources.of_groups(each)} {sources.of_map(each)}" for name, each in ways.items()],
        sketch=bars("Guessing gets 50%.", limits=(0, 60)) if len(errors) else None,
        tables={
            "Groups": _group_table(ways),
            "People in both": shared.table.rename_axis(index=f"{OURS} (rows) by the papers' (columns)"),
            "Held-out errors": errors,
        },
        cautions=non_empty(few_judgments(theirs)),
        details={
            "Decile scores": deciles.reset_index(),
            "Maps": pd.concat({name: each.map for name, each in ways.items()}, names=["way"])
            .droplevel(1)
            .reset_index(),
        },
    )


def _groups(fitted: Fitted) -> str:
    kind = "working groups" if fitted.segmentation.working else "segments"
    return "no groups" if fitted.n_segments == 1 else f"{fitted.n_segments} {kind}"


def _errors(fitted: Fitted) -> dict[str, PairErrors]:
    models = fitted.accuracy.models
    person = models["personal" if fitted.settings.is_as_published else "pooled"]
    return {PERSON: person, GROUP: models["segment"], MAP: models["map"]}


def _error_table(ways: dict[str, Fitted]) -> pd.DataFrame:
    rows = []
    for name, fitted in ways.items():
        for model, errors in _errors(fitted).items():
            percent = fitted.accuracy.of_groups if model == GROUP else errors.percent
            rows.append((model, name, percent, percent - errors.margin, percent + errors.margin))
    return (
        pd.DataFrame(rows, columns=["Model", "Way", ERROR, LOW, HIGH])
        .dropna()
        .sort_values("Way", key=lambda way: way == THEIRS, kind="stable")
    )


def _error_sentences(ours: Fitted, theirs: Fitted) -> list[str]:
    """Both ways hide the same ratings, so their errors are compared pair by pair."""
    sentences = []
    for model, what in ((PERSON, "For single people"), (MAP, "On the map")):
        own, other = _errors(ours)[model], _errors(theirs)[model]
        if np.isnan((gap := other - own).margin):
            continue
        clear = "" if abs(gap.percent) > gap.margin else ": no clear difference"
        sentences.append(
            f"{what}, Palate's way gets {own.percent:.0f}% of unseen pairs wrong, and the papers' "
            f"{other.percent:.0f}%{clear}."
        )
    return sentences


def _group_table(ways: dict[str, Fitted]) -> pd.DataFrame:
    rows = [
        (way, *row)
        for way, fitted in ways.items()
        for row in sizes(fitted)[["Segment", "People", "Share (%)"]].itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["Way", "Group", "People", "Share (%)"])
