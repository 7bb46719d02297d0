"""Headings that name a product and a question at once, such as `Liking_Natur` and `Flavour [317]`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from palate.reading.table.column import Column
from palate.reading.vocabulary import RATING_KINDS, fold, kind, rating_words, session_label

_NUMBERED = re.compile(r"^(?:Q\d+[a-z]?(?:[._]\d+)*[ _.:)-]+|\d+[.)] +)(?=[^\W\d_])", re.IGNORECASE)
_BRACKET = re.compile(r"(.+?)\s*\[(.+)\]|([QF]\d+)[_.r](\w+)", re.DOTALL)
_REPLICATE = re.compile(
    r"(?<![^\W_])\(?((?:rep\w*?|session|s[eé]ance|sesi[oó]n|wdh)[ _.]?\d+)\)?(?![^\W_])", re.IGNORECASE
)
_FIZZ = re.compile(r"(?:(P\d+)_)?(P\d+)_(A\d+)")
_TOKEN = re.compile(r"[^\W_]+|[\W_]+")
_EDGE = " _.:-–—/|,;\n"
_LINK = re.compile("of|for|the|you|de|du|del|pour|le|la|el|von|für|ihnen|vous", re.IGNORECASE)
_SCALE_ASIDE = re.compile(r"\(\d+ ?[-=–][^)]*\)")


class Heading(NamedTuple):
    """`item` is a product, or a consumer where the products are in rows."""

    item: str
    aspect: str = ""
    session: str = ""


def split_headings(columns: list[Column], known: Sequence[str] = ()) -> dict[Column, Heading]:
    """The columns whose headings hold more than an item. `known` items spare the search for them."""
    texts, sessions = _without_sessions(columns)
    found = (
        _from_pairs(texts, known) or _from_items(texts, known) or _from_template(texts) or _from_fizz(texts)
    )
    if not found and sessions:
        found = {column: Heading(texts[column]) for column in sessions}
    return {column: heading._replace(session=sessions.get(column, "")) for column, heading in found.items()}


def crossed_headings(columns: list[Column]) -> dict[Column, Heading]:
    """Headings such as `Alpha_Sweet`, in which every first part comes with every second, as product and attribute."""
    parts = {
        column: found
        for column in columns
        if len(found := re.split(r"_|\.| - ", column.heading, maxsplit=1)) == 2
    }
    products, attributes = ({each[side] for each in parts.values()} for side in (0, 1))
    crossed = min(len(products), len(attributes)) > 1 and len(products) * len(attributes) == len(parts)
    return {column: Heading(*each) for column, each in parts.items()} if crossed else {}


def _from_fizz(texts: dict[Column, str]) -> dict[Column, Heading]:
    """FIZZ numbers the page, the product and the attribute: `P1_P2_A3`."""
    found = {column: match for column, text in texts.items() if (match := _FIZZ.fullmatch(text))}
    paged = len({match[1] for match in found.values()}) > 1
    return {column: Heading(m[2], f"{m[1]} {m[3]}" if paged else m[3]) for column, m in found.items()}


def _without_sessions(columns: list[Column]) -> tuple[dict[Column, str], dict[Column, str]]:
    texts = {column: column.heading for column in columns}
    sessions = {column: column.above for column in columns if session_label(column.above)}
    marks = {column: mark for column in columns if (mark := _REPLICATE.search(column.heading))}
    rests = {column: _tidy(column.heading.replace(mark[0], " ")) for column, mark in marks.items()}
    if len({mark[1] for mark in marks.values()}) > 1 and all(rests.values()):
        texts |= rests
        sessions |= {column: mark[1] for column, mark in marks.items()}
    return texts, sessions


def _from_pairs(texts: dict[Column, str], known: Sequence[str]) -> dict[Column, Heading]:
    """Two rows of headings, or a grid question with each of its rows in brackets."""
    pairs = {c: (c.above, text) for c, text in texts.items() if c.above and not session_label(c.above)}
    stacked = bool(pairs)
    if not stacked:
        matches = {column: _BRACKET.fullmatch(text) for column, text in texts.items()}
        pairs = {c: (m[1] or m[3], m[2] or m[4]) for c, m in matches.items() if m}
    if len(pairs) < 2:
        return {}
    outer, inner = (list(dict.fromkeys(side)) for side in zip(*pairs.values(), strict=True))
    lean = _asks(outer, known) - _asks(inner, known)
    if lean == 0 and stacked and len(inner) == len(pairs):
        return {}  # banners, such as "Products" or the name of a range
    if len(outer) == 1 and lean < 0:
        return {}
    if lean < 0 or (lean == 0 and stacked):
        items = _varying(outer)[1] if any(map(rating_words, outer)) else outer
        named = dict(zip(outer, items, strict=True))
        return {column: Heading(named[first], second) for column, (first, second) in pairs.items()}
    sizes = Counter(first for first, _ in pairs.values())
    # Another grid, on habits or opinions, has rows of its own.
    main = min(outer, key=lambda first: (_precedence(first), -sizes[first]))
    rated = {second for first, second in pairs.values() if first == main or kind(first) == kind(main) != ""}
    return {c: Heading(second, first) for c, (first, second) in pairs.items() if second in rated}


def _asks(labels: list[str], known: Sequence[str]) -> float:
    """How much more the labels read like questions than like items."""
    items = set(map(fold, known))
    return sum(bool(rating_words(label)) - 2 * (fold(label) in items) for label in labels) / len(labels)


def _precedence(text: str) -> int:
    return RATING_KINDS.index(kind(text)) if kind(text) in RATING_KINDS else len(RATING_KINDS)


def _from_template(texts: dict[Column, str]) -> dict[Column, Heading]:
    """The items are what varies among the headings of the main question."""
    texts = {column: _NUMBERED.sub("", text) for column, text in texts.items()}
    families = defaultdict(list)
    for column, text in texts.items():
        families[rating_words(text)].append(column)
    usable = [family for sentence, family in families.items() if sentence and len(family) > 1]
    if not usable:
        return {}
    family = min(usable, key=lambda family: (_precedence(texts[family[0]]), -len(family)))
    if len({texts[column] for column in family}) == 1:
        return _in_turn(texts, len(family))
    (before, after), items = _varying([texts[column] for column in family])
    if not rating_words(f"{before} {after}") or not all(items):
        return {}
    leading = bool(rating_words(before))
    found = _from_items(texts, [item for item in items if not _extends(item, items, leading)])
    main = _tidy(f"{before} {after}")
    spellings = (found[column].aspect for column in family if column in found)
    aspect = next((each for each in spellings if fold(each) == fold(main)), main)
    for column, text in texts.items():
        item = text[len(before) : len(text) - len(after)].strip(_EDGE)
        framed = item and text.startswith(before) and text.endswith(after)
        if framed and (column not in found or found[column].item == item):
            found[column] = Heading(item, aspect)
    plain = sum(not rating_words(text) and column not in found for column, text in texts.items())
    # Among many plain names, "Lemon flavour" and "Mint flavour" are two more products.
    return {} if kind(main) == "aspect" and plain >= 2 and len(found) == len(family) and not before else found


def _extends(item: str, items: list[str], leading: bool) -> bool:
    """In `Liking_crunch_A` beside `Liking_A`, the words next to "liking" belong to the question."""
    parts = (
        re.split(r"[ _.-]+", item, maxsplit=1) if leading else re.split(r"[ _.-]+(?=[^ _.-]+$)", item)[::-1]
    )
    if len(parts) < 2 or parts[1] not in items:
        return False
    alike = sum(other.startswith(parts[0]) if leading else other.endswith(parts[0]) for other in items)
    return alike > 1


def _in_turn(texts: dict[Column, str], times: int) -> dict[Column, Heading]:
    """The same questions again and again: the products can only be numbered."""
    counts, seen, found = Counter(texts.values()), Counter[str](), {}
    for column, text in texts.items():
        if counts[text] == times:
            seen[text] += 1
            found[column] = Heading(f"Sample {seen[text]}", text)
    return found


def _from_items(texts: dict[Column, str], items: Sequence[str]) -> dict[Column, Heading]:
    """What is left of a heading without its item is the question, if other items have it too."""
    if not items:
        return {}
    edges = (
        (r"(?<!\d)" if item[0].isdigit() else r"(?<![^\W_])")
        + re.escape(item)
        + (r"(?!\d)" if item[-1].isdigit() else r"(?![^\W_])")
        for item in sorted(set(items), key=len, reverse=True)
    )
    pattern, found = re.compile("|".join(edges)), {}
    for column, text in texts.items():
        if matches := list(pattern.finditer(_SCALE_ASIDE.sub(lambda aside: " " * len(aside[0]), text))):
            match = max(reversed(matches), key=lambda match: len(match[0]))
            found[column] = Heading(match[0], _tidy(f"{text[: match.start()]} {text[match.end() :]}"))
    counts = Counter(fold(heading.aspect) for heading in found.values())
    return {column: h for column, h in found.items() if h.aspect and counts[fold(h.aspect)] > 1}


def _varying(texts: list[str]) -> tuple[tuple[str, str], list[str]]:
    """The question that the texts share, before and after the item, and each text's item."""
    tokens = [_tokens(text) for text in texts]
    start = _shared_start(tokens)
    end = _shared_start([each[len(start) :][::-1] for each in tokens])
    before, after = "".join(_question(start)), "".join(_question(end)[::-1])
    return (before, after), [text[len(before) : len(text) - len(after)].strip(_EDGE) for text in texts]


def _shared_start(lists: list[list[str]]) -> list[str]:
    return [alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, zip(*lists, strict=False))]


def _tokens(text: str) -> list[str]:
    """`liking12` is two words, and `P12` is one."""
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        glued = re.fullmatch(r"(\D+?)(\d+|(?<=[a-z])[A-Z]\d*)", token)
        tokens += glued.groups() if glued and rating_words(glued[1]) else [token]
    return tokens


def _question(shared: list[str]) -> list[str]:
    """Shared words next to the item, as in `Liking_Brand_A`, are part of its name."""
    for place in range(len(shared), 0, -1):
        token = shared[place - 1]
        mark = token.strip() not in ("", "_", ".", "-") and not token.isalnum()
        if rating_words(token) or _LINK.fullmatch(token) or mark or token == " - ":
            return shared[:place]
    return []


def _tidy(text: str) -> str:
    text = re.sub(r"\(\s*\)|\[\s*\]|[\"“«]\s*[\"”»]", " ", text)
    return re.sub(r"(?:[ _.:-]* [ _.:-]*)", " ", text).replace(" ?", "?").strip(_EDGE)
