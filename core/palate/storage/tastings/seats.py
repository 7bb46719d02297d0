"""Who is where, for the panel leader. It holds no answer."""

import time
from itertools import groupby

import pandas as pd

from palate.ballots.store import Serving, Store

SEAT, STATUS, FINISHED = "Seat", "Where", "Finished"


def seats_table(store: Store) -> pd.DataFrame:
    """Who is where in this session, and what the kitchen serves next: those who are tasting, then the free seats."""
    state, rows = store.state, []
    holders = {each.seat: each for each in store.visits() if each.holds and each.session == state.session}
    for seat, group in groupby(
        (each for each in store.servings() if each.session == state.session), lambda each: each.seat
    ):
        own, visit = list(group), holders.get(seat)
        trays = [own] if state.ballot.side_by_side else [[each] for each in own]
        now, following = list[Serving](), trays[0]
        status, quiet = "Free", None
        if visit and store.finished(visit):
            status, following = FINISHED, []
        elif visit:
            now, following = [*trays, [], []][visit.done : visit.done + 2]
            status = f"Sample {visit.done + 1} of {len(trays)}" if trays[1:] else "Tasting"
            status = "Waiting for a phone" if not visit.token else status if now else "Last questions"
            quiet = int((time.time() - visit.seen) // 60)
        cups = (", ".join(f"{each.code} ({each.product})" for each in tray) for tray in (now, following))
        rows.append((2 if status == FINISHED else int(not visit), seat, status, *cups, quiet))
    columns = [SEAT, STATUS, "Has now", "Serve next", "Minutes idle"]
    return pd.DataFrame([row[1:] for row in sorted(rows)], columns=columns).astype({columns[-1]: "Int64"})
