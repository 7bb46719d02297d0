"""The answers of difference tests: marked right or wrong, given beside their key, or counted up."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Floats
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.notes import Refusal
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, determines
from palate.reading.table.table import name_lines, names_of
from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import difference_answer, difference_test, fold, has, session_label, words
from palate.study.questionnaire import Measure, Question

FIRST_BLIND_CODE = 100
TESTS = ("triangle", "tetrad", "duo-trio", "2-afc", "3-afc")
_RIGHT = ("correct", "right", "richtig", "correcto", "correcte", "juste", "acierto")
_WRONG = ("incorrect", "wrong", "falsch", "incorrecto", "incorrecte", "faux", "error")
_MARKS = {**TICKS, **dict.fromkeys((*_RIGHT, "c"), 1.0), **dict.fromkeys((*_WRONG, "i", "w"), 0.0)}
_MARKED = r"correct\w*|right|richtig|acierto|hits?|success\w*|bonnes?|result\w*|outcome|score"
_KEY = r"key|correct\w*|right|odd|target|true|expected|solution|richtige\w*|bonne"
_ANSWER = r"answer|response|choice|chosen|chose|picked|pick|selected|selection|which|reponse|choix|antwort|respuesta"
_TOTAL = r"total|of|out of|trials|tries|attempts|n|count|number|tests|answers|frequency|people|assessors|panell?ists"
_COMPARISON = (
    "^(test|protocol|method|comparison|pair|(test )?(product|sample)|prototype|variant|formula|recipe|treatment|lot|"
    "batch|versus|vs|produit|producto|produkt)( (name|id|code|pair|tested))?$"
)
_SITTING = (
    r"morning|afternoon|evening|am|pm|matin|(mon|tues|wednes|thurs|fri|satur|sun)day|round|trial|run|set"
)
_BY_SAMPLES = {3: "triangle", 4: "tetrad"}
_DIRECTIONAL = (
    r"which .*(is|was|tastes?|seems?) (the )?((more|less|most) (?!(prefer|lik|accept|pleas|appeal|enjoy))\w+|"
    r"(sweet|salti|sour|bitter|strong|thick|firm|hard|dark|crisp|crispi|creami)e(r|st))"
)


@dataclass(frozen=True, eq=False)
class Answers:
    """One comparison. `table` has a row per answer: `correct` as 1 or 0, and the `taster` where they are named."""

    name: str
    test: str
    table: pd.DataFrame


def is_difference_test(plan: TablePlan) -> bool:
    """Taken as preferences, such answers would give a false winner."""
    if plan.corrections.test or plan.having(Role.CORRECT, Role.KEY):
        return True
    if any(column.scored and not column.ticked for column in plan.free("overall", "liking", "rank")):
        return False
    headings = [column.heading for column in plan.columns]
    asks_preference = any(has(r"prefer\w*|liked?|better|favou?rite", heading) for heading in headings)
    name = difference_test(_around(plan)) or ("" if asks_preference else _by_design(plan))
    marked = any(
        1 < len(c.labels) < 4 and set(map(words, c.labels)) <= {*_RIGHT, *_WRONG} for c in plan.columns
    )
    scales = [c for c in plan.free("", "score", "value", "aspect") if len(c.steps) > 4 and c.steps[0] < 100]
    return bool(marked or any(map(difference_answer, headings)) or (name and not scales))


def _around(plan: TablePlan) -> str:
    methods = [column.labels[0] for column in plan.columns if len(column.labels) == 1]
    return " ".join(
        [plan.notes.source, plan.table.caption, *(c.heading for c in plan.columns[:30]), *methods]
    )


def _served(plan: TablePlan) -> list[Column]:
    return [c for c in plan.columns if c.kind == "option" and not (c.steps < FIRST_BLIND_CODE).any()]


def _by_design(plan: TablePlan) -> str:
    """The test that the servings or the question give away, such as `AAB` or `Which is sweeter?`."""
    for column in plan.columns:
        triads = [re.sub(r"\W", "", label) for label in column.labels[:20]]
        if len(triads) > 1 and all(re.fullmatch("[AB]{3}", triad) for triad in triads):
            return _BY_SAMPLES[3]
        if len(triads) > 1 and all(sorted(triad) == list("AABB") for triad in triads):
            return _BY_SAMPLES[4]
    if len(options := _served(plan)) in _BY_SAMPLES:
        served = np.sort([column.codes for column in options], axis=0)
        if served.all() and ((np.diff(served, axis=0) != 0).sum(axis=0) == 1).all():
            return _BY_SAMPLES[len(options)]
    if len(options) == 2 and any(has("^ref(erence|erenz|erencia)?( sample)?$", name) for name in plan.names):
        return "duo-trio"
    return "alternative forced choice" if any(has(_DIRECTIONAL, name) for name in plan.names) else ""


def read_answers(plan: TablePlan) -> list[Answers]:
    """Each comparison of the table. Raises `Refusal` where it does not say which answers were right."""
    plan.options.check("difference")
    plan.check_names()
    plan.layout = "difference"
    people = [] if plan.having(Role.CONSUMER) else plan.free("consumer", "id", "name", "personal")
    plan.assign(Role.CONSUMER, *people[:1])
    counts = _counted(plan) or _keyed(plan) or _marked(plan)
    comparison, named = _comparisons(plan), _headings_name_comparisons(list(counts))
    taster = np.arange(plan.rows)
    for column in plan.having(Role.CONSUMER)[:1]:
        own = pd.factorize(np.array(list(map(fold, column.text)), object))[0]
        taster = np.where(column.codes == 0, -1 - taster, own)
    parts = [
        pd.DataFrame(
            {"name": named.get(column) or comparison, "taster": taster, "correct": mark, "times": times}
        )
        for column, both in counts.items()
        for mark, times in zip((1.0, 0.0), both, strict=True)
    ]
    table = pd.concat(parts).loc[lambda rows: rows["times"] > 0]
    if table.empty:
        raise plan.notes.refusal("There are no answers yet. Fill in the column of answers.")
    limits.check(int(table["times"].sum()), limits.ROWS, "answers", plan.notes.source)
    if (gaps := ~np.isin(np.arange(plan.rows), table.index)).any():
        lines = name_lines(plan.table.lines[gaps])
        plan.notes.warn(f"Left out: {counted(int(gaps.sum()), 'row')} with no answer, on {lines}.")
        plan.leave_rows("they hold no answer", gaps)
    table = table.sort_index(kind="stable")
    table = table.iloc[np.repeat(np.arange(len(table)), table["times"].astype(int))]
    kept = ["correct", "taster"] if plan.having(Role.CONSUMER) else ["correct"]
    return [
        Answers(str(name), _test(plan, str(name), rows.index.to_numpy()), rows[kept])
        for name, rows in table.groupby("name", sort=False)
    ]


def questions_of(plan: TablePlan) -> list[Question]:
    marks = plan.having(Role.CORRECT, Role.ANSWER, Role.KEY, Role.COUNT)
    return [*(plan.question(column, column.name, Measure.CORRECT) for column in marks), *plan.facts()]


Counts = dict[Column, tuple[Floats, Floats]]
"""By column of answers, each row's number of right ones and of wrong ones."""


