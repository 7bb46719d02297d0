"""From a table of ratings in any layout to the clean form, with what stood beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.layouts.detection import unfold_ratings
from palate.reading.roles import answers, scales
from palate.reading.roles.direction import RANKED_LAYOUTS, oriented, without_unranked
from palate.reading.roles.just_about_right import centred_answers
from palate.reading.roles.keys import find_sessions, other_ids, separate_repeats
from palate.reading.roles.liking import evidence_of_liking, own_evidence
from palate.reading.roles.other_columns import precedence
from palate.reading.roles.plan import TablePlan
from palate.reading.study.consumers_words import take_words
from palate.reading.study.descriptions import by_id, state_roles
from palate.reading.study.ids import joined, read_ids, recode
from palate.reading.study.repeats import told_apart, without_duplicates
from palate.reading.table.column import Column, combine, unique_names
from palate.reading.vocabulary import fold
from palate.study.questionnaire import Evidence, Measure, Question, Questionnaire
from palate.study.study import KEYS


@dataclass(frozen=True, eq=False)
class Rated:
    """The ratings in the clean form.

    Attributes:
        products, consumers: what the ratings' own columns say of each, indexed by id.
        aliases: by key, the id that each second code stands for.
    """

    ratings: pd.DataFrame
    products: pd.DataFrame
    consumers: pd.DataFrame
    questionnaire: Questionnaire
    aliases: dict[str, dict[str, str]]


def unfold(plan: TablePlan) -> None:
    """Settle the layout and the keys, after which the plan has a row per serving."""
    if not plan.unfolded:
        plan.options.check("ratings")
        unfold_ratings(plan)
        find_sessions(plan)
        separate_repeats(plan)
        plan.unfolded = True


def read_ratings(plan: TablePlan, own: Mapping[Question, Floats] | None = None) -> Rated:
    """`own` are the answers that a kind of study has read by itself, with a value for each row of the plan."""
    state_roles(plan)
    words = take_words(plan, own or {})
    values = _scores(plan) if plan.having(Role.RATING) else {}
    answered = np.array(list(values.values())) if values else words.coded.T
    rated = np.asarray(~np.isnan(answered).all(axis=0))
    names = unique_names([question.column for question in values], [*KEYS, "position"])
    columns = {name: scores[rated] for name, scores in zip(names, values.values(), strict=True)}
    questions = [question.called(name) for question, name in zip(values, names, strict=True)]
    if not rated.all():
        served = set(joined(plan.having(Role.PRODUCT))[1])
        plan.reshape(rated)
        gone = served - {"", *joined(plan.having(Role.PRODUCT))[1]}
        plan.notes.leave("product", sorted(gone), "nobody rated it")
    consumer = read_ids(plan, Role.CONSUMER, plan.groups(Role.PRODUCT, Role.SESSION, Role.REPLICATE))
    session = _sessions(plan)
    sittings = combine([pd.factorize(consumer)[0], pd.factorize(session)[0]], plan.rows)
    product = read_ids(plan, Role.PRODUCT, sittings)
    given = combine(
        [pd.factorize(scores, use_na_sentinel=False)[0] for scores in answered[:, rated]], plan.rows
    )
    again = plan.having(Role.REPLICATE, Role.TIME)
    tasted = combine([pd.factorize(session)[0], pd.factorize(product)[0], *again], plan.rows)
    typed = consumer
    consumer = told_apart(
        plan, typed, pd.factorize(session)[0], combine([sittings, tasted], plan.rows), given
    )
    recode(plan, Role.CONSUMER, consumer)
    if position := plan.having(Role.POSITION):
        columns["position"] = position[0].numbers
    centred = centred_answers(plan, plan.having(Role.JAR))
    names = unique_names([question.column for question in centred], [*KEYS, "position", *columns])
    jar = dict(zip(names, centred.values(), strict=True))
    questions += [question.called(name) for question, name in zip(centred, names, strict=True)]
    words = words.renamed([*KEYS, "position", *columns, *jar])
    frame = pd.DataFrame({"consumer": consumer, "session": session, "product": product} | columns | jar)
    frame = pd.concat([frame, words.table[rated].set_axis(frame.index)], axis=1)
    if values and not again and sittings.max() + 1 == plan.rows > len(set(consumer)):
        plan.notes.warn(
            "Nobody rated two products in one session, so no ratings can be compared. Check the consumer and "
            "session columns."
        )
    parts = plan.having(Role.PRODUCT) if len(plan.having(Role.PRODUCT)) > 1 else []
    servings = combine([pd.factorize(consumer)[0], tasted], plan.rows)
    kept = without_duplicates(plan, servings, given)
    plan.leave_rows("they repeat a serving", ~kept)
    questionnaire = Questionnaire((*questions, *words.questionnaire))
    return Rated(
        frame[kept],
        by_id(plan, product, [*(part for part in parts if part.heading), *plan.having(Role.DESCRIPTOR)]),
        by_id(plan, consumer, plan.having(Role.DEMOGRAPHIC)),
        _as_known(questionnaire, plan.known) if plan.verbatim else questionnaire,
        {
            "product": other_ids(plan, Role.PRODUCT, product),
            "consumer": other_ids(plan, Role.CONSUMER, typed),
        },
    )


def _as_known(read: Questionnaire, known: Questionnaire) -> Questionnaire:
    """A study's own answers keep their entries, but for what the user has said of them since."""
    earlier, kept = {(each.column, each.measure): each for each in known}, []
    for each in read:
        question = earlier.get((each.column, each.measure), each)
        if each.measure == Measure.COMMENT:
            question = replace(question, labels=each.labels, language=each.language)
        if each.scale_by == Evidence.USER:
            question = replace(question, scale=each.scale, scale_by=each.scale_by)
        if each.best and (each.best_by == Evidence.USER or each.ranks != question.ranks):
            question = replace(
                question, best=each.best, best_by=each.best_by, ranks=each.ranks, scale=each.scale
            )
        kept.append(question)
    return Questionnaire(tuple(kept))


