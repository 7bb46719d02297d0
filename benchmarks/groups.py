"""Working with groups: typing new people, the shelf, and what another number of groups costs."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measures import Table
from palate.analysis import analyze
from palate.insights.launch.shelf import SHARE, shelf
from palate.insights.newcomers.typing import short_test
from palate.study.everyday import everyday
from palate.study.simulator import simulate
from palate.study.study import Study

SEEDS, PANEL, CROWD = range(8000, 8020), 100, 4000


def run() -> Iterator[Table]:
    trials = pd.DataFrame(map(_trial, SEEDS))
    means = trials.mean()
    yield [
        (f"Of {len(SEEDS)} markets of everyday size", "Result", "Target"),
        (
            "Typed into their true segment: new people; the panel",
            "{new:.1%}; {own:.1%}".format(**means),
            "within 5 points",
        ),
        (
            "The short test's agreement: as stated; on new people",
            "{stated:.1%}; {short:.1%}".format(**means),
            "",
        ),
        (
            "A share's gap from the crowd's count: mean; a market's widest",
            "{gap:.1f}; {widest:.1f} points".format(**means),
            "within 4",
        ),
        ("The same for the panel's own count", "{counted:.1f} points".format(**means), ""),
        ("Shares whose interval holds the crowd's count", f"{means['covered']:.0%}", "95%"),
    ]
    table: Table = [("Another number of groups", "Over the first analysis (target: a tenth)")]
    for name, study in {"100 × 10": everyday(segments=2).study, "943 × 1,682": _large()}.items():
        start = time.process_time()
        result = analyze(study)
        first = time.process_time() - start
        table.append((name, f"{_seconds(partial(result.regrouped, 3)) / first:.2f} (of {first:.1f} s)"))
    yield table
    yield from _scale()


def _large() -> Study:
    return simulate(943, products=1682, sessions=1, per_session=60).study


def _among(study: Study, people: pd.Index) -> Study:
    return replace(
        study,
        ratings=study.ratings[study.ratings["consumer"].isin(people)],
        consumers=study.consumers.loc[people],
    )


def _trial(seed: int) -> dict[str, float]:
    market = everyday(PANEL + CROWD, segments=2, seed=seed)
    panel, crowd = (
        _among(market.study, people)
        for people in (market.study.consumers.index[:PANEL], market.study.consumers.index[PANEL:])
    )
    default = analyze(panel)
    result = default.regrouped(2)
    first, typed = result.grouped.names[0], result.assign(crowd)["group"]
    own, new = (
        np.mean((groups == first).to_numpy() == (truth == 0))
        for groups, truth in (
            (result.groups["group"], market.segment[:PANEL]),
            (typed, market.segment[PANEL:]),
        )
    )
    own, new = (own, new) if own >= 0.5 else (1 - own, 1 - new)
    test = short_test(result.grouped)
    assert test is not None
    short = result.assign(replace(crowd, ratings=crowd.ratings[crowd.ratings["product"].isin(test.products)]))
    wide = crowd.ratings.pivot(index="consumer", columns="product", values="liking")
    best, table = wide.eq(wide.max(axis=1), axis=0), shelf(default.grouped).table
    truth = 100 * best.div(best.sum(axis=1), axis=0).mean()[table.index]
    gaps = (table[SHARE] - truth).abs()
    return {
        "own": float(own),
        "new": float(new),
        "stated": test.agreement,
        "short": float((short["group"] == typed).mean()),
        "gap": gaps.mean(),
        "widest": gaps.max(),
        "counted": (table.iloc[:, 3] - truth).abs().mean(),
        "covered": truth.between(table.iloc[:, 1], table.iloc[:, 2]).mean(),
    }


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _peak(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def _scale() -> Iterator[Table]:
    study = everyday(20_100, segments=2).study
    panel = _among(study, study.consumers.index[:PANEL])
    result = analyze(panel, segments=2)
    few, many = (_among(study, study.consumers.index[PANEL : PANEL + size]) for size in (2000, 20_000))
    times = [_seconds(partial(result.assign, each)) for each in (few, many)]
    peaks = _peak(partial(result.assign, replace(many))), _peak(partial(analyze, replace(panel)))
    yield [
        ("Typing 20,000 people", "Result", "Target"),
        ("Time, over that of 2,000", f"{times[1] / times[0]:.1f} times ({times[1]:.1f} s)", "at most 10"),
        (
            "Memory allocated, against the analysis of the 100",
            "{:.0f} against {:.0f} MiB".format(*peaks),
            "no more",
        ),
    ]
