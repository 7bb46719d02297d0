"""One study from its first files and those of later sessions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import pandas as pd

from palate.errors import InputError, counted, listing
from palate.reading.corrections import Role
from palate.reading.table.column import unique_names
from palate.reading.vocabulary import fold
from palate.storage.batch import Batch
from palate.storage.recoding import recoded, renamed, renames
from palate.study.build import build_study
from palate.study.study import KEYS, Study

LATER = "Later session: "
"""How each warning about joining one starts."""
OTHER_SCALE = 1.5
"""Ratings that span this many times the range of others were given on another scale."""
ENOUGH_RATINGS = 30  # to have used most of their scale


def study_of(batches: Sequence[Batch]) -> Study:
    """Raises `InputError` where a batch cannot be read, or does not fit the earlier ones."""
    study = batches[0].reading.require()
    kept = batches[0].corrections.names == "keep"
    for batch, codes in zip(batches[1:], renames(batches)[1:], strict=True):
        study = appended(study, renamed(batch.reading.require(), codes), batch.same_people)
        if recoded(batch, Role.CONSUMER) and not (recoded(batches[0], Role.CONSUMER) or kept):
            why = "those who got a code in place of a name count as new consumers, as earlier names are not saved."
            study = replace(study, warnings=(*study.warnings, LATER + why))
    return study


def appended(study: Study, later: Study, same_people: bool = True) -> Study:
    """The later ratings always form sessions of their own, so that none is compared with an earlier one."""
    answers = _answers(study, later)
    products = _matched(later.products.index, study.products.index)
    people = _matched(later.consumers.index, study.consumers.index)
    rated = set(study.ratings["consumer"])
    if not same_people:
        met = [own for own, known in people.items() if known in rated]
        people |= dict(zip(met, unique_names(met, [*rated, *people]), strict=True))
    ratings = later.ratings.rename(columns=answers).assign(product=later.ratings["product"].map(products))
    _refuse_a_repeat(study, ratings)
    ratings = ratings.assign(
        consumer=ratings["consumer"].map(people), session=ratings["session"].map(_sessions(study, later))
    )
    experts = later.experts.assign(product=later.experts["product"].map(products))
    return build_study(
        pd.concat([study.ratings, ratings], ignore_index=True),
        _described(study.products, later.products.rename(index=products)),
        pd.concat([study.experts, experts]).drop_duplicates() if len(experts) else study.experts,
        _described(study.consumers, later.consumers.rename(index=people)),
        jar=list(dict.fromkeys([*study.jar, *map(answers.__getitem__, later.jar)])),
        cata=list(dict.fromkeys([*study.cata, *map(answers.__getitem__, later.cata)])),
        explain_only=list(dict.fromkeys([*study.explain_only, *later.explain_only])),
        ranked=study.ranked,
        name=study.name,
        warnings=[*study.warnings, *later.warnings, *_remarks(study, later, ratings, answers)],
        scales={answers[aspect]: ends for aspect, ends in later.scales.items()} | study.scales,
    )


def _matched(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Each id as the study spells it."""
    own, spelt = list(ids), set(known)
    loosely = {fold(each): each for each in sorted(spelt.difference(own))}
    return {each: each if each in spelt else loosely.pop(fold(each), each) for each in own}


def _answers(study: Study, later: Study) -> dict[str, str]:
    """The study's name for each of the later answers."""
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
        raise InputError(
            "The study already holds every one of these ratings. Choose the later session's file."
        )


def _sessions(study: Study, later: Study) -> dict[str, str]:
    used, own = set(study.ratings["session"]), list(later.ratings["session"].unique())
    free = (name for name in map(str, count(2)) if name not in used and name not in own)
    return {name: next(free) if name in used else name for name in own}


def _described(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """What was known stands. A column of numbers in one and text in the other becomes text."""
    later = later.rename(columns=_matched(later.columns, earlier.columns))
    return pd.concat([earlier, later]).groupby(level=0, sort=False).first().reset_index()


def _remarks(study: Study, later: Study, ratings: pd.DataFrame, answers: dict[str, str]) -> list[str]:
    people, products = (pd.Index(ratings[key].unique()) for key in ("consumer", "product"))
    again, new = people.isin(study.ratings["consumer"]).sum(), products.difference(study.ratings["product"])
    remarks = [
        f"it adds {counted(len(ratings), 'rating')} by {counted(len(people), 'consumer')}, of "
        f"whom {again:,} took part before." + (f" Its new products are {listing(new)}." if len(new) else "")
    ]
    for aspect in [aspect for aspect in later.aspects if answers[aspect] in study.aspects]:
        if fold(aspect) != fold(answers[aspect]):
            remarks.append(f'its "{aspect}" was taken for "{answers[aspect]}".')
        old, now = study.ratings[answers[aspect]].dropna(), later.ratings[aspect].dropna()
        spans = sorted(each.max() - each.min() for each in (old, now))
        if min(len(old), len(now)) >= ENOUGH_RATINGS and spans[1] >= OTHER_SCALE * spans[0]:
            remarks.append(
                f'its "{aspect}" runs from {now.min():g} to {now.max():g}, and the earlier ratings from '
                f"{old.min():g} to {old.max():g}. If the scales differ, the means are wrong: keep two studies."
            )
    return [LATER + remark for remark in remarks]
