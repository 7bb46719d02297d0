"""The scale that labelled codes stand on, as an SPSS file or a codebook gives them: its order, ends and gaps."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from palate.reading.table.numbers import number
from palate.reading.table.worded_scales import (
    TICKS,
    WordedScale,
    is_just_right,
    says_no_answer,
    split_number,
    worded,
)
from palate.reading.vocabulary import has, words
from palate.study.evident_scale import GAP_CODES, NEGATIVE_CODES

NO_ANSWER = "No answer"
_NEGATION = "not|no|never|least|pas|nada|nicht"
_BAD = (
    r"awful|terrible|horrible|dreadful|disgusting|worst|bad|poor|dislike\w*|hate\w*|unpleasant|unacceptable|"
    r"dissatisfied|unsatisf\w*|pire|mauvais|deteste|desagreable|peor|malo|pesimo|disgusta|schlecht\w*|furchtbar"
)
_GOOD = (
    r"wonderful|excellent\w*|delicious|outstanding|fantastic|great|superb|best|good|like[sd]?|love[sd]?|pleasant|"
    r"acceptable|satisfied|favou?rite|preferred|meilleure?|bon|delicieux|adore|agreable|mejor|bueno|excelente|"
    r"delicioso|gusta|gut|beste[rs]?|ausgezeichnet"
)
_LIKELY, _UNLIKELY = r"likely|would buy", r"unlikely"
T = TypeVar("T")


def distinct(labels: Mapping[T, str]) -> dict[T, str]:
    """Codes that share a label stay apart, as `Prototype (1)` and `Prototype (3)`."""
    counts = Counter(labels.values())
    return {
        code: f"{text} ({str(code).removesuffix('.0')})" if counts[text] > 1 else text
        for code, text in labels.items()
    }


def labelled(labels: Mapping[str, str]) -> WordedScale:
    """The wording of a column of codes. Its `numbers` and `gaps` are by code, written as `labels` writes them.

    Codes that are the points of a scale stay as they are, and the kind is `reversed` where the first is the best.
    Any others, such as a survey tool's ids, give way to their labels' order. The kind is empty where the labels are no
    known scale; `scale` then has the ends of the codes.
    """
    gaps = [code for code, text in labels.items() if says_no_answer(text)]
    points = {code: text for code, text in labels.items() if code not in gaps and np.isfinite(number(code))}
    spelt = {code: text for code, text in points.items() if words(text) not in ("", words(code))}
    if spelt and all(text.casefold() in TICKS for text in spelt.values()):
        ticks = {code: TICKS[text.casefold()] for code, text in spelt.items()}
        return WordedScale("ticks", ticks, gaps=tuple(gaps), labels=dict(labels))
    kind, topic, meanings = _meanings(spelt)
    if kind:
        gaps += _apart([code for code in spelt if code not in meanings], meanings)
    codes = sorted((code for code in points if code not in gaps), key=number)
    found = WordedScale(topic=topic, gaps=tuple(gaps), labels=dict(labels))
    if len(codes) < 2:
        return found
    typed = np.array([number(code) for code in codes])
    found = replace(found, scale=(float(typed[0]), float(typed[-1])))
    return _ordered(found, kind, codes, meanings) if kind else found


def _meanings(spelt: Mapping[str, str]) -> tuple[str, str, dict[str, float]]:
    """The kind of scale, its topic, and by code a number that is higher for more liked or for too much."""
    bare = {code: (split_number(text) or (0, text))[1] for code, text in spelt.items()}
    wording = worded(list(bare.values()), has_numbers=False)
    meanings = {code: wording.numbers[text] for code, text in bare.items() if text in wording.numbers}
    if middle := [code for code, text in bare.items() if is_just_right(text)]:
        return "jar", "", meanings if wording.jar else {middle[0]: 0.0}
    if wording.kind == "liking" and len(set(meanings.values())) > 1 and 2 * len(meanings) > len(bare):
        return "liking", wording.topic, meanings
    signs = {code: _sign(text) for code, text in bare.items()}
    ends = [signs[end(signs, key=number)] for end in (min, max)] if signs else []
    if sorted(ends) != [-1, 1]:
        return "", "", {}
    topic = "intent" if any(has(f"{_LIKELY}|{_UNLIKELY}", text) for text in bare.values()) else "liking"
    return "liking", topic, {code: ends[1] * number(code) for code in bare}


def _sign(text: str) -> int:
    bad, good = has(f"{_BAD}|{_UNLIKELY}", text), has(f"{_GOOD}|{_LIKELY}", text)
    return -1 if bad or (good and has(_NEGATION, text)) else int(good)


def _apart(unknown: list[str], meanings: Mapping[str, float]) -> list[str]:
    """Of the codes whose labels are not the scale's, those that are usual codes for a gap."""
    typed = [number(code) for code in meanings]
    beyond = [code for code in unknown if not min(typed) - 1 <= number(code) <= max(typed) + 1]
    return [code for code in beyond if number(code) in (*GAP_CODES, *NEGATIVE_CODES, 8, 9) and len(typed) > 2]


def _ordered(found: WordedScale, kind: str, codes: list[str], meanings: Mapping[str, float]) -> WordedScale:
    typed = np.array([number(code) for code in codes])
    steps = np.diff([meanings[code] for code in codes if code in meanings])
    rising, falling = bool((steps >= 0).all()), bool((steps <= 0).all())
    regular = len(set(np.diff(typed))) == 1 or len(codes) <= 3
    if (rising or falling) and regular and (kind == "jar" or typed[0] in (0, 1, -typed[-1])):
        if kind != "jar":
            return replace(found, kind="liking" if rising else "reversed")
        codes = [f"{code:g}" for code in np.arange(typed[0], typed[-1] + 1)] if len(codes) <= 3 else codes
    if rising or falling:
        order = codes if rising else codes[::-1]
    elif set(codes) <= set(meanings):
        order = sorted(codes, key=meanings.__getitem__)
    else:
        return found
    middle = next((place for place, code in enumerate(order) if meanings.get(code) == 0), 0)
    first = -middle if kind == "jar" else 1
    numbers = {code: float(place) for place, code in enumerate(order, first)}
    return replace(found, kind=kind, numbers=numbers, scale=(float(first), first + len(order) - 1.0))
