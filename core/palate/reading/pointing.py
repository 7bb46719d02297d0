"""The three plain questions of the Data page: who tasted, what was tasted, and which answer is overall liking."""

from dataclasses import dataclass
from typing import Any, Self

from palate.reading.corrections import Role
from palate.reading.roles.plan import TablePlan

EACH_ROW, HEADINGS = "(Each row is another person)", "(They are in the headings)"
_PLAIN_LAYOUTS = ("", "long", "monadic", "consumer-rows", "product-rows")


@dataclass(frozen=True)
class Pointed:
    """Each answer is a column's name or one of the phrases above; None or empty where it is not known."""

    who: str | None
    what: tuple[str, ...]

    @classmethod
    def of(cls, plan: TablePlan) -> Self:
        """Read the answers off a plan, as far as it has them."""
        roles = {column.name: role for column, role in plan.shown() if column in plan.table.columns}
        who, what = (
            [name for name in roles if roles[name] == role] for role in (Role.CONSUMER, Role.PRODUCT)
        )
        derived = EACH_ROW if plan.having(Role.CONSUMER) else None
        return cls(
            HEADINGS if plan.layout == "product-rows" else next(iter(who), derived),
            (HEADINGS,) if plan.layout == "consumer-rows" else tuple(what),
        )

    def options(self, plan: TablePlan) -> dict[str, Any]:
        """The corrections that say this, in place of those that said otherwise."""
        what = self.what[-1:] if HEADINGS in self.what else self.what
        roles = {
            name: role
            for name, role in plan.options.role.items()
            if role not in (Role.CONSUMER, Role.PRODUCT)
        }
        roles |= {name: Role.PRODUCT for name in what if name != HEADINGS}
        if self.who and self.who not in (HEADINGS, EACH_ROW):
            roles[self.who] = Role.CONSUMER
        layout = plan.options.layout
        if self.who == HEADINGS:
            layout = "product-rows"
        elif HEADINGS in what:
            layout = "consumer-rows"
        elif self.who and (what or self.who == EACH_ROW) and plan.layout in _PLAIN_LAYOUTS:
            layout = "monadic" if self.who == EACH_ROW else "long"
        return {"role": roles, "layout": layout}


def as_liking(plan: TablePlan, column: str) -> dict[str, Any]:
    """The corrections that make this column the main rating."""
    return {"role": {**plan.options.role, column: Role.RATING}, "aspect": column}
