"""Whose each product is: ours, a competitor's, or the control that ours must beat."""

import re
from dataclasses import dataclass

import pandas as pd

OURS, COMPETITOR, CONTROL = "ours", "competitor", "control"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?<!no[nt][-_ ])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_COMPETITOR = _words(
    r"competitors?|competition|rivals?|concurrente?s?|concorrente|competidora?|competencia|konkurren[tz]|wettbewerb(?:er)?"
)
_ON_SALE = _words(r"commercial(?:ly|e)?|comercial|market(?:ed)?|marché|retail|branded|handels\w*|bought")
_IS_COMPETITOR = re.compile(
    rf"(?:is[ _.]?(?:a )?)?(?:{_COMPETITOR.pattern})(?:[ _.]product)?\W*(?:y(?:es)?/no?|1/0)?\W*", re.I
)
_CONTEST = _words("competition|rivals?")
"""These are also words in products' own names."""
_CONTROL = _words(
    r"control|ctrl|current|reference|ref|benchmark|standard|t[ée]moin|référence|kontrolle|referenz|testigo"
)
_OURS = _words(r"ours?|own|trials?|tests?|prototypes?|new|candidates?|variants?|experimental|essai")
_YES = _words(r"yes|y|true|x|1|oui|ja|s[ií]")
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
        """Keep the roles of these products only."""
        return Roles(
            tuple(each for each in self.competitors if each in products),
            self.control if self.control in products else None,
        )


def role_column(products: pd.DataFrame) -> str | None:
    """The column of the products table that says whose each one is.

    It names a competitor, or is headed Competitor and ticks some. It may name only a control if it is headed Role, or
    if one product is the control and the rest are trials. A treatment that has a level called Control is a factor.
    """
    for name, column in products.items():
        labels = _labels(column)
        controls = [label for label in labels if _CONTROL.search(label)]
        trials = [label for label in labels if _OURS.search(label) and label not in controls]
        if (
            any(map(_COMPETITOR.search, labels))
            or _on_sale(labels)
            or (controls and _HEADING.search(str(name)))
            or (len(controls) == 1 and len(trials) == len(labels) - 1)
        ):
            return str(name)
    return None


def evident_roles(products: pd.DataFrame) -> Roles:
    """Read the roles from the `role_column` or, without one, from the products' own names.

    Of several controls, none is taken. Where every product is a competitor, as in a survey of the market, none is.
    """
    column, names = role_column(products), products.index.to_series()
    labels = _labels(products[column]) if column else names
    competitors = [str(product) for product, label in labels.items() if _COMPETITOR.search(label)]
    competitors = competitors or (_on_sale(labels) if column else [])
    for source in (labels, names):
        if controls := [str(product) for product, label in source.items() if _CONTROL.search(label)]:
            break
    return Roles(
        tuple(competitors) if len(competitors) < len(products) else (),
        controls[0] if len(controls) == 1 else None,
    )


def names_control(name: str) -> bool:
    return _CONTROL.search(name) is not None


def doubtful_competitors(products: pd.DataFrame) -> dict[str, str]:
    """Those of the `evident_roles` that could as well be ours, with the words that made them competitors."""
    column = role_column(products)
    labels = _labels(products[column]) if column else products.index.to_series()
    return {
        product: labels[product]
        for product in evident_roles(products).competitors
        if not _COMPETITOR.search(labels[product] if column else _CONTEST.sub("", product))
    }


def _on_sale(labels: pd.Series) -> list[str]:
    """The products that are said to be on the market, where others are said to be trials."""
    sold = [
        str(product)
        for product, label in labels.items()
        if _ON_SALE.search(label) and not _CONTROL.search(label)
    ]
    return sold if any(map(_OURS.search, labels.drop(sold))) else []


def _labels(column: pd.Series) -> pd.Series:
    """By product, the short text that could be a role. A tick under the heading Competitor stands for that word."""
    labels = column.dropna().astype(str)
    if _IS_COMPETITOR.fullmatch(str(column.name)) and labels.nunique() <= 2:
        ticked = labels.map(lambda label: bool(_YES.fullmatch(label.removesuffix(".0"))))
        labels = labels.mask(ticked, COMPETITOR)
    elif pd.api.types.is_numeric_dtype(column):
        return labels.iloc[:0]
    return labels[labels.str.count(r"\S+") <= 3]
