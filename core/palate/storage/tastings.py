"""A tasting's way in and out of its store: from a plan to servings, and from answers to a table and a study."""

import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pandas as pd

from palate import limits
from palate.ballots.steps import columns_of, steps_of
from palate.ballots.store import Serving, Store
from palate.errors import InputError, listing
from palate.planning.ballot import Ask, Ballot
from palate.planning.difference import MOST_TASTERS, difference_servings
from palate.planning.servings import MOST_SERVINGS
from palate.reading.corrections import NONE, Corrections, Role, option_name
from palate.reading.files.grid import Source
from palate.reading.table.worded_scales import worded
from palate.stats.discrimination import PROTOCOLS
from palate.storage import Project, Work
from palate.storage.batch import CLEAN, Batch
from palate.study.questionnaire import ASPECTS, LeftOut, Measure, Questionnaire

SEAT, STATUS, FINISHED = "Seat", "Where", "Finished"
KEYS = list(Serving._fields[1:])
READY = {
    "Consumer liking": Ballot((Ask.usual("liking"), Ask.usual("intent")), "Consumer test"),
    "Trained profile": Ballot(
        tuple(Ask.usual("intensity", name) for name in ("Sweet", "Sour", "Firm")), "Profile"
    ),
    "Ranking": Ballot((Ask.usual("rank"),), "Ranking"),
} | {
    f"{protocol.title} test": Ballot(
        (
            Ask(
                "choice",
                "",
                protocol.task.partition(" B is")[0],
                tuple(str(at + 1) for at in sorted({*protocol.orders.values()})),
            ),
        ),
        f"{protocol.title} test",
        test=test,
    )
    for test, protocol in PROTOCOLS.items()
}
"""The tests to start from."""


def checked(ballot: Ballot) -> Ballot:
    """Also refuses a scale whose labels, where Palate knows their words, run from the highest point."""
    for ask in ballot.checked().asks:
        if ask.form in ("liking", "intent", "jar"):
            known = worded(list(ask.labels), False).numbers
            points = [known[label] for label in ask.labels if label in known]
            if points != sorted(points):
                first = "too little" if ask.form == "jar" else "the worst"
                raise InputError(
                    f'The points of "{ask.text}" are out of order. List them from {first} upward.'
                )
    return ballot


def servings_of(table: pd.DataFrame) -> list[Serving]:
    """From the rows of a serving plan. Seats are numbered in the plan's order."""
    seats = pd.factorize(table["consumer"])[0] + 1
    return [
        Serving(int(seat), str(person), int(session), int(position), str(product), str(code))
        for seat, (person, session, position, product, code) in zip(
            seats, table[KEYS].to_numpy(object), strict=True
        )
    ]


def read_servings(path: Path) -> list[Serving]:
    """From the file that `palate plan` wrote."""
    try:
        limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", path.name)
        table = pd.read_csv(path, dtype=str, keep_default_na=False, usecols=KEYS).astype(
            {"session": int, "position": int}
        )
        places = table.sort_values("position").groupby(["consumer", "session"]).cumcount().sort_index() + 1
        if (
            table.empty
            or (table == "").any(axis=None)
            or not places.equals(table["position"])
            or places.max() > MOST_SERVINGS
        ):
            raise ValueError("a row or a cell is missing, or comes twice")
    except ValueError as error:
        raise InputError(
            f"{path} is not a serving plan as `palate plan` writes it: {error}. Plan the test again."
        ) from error
    return servings_of(table.assign(product=table["product"].str.replace(r"^'(?=[=+\-@])", "", regex=True)))


def pair_servings(ballot: Ballot, people: int, seed: int) -> list[Serving]:
    """Of a difference test."""
    test, products = str(ballot.test), ballot.pair
    if len(set(products)) != 2 or len(products) != 2:
        raise InputError(
            f"A difference test compares two products, and not {listing(products) or 'none'}. Name two."
        )
    limits.check(people, MOST_TASTERS, "tasters", "The test")
    rows, key = difference_servings(test, people, seed)
    product = dict(zip(key["Code"], key["Product"].map(dict(zip("AB", products, strict=True))), strict=True))
    return [
        Serving(seat, str(seat), 1, position, product[code], str(code))
        for seat, codes in enumerate(rows.filter(like="sample").to_numpy(), 1)
        for position, code in enumerate(codes, 1)
    ]


