"""A serving plan as it is kept: whole, so that its codes stay those on the cups whatever a later search finds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from palate.planning.servings import MOST_PRODUCTS, MOST_SERVINGS, Plan


@dataclass(frozen=True)
class PlanRequest:
    """The fields of the Plan page: `products` as typed, and `each` the servings per session."""

    products: str = "6"
    consumers: int = 60
    each: int | None = None
    sessions: int = 1
    seed: int = 0


@dataclass(frozen=True, eq=False)
class KeptPlan:
    """The fields of a `Plan`, less the empty column of liking, and what was asked for."""

    request: PlanRequest
    products: tuple[str, ...]
    servings: pd.DataFrame
    amounts: pd.DataFrame | None = None

    @classmethod
    def of(cls, request: PlanRequest, plan: Plan) -> "KeptPlan":
        return cls(request, tuple(plan.products), plan.servings.drop(columns="liking"), plan.amounts)

    @cached_property
    def plan(self) -> Plan:
        return Plan(list(self.products), self.servings.assign(liking=np.nan), self.amounts)

    def check(self) -> None:
        """Raises an error if what a file holds is no plan."""
        served, places = self.servings, self.servings["position"]
        named = {*served["product"], *([] if self.amounts is None else self.amounts.index)}
        if (
            list(served) != ["consumer", "session", "position", "product", "code"]
            or not len(set(self.products)) == len(self.products) <= MOST_PRODUCTS
            or not named <= set(self.products)
            or not 1 <= places.min() <= places.max() <= MOST_SERVINGS
        ):
            raise ValueError("the serving plan is damaged")
