"""A serving plan: who tastes what, in which order and under which code, and how well that is balanced."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Ints
from palate.errors import InputError, counted, listing
from palate.planning.orders import balanced_orders
from palate.progress import Progress, part, silent

MOST_PRODUCTS, MOST_CONSUMERS, MOST_SERVINGS = 500, 5_000, 60
TIRING = 12
"""More samples than this in one session get a warning."""
TELLING_CODES = (420, 911)
SERVED, PLACED, MET, FOLLOWED = (
    "Each product is served",
    "Each product is in each position",
    "Each pair meets in a session",
    "Each product comes straight after each other",
)


@dataclass(frozen=True, eq=False)
class ServingPlan:
    """Who is served what.

    Attributes:
        servings: a row for each: `consumer`, `session`, `position`, `product`, `code` and an empty `liking`.
        amounts: the recipes of those products that have one, by product.
    """

    products: list[str]
    servings: pd.DataFrame
    amounts: pd.DataFrame | None = None

    def with_amounts(self, *tables: pd.DataFrame) -> "ServingPlan":
        """Add each product's recipe, from the first of these tables that has one for it."""
        recipes: dict[str, pd.Series] = {}
        for table in tables:
            for name, recipe in table.dropna(how="all").iterrows():
                recipes.setdefault(" ".join(str(name).split()), recipe.dropna())
        served = [recipes[name].rename(name) for name in self.products if name in recipes]
        amounts = pd.DataFrame(served).infer_objects().rename_axis("Product") if served else None
        return replace(self, amounts=amounts)

    @cached_property
    def tallies(self) -> dict[str, pd.DataFrame]:
        """How often each product is served, in each position, with each other, and straight after it (columns)."""
        servings, names = self.servings, pd.Index(self.products, name="Product")
        sitting = servings.groupby(["consumer", "session"], sort=False).ngroup().to_numpy()
        product, position = names.get_indexer(pd.Index(servings["product"])), servings["position"].to_numpy()

        def table(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Ints:
            return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)

        size, later = len(names), np.flatnonzero(position > 1)
        served = table(sitting, product, (sitting.max() + 1, size)).astype(float)
        off_diagonal = np.where(np.eye(size), np.nan, 1)
        placed = table(product, position - 1, (size, position.max()))
        return {
            SERVED: pd.DataFrame({"Servings": placed.sum(axis=1)}, names),
            PLACED: pd.DataFrame(placed, names, [str(place + 1) for place in range(placed.shape[1])]),
            MET: pd.DataFrame(served.T @ served * off_diagonal, names, self.products),
            FOLLOWED: pd.DataFrame(
                table(product[later], product[later - 1], (size, size)) * off_diagonal, names, self.products
            ),
        }

    @cached_property
    def balance(self) -> pd.DataFrame:
        """The fewest and most times that each thing happens. Where sessions differ in length, the last position
        is rarer than the others, and is left out."""
        shortest = self.servings.groupby("session")["position"].max().min()
        tallies = self.tallies | {PLACED: self.tallies[PLACED].iloc[:, :shortest]}
        ends = {name: (np.nanmin(table), np.nanmax(table)) for name, table in tallies.items()}
        table = pd.DataFrame.from_dict(ends, "index", columns=["Fewest times", "Most times"]).astype(int)
        return table[table["Most times"] > 0].rename_axis("Balance")

    @property
    def imbalance(self) -> int:
        """The widest gap between two counts that should be equal; 0 for an exact plan."""
        return int((self.balance["Most times"] - self.balance["Fewest times"]).max())

    @property
    def codes(self) -> pd.DataFrame:
        """What the kitchen prepares: by session and product, its code and the number of servings."""
        table = self.servings.groupby(["session", "product", "code"]).size().rename("servings").reset_index()
        table = table.sort_values("product", key=lambda names: names.map(self.products.index), kind="stable")
        return table.sort_values("session", kind="stable", ignore_index=True)

    @property
    def finding(self) -> str:
        first = self.servings[self.servings["consumer"] == self.servings["consumer"].iloc[0]]
        tasted, sessions = first["product"].nunique(), first["session"].nunique()
        share = f"all {tasted}" if tasted == len(self.products) else f"{tasted} of the {len(self.products)}"
        when = (
            f" {'in each of' if len(first) > tasted else 'over'} {sessions} sessions" if sessions > 1 else ""
        )
        balance = (
            f"Counts that should be equal differ by at most {self.imbalance}."
            if self.imbalance
            else "The plan is exactly balanced."
        )
        return (
            f"Each of {self.servings['consumer'].nunique():,} people tastes {share} products{when}. {balance}"
        )

    @property
    def warnings(self) -> list[str]:
        served, longest, sentences = self.tallies[SERVED]["Servings"], self.servings["position"].max(), []
        if len(missed := served.index[served == 0]):
            sentences.append(f"Nobody tastes {listing(missed)}. Add people, or servings for each.")
        if longest == 1:
            sentences.append(
                "Nobody compares two products in a session, so this panel cannot show how tastes differ."
            )
        if longest > TIRING:
            sentences.append(f"{longest} samples in one session may tire people. Consider more sessions.")
        return sentences


