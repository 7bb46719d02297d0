"""One study from its first files and those of later sessions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import pandas as pd

from palate.errors import InputError, counted, listing
from palate.reading.corrections import Role
from palate.reading.study.joining import with_words_as_descriptors
from palate.reading.table.column import unique_names
from palate.reading.vocabulary import fold
from palate.storage.batch import Batch, recoded, renamed, renames
from palate.storage.session_checks import already_held, ask_about_people, check_direction, check_scale
from palate.study.build import assemble
from palate.study.questionnaire import ANSWERS
from palate.study.study import KEYS, Study

LATER = "Later session: "
"""How each warning about joining one starts."""
REPEAT = (
    "The study already holds these ratings. Choose the later session's file or, if this one corrects the first, "
    "use Replace."
)


def under_first(batches: Sequence[Batch]) -> list[Batch]:
    """The batches, with each later one to be read under the questionnaire of the first as it now stands."""
    if len(batches) < 2 or (first := batches[0].reading.study) is None:
        return list(batches)
    under = first.questionnaire.inherited()
    return [
        batches[0],
        *(each if each.under == under else replace(each, under=under) for each in batches[1:]),
    ]


def study_of(batches: Sequence[Batch]) -> Study:
    """Raises `InputError` where a batch cannot be read, or does not fit the earlier ones."""
    batches = under_first(batches)
    study = batches[0].reading.require()
    kept = batches[0].corrections.names == "keep"
    for batch, codes in zip(batches[1:], renames(batches)[1:], strict=True):
        by_name = bool(recoded(batch, Role.CONSUMER))  # its running numbers are then Palate's own
        same_people = True if by_name and batch.same_people is None else batch.same_people
        later = renamed(batch.reading.require(), codes)
        study = appended(study, later, same_people, batch.same_scale)
        if by_name and not (recoded(batches[0], Role.CONSUMER) or kept):
            why = "those who got a code in place of a name count as new consumers, as earlier names are not saved."
            study = replace(study, warnings=(*study.warnings, LATER + why))
    return study


def appended(study: Study, later: Study, same_people: bool | None = None, same_scale: bool = False) -> Study:
    """The later ratings always form sessions of their own, so that none is compared with an earlier one.

    Args:
        same_people, same_scale: the user's answers, as `Batch` holds them.

    Raises:
        Refusal: with the question, where one of those answers is needed.
    """
    answers = _answers(study, later)
    products = _matched(later.products.index, study.products.index)
    people = _matched(later.consumers.index, study.consumers.index)
    ratings = later.ratings.rename(columns=answers).assign(product=later.ratings["product"].map(products))
    shared = {answers[own]: own for own in later.aspects if answers[own] in study.aspects}
    typed = set(ratings["consumer"])
    as_known = ratings.assign(consumer=ratings["consumer"].map(people))
    _refuse_a_repeat(study, as_known)
    held = already_held(study.ratings, as_known, list(shared))
    if held.all():
        raise InputError(REPEAT)
    ratings = ratings[~held]
    gone = list(typed.difference(ratings["consumer"]))
    later = replace(later, ratings=later.ratings[~held], consumers=later.consumers.drop(index=gone))
    for aspect, own in shared.items():
        check_scale(study, later, aspect, own, same_scale)
    if same_people is None:
        columns = _matched(later.consumers.columns, study.consumers.columns)
        described = later.consumers.loc[ratings["consumer"].unique()].rename(index=people, columns=columns)
        ask_about_people(study, described, cumulative=bool(held.any()))
    doubts = [
        each for aspect in shared for each in check_direction(study, later, aspect, same_people is False)
    ]
    if same_people is False:
        rated = set(study.ratings["consumer"])
        met = [own for own in ratings["consumer"].unique() if people[own] in rated]
        people |= dict(zip(met, unique_names(met, [*rated, *people]), strict=True))
    ratings = ratings.assign(
        consumer=ratings["consumer"].map(people), session=ratings["session"].map(_sessions(study, later))
    )
    weight = None if study.weights is None else str(study.weights.columns[0])
    experts = later.experts.assign(product=later.experts["product"].map(products))
    joined = assemble(
        study.questionnaire.plus(later.questionnaire.renamed(answers, *ANSWERS)),
        pd.concat([study.ratings, ratings], ignore_index=True),
        _described(study.products, later.products.rename(index=products)),
        pd.concat([study.experts, experts]).drop_duplicates() if len(experts) else study.experts,
        _described(_weighted(study, weight), _weighted(later, weight).rename(index=people)),
        list(dict.fromkeys([*study.explain_only, *later.explain_only])),
        weight,
    )
    joined = with_words_as_descriptors(joined) if joined.comments else joined
    remarks = [*_remarks(study, ratings, shared, int(held.sum())), *(LATER + doubt for doubt in doubts)]
    return replace(
        joined,
        name=study.name,
        warnings=(*study.warnings, *later.warnings, *remarks, *joined.warnings),
        left_out=(*study.left_out, *(replace(each, table="later session") for each in later.left_out)),
        stated_roles=study.stated_roles,
    )


def _matched(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Each id as the study spells it."""
    own, spelt = list(ids), set(known)
    loosely = {fold(each): each for each in sorted(spelt.difference(own))}
    return {each: each if each in spelt else loosely.pop(fold(each), each) for each in own}


