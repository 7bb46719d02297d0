"""The league table: which products lead, which cannot be told apart, and which were never compared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.errors import InputError, counted, listing
from palate.insights.league.plain_means import raw_means
from palate.insights.liking import liking
from palate.stats.significance import HIGH, LOW, letters, margin, told_apart
from palate.study.study import Study

MEAN = "Adjusted mean"
STANDING = "Against the leader"
LEADER, LEVEL_WITH, BEHIND, UNKNOWN = "Leader", "Too close to call", "Clearly behind", "Cannot be compared"


@dataclass(frozen=True, eq=False)
class League:
    """The tasted products, best first. A column that would mean nothing is left out, and a note says why.

    Attributes:
        table: adjusted means with 95% intervals (NaN where one person rated), and each product's standing.
        raw: plain means, Tukey letters and top-two-box shares.
        apart: products by products, True where the two can be told apart.
        caution: says that some products were never compared; empty where all were.
        notes, raw_notes: how to read `table` and `raw`.
    """

    aspect: str
    table: pd.DataFrame
    raw: pd.DataFrame
    apart: pd.DataFrame
    finding: str
    caution: str
    notes: tuple[str, ...]
    raw_notes: tuple[str, ...]


def league(study: Study, aspect: str | None = None) -> League:
    """Rank the products on one aspect."""
    aspect = study.aspect(aspect)
    ratings = study.coded(aspect)
    if not len(ratings):
        raise InputError(f'Nobody who is left in the study rated "{aspect}". Choose another aspect.')
    fit = liking(study, aspect).adjusted
    order = np.argsort(-fit.means.round(10), kind="stable")
    means, covariance, block = fit.means[order], fit.robust.matrix[np.ix_(order, order)], fit.block[order]
    names = study.products.index[ratings.tasted][order].rename("Product")
    # Ranks average the same in every block, so they say nothing about products that never met.
    comparable = (block[:, None] == block) | (not study.ranked)
    apart = told_apart(means, covariance, fit.robust.df) & comparable
    half = margin(np.sqrt(np.maximum(np.diag(covariance), 0)), fit.robust.df)
    standing = np.select([apart[0], comparable[0] & (fit.robust.df > 0)], [BEHIND, LEVEL_WITH], UNKNOWN)
    table = pd.DataFrame(
        {
            "Rank": np.arange(1, len(means) + 1),
            MEAN: means,
            LOW: means - half,
            HIGH: means + half,
            STANDING: [LEADER, *standing[1:]],
            "Clearly beats": np.triu(apart).sum(axis=1),
            "Clearly beaten by": np.tril(apart).sum(axis=1),
        },
        index=names,
    )
    notes = [
        "Adjusted means take out each sitting's level and each person's use of the scale. "
        "An interval shows how well a product's distance from the average product is known.",
        '"Clearly" allows for the number of comparisons, and counts people rather than ratings. A '
        "product that divides people is harder to tell from the leader.",
    ]
    if fit.robust.df and (groups := letters(apart)):
        table["Group"] = groups
        notes.append("Products that share a letter under Group cannot be told apart.")
    if block.any():
        table["Block"] = block + 1
    if untasted := list(study.products.index[~ratings.tasted]):
        notes.append(f"Nobody rated {listing(untasted)}.")
    raw, raw_notes = raw_means(study, aspect)
    return League(
        aspect,
        table,
        raw,
        pd.DataFrame(apart, index=names, columns=names),
        _finding(table, aspect, fit.robust.df > 0, study.ranked),
        _caution(int(block.max()) + 1, len(block), study.ranked),
        tuple(notes),
        tuple(raw_notes),
    )


def _finding(table: pd.DataFrame, aspect: str, testable: bool, ranked: bool) -> str:
    leader = f'"{table.index[0]}"'
    if len(table) == 1:
        return f"Only {leader} was rated, so there is nothing to compare."
    if not testable:
        return f"{leader} scored highest on {aspect}, but too few people rated to tell that from chance."
    beaten = int(table["Clearly beats"].iloc[0])
    if not beaten:
        return f"No product is clearly ahead on {aspect}: {leader} scored highest, but that could be chance."
    level = table.index[table[STANDING] == LEVEL_WITH]
    if len(level):
        rivals = (
            listing(level) if len(level) <= 3 else f"{len(level):,} of the other {len(table) - 1:,} products"
        )
        sentence = f"{leader} scored highest on {aspect}, but cannot be told apart from {rivals}"
    else:
        rivals = "every other product" if beaten == len(table) - 1 else counted(beaten, "other product")
        sentence = f"{leader} scored highest on {aspect}, clearly ahead of {rivals}"
    if "Block" in table:
        rest = "cannot be compared" if ranked else "are compared on raw ratings only"
        sentence += f"; products that were never tasted together {rest}"
    return sentence + "."


def _caution(blocks: int, products: int, ranked: bool) -> str:
    if blocks == 1:
        return ""
    design = (
        "No two products were tasted in the same sitting."
        if blocks == products
        else f"The products fall into {blocks:,} blocks that were never tasted in the same sitting."
    )
    if ranked:
        return f"{design} Ranks say nothing about products of different blocks: read each block by itself."
    return (
        f"{design} Comparisons {'between them' if blocks == products else 'across blocks'} rest on raw "
        "ratings, so they may reflect the day or the people rather than the products."
    )
