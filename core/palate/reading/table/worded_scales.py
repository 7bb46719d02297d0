"""Answers given in words, such as `Like very much`, `7 - Like moderately` and `Too sweet`, as numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from palate.reading.vocabulary import has, words

_LEADING = re.compile(r"[(\[]?([+-]?\d{1,3})(?:[)\]]|\s*[-–—=:.]|\s)\s*([^\W\d_]\D*|\(\D+\))")
_TRAILING = re.compile(r"([^\W\d_]\D*?)\s*(?:[(\[]|[=:]\s*|[-–—]\s)([+-]?\d{1,3})[)\]]?")
_OUT_OF = re.compile(r"(\d{1,3}(?:[.,]\d)?)\s*(?:/|out of|sur|de|von)\s*(5|7|9|10|20|100)")
_PLACE = re.compile(r"=?(\d{1,2})(?:st|nd|rd|th|er|ère|ème|e|º|ª)? ?=?", re.IGNORECASE)
_NEUTRAL = "neither|neutral|neutre|indifferente?|indiferente|ni|weder|teils teils"
_DISLIKE = (
    r"dislike[sd]?|unpleasant|unacceptable|hate|(not|don t) like|desagreable|deplait|deteste|n aime pas|"
    r"mauvais|disgusta|desagrada\w*|no me gusta|missfae?llt|nicht|ungern|unangenehm|schlecht|bad"
)
_LIKE = (
    "like[sd]?|pleasant|acceptable|love|agreable|plait|aime|adore|bon|gusta|agrada|agradable|encanta|gefae?llt|gern|"
    "mag|angenehm|gut|good"
)
_STRENGTHS = {
    4.0: (
        "extremely|extremement|enormement|extremadamente|muchisimo|ausserordentlich|ausgezeichnet|extrem|"
        "ae?usserst|ue?berhaupt|du tout|nada|at all"
    ),
    3.5: "hate|love|deteste|adore|encanta",
    3.0: "very|a lot|strongly|beaucoup|tres|mucho|muy|sehr|gar",
    2.0: "moderately|moderement|assez|moyennement|moderadamente|bastante|mae?ssig|ziemlich",
    1.0: (
        "slightly|a little|somewhat|mildly|legerement|un peu|plutot|ligeramente|levemente|poco|etwas|leicht|"
        "eher|wenig"
    ),
}
_PLAIN_STRENGTH = 2.5
_CATEGORY_SCALES = [
    # Purchase intent. The longer, negative wordings come first, since they hold the positive ones.
    {
        1: (
            r"(definitely|certainly) .*\b(not|won t)\b.*|.*(certainement|surement) pas.*|(definitiva|"
            r"segura)mente no.*|.*(bestimmt|sicher) nicht.*"
        ),
        2: r"probably .*\b(not|won t)\b.*|.*probablement pas.*|probablemente no.*|.*wahrscheinlich nicht.*",
        3: r"(might|may|maybe)\b.*|not sure|undecided|.*peut etre.*|(tal vez|quizas?).*|.*vielleicht.*",
        4: r".*\b(probably|probablemente?|wahrscheinlich)\b.*",
        5: r".*\b(definitely|certainly|certainement|surement|definitivamente|seguramente|bestimmt|sicher)\b.*",
    },
    {1: "poor", 2: "fair", 3: "good", 4: "very good", 5: "excellent"},
    {1: "very poor|terrible", 2: "poor", 3: "fair|average|ok|okay", 4: "good", 5: "very good|excellent"},
    {1: "very poor", 2: "poor", 3: "fair|average", 4: "good", 5: "very good", 6: "excellent"},
    {1: "muy malo", 2: "malo", 3: "regular", 4: "bueno", 5: "muy bueno", 6: "excelente"},
    {1: "worst|least liked|pire|peor", 2: "middle|intermediate|milieu", 3: "best|most liked|meilleur|mejor"},
    {1: "tres mauvais", 2: "mauvais", 3: "moyen|passable", 4: "bon", 5: "tres bon", 6: "excellent"},
    {1: "ungenue?gend", 2: "mangelhaft", 3: "ausreichend", 4: "befriedigend", 5: "gut", 6: "sehr gut"},
    {1: "strongly disagree", 2: "disagree", 3: "neutral|neither.*", 4: "agree", 5: "strongly agree"},
]
_JUST_RIGHT = (
    "just (about )?right|about right|jar|juste|ideal|comme il faut|justo|adecuado|(genau|gerade) richtig"
)
_EXCESS = "too|trop|demasiado|zu"
_LACK = (
    r"not( \w+)* enough|pas( du tout)? assez|insuffisa\w*|insuficiente\w*|falta|nicht( \w+)* genug|(too|trop|"
    r"demasiado|zu) (little|weak|low|thin|light|soft|mild|bland|pale|cold|small|few|peu|faible|clair|mou|"
    r"poco|debil|claro|blando|wenig|schwach|hell|weich|due?nn)|poco"
)
_MUCH = (
    "much too|far too|way too|not nearly|not at all|beaucoup trop|vraiment|du tout|muy|mucho|viel zu|"
    "gar nicht"
)
NO_ANSWER = (
    r"(?:did )?not (?:tast|answer|rat|tri|appl|ask|serv)\w*|no (?:answer|resp|opinion|prob|sabe|contest)\w*|"
    r"do(?:n.?t| not) know|can(?:.?t|.?not) (?:say|judge|tell)|missing|refused|skipped|n.?a\b|dk\b|nsp\b|"
    r"(?:je )?ne sai\w*|non (?:gout|degust)\w*|pas (?:gout|de rep)\w*|sans (?:avis|rep)\w*|no lo se|ns nc|"
    r"nicht (?:probiert|verkostet)|keine? angabe|weiss nicht|sin (?:resp|probar)\w*"
)
TICKS = dict.fromkeys(
    ("1", "x", "yes", "y", "true", "checked", "selected", "oui", "vrai", "si", "sí", "ja", "wahr", "✓"), 1.0
)
TICKS |= dict.fromkeys(
    ("0", "no", "n", "false", "unchecked", "not selected", "non", "faux", "nein", "falsch"), 0.0
)


Scale = tuple[float, float]
NINE_POINTS = (1.0, 9.0)


@dataclass(frozen=True)
class WordedScale:
    """The scale that a column's texts belong to.

    Attributes:
        kind: `liking`, `reversed` (numbered from best to worst), `jar` (centred), `numbered jar`, `numbered`,
            `places` (`1st`, `2=`) or `ticks`.
        numbers: of the texts that belong to it.
        scale: its ends, where the wording shows them.
        hedonic: the texts are those of the nine-point scale, and carry no numbers of their own.
        topic: what a scale with a better end asks about: `liking`, `intent` or `agreement`.
        gaps: the answers that stand for none, such as `Don't know`.
        labels: by code, what an SPSS file or a codebook calls it.
    """

    kind: str = ""
    numbers: dict[str, float] = field(default_factory=dict)
    scale: Scale | None = None
    hedonic: bool = False
    topic: str = ""
    gaps: tuple[str, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def jar(self) -> bool:
        return self.kind.endswith("jar")


def worded(texts: list[str], has_numbers: bool) -> WordedScale:
    """The scale that most of a column's texts belong to."""
    gaps = tuple(filter(says_no_answer, texts))
    found = (
        _scale_of([text for text in texts if text not in gaps], has_numbers)
        if len(gaps) < len(texts)
        else WordedScale()
    )
    return replace(found, gaps=gaps) if found.numbers or has_numbers else found


