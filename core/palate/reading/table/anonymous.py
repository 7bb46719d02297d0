"""Which texts plainly identify nobody: codes, measures and short labels. Any other text may be personal."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import has, person_label

LARGEST_MEASURE = 1e4  # a longer whole number could be a postcode, a date of birth or a telephone's
LARGEST_AMOUNT = 1e7  # of an income or the like
SHORT_NUMBER, LONG_NUMBER = 6, 8  # digits in an id
SERIES_SHARE, SERIES_IDS = 0.15, 3  # of the ids that share a stem, where it numbers a series
LABEL_WORDS, LABEL_LETTERS = 4, 30
_CATEGORY_HEADING = (
    r"brands?|marques?|marcas?|marken?|stage|status|type|category|class|group|segment|store|shop|retailer|supermarket|"
    r"diet|occasion|usual\w*|normally|favou?rite|buys?|bought|flavou?r|style|level|situation|area|town|state|county"
)
_CATEGORY_WORD = (
    r"famil(y|ies)|singles?|couples?|nesters?|nest|retired|students?|parents?|adults?|seniors?|users?|buyers?|brand|"
    r"label|time|employed|other|none|farms?|foods?|valley|gold(en)?|original|classic|value|choice|best"
)
_SHORT_CODE = re.compile(r"[A-Za-z]{0,2}[-_ ]?\d{1,4}[A-Za-z]?|[A-Z]{1,2}|[a-z]")
_ASIDE = re.compile(r" \((\d+|not rated)\)$")  # which Palate adds to tell two ids apart
_BAND = re.compile(r"[<>≤≥~]? ?\d{1,3}([.,]\d+)?( ?[-–] ?[1-9]\d{0,2}([.,]\d+)?)?\+? ?[a-z%°]{0,6}")
_SHORT_STEM = re.compile(r"[A-Za-z]{1,2}|[A-Z]{3}")
_TOKEN = re.compile(r"R_[A-Za-z0-9]{15}|(?=.*[a-f])[0-9a-f]{8}[0-9a-f-]*")  # Qualtrics' ids, UUIDs, hashes
_CONTACT = re.compile(r"\S@\S|\+\d[\d ().-]{7}|\d{7}|\d{2,4}([ .-])\d{2,4}\1\d{3}|\d{3}\)? ?-?\d{3}-\d{4}")


def is_plain(text: str, value: float) -> bool:
    """Whether a cell is a measure, a band such as `18-24`, a tick or a short code. `value` is NaN for text."""
    amount = abs(value) < LARGEST_AMOUNT and (value % 100 == 0 or value % 1 > 0)
    if amount or abs(value) < LARGEST_MEASURE:
        return True
    return text.casefold() in TICKS or bool(_SHORT_CODE.fullmatch(text) or _BAND.fullmatch(text))


def holds_contact(text: str) -> bool:
    """Whether there is an e-mail address or a telephone number in the text."""
    return _CONTACT.search(text) is not None


def is_label(text: str) -> bool:
    """Whether the text is as short as an answer from a list, such as `Prefer not to say`."""
    return len(text.split()) <= LABEL_WORDS and len(text) <= LABEL_LETTERS and not holds_contact(text)


def like_names(levels: Collection[str], heading: str) -> bool:
    """Whether all are like `Ana Ruiz`, and seldom share a word as `Light User` and `Heavy User` do.

    A heading or a word that speaks of a category settles it the other way, as for `Young Family` or a brand.
    """
    if has(_CATEGORY_HEADING, heading) or any(has(_CATEGORY_WORD, level) for level in levels):
        return False
    words = Counter(word for level in levels for word in level.split())
    titled = all(" " in level and level.istitle() and not re.search(r"\d", level) for level in levels)
    return titled and len(levels) > 1 and max(words.values()) <= max(1, len(levels) / 3)


def plain_codes(ids: Iterable[str]) -> set[str]:
    """Pick out the ids that are plainly codes.

    A code is a short number with a few letters (`1001`, `P001`, `CJ-12`), one of a numbered series
    (`Lyon 12`, `20260012`), a letter or two, or a survey tool's random token.
    """
    bare = {each: _ASIDE.sub("", each) for each in ids}
    counts = Counter(map(_stem, bare.values()))
    several = min(len(bare), max(SERIES_IDS, SERIES_SHARE * len(bare)))

    def is_code(text: str) -> bool:
        if _SHORT_CODE.fullmatch(text) or _TOKEN.fullmatch(text):
            return True
        digits, letters = sum(map(str.isdigit, text)), re.findall(r"[^\W\d_]+", text)
        if "@" in text or text.startswith("+"):
            return False
        short = 0 < digits <= SHORT_NUMBER and all(map(_SHORT_STEM.fullmatch, letters))
        if short or (digits <= SHORT_NUMBER and person_label(text)):
            return True
        numbered = 0 < digits <= LONG_NUMBER and (bool(letters) or text.isdigit())
        return numbered and counts[_stem(text)] >= several

    return {each for each, text in bare.items() if is_code(text)}


def _stem(text: str) -> str:
    """What the ids of a series share: their letters, and all but the last digits of a long number."""
    digits = re.sub(r"\D", "", text)
    return re.sub(r"[\W\d_]", "", text).casefold() + (digits[:-4] if len(digits) > SHORT_NUMBER else "")
