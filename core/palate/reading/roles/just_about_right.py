"""Just-about-right answers, without their codes for no answer and with 0 as just right."""

from dataclasses import replace

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.reading.corrections import Role
from palate.reading.roles import answers
from palate.reading.roles.off_scale import Strays, answer_on, ask_about_codes, outside, without_strays
from palate.reading.roles.plan import TablePlan
from palate.reading.roles.scales import own_scales
from palate.reading.table.column import Column
from palate.reading.table.table import names_of
from palate.reading.table.worded_scales import Scale, degree_of, is_just_right, side_of
from palate.reading.vocabulary import words
from palate.study.evident_scale import are_few, commonest, doubtful_jar, off_jar_scale
from palate.study.questionnaire import Evidence, Measure, Question


def centred_answers(plan: TablePlan, columns: list[Column]) -> dict[Question, Floats]:
    """Each column's answers less the middle of its scale, under its own name."""
    strays = [_strays(plan, column, answers.scores(plan, column)) for column in columns]
    scores = without_strays(plan, strays)
    unstated = [
        each.column
        for each in strays
        if not each.scale and each.column.wording.kind != "jar" and not plan.recalled(each.column)
    ]
    top = max((np.nanmax(scores[column], initial=0) for column in unstated), default=5)
    if top < 7:
        ask_about_codes(plan, [Strays(c, scores[c], doubtful_jar(scores[c])) for c in unstated])
    centred = {}
    for each in strays:
        column, values = each.column, scores[each.column]
        known = plan.recalled(column)
        question = plan.question(column, column.name, Measure.JAR, **answers.coding(plan, column))
        if column.wording.kind == "jar" or np.nanmin(values, initial=0) < 0 or np.isnan(values).all():
            ends = column.wording.scale
        elif plan.verbatim:
            ends = None
        else:
            same = (
                known
                and known.scale
                and np.nanmax(values) <= known.scale[1]
                and np.nanmin(values) >= known.scale[0]
            )
            evident = (
                known.scale if known and same else _evident_ends(values[np.isfinite(values)], float(top))
            )
            ends = each.scale or (evident[0], evident[1]) if evident else None
            question = replace(question, centre=float(np.mean(ends or 0)))
            plan.notes.guess(f'In "{column.name}", {question.centre:g} was read as just right.')
        by = next((by for scale, by in own_scales(plan, column) if scale == ends), Evidence.ASSUMED)
        centred[replace(question, scale=ends and tuple(map(float, ends)), scale_by=by)] = (
            values - question.centre
        )
    return centred


def _strays(plan: TablePlan, column: Column, values: Floats) -> Strays:
    """A heading may name only part of its scale, as in "1 = too little, 3 = just right", and is then not used."""
    evident, scale = off_jar_scale(values), next((each for each, _ in own_scales(plan, column) if each), None)
    if scale and column.wording.kind != "jar" and answer_on(plan, column) != "keep":
        beyond = outside(values, scale) & ~evident
        one_code = len(np.unique(values[beyond])) == 1 and scale[1] - scale[0] >= 4
        if not beyond.any() or one_code or (are_few(beyond, values) and scale[1] > 3):
            return Strays(column, values, outside(values, scale), scale)
    return Strays(column, values, evident)


def _evident_ends(known: Floats, shared_top: float) -> Scale:
    """A question that fills a scale and peaks in its middle has that scale; any other has that of its fellows."""
    start = 0 if (known == 0).any() else 1
    if known.max() in (5, 7, 9) and known.min() == 1 and commonest(known) == (known.max() + 1) / 2:
        return 1, float(known.max())
    top = 5 if shared_top <= 3 and (known == 3).sum() > (known == 2).sum() else shared_top
    usual = (3, 5, 7, 9, 11, 99) if start else (2, 4, 6, 8, 10, 100)
    return start, next((end for end in usual if top <= end), usual[-1])


def ask_for_order(plan: TablePlan, columns: list[Column]) -> None:
    """One question on all the columns that have a lab's own words around just right. They wait for the answer."""
    orders = {column: _suggested_order(column) for column in columns}
    shown = "; ".join(
        f'"{column.name}" as {", ".join(sorted(order, key=order.__getitem__))}'
        for column, order in orders.items()
    )
    numbers = {text: number for order in orders.values() for text, number in order.items()}
    roles = dict.fromkeys([column.name for column in columns], Role.JAR)
    plan.notes.ask(
        f"{names_of(columns)} hold just-about-right answers in words whose order is not known, and were left out. "
        f"Do they run from too little to too much like this: {shown}?",
        plan.notes.remedy("Yes, in that order", role=roles, word=numbers),
        plan.notes.remedy(
            "The other way round", role=roles, word={text: -n or 0.0 for text, n in numbers.items()}
        ),
        plan.notes.control("word"),
        confirm=("Leave them out", "jar-words"),
    )
    plan.leave("the order of its words is not known", *columns)


def has_own_words(column: Column) -> bool:
    """Whether a few words stand around one that says just right."""
    texts = column.lexicon.texts[column.answers]
    return 3 <= len(texts) <= 7 and sum(map(is_just_right, texts)) == 1 and not column.scored


def _suggested_order(column: Column) -> dict[str, float]:
    """Signs and known words give the sides, or else the words that answers share. The rarer answer is the further."""
    counts = pd.Series(column.text[column.filled]).value_counts()
    middle = next(filter(is_just_right, counts.index))
    texts = [str(text) for text in counts.index if text != middle]
    side = {text: np.sign(text.count("+") - text.rstrip().endswith("-")) or side_of(text) for text in texts}
    for text in [text for text in texts if not side[text]]:
        kin = [
            side[other]
            for other in texts
            if side[other] and words(other).split()[-1:] == words(text).split()[-1:]
        ]
        side[text] = kin[0] if kin else 1 if sum(side.values()) < 0 else -1
    order = {middle: 0.0}
    for sign in (-1, 1):
        own = sorted((text for text in texts if side[text] == sign), key=degree_of)
        order |= {text: float(sign * step) for step, text in enumerate(own, 1)}
    return order
