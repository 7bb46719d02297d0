"""Check clean tables against each other and make a study of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import InputError, counted, listing
from palate.study.evident_scale import are_few
from palate.study.questionnaire import ANSWERS, ASPECTS, Evidence, LeftOut, Measure, Question, Questionnaire
from palate.study.study import EXPERT_KEYS, KEYS, Study

LARGEST_NUMBER = 1e100
"""Squares and sums of anything smaller stay finite."""
NO_RATINGS = "There are no ratings. Add a row for each consumer and product, with its rating."


def build_study(
    ratings: pd.DataFrame | None,
    products: pd.DataFrame | None = None,
    experts: pd.DataFrame | None = None,
    consumers: pd.DataFrame | None = None,
    *,
    jar: Sequence[str] = (),
    cata: Sequence[str] = (),
    explain_only: Sequence[str] = (),
    ranked: bool = False,
    name: str = "Study",
    simulated: bool = False,
    warnings: Sequence[str] = (),
    scales: Mapping[str, Sequence[float]] | None = None,
    intensities: Sequence[str] = (),
    ideals: Mapping[str, str] | None = None,
    weight: str | None = None,
) -> Study:
    """Make a study from tables in the clean form, with no guessing.

    Args:
        ratings: `consumer`, `product`, optionally `session` and `position`, and a column for each answer. Every
            answer that is not `jar` or `cata` is an aspect, on which higher is liked more. None, with
            `experts`, makes a descriptive study.
        products, experts, consumers: with their ids as columns.
        jar: the just-about-right columns, centred on 0.
        cata: the check-all-that-apply columns, 1 where ticked.
        weight: the column of `consumers` that holds survey weights.
        scales: by aspect, the lowest and highest value of its scale. `Study` describes the other arguments.

    Returns:
        The tables, checked against each other.
    """
    ideal_of = {ideal: own for own, ideal in (ideals or {}).items()}
    measures = {
        **dict.fromkeys(jar, Measure.JAR),
        **dict.fromkeys(cata, Measure.CATA),
        **dict.fromkeys(intensities, Measure.INTENSITY),
    }
    answers = [] if ratings is None else list(map(str, ratings.columns))
    aspects = [each for each in answers if each not in (*KEYS, "position", *measures, *ideal_of)]
    stated = _scales(scales or {}, aspects)
    if ratings is not None and not aspects:
        raise InputError(NO_RATINGS)
    questions = [
        Question(
            name, Measure.LIKING, best="high", best_by=Evidence.USER, ranks=ranked, scale=stated.get(name),
            scale_by=Evidence.USER if name in stated else Evidence.ASSUMED,
        )
        for name in aspects
    ]  # fmt: skip
    questions += [Question(name, measure) for name, measure in measures.items()]
    questions += [Question(name, Measure.IDEAL, ideal_of=own) for name, own in ideal_of.items()]
    study = assemble(
        Questionnaire(tuple(questions)), ratings, products, experts, consumers, explain_only, weight
    )
    return replace(study, name=name, simulated=simulated, warnings=(*warnings, *study.warnings))


def assemble(
    questionnaire: Questionnaire,
    ratings: pd.DataFrame | None,
    products: pd.DataFrame | None = None,
    experts: pd.DataFrame | None = None,
    consumers: pd.DataFrame | None = None,
    explain_only: Sequence[str] = (),
    weight: str | None = None,
) -> Study:
    """Make a study from clean tables, and a questionnaire that has every answer of the ratings.

    Its `warnings` and `left_out` are those of the checks made here.
    """
    profile = ratings is None and experts is not None and not experts.empty
    ratings = _tidy(pd.DataFrame(columns=KEYS) if ratings is None else ratings, "ratings", KEYS, "session")
    _require_numbers(ratings.drop(columns=[*KEYS, *questionnaire.columns(Measure.COMMENT)]), "ratings")
    aspects = questionnaire.measuring(*ASPECTS)
    empty = [each for each in aspects if ratings[each.column].isna().all()]
    if (ratings.empty and not profile) or (aspects and empty == aspects):
        raise InputError(NO_RATINGS)
    ratings = ratings.drop(columns=[each.column for each in empty])
    scales = {each.column: each.stated_scale for each in aspects if each.stated_scale and each not in empty}
    ratings, off_scale = _on_scale(ratings, scales)

    experts = pd.DataFrame(columns=EXPERT_KEYS) if experts is None else experts
    keys = [*EXPERT_KEYS, *["session"] * ("session" in experts)]
    experts = _tidy(experts.astype(dict.fromkeys(keys[3:], "str")), "experts", keys, "replicate")
    _require_numbers(experts.drop(columns=keys), "experts")
    products, consumers = _described(products, "product"), _described(consumers, "consumer")
    _require_numbers(products[products.columns.intersection(experts.columns.drop(keys))], "products")
    described = products.index.append(pd.Index(experts["product"])).unique()
    weights, unweighted = _weights(consumers, weight, ratings["consumer"])
    consumers = consumers.drop(columns=[weight] if weight else [])
    notes = [
        *unweighted,
        *off_scale,
        *_undescribed(ratings["product"], described, "products"),
        *_undescribed(ratings["consumer"], consumers.index, "consumers"),
    ]
    study = Study(
        ratings=ratings,
        products=products.reindex(_all_ids(described, ratings["product"])),
        experts=experts,
        consumers=consumers.reindex(_all_ids(consumers.index, ratings["consumer"])),
        questionnaire=Questionnaire(tuple(each for each in questionnaire if each not in empty)),
        explain_only=tuple(explain_only),
        warnings=tuple(notes),
        left_out=(
            *(LeftOut(each.column, "it holds no rating") for each in empty),
            *(LeftOut(str(weight), "its weights cannot be used", table="consumers") for _ in unweighted),
        ),
        weights=weights,
    )
    limits.check(len(study.products), limits.PRODUCTS, "products", "The study")
    limits.check(len(study.consumers), limits.CONSUMERS, "consumers", "The study")
    limits.check(study.description.shape[1], limits.DESCRIPTORS, "descriptors", "The study")
    if unknown := [column for column in explain_only if column not in study.description]:
        raise InputError(
            f"No product column is called {listing(unknown)}, so it cannot be explain-only. "
            f"The columns are {listing(study.description.columns, 20) or 'none'}."
        )
    return replace(study, questionnaire=_complete(study))


def _complete(study: Study) -> Questionnaire:
    """The questionnaire with an entry for every column of the study, and for no other."""
    keys = [] if study.ratings.empty else [name for name in (*KEYS, "position") if name in study.ratings]
    keys += ["expert", "product"] if len(study.experts) else []
    columns = [
        *((name, Measure(name)) for name in keys),
        *((name, Measure.ATTRIBUTE) for name in study.traits),
        *((name, Measure.DESCRIPTOR) for name in study.products.columns if name not in study.traits),
        *((name, Measure.DEMOGRAPHIC) for name in study.consumers.columns),
        *((name, Measure.WEIGHT) for name in (() if study.weights is None else study.weights.columns)),
    ]
    given = {(each.column, each.measure): each for each in study.questionnaire}
    answers = Questionnaire(tuple(study.questionnaire.measuring(*ANSWERS)))
    return answers.plus(given.get(each) or Question(*each, Evidence.LAYOUT) for each in columns)


def _weights(
    consumers: pd.DataFrame, name: str | None, rated: pd.Series
) -> tuple[pd.DataFrame | None, list[str]]:
    """The weights of those who rated or, where they cannot be used, a warning that says why."""
    if name is None:
        return None, []
    if name not in consumers:
        known = listing(consumers.columns, 20) or "none"
        raise InputError(f'No column about consumers is called "{name}", to weight by. They are: {known}.')
    weights = pd.to_numeric(consumers[name], errors="coerce").reindex(_all_ids(consumers.index[:0], rated))
    for fault, wrong in (("negative", weights < 0), ("missing or not a number", weights.isna())):
        if wrong.any():
            who = listing(weights.index[wrong])
            return None, [
                f'Nothing is weighted, as "{name}" is {fault} for consumer {who}. Correct the file.'
            ]
    if (weights > 0).sum() < 2:
        return None, [f'Nothing is weighted, as "{name}" is 0 for nearly everyone. Correct the file.']
    return weights.to_frame(), []


def _scales(scales: Mapping[str, Sequence[float]], aspects: list[str]) -> dict[str, tuple[float, ...]]:
    for aspect, ends in scales.items():
        if aspect not in aspects:
            raise InputError(
                f'There is no aspect "{aspect}" to give a scale. Choose from {listing(aspects)}.'
            )
        if len(ends) != 2 or not -LARGEST_NUMBER < ends[0] < ends[1] < LARGEST_NUMBER:
            raise InputError(f'The scale of "{aspect}" needs its lowest value and then its highest.')
    return {aspect: tuple(map(float, scales[aspect])) for aspect in aspects if aspect in scales}


def _on_scale(ratings: pd.DataFrame, scales: Mapping[str, Sequence[float]]) -> tuple[pd.DataFrame, list[str]]:
    """The ratings with a gap for the few that lie off their stated scale, and a warning on those. Many are refused."""
    warnings = []
    for aspect, (low, high) in scales.items():
        values = ratings[aspect].to_numpy(float)
        if not (off := (values < low) | (values > high)).any():
            continue
        found = listing(f"{value:g}" for value in np.unique(values[off]))
        fault = f'"{aspect}" holds {found}, off its scale of {low:g} to {high:g}'
        if not are_few(off, values) or off.sum() == np.isfinite(values).sum():
            raise InputError(f"{fault}, in {counted(int(off.sum()), 'rating')}. Correct them, or the scale.")
        warnings.append(f"{fault}. Read as gaps, for consumer {listing(ratings['consumer'][off].unique())}.")
        ratings = ratings.assign(**{aspect: np.where(off, np.nan, values)})
    return ratings, warnings


def _tidy(table: pd.DataFrame, title: str, keys: list[str], optional: str | None = None) -> pd.DataFrame:
    """Keys first and as text; the other columns as floats or text."""
    table = table.rename(columns=str).reset_index(drop=True)
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()]
        raise InputError(f"The {title} table has two columns called {listing(repeated)}. Rename one.")
    if optional and optional not in table:
        table = table.assign(**{optional: "1"})
    for key in keys:
        if key not in table:
            raise InputError(
                f'The {title} table has no "{key}" column. Its columns are {listing(table.columns)}.'
            )
        if table[key].isna().any():
            raise InputError(
                f'Row {table[key].isna().argmax() + 1} of the {title} table has no "{key}". Fill it in.'
            )
    numeric = table.select_dtypes(["number", "bool"]).columns.drop(keys, errors="ignore")
    numbers = table[numeric].to_numpy(float, na_value=np.nan)
    if len(huge := numeric[(np.abs(numbers) > LARGEST_NUMBER).any(axis=0)]):
        raise InputError(
            f"In the {title} table, {listing(huge)} holds an impossibly large number. Correct it."
        )
    parts = [table.drop(columns=numeric).astype("str"), pd.DataFrame(numbers, table.index, numeric)]
    return pd.concat(parts, axis=1)[[*keys, *table.columns.drop(keys)]]


def _require_numbers(table: pd.DataFrame, title: str) -> None:
    if text := list(table.select_dtypes(exclude="number").columns if len(table) else []):
        raise InputError(f"In the {title} table, {listing(text)} must hold numbers, but holds text.")


def _described(table: pd.DataFrame | None, key: str) -> pd.DataFrame:
    """A table of products or consumers, indexed by id."""
    if table is None:
        return pd.DataFrame(index=pd.Index([], dtype="str", name=key), columns=pd.Index([], dtype="str"))
    table = _tidy(table, f"{key}s", [key])
    table = table if table[key].is_unique else table.drop_duplicates()
    if len(repeated := table[key][table[key].duplicated()].unique()):
        raise InputError(
            f"The {key}s table describes {listing(repeated)} twice, differently. Keep one row each."
        )
    return table.set_index(key)


def _undescribed(rated: pd.Series, described: pd.Index, title: str) -> list[str]:
    missing = pd.Index(rated.unique()).difference(described)
    if described.empty or missing.empty:
        return []
    if len(missing) == rated.nunique():
        raise InputError(
            f"None of the {title} in the ratings is described. The ratings have {listing(missing)}, "
            f"and the descriptions have {listing(described)}. Use the same ids in both."
        )
    return [
        f"These {title} are in the ratings but have no description, which is left as gaps: "
        f"{listing(missing)}."
    ]


def _all_ids(described: pd.Index, rated: pd.Series) -> pd.Index:
    """Ids in natural order (P2 before P10), so that results do not depend on the order of a file's rows."""
    ids = described.append(pd.Index(rated.unique())).unique().astype("str").sort_values()
    padded = ids.str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True).str.casefold()
    return ids[np.argsort(padded.to_numpy(), kind="stable")].rename(rated.name)