def _counted(plan: TablePlan) -> Counts:
    """A row with how many were right and how many there were, or how many were wrong."""
    numeric = [
        c
        for c in plan.columns
        if c.scored and c.whole and plan.roles.get(c) in (None, Role.CORRECT, Role.COUNT)
    ]
    right = next((c for c in numeric if plan.roles.get(c) == Role.CORRECT or has(_MARKED, c.heading)), None)
    rest = [column for column in numeric if column is not right]
    wrong = next((c for c in rest if has("|".join(_WRONG), c.heading)), None)
    total = next((c for c in rest if c in plan.roles or has(f"^({_TOTAL})( ({_TOTAL}))*$", c.heading)), None)
    if right is None or not (other := total or wrong) or (other.steps.max() < 2 and right.steps.max() < 2):
        return {}
    if total and right.steps.max() < 2 and not plan.having(Role.CONSUMER) and plan.rows == 2:
        return {}  # the counts of 1 and of 0
    misses = other.numbers - right.numbers * (other is total)
    plan.refuse(
        right, (misses < 0) | (right.numbers < 0), "More answers are right than were given", ". Correct it."
    )
    plan.assign(Role.CORRECT, right)
    plan.assign(Role.COUNT, other)
    return {right: (np.where(np.isnan(misses), np.nan, right.numbers), misses)}


