"""The terms that people used, as if they had ticked them. A negation or a `too` stays with its word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from palate.memo import once
from palate.reading.comments.language import LANGUAGES, Language, clauses, entry, plain
from palate.reading.table.column import unique_names
from palate.reading.vocabulary import has
from palate.study.questionnaire import Measure, Question, Questionnaire
from palate.study.study import KEYS, Study

FEWEST_USERS, MOST_TERMS = 3, 80
REACH = 4
"""The words of no meaning that may stand between a qualifier and its term."""
OF_COMMENTS = " (% of comments)"
_LIKES = frozenset(("i", "we", "dont", "didnt", "do", "did", "really", "would", "wouldnt"))
_SIDES = {
    " (disliked)": r"dislikes?d?|(not|n t) like|pas aime|deplu|no le gust\w+|disgust\w+|nicht gefall\w+|least",
    " (liked)": r"likes?d?|aime|plu|gust[oa]|gefall\w+",
}
_ENDINGS = ("e", "er", "es", "en", "em")


@dataclass(frozen=True, eq=False)
class Terms:
    """A term counts once for each person and product.

    Attributes:
        ticked: a study in which the commonest terms are CATA terms, with a row for each person and product that has
            a comment. Any liking is their mean.
        quotations: the comment in each of those rows.
        users: by term, how many people used it, the most first. It has the rare ones too.
    """

    ticked: Study
    quotations: pd.Series
    users: pd.Series


def _qualified(words: list[str], language: Language, small: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Each word of meaning in a clause, after the form that its qualifier gives it."""
    keys, said, last, gap = list(map(plain, words)), set[str](), set[str](), 0
    for at, (word, key) in enumerate(zip(words, keys, strict=True)):
        marks = {
            name
            for name in ("negations", "absences", "too", "enough", "less", "more", "wishes")
            if key in getattr(language, name)
        }
        liked = (
            key == "like"
            and bool(_LIKES & set(keys[max(at - 2, 0) : at]))
            and keys[at - 1] not in language.empty - _LIKES
        )
        if key in language.breaks or gap > REACH:
            said, gap = set(), 0
        if marks or key in language.alternatives:
            said, gap = said | marks | (last if key in language.alternatives else set()), 0
        elif (key in small or len(key) < 2) and not liked:
            gap += 1
        else:
            following = keys[at + 1 : at + 3]
            said |= {"enough"} if language.enough & set(following[:1]) else set()
            said |= (
                {"more"} if "wishes" in said and key.endswith("er") and entry(word, "en") != word else set()
            )
            # As in "gefällt mir nicht", the negation may close the clause.
            said |= {"negations"} if keys[-1] == "nicht" and set(keys[at + 1 :]) <= small else set()
            yield _form(said, language), word
            last, said, gap = said & {"negations", "absences", "too"}, set(), 0


def _form(said: set[str], language: Language) -> str:
    if "absences" in said:
        return language.absent
    if {"negations", "too"} <= said:
        return language.negated.format(language.excess)
    if {"negations", "enough"} <= said or {"wishes", "more"} <= said or {"too", "less"} <= said:
        return language.lack
    if "too" in said or {"wishes", "less"} <= said:
        return language.excess
    return language.negated if "negations" in said else language.lesser if "less" in said else "{}"


def _spellings(words: Counter[str], language: str) -> dict[str, str]:
    """By word, the shortest typed form of its lemma. A lemma itself may be a verb that nobody meant."""

    def lemma(word: str) -> str:
        if language == "de" and entry(word, language) != word:
            word = next(
                (word[: -len(end)] for end in _ENDINGS if word.endswith(end) and word[: -len(end)] in words),
                word,
            )
        for _ in range(2):  # sucrée is a form of sucré, and that of sucrer
            word = (entry(word, language) or word).lower()
        return plain(word)

    lemmas = {word: lemma(word) for word in words}
    shortest = {
        lemmas[word]: word for word in sorted(words, key=lambda word: (-len(word), words[word], word))
    }
    return {word: shortest[lemmas[word]] for word in words}


def _bare(term: str) -> str:
    for side in _SIDES:
        term = term.removesuffix(side)
    return term.strip()


