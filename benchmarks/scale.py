"""Time and peak memory of the default analysis as a panel grows. Each size has a process of its own."""

import resource
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from sklearn.metrics import adjusted_rand_score

from benchmarks.measures import Table, timed
from palate.analysis import analyze
from palate.study.simulator import simulate

PRODUCTS = 1000
GROWTHS = {
    "Consumers, with 14 ratings each": [(200, 2, 7), (2000, 2, 7), (20_000, 2, 7)],
    "Ratings in one session, for 100 people": [(100, 1, 50), (100, 1, 500)],
}
"""Consumers, sessions, and products in a session."""


def run() -> Iterator[Table]:
    for title, sizes in GROWTHS.items():
        table: Table = [(title, "Time", "Over the row above", "Peak memory", "Adjusted Rand index")]
        before = 0.0
        for size in sizes:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                time, memory, agreement = pool.submit(trial, *size).result()
            step = f"{time / before:.1f} times" if before else ""
            table.append(
                [
                    f"{size[0] if size[1] > 1 else size[2]:,}",
                    f"{time:.1f} s",
                    step,
                    f"{memory:,.0f} MiB",
                    f"{agreement:.2f}",
                ]
            )
            before = time
        yield [*table, ("Target", "", "at most 10 times", "at most 2,048 MiB", "at least 0.85")]


def trial(consumers: int, sessions: int, per_session: int) -> tuple[float, float, float]:
    market = simulate(consumers, products=PRODUCTS, sessions=sessions, per_session=per_session)
    labels, time = timed(lambda: analyze(market.study).suite.labels)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time, memory, adjusted_rand_score(market.segment, labels)
