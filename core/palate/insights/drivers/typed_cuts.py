"""The cuts of a descriptor's bands, as a user types them."""

import re

import pandas as pd

from palate.errors import InputError

MOST_CUTS = 19


def typed_cuts(text: str, values: pd.Series) -> tuple[float, ...] | None:
    """Numbers parted by spaces, semicolons, or a comma and a space. Any other comma is a decimal one."""
    words = [word for word in re.split(r",?\s+|;|,$", text.strip()) if word]
    if len(words) > MOST_CUTS:
        raise InputError(f"Give at most {MOST_CUTS} cuts.")
    cuts = set()
    for word in words:
        try:
            cut = float(word.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise InputError(f'"{word}" is not a number. Put a space between cuts, as in 1.5 3.') from None
        if not values.min() <= cut < values.max():
            raise InputError(
                f"A cut at {cut:g} parts nothing: the products run from {values.min():.4g} to "
                f"{values.max():.4g}."
            )
        cuts.add(cut)
    return tuple(sorted(cuts)) or None