def serving_plan(
    products: int | Sequence[str],
    consumers: int,
    per_session: int | None = None,
    sessions: int = 1,
    seed: int = 0,
    progress: Progress = silent,
) -> ServingPlan:
    """A plan that is balanced for position, pairs and carry-over, exactly where the search finds that.

    Args:
        products: their names, or their number.
        per_session: by default the products are shared out over the sessions. With all of them in each of
            several sessions, the sessions are replicates. Otherwise nobody gets a product twice.

    Returns:
        The `servings`, a row each, with three-digit codes.
    """
    names = _names(products)
    for count, least, what in (
        (consumers, 2, "people"),
        (sessions, 1, "sessions"),
        (per_session, 1, "servings"),
    ):
        if count is not None and count < least:
            raise InputError(f"A plan cannot have {count} {what}. Give at least {least}.")
    if seed < 0:
        raise InputError("The seed cannot be negative. Give a whole number from 0 up.")
    limits.check(consumers, MOST_CONSUMERS, "people", "The plan")
    rng, session = np.random.default_rng(seed), _sessions(len(names), per_session, sessions)
    repeats = sessions if per_session == len(names) else 1
    once = session[: len(session) // repeats]
    rounds = [
        balanced_orders(
            len(names), consumers, once, rng, part(progress, number / repeats, (number + 1) / repeats)
        )
        for number in range(repeats)
    ]
    # A replicate gets new orders and new codes, or people would know it again.
    orders = np.hstack([rng.permutation(each) if number else each for number, each in enumerate(rounds)])
    codes = _codes(names, rng)[orders + len(names) * (np.arange(len(session)) // len(once))]
    people = [f"C{number + 1:0{max(3, len(str(consumers)))}}" for number in range(consumers)]
    servings = {
        "consumer": np.repeat(people, len(session)),
        "session": np.tile(session + 1, consumers),
        "position": np.tile(np.arange(len(session)) - np.searchsorted(session, session) + 1, consumers),
        "product": np.array(names)[orders.ravel()],
        "code": codes.ravel(),
        "liking": np.nan,
    }
    return ServingPlan(names, pd.DataFrame(servings))


def typed_products(text: str) -> int | list[str]:
    """A number of products, or their names with commas or line breaks between.

    A name on a line of its own may hold a comma, as "High sugar, low acid" does. Commas part names where the lines
    are plainly one list that runs on: a line starts or ends with a comma, or each but the last has three names.
    """
    if text.strip().lstrip("-").isdecimal() and len(text) < 20:
        return int(text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    names = [name.strip() for line in lines for name in line.split(",") if name.strip()]
    dangling = any(line != line.strip(",") for line in lines)
    rows_of_names = all(line.count(",") > 1 for line in lines[:-1]) and len(set(names)) == len(names)
    return names if len(lines) == 1 or dangling or rows_of_names else lines


def _names(products: int | Sequence[str]) -> list[str]:
    count = products if isinstance(products, int) else len(products)
    if count < 2:
        raise InputError(
            "A plan needs at least 2 products. Give their number, or their names with commas between."
        )
    limits.check(count, MOST_PRODUCTS, "products", "The plan")
    if isinstance(products, int):
        return [f"P{number + 1:0{len(str(count))}}" for number in range(count)]
    names = pd.Index([" ".join(str(name).split()) for name in products])
    if len(twice := names[names.str.casefold().duplicated()]) or "" in names:
        raise InputError(f"Each product needs a name of its own. Rename {listing(twice) or 'the empty one'}.")
    return list(names)


def _sessions(products: int, per_session: int | None, sessions: int) -> Ints:
    """The session of each of a person's servings, from 0."""
    total = max(products, sessions) if per_session is None else per_session * sessions
    if total > products and per_session != products:
        asked = counted(total, "serving") + (f" over {sessions} sessions" if sessions > 1 else "")
        raise InputError(
            f"Each person would get {asked}, but there are only {products} products. Serve fewer, or all "
            f"{products} in each session to repeat the tasting."
        )
    limits.check(total, MOST_SERVINGS, "servings for each person", "The plan")
    return np.arange(total) * sessions // total


def _codes(names: list[str], rng: np.random.Generator) -> Ints:
    """In random order, three different digits that make no run, round number or product's name."""
    codes = np.arange(100, 1000)
    first, second, third = codes // 100, codes // 10 % 10, codes % 10
    run = (np.abs(second - first) == 1) & (third - second == second - first)
    plain = (first != second) & (second != third) & (first != third) & ~run & ~np.isin(codes, TELLING_CODES)
    taken = np.isin(codes.astype(str), names)
    shuffled = rng.permutation(len(codes))
    return codes[shuffled[np.lexsort((~plain[shuffled], taken[shuffled]))]]
