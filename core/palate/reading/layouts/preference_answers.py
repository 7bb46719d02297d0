"""What an answer to "Which do you prefer?" names: a product, in words or by a code, or neither."""

import re
from dataclasses import replace

import numpy as np

from palate.arrays import Mask
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column
from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import fold, says_no_preference

_PHRASE = re.compile(
    r"^(i |je |ich |yo )?((strongly|slightly|much|somewhat) )?(prefer(red|s)?|préfère|prefiero|bevorzuge):? (the )?|"
    r" (is )?(preferred|better)\.?$",
    re.IGNORECASE,
)
_KEY_ENTRY = re.compile(r"\b(\w{1,3}) ?= ?([^=]+?)(?=[\s,;/]+\w{1,3} ?=|[)\]]?$)")


def without_phrase(text: str) -> str:
    """`I prefer the New` gives `New`."""
    return _PHRASE.sub("", text)


def answer_key(column: Column) -> dict[str, str]:
    """The key in a heading such as `Preferred (1 = New, 2 = Current)`, if it explains every answer."""
    key = dict(_KEY_ENTRY.findall(column.heading[:300]))
    complete = set(column.lexicon.texts[column.answers]) <= key.keys()
    return key if complete and not any(text.casefold() in TICKS for text in key.values()) else {}


def decoded(column: Column) -> Column:
    """The column with its codes spelt out as its heading explains them."""
    if not (key := answer_key(column)):
        return column
    codes, index = np.unique(column.codes, return_inverse=True)
    spelt = column.holding([key.get(text, "") for text in column.lexicon.texts[codes]], index, "", "")
    return replace(column, codes=spelt.codes, lexicon=spelt.lexicon)


def no_preference(plan: Plan, column: Column) -> Mask:
    given = set(map(fold, plan.corrections.no_preference))
    if set(column.labels) == {"0", "1", "2"}:
        given.add("0")
    return np.isin(column.text, [t for t in column.labels if fold(t) in given or says_no_preference(t)])


def named_products(plan: Plan, column: Column) -> Column:
    """The answers as products, with the user's respellings; empty where they name none."""
    codes, index = np.unique(column.codes, return_inverse=True)
    texts = ["" if t in plan.options.missing else without_phrase(t) for t in column.lexicon.texts[codes]]
    texts = [text.rstrip(".!") if text.rstrip(".!") in texts else text for text in texts]
    renames = plan.corrections.rename_product
    merges = {old: new for old, new in renames.items() if new in texts and new not in renames}
    named = column.filled & ~no_preference(plan, column)
    texts = ["", *(merges.get(text, text) for text in texts)]
    return column.holding(texts, np.where(named, index + 1, 0), column.name, column.kind)


def chosen_products(plan: Plan, picks: list[Column]) -> list[str]:
    """The products that the answers name, the most often chosen first."""
    answers = np.concatenate([named_products(plan, column).text for column in picks])
    texts, counts = np.unique(answers, return_counts=True)
    spellings: dict[str, str] = {}
    for text in filter(None, texts[np.argsort(-counts, kind="stable")]):
        spellings.setdefault(fold(text), text)
    return list(spellings.values())
