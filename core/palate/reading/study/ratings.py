"""From a table of ratings in any layout to the clean form, with what stood beside them."""

from dataclasses import dataclass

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
from palate.reading.roles.other_columns import guess_roles, precedence
from palate.reading.roles.plan import Plan
from palate.reading.study.consumers_words import take_words
from palate.reading.study.descriptions import by_id, state_roles
from palate.reading.study.ids import joined, read_ids, recode
from palate.reading.study.repeats import told_apart, without_duplicates
from palate.reading.table.column import Column, combine, unique_names
from palate.reading.table.worded_scales import Scale
from palate.reading.vocabulary import fold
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
    jar: list[str]
    cata: list[str]
    intensities: list[str]
    ideals: dict[str, str]
    ranked: bool
    scales: dict[str, Scale]
    aliases: dict[str, dict[str, str]]


def plan_ratings(plan: Plan) -> None:
    """Settle the layout and every column's role."""
    unfold_ratings(plan)
    find_sessions(plan)
    separate_repeats(plan)
    guess_roles(plan)


def read_ratings(plan: Plan) -> Rated:
    state_roles(plan)
    words = take_words(plan)
    values, ranked, stated = _scores(plan)
    rated = np.asarray(~np.isnan(list(values.values())).all(axis=0))
    names = unique_names([column.name for column in values], [*KEYS, "position"])
    columns = {name: scores[rated] for name, scores in zip(names, values.values(), strict=True)}
    if not rated.all():
        plan.reshape(rated)
    consumer = read_ids(plan, Role.CONSUMER, plan.groups(Role.PRODUCT, Role.SESSION, Role.REPLICATE))
    session = _sessions(plan)
    sittings = combine([pd.factorize(consumer)[0], pd.factorize(session)[0]], plan.rows)
    product = read_ids(plan, Role.PRODUCT, sittings)
    given = combine(
        [pd.factorize(scores, use_na_sentinel=False)[0] for scores in columns.values()], plan.rows
    )
    tasted = combine(
        [pd.factorize(session)[0], pd.factorize(product)[0], *plan.having(Role.REPLICATE)], plan.rows
    )
    typed = consumer
    consumer = told_apart(
        plan, typed, pd.factorize(session)[0], combine([sittings, tasted], plan.rows), given
    )
    recode(plan, Role.CONSUMER, consumer)
    if position := plan.having(Role.POSITION):
        columns["position"] = position[0].numbers
    centred = centred_answers(plan, plan.having(Role.JAR))
    jar = dict(
        zip(
            unique_names([c.name for c in centred], [*KEYS, "position", *columns]),
            centred.values(),
            strict=True,
        )
    )
    words = words.renamed([*KEYS, "position", *columns, *jar])
    frame = pd.DataFrame({"consumer": consumer, "session": session, "product": product} | columns | jar)
    frame = pd.concat([frame, words.table[rated].set_axis(frame.index)], axis=1)
    if sittings.max() + 1 == plan.rows > len(set(consumer)):
        plan.notes.warn(
            "Nobody rated two products in one session, so no ratings can be compared. Check the consumer and "
            "session columns."
        )
    parts = plan.having(Role.PRODUCT) if len(plan.having(Role.PRODUCT)) > 1 else []
    servings = combine([pd.factorize(consumer)[0], tasted], plan.rows)
    return Rated(
        frame[without_duplicates(plan, servings, given)],
        by_id(plan, product, [*(part for part in parts if part.heading), *plan.having(Role.DESCRIPTOR)]),
        by_id(plan, consumer, plan.having(Role.DEMOGRAPHIC)),
        list(jar),
        list(words.cata),
        list(words.intensities),
        words.ideals,
        ranked,
        {name: stated[column] for name, column in zip(names, values, strict=True) if column in stated},
        {
            "product": other_ids(plan, Role.PRODUCT, product),
            "consumer": other_ids(plan, Role.CONSUMER, typed),
        },
    )


def _scores(plan: Plan) -> tuple[dict[Column, Floats], bool, dict[Column, Scale]]:
    """Each aspect with the most liked highest; whether they are ranks; and the scales that are stated."""
    columns, sittings = _aspects(plan), plan.groups(Role.CONSUMER, Role.SESSION)
    stated = scales.stated_scales(plan, columns)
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
    values, ranked = oriented(plan, values, sittings, checked)
    if not ranked and columns[0] not in checked:
        scales.ask_about_ends(plan, {c.name: values[c] for c in columns if c not in checked})
    return values, ranked, {} if ranked else checked


def _aspects(plan: Plan) -> list[Column]:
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


def _sessions(plan: Plan) -> np.ndarray:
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