def answers_table(store: Store) -> pd.DataFrame:
    """A row for each sample that was answered or, in a difference test, for each taster.

    Whoever left a seat that was then freed has an id of their own, such as `C007-2`.
    """
    ballot, visits, answers = store.state.ballot, store.visits(), store.answers()
    served: dict[tuple[int, int], list[Serving]] = {}
    for each in store.servings():
        served.setdefault((each.seat, each.session), []).append(each)
    rows, about, leavers = list[dict[str, object]](), dict[str, dict[str, object]](), dict[int, int]()
    for visit in [each for each in visits if each.done]:
        own = served[visit.seat, visit.session]
        person = own[0].consumer
        if not visit.holds:
            leavers[visit.seat] = leavers.get(visit.seat, 1) + 1
            person += f"-{leavers[visit.seat]}"
        tasted = 1 if ballot.side_by_side else len(own)
        about.setdefault(person, {}).update(columns_of(ballot, answers.get((visit.id, tasted), {})))
        for at, serving in enumerate(own[:1] if ballot.test else own):
            if answer := answers.get((visit.id, at if tasted > 1 else 0)):
                keys = _trial(ballot, own) if ballot.test else serving._asdict()
                rows.append(keys | {"consumer": person} | columns_of(ballot, answer, at))
    columns = ["consumer", *_trial(ballot, served[1, 1])] if ballot.test else KEYS
    table = pd.DataFrame(
        [row | about[str(row["consumer"])] for row in rows],
        columns=[*columns, *(each.column for each in ballot.questionnaire)],
    )
    numbers = {
        each.column: "Int64"
        for each in ballot.questionnaire
        if each.scale or each.ranks or each.measure == Measure.CATA
    }
    return table.astype(numbers).rename(
        columns={"consumer": "taster" if ballot.test else "expert" if ballot.is_profile else "consumer"}
    )


def _trial(ballot: Ballot, servings: list[Serving]) -> dict[str, object]:
    """The samples, and the one that is the right answer."""
    order = "".join("AB"[ballot.pair.index(each.product)] for each in servings)
    key = servings[PROTOCOLS[str(ballot.test)].orders[order]].code
    return {"test": ballot.test, **{f"sample {each.position}": each.code for each in servings}, "key": key}


def work_of(store: Store) -> Work:
    """The answers as a study, read under the ballot's own questionnaire. Comments stay in the store."""
    ballot, table = store.state.ballot, answers_table(store)
    if table.empty:
        raise InputError("Nobody has answered yet, so there is nothing to analyse.")
    asked = ballot.questionnaire
    kept_out = asked.columns(Measure.COMMENT, *[Measure.DEMOGRAPHIC] * ballot.is_profile)
    if ballot.test:
        roles = {"taster": Role.CONSUMER, "answer": Role.ANSWER, "key": Role.KEY}
        given = Corrections.of(**CLEAN, kind="difference", test=ballot.test, role=roles)
        content = Batch({"ratings": _source(table[list(roles)], "answers")}, given).reading.result()
        return Work(differences=tuple(replace(each, name=ballot.title) for each in content.tests()))
    people = list(asked.columns(Measure.DEMOGRAPHIC))
    known = Questionnaire(
        tuple(
            each
            for each in asked
            if each.column not in (*kept_out, *people) and table[each.column].notna().any()
        )
    )
    answered = {each.column: Role.RATING if each.measure in ASPECTS else Role(each.measure) for each in known}
    options: dict[str, object] = {"names": "keep", "keep_spellings": True}
    if ballot.is_profile:
        keys = {"expert": Role.EXPERT, "product": Role.PRODUCT, "session": Role.REPLICATE}
        tables = {"experts": ("long", keys | dict.fromkeys(answered, Role.TRAIT))}
        known = Questionnaire(tuple(replace(each, measure=Measure.ATTRIBUTE) for each in known))
    else:
        tables = {"ratings": ("long", {key: Role(key) for key in KEYS[:-1]} | answered)}
        options["kind"] = "liking" if asked.measuring(*ASPECTS) else "cata"
        if asked.measuring(*ASPECTS):
            options["scores"] = "ranks" if ballot.side_by_side else "ratings"
        if people := [name for name in people if table[name].notna().any()]:
            tables["consumers"] = (
                "consumer-rows",
                {"consumer": Role.CONSUMER} | dict.fromkeys(people, Role.CATEGORY),
            )
            options["weight"] = NONE
    sources = {}
    for name, (layout, roles) in tables.items():
        rows = table[list(roles)]
        sources[name] = _source(rows.drop_duplicates() if name == "consumers" else rows, name)
        options |= {
            option_name(name, key): value
            for key, value in (CLEAN | {"layout": layout, "role": roles}).items()
        }
    left_out = tuple(LeftOut(name, "it stays with the tasting, whose export has it") for name in kept_out)
    batch = Batch(sources, Corrections.of(**options), known=known, left_out=left_out)
    return Work(Project(batch.reading.require(), batches=(batch,)).named(ballot.title))


def _source(table: pd.DataFrame, name: str) -> Source:
    return Source(f"{name} of this tasting.csv", table.to_csv(index=False, lineterminator="\n").encode())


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
        if visit and visit.done == len(
            steps_of(state.ballot, seat, state.session, [each.code for each in own])
        ):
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