def _keyed(plan: TablePlan) -> Counts:
    """Answers beside the right ones. A key that is always `C` or `1` is no mark, if it is among the answers."""
    if plan.having(Role.CORRECT):
        return {}
    keys = plan.having(Role.KEY) or [
        c for c in plan.free() if has(_KEY, c.heading) and not has("which|chosen|picked|selected", c.heading)
    ]
    given = plan.having(Role.ANSWER) or [c for c in plan.free() if has(_ANSWER, c.heading) and c not in keys]
    if not plan.having(Role.KEY):
        chosen = {fold(label) for column in given for label in column.labels}
        marks = [
            c
            for c in plan.free()
            if _are_marks(c) and c not in given and not set(map(fold, c.labels)) <= chosen
        ]
        if marks and not (set(marks) <= set(keys) and all(has("key|odd|target", c.heading) for c in marks)):
            return {}
        if given and (
            doubtful := [
                c
                for c in keys
                if _are_marks(c) and len(words(c.heading).split()) == 1 and has(_MARKED, c.heading)
            ]
        ):
            plan.notes.require(
                f'"{doubtful[0].name}" holds {listing(doubtful[0].labels)}, as the answers do. What is it?',
                plan.offer("The right sample", doubtful[0], Role.KEY),
                plan.offer("Whether each answer was right", doubtful[0], Role.CORRECT),
            )
    counts = {}
    for answer, key in zip(
        given, keys * len(given) if len(keys) == 1 and plan.having(Role.KEY) else keys, strict=False
    ):
        _require_samples(plan, answer, key)
        same = np.array(
            [fold(ours) == fold(theirs) for ours, theirs in zip(answer.text, key.text, strict=True)]
        )
        both = answer.filled & key.filled
        counts[answer] = 1.0 * (both & same), 1.0 * (both & ~same)
        plan.assign(Role.ANSWER, answer)
        plan.assign(Role.KEY, key)
    return counts


def _marks(column: Column) -> dict[str, float | None]:
    cells = zip(column.lexicon.texts[column.answers], column.lexicon.values[column.answers], strict=True)
    return {text: value if value in (0, 1) else _MARKS.get(words(text) or text) for text, value in cells}


def _are_marks(column: Column) -> bool:
    marks = _marks(column)
    worded = any(has("|".join(_WRONG), label) for label in marks)
    headed = (
        has(_MARKED, column.heading)
        or session_label(column.heading)
        or has(rf"({_SITTING}|test) \d+", column.heading)
    )
    known = sum(mark is not None for mark in marks.values())
    return (worded or headed) and 2 * known > len(marks) and len(column.steps) <= 2


def _marked(plan: TablePlan) -> Counts:
    """Columns of marks, one for each time that people answered; or one beside how many people had each mark."""
    if not (columns := plan.having(Role.CORRECT) or list(filter(_are_marks, plan.free()))):
        raise plan.notes.refusal(
            f"Among {names_of(plan.table.columns, 12)}, none says which answers were right. Add a column "
            '"correct" with 1 '
            'or 0, or the columns "answer" and "key".',
            plan.notes.control("role", "COLUMN=correct"),
        )
    if len(columns) > 1 and not all(re.search(r"\d", c.heading) or " " in words(c.heading) for c in columns):
        columns = columns[:1]  # such as "Correct" and "Score", which say the same
    plan.assign(Role.CORRECT, *columns)
    times: Floats = np.ones(plan.rows)
    counts = {}
    tallies = [
        c for c in plan.free() if c.scored and c.whole and has(f"^({_TOTAL})( ({_TOTAL}))*$", c.heading)
    ]
    for tally in (plan.having(Role.COUNT) or ([] if plan.having(Role.CONSUMER) else tallies))[:1]:
        plan.refuse(tally, tally.numbers < 0, "A count is below 0", ". Correct it.")
        times = tally.numbers
        plan.assign(Role.COUNT, tally)
    for column in columns:
        marks = _marks(column)
        if unknown := [label for label, mark in marks.items() if mark is None]:
            raise _unknown(plan, column, np.isin(column.text, unknown), "neither right nor wrong")
        right = pd.Series(column.text).map(marks).to_numpy(float, copy=True)
        if len(set(marks.values())) == 1 and (blank := column.codes == 0).any():
            right[blank] = _blank(plan, column, next(iter(marks)), int(blank.sum()), float(np.nanmax(right)))
        counts[column] = times * (right == 1), times * (right == 0)
    return counts


def _blank(plan: TablePlan, column: Column, mark: str, count: int, meaning: float) -> float:
    """What an empty cell is, in a column that has only one mark."""
    if "blank-is-other" in plan.options.confirm:
        return 1 - meaning
    if "blank-is-gap" not in plan.options.confirm:
        other = {"confirm": ["blank-is-other"]}
        plan.notes.require(
            f'"{column.name}" holds only "{mark}", and {counted(count, "empty cell")}. What do they mean?',
            plan.notes.remedy(f'"{mark}" is right, and empty is wrong', word={mark: 1}, **other),
            plan.notes.remedy(f'"{mark}" is wrong, and empty is right', word={mark: 0}, **other),
            plan.notes.remedy("Empty is no answer", confirm=["blank-is-gap"]),
        )
    return np.nan


