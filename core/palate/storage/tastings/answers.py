"""The answers as a table, and as a study."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from palate.ballots.ballot import RESERVED, Ballot
from palate.ballots.steps import columns_of
from palate.ballots.store import Serving, Store
from palate.errors import InputError
from palate.findings.choices import Choices, applicable
from palate.reading.corrections import NONE, Corrections, Role, option_name
from palate.reading.files.grid import Source
from palate.reading.vocabulary import fold
from palate.stats.discrimination import PROTOCOLS
from palate.storage import Project, Work
from palate.storage.batch import CLEAN, Batch
from palate.storage.tastings.setup import KEYS
from palate.study.questionnaire import ANSWERS, LeftOut, Measure, Questionnaire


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
        if each.scale or each.ranks or each.measure in (Measure.CATA, Measure.GROUP)
    }
    return table.astype(numbers).rename(
        columns={"consumer": "taster" if ballot.test else "expert" if ballot.is_profile else "consumer"}
    )


def _trial(ballot: Ballot, servings: list[Serving]) -> dict[str, object]:
    """The samples, and the one that is the right answer."""
    order = "".join("AB"[ballot.pair.index(each.product)] for each in servings)
    key = servings[PROTOCOLS[str(ballot.test)].orders[order]].code
    return {"test": ballot.test, **{f"sample {each.position}": each.code for each in servings}, "key": key}


def work_of(store: Store, comments: bool = False) -> Work:
    """The answers as a study, read under the ballot's own questionnaire.

    Comments stay in the store, unless they are asked for or are all that there is.
    """
    ballot, table = store.state.ballot, answers_table(store)
    if table.empty:
        raise InputError("Nobody has answered yet, so there is nothing to analyse.")
    if ballot.test:
        roles = {"taster": Role.CONSUMER, "answer": Role.ANSWER, "key": Role.KEY}
        given = Corrections.of(**CLEAN, kind="difference", test=ballot.test, role=roles)
        content = Batch({"ratings": _source(table[list(roles)], "answers")}, given).reading.result()
        return Work(differences=tuple(replace(each, name=ballot.title) for each in content.tests()))
    batch = _batch(ballot, table, ballot.kind == "comments" or (comments and takes_comments(ballot)))
    study = batch.reading.require()
    choices, lapsed = applicable(Choices(must=ballot.must), study)
    return Work(Project(study, choices=choices, batches=(batch,)).named(ballot.title).noting(*lapsed))


def takes_comments(ballot: Ballot) -> bool:
    return ballot.kind in ("liking", "cata", "sorting") and bool(
        ballot.questionnaire.measuring(Measure.COMMENT)
    )


def _batch(ballot: Ballot, table: pd.DataFrame, comments: bool) -> Batch:
    """The answers as files, with all that the reader would otherwise guess."""
    asked = ballot.questionnaire
    kept_out = asked.columns(*[Measure.COMMENT] * (not comments), *[Measure.DEMOGRAPHIC] * ballot.is_profile)
    empty = [each.column for each in asked if table[each.column].isna().all() and each.column not in kept_out]
    left_out = [LeftOut(name, "it stays with the tasting, whose export has it") for name in kept_out]
    left_out += [LeftOut(name, "nobody answered it") for name in empty]
    names = _plain_names(asked)
    table = table.rename(columns=names)
    used = Questionnaire(
        tuple(
            replace(each, column=names[each.column])
            for each in asked
            if each.column not in (*kept_out, *empty)
        )
    )
    known, people = Questionnaire(tuple(used.measuring(*ANSWERS))), used.columns(Measure.DEMOGRAPHIC)
    answered = {each.column: Role(each.measure.role) for each in known}
    options: dict[str, object] = {"names": "keep", "keep_spellings": True, "kind": ballot.kind}
    if ballot.is_profile:
        keys = {"expert": Role.EXPERT, "product": Role.PRODUCT, "session": Role.REPLICATE}
        tables = {"experts": ("long", keys | dict.fromkeys(answered, Role.TRAIT))}
        known = Questionnaire(tuple(replace(each, measure=Measure.ATTRIBUTE) for each in known))
    else:
        tables = {"ratings": ("long", {key: Role(key) for key in KEYS[:-1]} | answered)}
    if aspects := known.columns(Measure.LIKING) + known.columns(Measure.INTENT):
        options |= {
            "aspect": aspects[0],
            "scores": "ranks" if ballot.side_by_side else "ratings",
        }
    if people:
        tables["consumers"] = (
            "consumer-rows",
            {"consumer": Role.CONSUMER} | dict.fromkeys(people, Role.CATEGORY),
        )
        options["weight"] = NONE
    sources = {}
    for name, (layout, roles) in tables.items():
        rows, how = table[list(roles)], CLEAN | {"layout": layout, "role": roles}
        sources[name] = _source(rows.drop_duplicates() if name == "consumers" else rows, name)
        options |= {option_name(name, key): value for key, value in how.items()}
    return Batch(sources, Corrections.of(**options), known=known, left_out=tuple(left_out))


def _plain_names(asked: Questionnaire) -> dict[str, str]:
    """An export's heading says what it measures, as in `CATA sweet`. A study knows that, and can say `sweet`."""
    plain = {
        each.column: each.column.partition(" ")[2]
        if each.measure in (Measure.CATA, Measure.INTENSITY)
        else each.column
        for each in asked
    }
    taken = Counter(map(fold, [*plain.values(), *RESERVED]))
    return {column: name if taken[fold(name)] == 1 else column for column, name in plain.items()}


def _source(table: pd.DataFrame, name: str) -> Source:
    return Source(f"{name} of this tasting.csv", table.to_csv(index=False, lineterminator="\n").encode())