def _answers(study: Study, later: Study) -> dict[str, str]:
    """The study's name for each of the later answers."""
    if study.descriptive or later.descriptive:
        raise InputError("A later session adds consumers' ratings to earlier ones. Add the first as Ratings.")
    if study.ranked != later.ranked:
        raise InputError(
            "One session holds ranks and the other ratings, so they cannot be one study. Correct how the "
            "numbers are read, or start a new study."
        )
    names = _matched(later.ratings.columns.drop(KEYS), study.ratings.columns.drop(KEYS))
    if not set(study.aspects) & {names[aspect] for aspect in later.aspects}:
        if len(study.aspects) > 1 or len(later.aspects) > 1:
            raise InputError(
                f"The later session rates {listing(later.aspects)}, and the study {listing(study.aspects)}. "
                "Give its columns the same headings."
            )
        names[later.aspects[0]] = study.aspects[0]
    for aspect, ends in later.scales.items():
        if (own := study.scales.get(names[aspect], ends)) != ends:
            raise InputError(
                f'"{aspect}" runs from {ends[0]:g} to {ends[1]:g} in the later session, and from {own[0]:g} '
                f"to {own[1]:g} in the study. Correct the scale, or start a new study."
            )
    return names


def _refuse_a_repeat(study: Study, ratings: pd.DataFrame) -> None:
    shared = [name for name in ratings.columns if name in study.ratings and name != "session"]
    if len(ratings[shared].merge(study.ratings[shared].drop_duplicates())) == len(ratings):
        raise InputError(REPEAT)


def _sessions(study: Study, later: Study) -> dict[str, str]:
    used, own = set(study.ratings["session"]), list(later.ratings["session"].unique())
    free = (name for name in map(str, count(2)) if name not in used and name not in own)
    return {name: next(free) if name in used else name for name in own}


def _described(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """What was known stands. A column of numbers in one and text in the other becomes text."""
    later = later.rename(columns=_matched(later.columns, earlier.columns))
    return pd.concat([earlier, later]).groupby(level=0, sort=False).first().reset_index()


def _remarks(study: Study, ratings: pd.DataFrame, shared: dict[str, str], held: int) -> list[str]:
    people, products = (pd.Index(ratings[key].unique()) for key in ("consumer", "product"))
    again, new = (
        people.isin(study.ratings["consumer"].unique()).sum(),
        products.difference(study.ratings["product"]),
    )
    remarks = [
        f"it adds {counted(len(ratings), 'rating')} by {counted(len(people), 'consumer')}, of "
        f"whom {again:,} took part before." + (f" Its new products are {listing(new)}." if len(new) else "")
    ]
    if held:
        remarks.append(
            f"its file also holds {counted(held, 'earlier rating')}, which count once, as first read."
        )
    remarks += [
        f'its "{own}" was taken for "{name}".' for name, own in shared.items() if fold(own) != fold(name)
    ]
    return [LATER + remark for remark in remarks]


def _weighted(study: Study, name: str | None) -> pd.DataFrame:
    """The consumers, with any weights as the column `name`."""
    if name is None or study.weights is None:
        return study.consumers
    return study.consumers.assign(**{name: study.weights.iloc[:, 0]})
