"""Difference tests, which are never read as ratings: taken as preferences, they would give a false winner."""

import re

import numpy as np

from palate.reading.roles.plan import Plan
from palate.reading.vocabulary import difference_answer, difference_test, has, words

_MARKED = {"correct", "incorrect", "wrong", "right", "richtig", "falsch", "correcto", "incorrecto"}
FIRST_BLIND_CODE = 100
DIFFERENCE_TEST = "difference-test"
_BY_SAMPLES = {3: "triangle", 4: "tetrad"}
_DIRECTIONAL = (
    r"which .*(is|was|tastes?|seems?) (the )?((more|less|most) (?!(prefer|lik|accept|pleas|appeal|enjoy))\w+|"
    r"(sweet|salti|sour|bitter|strong|thick|firm|hard|dark|crisp|crispi|creami)e(r|st))"
)


def refuse_difference_test(plan: Plan) -> None:
    if any(column.scored and not column.ticked for column in plan.free("overall", "liking", "rank")):
        return
    headings = [column.heading for column in plan.columns]
    methods = [column.labels[0] for column in plan.columns if len(column.labels) == 1]
    name = difference_test(" ".join([plan.notes.source, plan.table.caption, *headings[:30], *methods]))
    asks_preference = any(has(r"prefer\w*|liked?|better|favou?rite", heading) for heading in headings)
    name = name or ("" if asks_preference else _by_design(plan))
    marked = any(1 < len(c.labels) < 4 and set(map(words, c.labels)) <= _MARKED for c in plan.columns)
    scales = [c for c in plan.free("", "score", "value", "aspect") if len(c.steps) > 4 and c.steps[0] < 100]
    if marked or any(map(difference_answer, headings)) or (name and not scales):
        plan.layout = DIFFERENCE_TEST
        raise plan.notes.refusal(
            f"This looks like a difference test ({name or 'such as the triangle, duo-trio or tetrad'}), which "
            "asks whether people can tell products apart. Open it on the Difference page, or with "
            "`palate difference`. If the table does hold liking, choose its layout.",
            plan.notes.control("layout"),
        )


def _by_design(plan: Plan) -> str:
    """The test that the servings or the question give away, such as `AAB` or `Which is sweeter?`."""
    for column in plan.free():
        triads = [re.sub(r"\W", "", label) for label in column.labels[:20]]
        if len(triads) > 1 and all(re.fullmatch("[AB]{3}", triad) for triad in triads):
            return _BY_SAMPLES[3]
        if len(triads) > 1 and all(sorted(triad) == list("AABB") for triad in triads):
            return _BY_SAMPLES[4]
    options = [column for column in plan.free("option") if not (column.steps < FIRST_BLIND_CODE).any()]
    if len(options) in _BY_SAMPLES:
        served = np.sort([column.codes for column in options], axis=0)
        if served.all() and ((np.diff(served, axis=0) != 0).sum(axis=0) == 1).all():
            return _BY_SAMPLES[len(options)]
    if len(options) == 2 and any(has("^ref(erence|erenz|erencia)?( sample)?$", name) for name in plan.names):
        return "duo-trio"
    return "alternative forced choice" if any(has(_DIRECTIONAL, name) for name in plan.names) else ""
