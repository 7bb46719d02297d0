"""Comments without what could name or locate a person. A word stays only if there is a reason to think it harmless."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from palate.reading.comments.language import APOSTROPHE, HIDDEN, LANGUAGES, WORD, entry, plain
from palate.reading.table.anonymous import holds_contact

SEVERAL = 3
_ADDRESS = re.compile(r"\S+@\S+|@\w+|(https?://|www\.)\S+|\S*[a-z]{2}[._][a-z]{2}\S*|\d+([/.-]\d+){2,}")
_ABBREVIATED = re.compile(r"\b(mrs?|ms|dr|prof|mme|mlle|sra?|hr|fr|st|str)\.", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[^.;!?\n]|(?<=\d)\.(?=\d))+")
_CUES = re.compile(
    r"\b(mrs?|ms|dr|prof|mme|mlle|madame|monsieur|sra?|senora?|herrn?|frau|my name|name is|i am called|call me|ring me|"
    r"contact|phone|tel|born|birthday|room \d+|e ?mail|signed|regards|thanks|thank you|i live|lives? "
    r"(at|in|on)|ask for|"
    r"my (wife|husband|son|daughter|friend|neighbou?r|mother|father|mum|mom|dad|sister|brother)|"
    r"street|road|lane|avenue|boulevard|postcode|\d+ \w+ (st|rd|ave|drive|close|way|court|square|place)|"
    r"appelle|appelez|mon nom|habite|merci|rue|chemin|me llamo|mi nombre|llamame|vivo en|gracias|calle|avenida|plaza|"
    r"hei(ss|ß)e|mein name|wohne|danke|\w*stra(ss|ß)e|\w*(str|weg|gasse|platz|allee) \d+)\b"
)
_MARK_OUT_OF_TEN = re.compile(r"\d|10")
_RUNS = re.compile(rf"{re.escape(HIDDEN)}(?:[ -]*{re.escape(HIDDEN)})+")


def without_details(
    said: Iterable[tuple[int, str]], language: str, products: Collection[str]
) -> dict[str, str]:
    """By text, what may be kept of it, with `HIDDEN` for the rest.

    Args:
        said: whose each text is, and the text.
        products: their names, whose words may stand in a comment.
    """
    said = list(said)
    texts = {text: _without_clauses(text) for _, text in said}
    # A sentence that several people copied counts as one person's.
    authors = {text: person for person, text in said if len(text.split()) > 2}
    users, plain_users = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for person, text in {(authors.get(text, person), text) for person, text in said}:
        for word, capital in _words(texts[text]):
            users[plain(word[0])].add(person)
            plain_users[plain(word[0])].update(() if capital else [person])
    public = LANGUAGES[language].small_words | {
        plain(word) for name in products for word in WORD.findall(name)
    }

    @cache
    def is_harmless(typed: str, capital: bool) -> bool:
        key, word = plain(typed), typed.lower()
        if re.sub("['’]", "", key) in public or _MARK_OUT_OF_TEN.fullmatch(word):
            return True
        if len(parts := re.split("['’]", typed)) > 1:
            return all(len(part) < 3 or is_harmless(part, capital) for part in parts)
        if not word.isalpha():
            return False
        common, name = (
            (entry(word, language) or "A").islower(),
            (entry(word.title(), language) or "a")[0].isupper(),
        )
        if (
            language == "de"
        ):  # where every noun looks like a name, and so must be one that several people used
            return (common and (typed == word or not (capital or name))) or (
                name and len(users[key]) >= SEVERAL
            )
        if name:
            return common and not capital and len(plain_users[key]) > 1
        return common and (not capital or len(users[key]) > 1)

    def kept(text: str) -> str:
        parts, end = [], 0
        for word, capital in _words(text):
            parts += [text[end : word.start()], word[0] if is_harmless(word[0], capital) else HIDDEN]
            end = word.end()
        text = re.sub(rf"\b[A-Z][a-z]+ (?={re.escape(HIDDEN)})", _first_name, "".join([*parts, text[end:]]))
        return _RUNS.sub(HIDDEN, text)

    def _first_name(word: re.Match[str]) -> str:
        return word[0] if len(users[key := plain(word[0].strip())]) >= SEVERAL or key in public else ""

    return {text: kept(rest) for text, rest in texts.items()}


def _without_clauses(text: str) -> str:
    """Each sentence up to a clause that holds a way to reach someone, or words that lead to a name or an address."""

    def kept(sentence: re.Match[str]) -> str:
        clauses = re.split(r",(?! ?\d)", sentence[0])
        for at, clause in enumerate(clauses):
            digits = max(map(len, re.findall(r"\d+", re.sub(r"[ (),.-]", "", clause))), default=0)
            if holds_contact(clause) or digits > 4 or _CUES.search(plain(clause)):
                return ",".join([*clauses[:at], " " * clause.startswith(" ") + HIDDEN])
        return sentence[0]

    return _SENTENCE.sub(kept, _ADDRESS.sub(HIDDEN, _ABBREVIATED.sub(r"\1", APOSTROPHE.sub("'", text))))


def _words(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each word, and whether it has a capital that its place does not explain."""
    for word in WORD.finditer(text):
        before = text[: word.start()].rstrip()[-1:]
        yield word, word[0][0].isupper() and not text.isupper() and (before.isalnum() or before in (",", "]"))