def _apart(words: list[str], language: Language) -> list[str]:
    """`non-fruity` and `apple-like` are two words, but `off-flavour` means nothing without its end."""
    whole = ["-" in word and plain(word.rpartition("-")[2]) in language.empty - {"like"} for word in words]
    return [
        part
        for word, kept in zip(words, whole, strict=True)
        for part in ([word] if kept else word.split("-"))
    ]


def terms_in(texts: Sequence[str], question: Question) -> list[set[str]]:
    """For each text, under the language and the merges of this question."""
    language = LANGUAGES[code := question.language or "en"]
    small = language.small_words
    found = [
        [pair for words in clauses(text) for pair in _qualified(_apart(words, language), language, small)]
        for text in texts
    ]
    spelt = _spellings(Counter(word for pairs in found for _, word in pairs), code)
    merges = {plain(_bare(old)): _bare(new).lower() for old, new in question.labels.items()}

    def merged(term: str) -> str:
        for _ in merges:
            term = merges.get(plain(term), term)
        return term

    def counted_as(form: str, word: str) -> str:
        """To merge a word also merges its negation."""
        return (
            merged(whole)
            if plain(whole := form.format(word)) in merges
            else (own := merged(word)) and merged(form.format(own))
        )

    names = {
        pair: counted_as(pair[0], spelt[pair[1]]) for pair in {pair for pairs in found for pair in pairs}
    }
    return [{names[pair] for pair in pairs} - {""} for pairs in found]


def _side(question: str) -> str:
    """What was liked and what was disliked are counted apart."""
    return next((side for side, pattern in _SIDES.items() if has(pattern, question)), "")


@once
def terms_of(study: Study) -> Terms:
    keys, liked = KEYS[::2], list(study.questionnaire.liked)
    sides = {name: _side(name) * (len(study.comments) > 1) for name in study.comments}
    said = (
        study.ratings.melt(keys, list(study.comments), "question ", "text ")
        .dropna(subset="text ")
        .drop_duplicates([*keys, "question ", "text "])
    )
    row, pairs = pd.MultiIndex.from_frame(said[keys]).factorize(sort=True)
    text, texts = pd.factorize(said["text "])
    found, rows = (
        terms_in(list(texts), asked := study.questionnaire.answer(study.comments[0])),
        defaultdict[str, set[int]](set),
    )
    quotations: list[list[str]] = [[] for _ in pairs]
    for at, each, side in zip(row.tolist(), text.tolist(), said["question "].map(sides), strict=True):
        quotations[at].append(texts[each])
        for term in found[each]:
            rows[term + side].add(at)
    people = pairs.codes[0] if isinstance(pairs, pd.MultiIndex) else np.zeros(0, int)
    users = pd.Series({term: len(set(people[list(own)])) for term, own in sorted(rows.items())}, dtype=int)
    users = users.sort_values(ascending=False, kind="stable")
    common = list(users.index[users >= FEWEST_USERS][:MOST_TERMS])
    names = unique_names(common, [*KEYS, *liked])
    ticks = {
        name: np.isin(np.arange(len(pairs)), list(rows[term])) * 1.0
        for name, term in zip(names, common, strict=True)
    }
    ratings = pd.DataFrame(list(pairs), columns=keys, dtype="str").assign(session="1")[KEYS]
    ratings = pd.concat(
        [ratings.join(study.ratings.groupby(keys)[liked].mean(), on=keys), pd.DataFrame(ticks)], axis=1
    )
    questions = [replace(study.questionnaire.answer(name), measure=Measure.LIKING) for name in liked]
    questionnaire = Questionnaire(
        (*questions, *(Question(name, Measure.CATA, language=asked.language) for name in names))
    )
    return Terms(
        replace(study, ratings=ratings, questionnaire=questionnaire),
        pd.Series(map(" / ".join, quotations), dtype="str"),
        users,
    )


def term_shares(study: Study, whose: str = OF_COMMENTS, most: int = 20) -> pd.DataFrame:
    """By product, the percent of its comments with each of the commonest terms, as descriptors."""
    ticked = terms_of(study).ticked
    ticks, weight = ticked.ratings[list(ticked.cata[:most])], pd.Series(ticked.weight_of(ticked.ratings))
    totals = ticks.mul(weight, axis=0).groupby(ticked.ratings["product"]).sum()
    return (
        (100 * totals.div(weight.groupby(ticked.ratings["product"]).sum(), axis=0)).add_suffix(whose).round(4)
    )