def says_no_answer(text: str) -> bool:
    """Whether the text is such as `Don't know` or `99 - Not tasted`."""
    return re.fullmatch(rf"(?:\d+ )?(?:i )?(?:{NO_ANSWER})(?: \w+){{0,4}}", words(text)) is not None


def is_just_right(text: str) -> bool:
    return has(_JUST_RIGHT, text) and len(text.split()) <= 4


def _scale_of(texts: list[str], has_numbers: bool) -> WordedScale:
    if all(places := [_PLACE.fullmatch(text) for text in texts]):
        return WordedScale("places", {found[0]: float(found[1]) for found in places if found})
    if not (numbered := {text: found for text in texts if (found := split_number(text))}):
        return _meanings(texts, has_numbers)
    numbers = {text: number for text, (number, _) in numbered.items()}
    labels = _meanings([label for _, label in numbered.values()], has_numbers=False)
    both = np.array([(n, labels.numbers[label]) for n, label in numbered.values() if label in labels.numbers])
    if labels.jar:
        centres = both[both[:, 1] == 0, 0]
        if len(centres) and not has_numbers:
            direction = -1 if ((both[:, 0] - centres[0]) * both[:, 1]).sum() < 0 else 1
            return WordedScale("jar", {text: direction * (n - centres[0]) for text, n in numbers.items()})
        return WordedScale("numbered jar", numbers)
    kind = "reversed" if len(both) > 1 and np.cov(both.T)[0, 1] < 0 else labels.kind or "numbered"
    return WordedScale(kind, numbers, _numbered_scale(numbered), topic=labels.topic)


def _numbered_scale(numbered: dict[str, tuple[float, str]]) -> Scale | None:
    """`7/9` names its top, and `4 - Neither like nor dislike` the middle of a scale from 1."""
    tops = {float(found[2]) for text in numbered if (found := _OUT_OF.fullmatch(text))}
    if len(tops) == 1:
        return 0.0, tops.pop()
    tops = {2 * number - 1 for number, label in numbered.values() if has(_NEUTRAL, label)}
    numbers = [number for number, _ in numbered.values()]
    fits = len(tops) == 1 and min(numbers) >= 1 and max(numbers) <= max(tops) > 1
    return (1.0, tops.pop()) if fits else None


