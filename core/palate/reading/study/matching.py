"""Match the ids of another table to those of the ratings."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from palate.errors import listing
from palate.reading.corrections import Corrections
from palate.reading.notes import Notes
from palate.reading.vocabulary import fold, words

PAIR_LIKENESS = 0.75  # difflib's ratio
_MOST_COMPARED = 300


@dataclass(frozen=True)
class Match:
    """How the ids of one table pair with those of the ratings.

    Attributes:
        key: `product` or `consumer`.
        pairs: the rated id of each of the table's ids that has one.
        unmatched: the table's ids that are in no pair; `lacking` are the rated ids that are in none.
        suggested: likely pairs of those two, which wait for the user's word.
    """

    table: str
    key: str
    pairs: dict[str, str]
    unmatched: list[str]
    lacking: list[str]
    suggested: dict[str, str]


def match_ids(
    table: str,
    key: str,
    ids: Sequence[str],
    rated: Sequence[str],
    aliases: Mapping[str, str],
    corrections: Corrections,
) -> Match:
    """Match ids by the user's pairs, then as typed, then by spelling, then by another table's second code."""
    given = corrections.map_product if key == "product" else corrections.map_consumer
    known = set(rated)
    pairs = {each: given[each] for each in ids if given.get(each) in known}
    free = known - set(pairs.values())
    apart = [each for each in ids if given.get(each) == ""]  # the user says that these were not rated
    ids = [each for each in ids if each not in apart]
    pairs |= {each: each for each in ids if each in free and each not in pairs}

    def rest() -> tuple[list[str], list[str]]:
        taken = set(pairs.values())
        return [each for each in ids if each not in pairs], [each for each in rated if each not in taken]

    if not corrections.keep_spellings:
        pairs |= _alike(*rest(), fold)
    unmatched, lacking = rest()
    wanted = set(lacking)
    pairs |= {each: aliases[each] for each in unmatched if aliases.get(each) in wanted}
    suggested = {} if corrections.pairs == "reject" else _suggest(*rest())
    if corrections.pairs == "accept":
        pairs, suggested = pairs | suggested, {}
    unmatched, lacking = rest()
    return Match(table, key, pairs, [*unmatched, *apart], lacking, suggested)


def _alike(unmatched: list[str], lacking: list[str], form: Callable[[str], str]) -> dict[str, str]:
    """The pairs that share a form which no other id has."""
    if not unmatched or not lacking:
        return {}
    mine, theirs = ({each: form(each) for each in ids} for ids in (unmatched, lacking))
    counts = Counter([*mine.values(), *theirs.values()])
    by_form = {shape: each for each, shape in theirs.items()}
    return {each: by_form[s] for each, s in mine.items() if s and s in by_form and counts[s] == 2}


def _plain(text: str) -> str:
    return "".join(
        word.lstrip("0") or "0" if word.isdigit() else word
        for word in words(re.sub(r"\.0+$", "", text)).split()
    )


def _number(text: str) -> str:
    return " ".join(digits.lstrip("0") or "0" for digits in re.findall(r"\d+", re.sub(r"\.0+$", "", text)))


def _suggest(unmatched: list[str], lacking: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for form in (
        _plain,
        _number,
        lambda text: " ".join(sorted(words(text).split())),
        lambda text: "".join(words(text).split()[-1:]),
    ):
        pairs |= _alike(unmatched, lacking, form)
        taken = set(pairs.values())
        unmatched, lacking = [s for s in unmatched if s not in pairs], [s for s in lacking if s not in taken]
    if max(len(unmatched), len(lacking)) <= _MOST_COMPARED:
        for each in unmatched:
            free = [
                other for other in lacking if _number(other) == _number(each) and other not in pairs.values()
            ]
            options, plain = {_plain(other): other for other in free}, _plain(each)
            close = [o for o in options if min(len(o), len(plain)) > 2 and (o in plain or plain in o)]
            if len(close := close or get_close_matches(plain, list(options), 2, PAIR_LIKENESS)) == 1:
                pairs[each] = options[close[0]]
    return pairs


def report(match: Match, corrections: Corrections, notes: Notes, private: bool) -> None:
    """Refuse a table that matches nothing, and ask about one that could match more."""
    key, control = match.key, notes.control(f"map_{match.key}")
    given = corrections.map_product if key == "product" else corrections.map_consumer
    rated = {*match.pairs.values(), *match.lacking}
    if wrong := [new for old, new in given.items() if new and new not in rated and old in match.unmatched]:
        raise notes.refusal(
            f"No {key} in the ratings is called {listing(wrong)}. Choose from {listing(match.lacking, 12)}."
        )
    lists = f"It has {listing(match.unmatched, 10)}, and the ratings have {listing(match.lacking, 10)}."
    examples = _some([f'"{old}" with "{new}"' for old, new in match.suggested.items()], 6)
    likely = f" Likely pairs are {examples}." if examples else ""
    accept = notes.remedy("Use the suggested pairs", pairs="accept") if examples else None
    if not match.pairs:
        raise notes.refusal(
            f"None of its {key}s match those of the ratings. {lists}{likely} Use the same ids in both, or "
            "pair them.",
            control,
            accept,
        )
    if match.unmatched and match.lacking:
        details = "" if private else f" {lists}{likely}"
        tell = notes.ask if examples or corrections.pairs != "reject" else notes.warn
        tell(
            f"Some of its {key}s do not match those of the ratings.{details} Pair any that are the same.",
            control,
            accept,
        )
    elif match.lacking:
        which = f"{len(match.lacking):,} of the consumers" if private else listing(match.lacking)
        notes.warn(f"It does not describe {which}, so their descriptions are left as gaps.")
    if key == "product":
        _ask_before_pooling(match, notes)
    guessed = [f"{old} as {new}" for old, new in match.pairs.items() if old != new and old not in given]
    if guessed and not private:
        notes.guess(f"Matched to the ratings: {_some(guessed, 8)}.")


def _ask_before_pooling(match: Match, notes: Notes) -> None:
    """Two codes that are paired with one product may be a blind duplicate, or a slip in the pairing."""
    for rated in [each for each, count in Counter(match.pairs.values()).items() if count > 1]:
        codes = [code for code, each in match.pairs.items() if each == rated]
        alone = [
            notes.remedy(f'Only "{code}"', map_product={other: "" for other in codes if other != code})
            for code in codes[:6]
        ]
        both = (
            "One product: pool their scores" if match.table == "experts" else "One product: use the first row"
        )
        notes.require(
            f'{listing(codes)} are paired with one product, "{rated}". Which of them is it?',
            *alone,
            notes.control("map_product"),
            confirm=(both, f"pool:{rated}"),
        )


def _some(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (" and so on" if len(items) > most else "")
