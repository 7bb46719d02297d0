"""A table of comments: a row for each person and product, or a column for each product or person."""

from dataclasses import replace

from palate.reading.comments.columns import COMMENTS, is_prose, is_text
from palate.reading.corrections import Role
from palate.reading.layouts.products_in_headings import Heading, split_headings
from palate.reading.methods.servings import across, down, people_in_headings, titled, with_answers
from palate.reading.roles.keys import find_assessor, find_product
from palate.reading.roles.liking import ANSWER_KINDS, answer_columns, has_liking
from palate.reading.roles.other_columns import guess_roles
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated, read_ratings
from palate.reading.table.column import Column, determines
from palate.reading.vocabulary import has, person_label, product_label

_DESCRIBES = r"descri\w+|words|notes?|text|impressions?|opinion"


def _texts(plan: TablePlan) -> list[Column]:
    """The columns of prose, and those beside them that are headed in the same way."""
    person, free = find_assessor(plan), plan.free()
    keys = (person, find_product(plan, person) if not person or person.recurs else None)
    texts = [c for c in free if c not in keys and is_text(c)]
    prose = [
        c
        for c in texts
        if is_prose(c)
        or (has(_DESCRIBES, c.heading) and c.kind != "cata" and not c.scored and len(c.answers) > len(c) / 4)
    ]
    if not prose and "comments" in (plan.corrections.kind, plan.corrections.experts_kind):
        prose = [column for column in texts if column.kind in ("", "cata", "value") and column.labels]
    labelled = [c for c in texts if person_label(c.heading) or product_label(c.heading)]
    wide = len(prose) > 1 and not all(keys)
    chosen = {
        *prose,
        *(labelled if wide else ()),
        *(c for c in texts[1:] if wide and not c.kind and not c.recurs),
    }
    return plan.having(Role.COMMENT) or [
        column for column in free if column in chosen and (keys[0] or column is not free[0])
    ]


def holds_only_comments(plan: TablePlan) -> bool:
    person = find_assessor(plan) or next(iter(plan.free("personal", "name")), None)
    if not (person or titled(plan, COMMENTS) or people_in_headings(plan)):
        return False
    answers = [
        column
        for column in plan.free(*ANSWER_KINDS, "jar", "option", "best", "worst")
        if (column.scored or column.ticked or column.kind not in ("", "value"))
        and column.labels
        and not is_prose(column)
        and not (person and person.recurs and determines(person, column))
    ]
    if answers or not (texts := _texts(plan)):
        return False
    listed = [
        c for c in plan.free("", "cata", "choice", "product") if c not in texts and c.recurs and not c.scored
    ]
    return len(listed) < 2 and (
        len(texts) > 1 or (bool(find_product(plan, person)) and not plan.free("cata")[len(texts) :])
    )


def read_comments(plan: TablePlan) -> Rated:
    texts, person = _texts(plan), find_assessor(plan)
    if not any(column.filled.any() for column in texts):
        empty = f'The column "{texts[0].name}" is empty' if texts else "No column holds comments"
        raise plan.notes.refusal(
            f"{empty}. Fill it in, or say which column holds them.",
            plan.notes.control("role", "COLUMN=comment"),
        )
    if not (plan.having(Role.COMMENT) or plan.corrections.kind or plan.corrections.experts_kind):
        option = "kind" if plan.notes.table == "ratings" else "experts_kind"
        raise plan.notes.refusal(
            "This table holds open comments, which may be personal, so they are read only when you ask. What looks "
            "like a name, an address or a number is left out of them.",
            plan.notes.remedy("Analyse their words", **{option: "comments"})
            if plan.notes.table in ("ratings", "experts")
            else plan.notes.remedy(
                "Analyse their words", role={column.name: Role.COMMENT for column in texts}
            ),
        )
    plan.assign(Role.VALUE, *texts)
    if len(texts) > 1 and not (person and (person.recurs or find_product(plan, person))):
        liked = [column for column in plan.free() if not is_text(column)]
        headings = split_headings([*texts, *liked]) or {
            column: Heading(column.name, "Comment") for column in texts
        }
        stacks = across(plan, headings)
        texts = [column for column in stacks if is_text(column)]
    else:
        down(plan, one_product=True)
    plan.roles.update(dict.fromkeys(texts, Role.COMMENT))
    if plan.notes.table == "ratings" and answer_columns(plan) and has_liking(plan):
        guess_roles(plan)
        rated = read_ratings(plan)
        return replace(rated, questionnaire=rated.questionnaire.without_winner())
    return with_answers(plan, {})
