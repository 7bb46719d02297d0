"""What share of the shelf would each product take, and from whom?"""

import numpy as np

from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking
from palate.findings.subject import Subject
from palate.insights.launch.shelf import COUNTED, SHARE, Shelf, shelf
from palate.insights.phrasing import in_words, named
from palate.stats.significance import HIGH, LOW
from palate.study.study import Study

NOT_SALES = (
    "This is preference in a blind tasting, and not sales: price, brand and distribution play no part."
)


def shelf_of(subject: Subject, audience: str | None = None) -> Shelf:
    try:
        return subject.once(shelf, subject.analysis, subject.choices.shelf, audience)
    except InputError as error:
        raise Lacking(str(error)) from error


def taken_from(found: Shelf, product: str, study: Study) -> str:
    """What adding one product does to the others, which delisting it undoes."""
    sources = found.sources.T[product].drop(product).sort_values(ascending=False)
    largest = in_words(f"{named(str(name))} ({points:.0f})" for name, points in sources.head(3).items())
    sentence = (
        f"Without {named(product)}, its {sources.sum():.0f} points would go to the others, led by {largest}."
    )
    ours = sources.index.isin(study.ours)
    return sentence + f" Our own range would keep {sources[ours].sum():.0f} of them." * bool(
        ours.any() and not ours.all()
    )


def shares_of_shelf(subject: Subject, audience: str | None = None, product: str | None = None) -> Finding:
    """`product` is the one whose adding or delisting is described; by default our largest."""
    study, found = subject.study, shelf_of(subject, audience)
    table, first = found.table, found.table.iloc[0]
    ours = table.index.isin(study.ours)
    product = product if product in table.index else next(iter([*table.index[ours], *table.index]))
    points = [taken_from(found, str(product), study)]
    if ours.any() and not ours.all():
        points.append(f"Together, ours take {table[SHARE][ours].sum():.0f}%.")
    key = "Pale bars are competitors." * (not ours.all())
    series = Series(SHARE, ACCENT, table[[SHARE, LOW, HIGH]].to_numpy(), ours.tolist())
    return Finding(
        "Shelf shares",
        f"Among these {len(table)} products, {named(str(first.name))} would be the first choice of {first[SHARE]:.0f}% "
        f"({first[LOW]:.0f}% to {first[HIGH]:.0f}%).",
        [*points, NOT_SALES],
        ["A product that divides people can be the first choice of many without having the highest mean."],
        sketch=Bars(
            [f"{clipped(str(name))}: {share:.0f}%" for name, share in table[SHARE].items()],
            [series],
            f"{SHARE}, {found.audience}",
            key,
        ),
        tables={
            "Shelf shares": table.drop(
                columns=[COUNTED] * (COUNTED in table and np.allclose(table[COUNTED], table[SHARE]))
            )
        }
        | ({"Shelf shares by group": found.by_group} if found.by_group.shape[1] > 1 else {}),
        details={"Whom each takes from": found.sources},
    )


def whole_market(subject: Subject) -> list[None]:
    """A report has one shelf, for everyone."""
    return [None]
