"""The small words of English, French, Spanish and German that bear on a term, all without accents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache

from palate.reading.vocabulary import unaccented

HIDDEN = "[…]"
"""Stands in a comment for what may be personal."""
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


@dataclass(frozen=True)
class Language:
    """Each set is typed as its words with spaces between.

    Attributes:
        negated, absent, excess, lack, lesser: how a term is written with each qualifier.
        negations, absences: turn the next term into its opposite. `alternatives` carry that on: `not hot or dry`.
        too, enough, less, more: qualify the next term. `enough` may also follow it.
        wishes: with `more` or `less`, say what is missing, as in `needs more salt`.
        breaks: end the reach of all of these.
        empty: carry no meaning here, such as `very` and `taste`.
    """

    negated: str
    absent: str
    excess: str
    lack: str
    lesser: str
    negations: frozenset[str]
    absences: frozenset[str]
    alternatives: frozenset[str]
    too: frozenset[str]
    enough: frozenset[str]
    less: frozenset[str]
    more: frozenset[str]
    wishes: frozenset[str]
    breaks: frozenset[str]
    empty: frozenset[str]

    @property
    def small_words(self) -> frozenset[str]:
        return frozenset().union(*(getattr(self, each.name) for each in fields(self)[5:]))


def _language(forms: str, *lists: str) -> Language:
    return Language(*forms.split("|"), *(frozenset(each.split()) for each in lists))  # type: ignore[arg-type]


LANGUAGES = {
    "en": _language(
        "not {}|no {}|too {}|not {} enough|less {}",
        "not non never hardly barely scarcely neither nor nothing cannot "
        "dont doesnt didnt isnt wasnt arent wouldnt couldnt cant wont",
        "no without lack lacks lacking lacked zero missing none",
        "or nor",
        "too overly excessively excessive",
        "enough sufficiently",
        "less",
        "more",
        "need needs needed needing wish wished could should prefer want wanted",
        "and but though although yet however because while whereas with except then just only",
        "a an the this that these those it its i me my we our you your they them their he she is are was were be been "
        "being am has have had having do does did doing would will can may might must of in on at to for from by as "
        "than so if when which what who there here also very really quite rather pretty fairly somewhat slightly "
        "bit little lot lots much many some any all almost kind sort kinda way too far still even maybe perhaps "
        "definitely extremely super overall about after before into out up over other others one ones something "
        "thing things like taste tastes tasted tasting flavor flavors flavour flavours smell smells smelled smelling "
        "aroma aromas odor odour scent note notes hint hints touch feel feels felt seem seems seemed look looks "
        "sample samples product products get got make makes made think find found use more most first last previous "
        "particularly especially terribly highly incredibly mildly lightly strongly semi anything odors slight "
        "same similar compared reminds reminded again either both etc re ve ll comment comments na",
    ),
    "fr": _language(
        "pas {}|sans {}|trop {}|pas assez {}|peu {}",
        "pas non jamais ni rien guere",
        "sans aucun aucune manque manquent manquant",
        "ou ni",
        "trop excessivement",
        "assez suffisamment",
        "peu moins",
        "plus davantage",
        "faudrait devrait pourrait besoin voudrais aimerais prefererais",
        "et mais pourtant cependant car parce avec puis sauf juste",
        "le la les un une des du de au aux ce cet cette ces ca cela il elle ils elles je me moi mon "
        "ma mes on nous vous "
        "se son sa ses ne est sont etait etre ai ont avoir en dans sur pour par comme que qui qu quoi tres vraiment "
        "plutot legerement beaucoup tout toute tous bien aussi encore meme si gout gouts saveur saveurs odeur odeurs "
        "arome aromes note notes produit echantillon sent trouve fait bouche",
    ),
    "es": _language(
        "no {}|sin {}|demasiado {}|falta {}|poco {}",
        "no nunca nada ni apenas",
        "sin ningun ninguna ninguno falta faltan falto carece",
        "ni",
        "demasiado demasiada demasiados demasiadas excesivamente",
        "suficiente suficientemente",
        "poco poca pocos pocas menos",
        "mas",
        "necesita deberia podria quisiera preferiria",
        "y pero aunque sino porque con luego solo",
        "el la los las lo un una unos unas de del al este esta esto ese esa eso yo me mi le se su sus es son era estan "
        "estaba ser tiene tienen tenia hay ha en por para como que muy bastante algo mucho mucha tan todo tambien "
        "ligeramente realmente sabor sabores sabe olor huele aroma nota notas producto muestra parece siente boca",
    ),
    "de": _language(
        "nicht {}|ohne {}|zu {}|nicht {} genug|wenig {}",
        "nicht nie kaum weder nichts",
        "kein keine keinen keiner keinem ohne fehlt fehlende",
        "oder noch",
        "zu allzu",
        "genug ausreichend",
        "wenig weniger",
        "mehr",
        "braucht brauchte konnte sollte musste",
        "und aber doch jedoch sondern weil obwohl mit dann nur",
        "der die das den dem des ein eine einen einem einer dies diese dieser dieses es er sie ich "
        "mir mich mein meinen "
        "man sich ist sind war waren sein hat haben hatte in im an am auf fur von vom nach bei zum zur als wie dass so "
        "sehr ziemlich etwas bisschen recht ganz gar viel eher auch schon leicht wirklich geschmack schmeckt geruch "
        "riecht aroma note produkt probe finde wirkt mund",
    ),
}
APOSTROPHE = re.compile(r"(?<=[a-z])(’|Õ|´|`|â€™)(?=(t|s|d|m|ve|ll|re)\b)")
"""As keyboards and old encodings leave it."""
_CONTRACTED = re.compile(r"n['’]t\b", re.IGNORECASE)
_IDIOMS = re.compile(
    r"\b(not only|non seulement|no solo|nicht nur|sin embargo|sans doute|no doubt|un peu|un poco|ein "
    r"wenig|more or less)\b"
)


def plain(word: str) -> str:
    return unaccented(word).lower()


def clauses(text: str) -> list[list[str]]:
    """The words as typed, between marks of punctuation. `isn't` gives `isnt`, and `l'odeur` gives `l` and `odeur`."""
    text = _IDIOMS.sub(" ", _CONTRACTED.sub("nt", APOSTROPHE.sub("'", text)).replace(HIDDEN, " ").lower())
    return [
        found
        for part in re.split(r"[.,;:!?()\[\]/\n]|\s[-–—]\s", text)
        if (found := re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", part))
    ]


def language_of(texts: Iterable[str]) -> str | None:
    """The first whose dictionary knows most words, trying those whose small words are commonest. None for any other."""
    words = (word for text in texts for clause in clauses(text.replace("-", " ")) for word in clause)
    said = [word for word in words if len(word) > 1][:20_000]
    folded = list(map(plain, said))
    counts = {code: sum(map(each.small_words.__contains__, folded)) for code, each in LANGUAGES.items()}
    likeliest = sorted(counts, key=counts.__getitem__, reverse=True)
    for code in likeliest if counts[likeliest[0]] > 0.05 * len(said) else LANGUAGES:
        small = LANGUAGES[code].small_words
        if sum(plain(word) in small or bool(entry(word, code)) for word in said[:500]) >= 0.7 * len(
            said[:500]
        ):
            return code
    return None


@lru_cache(maxsize=100_000)
def entry(word: str, language: str) -> str | None:
    """The dictionary's lemma of a word, which has a capital if it is a name or a German noun; None if it is unknown."""
    import simplemma

    return simplemma.lemmatize(word, language) if simplemma.is_known(word, language) else None
