"""Just-about-right answers, without their codes for no answer and with 0 as just right."""

import numpy as np

from palate.arrays import Floats
from palate.reading.roles import answers
from palate.reading.roles.off_scale import Strays, answer_on, ask_about_codes, outside, without_strays
from palate.reading.roles.plan import Plan
from palate.reading.roles.scales import stated_in
from palate.reading.table.column import Column
from palate.reading.table.worded_scales import Scale
from palate.study.evident_scale import are_few, commonest, doubtful_jar, off_jar_scale


def centred_answers(plan: Plan, columns: list[Column]) -> dict[Column, Floats]:
    """Each column's answers less the middle of its scale."""
    strays = [_strays(plan, column, answers.scores(plan, column)) for column in columns]
    scores = without_strays(plan, strays)
    unstated = [each.column for each in strays if not each.scale and each.column.wording.kind != "jar"]
    top = max((np.nanmax(scores[column], initial=0) for column in unstated), default=5)
    if top < 7:
        ask_about_codes(plan, [Strays(c, scores[c], doubtful_jar(scores[c])) for c in unstated])
    centred = {}
    for each in strays:
        column, values = each.column, scores[each.column]
        if column.wording.kind == "jar" or np.nanmin(values, initial=0) < 0 or np.isnan(values).all():
            centred[column] = values
            continue
        middle = np.mean(each.scale or _evident_ends(values[np.isfinite(values)], float(top)))
        plan.notes.guess(f'In "{column.name}", {middle:g} was read as just right.')
        centred[column] = values - middle
    return centred


def _strays(plan: Plan, column: Column, values: Floats) -> Strays:
    """A heading may name only part of its scale, as in "1 = too little, 3 = just right", and is then not used."""
    evident, scale = off_jar_scale(values), stated_in(f"{column.above} {column.heading}")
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