def split_number(text: str) -> tuple[float, str] | None:
    """`7 - Like moderately` gives 7 and its label."""
    if found := _OUT_OF.fullmatch(text):
        return float(found[1].replace(",", ".")), ""
    if set(text) <= set("★☆") and "★" in text:
        return text.count("★"), ""
    if (found := _LEADING.fullmatch(text)) and not has("or|to|ou|oder", found[2][:5]):
        return float(found[1]), found[2]
    if found := _TRAILING.fullmatch(text):
        return float(found[2]), found[1]
    return None


def _meanings(texts: list[str], has_numbers: bool) -> WordedScale:
    topics = ["intent", *["liking"] * (len(_CATEGORY_SCALES) - 2), "agreement"]
    scales = [
        WordedScale("liking", _on_scale(texts, labels), (1.0, float(len(labels))), topic=topic)
        for labels, topic in zip(_CATEGORY_SCALES, topics, strict=True)
    ]
    readings = [] if has_numbers else [WordedScale("jar", _just_right(texts)), *scales]
    best = max([*readings, _hedonic(texts, has_numbers)], key=lambda reading: len(reading.numbers))
    # "Fair" and "good" stand on several scales, whose ends differ.
    rivals = {reading.scale for reading in readings if len(reading.numbers) == len(best.numbers)}
    reached = best.scale and max(best.numbers.values(), default=0) == best.scale[1]
    sure = best.hedonic or reached or len(rivals) <= 1
    return replace(best, scale=best.scale if sure else None) if best.numbers else WordedScale()


def _on_scale(texts: list[str], labels: Mapping[int, str]) -> dict[str, float]:
    found = {text: [n for n, label in labels.items() if re.fullmatch(label, words(text))] for text in texts}
    return {text: numbers[0] for text, numbers in found.items() if numbers}


def _hedonic(texts: list[str], has_numbers: bool) -> WordedScale:
    """The standard nine points; other wordings get as many steps as they have degrees."""
    signed = {text: strength for text in texts if (strength := _signed_strength(text)) is not None}
    degrees = sorted({abs(strength) for strength in signed.values()} - {0})
    if all(degree.is_integer() for degree in degrees):
        numbers = {text: 5 + strength for text, strength in signed.items()}
        return WordedScale("liking", numbers, NINE_POINTS, hedonic=True, topic="liking")
    if has_numbers:
        return WordedScale()  # nothing says where these words fall among the numbers
    steps = {degree: step for step, degree in enumerate([0.0, *degrees])}
    numbers = {text: len(steps) + float(np.sign(s)) * steps[abs(s)] for text, s in signed.items()}
    return WordedScale("liking", numbers, (1.0, 2.0 * len(steps) - 1), topic="liking")


def _signed_strength(text: str) -> float | None:
    if len(text.split()) > 8:
        return None
    if has(_NEUTRAL, text):
        return 0.0
    sign = -1 if has(_DISLIKE, text) else 1 if has(_LIKE, text) else 0
    strength = next((s for s, pattern in _STRENGTHS.items() if has(pattern, text)), _PLAIN_STRENGTH)
    # Anything besides the scale's own words, as in "tastes like soap", makes it a comment.
    known = "|".join([_DISLIKE, _LIKE, *_STRENGTHS.values(), "i|it|this|do|much|je|j|l|me|ca|ich|es|mir"])
    return sign * strength if sign and not re.sub(rf"\b(?:{known})\b| ", "", words(text)) else None


def side_of(text: str) -> int:
    """-1 for too little, 1 for too much, and 0 where the words do not say."""
    return -1 if has(_LACK, text) else 1 if has(_EXCESS, text) else 0


def degree_of(text: str) -> int:
    """Higher for an answer that is further from just right, as `much too sweet` and `sweet++` are."""
    return (
        text.count("+")
        + text.count("-")
        + has(f"{_MUCH}|very|way|tres|sehr", text)
        - has(_STRENGTHS[1.0], text)
    )


def _just_right(texts: list[str]) -> dict[str, float]:
    found = {}
    for text in texts:
        if (sign := side_of(text)) or has(_JUST_RIGHT, text):
            found[text] = float(sign * (2 if has(_MUCH, text) else 1))
    # Two sides that read alike, as "too dry" and "too moist" do, cannot be told apart by their words.
    stems = {words(text).split()[-1] for text, number in found.items() if number > 0}
    return found if 0 in found.values() and len(stems) <= 1 else {}