def _require_samples(plan: TablePlan, given: Column, key: Column) -> None:
    """An answer names a sample that its taster was served or, where the table lists none, has the form of the keys."""
    texts = np.array([column.text for column in (given, key, *_served(plan))])
    folded: np.ndarray = np.frompyfunc(fold, 1, 1)(texts)
    answers, keys, cups = folded[0], folded[1], folded[2:]
    if len(cups) > 1 and (cups == keys).any(axis=0)[key.filled].all():
        plan.assign(Role.OPTION, *_served(plan))
        unknown, fault = ~(cups == answers).any(axis=0), "no sample that this taster was served"
    else:
        forms = set(map(_form, keys[key.filled]))
        unknown, fault = np.array([_form(text) not in forms for text in answers]), "no sample of this test"
    if (unknown := unknown & given.filled & key.filled).any():
        raise _unknown(plan, given, unknown, fault)


def _form(code: str) -> str:
    """`999` for any code of three digits. Longer words are all of one form."""
    return (
        re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "a", code))
        if len(code) < 4 or re.search(r"\d", code)
        else "word"
    )


def _unknown(plan: TablePlan, column: Column, cells: np.ndarray, fault: str) -> Refusal:
    texts, where = dict.fromkeys(column.text[cells]), plan.table.where(column, cells)
    return plan.notes.refusal(
        f'"{column.name}" holds {listing(texts)} on {where}, which is {fault}. Correct it.',
        plan.skipping(column, cells),
    )


def _comparisons(plan: TablePlan) -> np.ndarray | str:
    """Each row's comparison, where the table holds several. Sittings of one test are pooled."""
    people = plan.groups(Role.CONSUMER)
    for column in [] if plan.having(Role.PRODUCT) else plan.free():
        if (
            not 1 < len(column.labels) <= plan.rows / (1 if plan.having(Role.COUNT) else 2)
            or not column.codes.all()
        ):
            continue
        orders = all(re.fullmatch(r"[AB]{2,4}|[AB]", re.sub(r"\W", "", label)) for label in column.labels)
        sittings = all(session_label(label) or has(_SITTING, label) for label in column.labels)
        again = bool(plan.having(Role.CONSUMER)) and not determines(people, column)
        if has(_COMPARISON, column.heading) and not (
            orders or sittings or (column.scored and column.kind != "product")
        ):
            plan.assign(Role.PRODUCT, column)
        elif column.kind == "part" and again and not sittings:
            plan.notes.require(
                f"The same people answered on {listing(column.labels)}. Are those one test, or a test each?",
                plan.offer("A test each", column, Role.PRODUCT),
                plan.offer("One test, taken several times", column, Role.IGNORE),
            )
    names = [column.text for column in plan.having(Role.PRODUCT)]
    return np.array([", ".join(each) for each in zip(*names, strict=True)], object) if names else ""


def _headings_name_comparisons(columns: list[Column]) -> dict[Column, str]:
    """`Correct less salt` beside `Correct new oil` are two tests. `Correct 1` beside `Correct 2` are one."""
    stems = {c: re.sub(rf"\b({_MARKED}|{_ANSWER}|\d+)\b", "", words(c.heading)).strip() for c in columns}
    return {column: column.name for column in columns} if len(set(stems.values())) > 1 else {}


def _test(plan: TablePlan, name: str, rows: np.ndarray) -> str:
    """Which test these rows are of: by the user's word, a column that says so, or the text around the table."""

    def named(*texts: str) -> set[str]:
        return {
            test
            for test in TESTS
            for text in texts
            if difference_test(text) == test or has(words(test), text)
        }

    columns = [c for c in plan.columns if has("^(test|protocol|method)( (type|name))?$", c.heading)]
    stated, said = (
        named(*(text for column in columns for text in set(column.text[rows]))),
        plan.corrections.test,
    )
    hinted = stated or named(name) or named(_around(plan)) or named(_by_design(plan))
    plan.assign(Role.OPTION, *(columns if stated else []))
    if said and len(stated) == 1 and said not in stated:
        raise plan.notes.refusal(
            f"The file says that this is a {min(stated)} test, and not {said}. Choose that test, or correct the file."
        )
    if said and len(hinted) == 1 and said not in hinted:
        plan.notes.warn(f"The file speaks of a {min(hinted)} test, but it was scored as {said}.")
    if said or len(hinted) == 1:
        return said or min(hinted)
    if (
        (other := difference_test(_around(plan)))
        and other != "alternative forced choice"
        and other not in TESTS
    ):
        raise plan.notes.refusal(
            f"This is a {other} test, which Palate does not analyse. It takes {listing(TESTS)}."
        )
    if not any("test" in choice.options for note in plan.notes.taken for choice in note.remedies):
        plan.notes.require(
            "Which difference test was this? The chance of a right guess depends on it.",
            *(plan.notes.remedy(test.capitalize().replace("afc", "AFC"), test=test) for test in TESTS),
        )
    return TESTS[0]
