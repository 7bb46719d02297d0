"""The largest input that Palate accepts. `docs/limits.md` lists the same figures for users."""

from palate.errors import InputError

FILE_BYTES = 100 * 2**20
UNPACKED_BYTES = 400 * 2**20
KEPT_FILE_BYTES = 25 * 2**20
MANIFEST_BYTES = 16 * 2**20
ROWS = 1_000_000
COLUMNS = 25_000
CELLS = 25_000_000
PRODUCTS = 2_000
CONSUMERS = 100_000
DESCRIPTORS = 2_000
COMMENT_LETTERS = 5_000
ARRANGED_PRODUCTS = 100
ARRANGED_PAIRS = 20_000_000
TIMED_PRODUCTS = 60
CURVES = 5_000
CURVE_POINTS = 5_000_000
CONCURRENT_FITS = 8
STUDIES_IN_MEMORY = 3


def check(count: int, limit: int, what: str, source: str) -> None:
    """Refuse `source` when it holds more of `what` than the limit."""
    if count > limit:
        raise InputError(
            f"{source} holds {count:,} {what}, and the limit is {limit:,}. Use a smaller part of it."
        )