def _scores(plan: TablePlan) -> dict[Question, Floats]:
    """Each aspect, the main one first, with the most liked highest."""
    columns, sittings = _aspects(plan), plan.groups(Role.CONSUMER, Role.SESSION)
    found = scales.stated_scales(plan, columns)
    stated = {column: scale for column, (scale, _) in found.items()}
    points = scales.hedonic_points(plan, columns, stated)
    values = {column: answers.scores(plan, column, points.get(column)) for column in columns}
    for column in columns:
        answers.note_gaps(plan, column, values[column])
        values[column] = without_unranked(plan, column, values[column], sittings)
    values, checked = (values, {}) if plan.layout in RANKED_LAYOUTS else scales.on_scale(plan, values, stated)
    if np.isnan(values[columns[0]]).all():
        raise plan.notes.refusal(
            f'There are no ratings in "{columns[0].name}". Choose another column, or another file.'
        )
    result: dict[Question, Floats] = {}
    for column, (scores, direction, ends) in oriented(plan, values, sittings, checked).items():
        known_by = (own_evidence if result else evidence_of_liking)(plan, column)
        scale_by = found[column][1] if column in found else Evidence.LABELS
        known = plan.recalled(column)
        intent = column.kind == "intent" or column.wording.topic == "intent"
        question = plan.question(
            column,
            column.name,
            Measure.INTENT if intent or (known and known.measure == Measure.INTENT) else Measure.LIKING,
            known_by=Evidence.HEADING if known_by == Evidence.ASSUMED and column.kind else known_by,
            scale=ends and tuple(map(float, ends)),
            scale_by=scale_by if column in checked and not direction.ranks else Evidence.ASSUMED,
            best="low" if direction.low else "high",
            best_by=direction.known_by,
            ranks=direction.ranks,
            **answers.coding(plan, column),
        )
        result[question] = scores
    if not all(question.ranks for question in result) and columns[0] not in checked and not plan.known:
        unstated = zip(columns, result.values(), strict=True)
        scales.ask_about_ends(
            plan, {column.name: scores for column, scores in unstated if column not in checked}
        )
    return result


def _aspects(plan: TablePlan) -> list[Column]:
    """The default aspect first, then the others as they stand."""
    columns = plan.having(Role.RATING)
    main = min(columns, key=precedence)
    if wanted := plan.corrections.aspect:
        chosen = [column for column in columns if column.name.casefold() == wanted.strip().casefold()]
        if not chosen:
            raise plan.notes.refusal(
                f'There is no aspect "{wanted}". Choose from {listing((c.name for c in columns), 20)}.'
            )
        main = chosen[0]
    elif len(columns) > 1:
        # Among unknown headings, the guess has already named one.
        main = next(
            column for column in plan.roles if column in columns and precedence(column) == precedence(main)
        )
        plan.notes.guess(f'"{main.name}" is the main aspect.')
    return [main, *(column for column in columns if column is not main)]


def _sessions(plan: TablePlan) -> np.ndarray:
    if not (columns := plan.having(Role.SESSION)):
        return np.full(plan.rows, "1", object)
    groups, labels = joined(columns)
    spellings: dict[str, str] = {}
    labels = np.array([spellings.setdefault(fold(label), label) or "unknown" for label in labels], object)
    if "" in spellings:
        plan.notes.warn(
            f"There is no session on {plan.table.where(columns[0], (labels == 'unknown')[groups])}. "
            "Those ratings are compared only with each other."
        )
    return labels[groups]
