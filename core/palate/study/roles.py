"""Whose each product is: ours, a competitor's, or the control that ours must beat."""

import re
from dataclasses import dataclass

import pandas as pd

OURS, COMPETITOR, CONTROL = "ours", "competitor", "control"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_COMPETITOR = _words(
    r"competitors?|competition|rivals?|concurrente?s?|concorrente|competidora?|competencia|konkurren[tz]|wettbewerb(?:er)?"
)
_CONTROL = _words(
    r"control|ctrl|current|reference|ref|benchmark|standard|t[ée]moin|référence|kontrolle|referenz|testigo"
)
_OURS = _words(r"ours?|own|trials?|tests?|prototypes?|new|candidates?|variants?|experimental|essai")
_HEADING = _words(r"role|rôle|rol|rolle")


@dataclass(frozen=True)
class Roles:
    """The products that are not simply ours. The control may also be a competitor's."""

    competitors: tuple[str, ...] = ()
    control: str | None = None

    def of(self, product: str) -> str:
        """`control`, `competitor` or `ours`."""
        return CONTROL if product == self.control else COMPETITOR if product in self.competitors else OURS

    def among(self, products: pd.Index) -> "Roles":
        """Without the products that are not in `products`."""
        return Roles(
            tuple(each for each in self.competitors if each in products),
            self.control if self.control in products else None,
        )


def role_column(products: pd.DataFrame) -> str | None:
    """The column of the products table that says whose each one is.

    It names a competitor, or a control where its heading or its other values show that roles are meant.
    A treatment that has a level called Control is a factor, and not such a column.
    """
    for name, column in products.select_dtypes(exclude="number").items():
        values = [value for value in column.dropna().unique() if len(value.split()) <= 3]
        others = [value for value in values if not _CONTROL.search(value)]
        if any(map(_COMPETITOR.search, values)) or (
            len(others) < len(values) and (_HEADING.search(str(name)) or all(map(_OURS.search, others)))
        ):
            return str(name)
    return None


def evident_roles(products: pd.DataFrame) -> Roles:
    """From the `role_column` or, without one, from the products' own names. Of several controls, none is taken."""
    column = role_column(products)
    labels = products[column].dropna() if column else products.index.to_series()
    competitors = [str(product) for product, label in labels.items() if _COMPETITOR.search(label)]
    for source in (labels, products.index.to_series()):
        if controls := [str(product) for product, label in source.items() if _CONTROL.search(label)]:
            break
    return Roles(tuple(competitors), controls[0] if len(controls) == 1 else None)
