"""Levels of a category that are two names for one thing, such as `F` and `female`."""

import re
from collections import Counter

import numpy as np

from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column
from palate.reading.vocabulary import fold

MOST_LEVELS = 50
_SYNONYMS = (
    "f|w|fem|females?|wom[ae]n|femmes?|feminin|mujer|femenino|frau|weiblich",
    "m|h|males?|m[ae]n|hommes?|masculin|hombre|masculino|mann|mae?nnlich",
    "y|yes|true|oui|si|ja",
    "n|no|false|non|nein",
)


def renamed_levels(plan: Plan, column: Column, texts: np.ndarray) -> np.ndarray:
    """The texts with the user's renamings. Levels that still look alike are a question."""
    renames = {fold(level): new for level, new in plan.corrections.rename_level.items()}
    counts = Counter(filter(None, texts))
    names = {text: renames.get(fold(f"{column.name}:{text}")) or text for text in counts}
    levels = list(dict.fromkeys(names[text] for text, _ in counts.most_common()))
    if alike := _alike(levels) if len(levels) <= MOST_LEVELS else {}:
        merges = {f"{column.name}:{text}": alike[name] for text, name in names.items() if name in alike}
        pairs = "; ".join(f'"{old}" and "{new}"' for old, new in alike.items())
        plan.notes.ask(
            f'"{column.name}" has levels that may be the same: {pairs}. They were kept apart.',
            plan.notes.remedy("Merge them", rename_level=merges),
        )
    return np.array([names.get(text) for text in texts], object) if renames else texts


def _alike(levels: list[str]) -> dict[str, str]:
    """Each level's fuller or commoner twin. `levels` has the commonest first."""
    plain = {level: re.sub(r"(?<=[^\W\d])[._-]|\.$", "", fold(level)) for level in levels}
    meaning = {
        level: next((s for s in _SYNONYMS if re.fullmatch(s, text)), text) for level, text in plain.items()
    }
    if "mujer" in plain.values():  # in Spanish, M is a woman
        meaning |= {level: _SYNONYMS[0] for level, text in plain.items() if text == "m"}
    twins = {}
    for level in levels:
        same = [other for other in levels if meaning[other] == meaning[level]]
        clipped = (len(level) == 1 and level.isalpha()) or (level.endswith(".") and plain[level])
        fuller = [o for o in levels if o.isalpha() and len(o) > 2 and plain[o].startswith(plain[level])]
        if len(same) > 1 and (len(level) > 2 or meaning[level] in _SYNONYMS):
            twins[level] = min(same, key=lambda other: len(plain[other]) <= 2)
        elif clipped and len(fuller) == 1:
            twins[level] = fuller[0]
    return {level: twin for level, twin in twins.items() if level != twin}
