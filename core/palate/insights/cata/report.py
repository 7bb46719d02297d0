"""How do the products differ in consumers' own words, and from their ideal?"""

from functools import partial

import numpy as np
import pandas as pd

from palate.charts.drawing import GRID_PRODUCTS, grid_chart, part_shown, with_letters
from palate.charts.shapes import Bars, Line, Series, first_rows, labelled_map
from palate.charts.style import ACCENT
from palate.errors import counted
from palate.findings.finding import Answer, Asked, Finding, Lacking, needs, non_empty
from palate.findings.grades import GRADES, UNCLEAR, as_sure_as_the_first, grade, probability_of_effect
from palate.findings.phrasing import amount, if_likely, in_words, named, of_all
from palate.findings.subject import Subject
from palate.findings.tables import long_form, plane_table, selected
from palate.insights.cata.statistics import (
    DROP,
    GAP,
    MUST_HAVE,
    MUST_NOT,
    cata,
    correspondence,
    gaps_from_ideal,
    must_haves,
    outlines,
    with_ideals,
)
from palate.memo import once
from palate.reading.vocabulary import is_verdict
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW
from palate.study.study import Study

IDEAL, MOST_MUSTS, MOST_MARKS, MOST_MAPPED = "(Ideal)", 3, 5, 24
MARKS = Asked.on("marks", "What marks each product?")


def has_ideal_terms(subject: Subject) -> bool:
    return any(term in subject.study.ideals for term in subject.study.cata)


def has_ideal_intensities(subject: Subject) -> bool:
    return bool(with_ideals(subject.study))


@once
def cata_shares(subject: Subject) -> Finding:
    found = cata(subject.study)
    needs(found.shares.size, "Nobody answered the CATA question.")
    table, cells = found.shares, with_letters(found.shares, found.letters, "{:.0f}%")
    sentence, points = "No term is ticked significantly more often for one product than for another.", []
    if len(table) == 1:
        sentence = f"The term ticked most is {table.iloc[0].idxmax()}, by {table.iloc[0].max():.0f}%."
    elif found.differing:
        first = table[found.differing[0]]
        sentence = (
            f"Consumers tell the products apart on "
            f"{of_all(len(found.differing), table.shape[1], 'term')}, most clearly on {first.name}."
        )
        points = [
            (
                f"It is ticked by {first.max():.0f}% for {named(str(first.idxmax()))} and "
                f"{first.min():.0f}% for {named(str(first.idxmin()))}."
            )
        ]
    if len(found.ideal):
        cells.loc[IDEAL] = found.ideal.map("{:.0f}%".format)
    return Finding(
        "CATA",
        sentence,
        points,
        non_empty(
            "Shares with a letter in common are not significantly different (McNemar's "
            f"test at {subject.study.letters.confidence}%, "
            "where the term's Cochran's Q is significant). The count of terms allows for their number.",
            part_shown(cells, "terms"),
        ),
        partial(grid_chart, (table - table.mean()).reindex(cells.index), cells),
        tables={"CATA shares": cells, "Cochran's Q": found.tests},
    )


def _typical(subject: Subject) -> pd.DataFrame:
    """Products by terms: the p-value, corrected for both, of each that is clearly typical; NaN elsewhere."""
    found = cata(subject.study)
    needs(len(found.shares) > 1 and found.shares.size, "That needs two products to compare.")
    corrected = np.maximum(found.marks * len(found.marks), found.tests[CORRECTED].to_numpy())
    return pd.DataFrame(corrected).where(corrected < LEVEL)


def typical_terms(subject: Subject) -> Finding:
    found, clear = cata(subject.study), _typical(subject)
    leaning = found.marks.where(clear.isna() & (found.marks < LEVEL))

    def listed(p_values: pd.DataFrame) -> list[str]:
        orders = (
            (product, found.marks.T[product][own.notna()].sort_values(kind="stable").index)
            for product, own in p_values.iterrows()
        )
        return [
            ", ".join(f"{term} ({found.shares[term][product]:.0f}%)" for term in terms[:MOST_MARKS])
            for product, terms in orders
        ]

    commonest = [
        ", ".join(f"{term} ({share:.0f}%)" for term, share in own[own > 0].nlargest(3).items())
        for _, own in found.shares.iterrows()
    ]
    return Finding(
        "Terms for each product",
        what_marks_each(subject).sentence,
        notes=[
            "Typical terms are used more for a product than for the others. Those that only lean could be chance."
        ],
        tables={
            "Terms for each product": pd.DataFrame(
                {"Clearly typical": listed(clear), "Leaning": listed(leaning), "Commonest": commonest},
                clear.index,
            )
        },
    )


def what_marks_each(subject: Subject) -> Answer:
    clear, marks = _typical(subject), cata(subject.study).marks
    if not (
        products := list(marks.where(clear.notna()).min(axis=1).dropna().sort_values(kind="stable").index)
    ):
        product = str(marks.min(axis=1).idxmin())
        hint = f"{named(product, opening=True)} leans to {marks.loc[product].idxmin()}, but that could be chance."
        return Answer(
            MARKS,
            "No term clearly marks any one product.",
            "sensory",
            [hint] * bool(marks.min().min() < LEVEL),
        )
    claims = []
    for name in products:
        chances = clear.T[name].dropna().sort_values(kind="stable").head(3).map(probability_of_effect)
        count, probability = as_sure_as_the_first(list(chances))
        claims.append(
            (f"{named(name, opening=True)} is marked by {in_words(chances.index[:count])}.", probability)
        )
    (sentence, probability), *others = sorted(claims, key=lambda claim: -GRADES.index(grade(claim[1])))
    points = [if_likely(*claim) for claim in others if grade(claim[1]) != UNCLEAR]
    return Answer(MARKS, sentence, "sensory", points, probability)


def cata_map(subject: Subject) -> Finding:
    found = cata(subject.study)
    if (plane := correspondence(found)) is None:
        raise Lacking("Correspondence analysis needs three products and three terms that were used.")
    telling = (plane.terms.pow(2).sum(axis=1) * found.shares.sum()).nlargest(MOST_MAPPED).index
    products, terms = plane.products, plane.terms[plane.terms.index.isin(telling)]
    rings = outlines(subject.study, plane) if len(products) <= GRID_PRODUCTS else []
    across = terms[0][terms.index.isin(found.differing)] if len(found.differing) > 1 else terms[0]
    across = across if across.min() < 0 < across.max() else terms[0]
    if plane.ideal is not None:
        products = pd.concat([products, pd.DataFrame([plane.ideal], [IDEAL])])
    key = "A product lies toward the terms that are used unusually often for it."
    key += " An ellipse shows how far other people might move it." * bool(rings)
    axes = f"Dimension 1 ({plane.shown[0]:.1f}%)", f"Dimension 2 ({plane.shown[1]:.1f}%)"
    return Finding(
        "CATA map",
        f"In people's words, the products run mainly from {across.idxmin()} to {across.idxmax()}."
        if found.differing
        else "People's words do not clearly part the products.",
        [f"The map shows {sum(plane.shown):.0f}% of the differences (total inertia {plane.inertia:.4f})."],
        non_empty(
            "This is a correspondence analysis.",
            f"The {MOST_MAPPED} terms that shape it most are drawn."
            if len(terms) < len(plane.terms)
            else None,
        ),
        sketch=labelled_map(products, terms, key, axes, [Line(ACCENT, ring) for ring in rings], arrows=False),
        cautions=[]
        if found.differing
        else ["No term differs significantly, so this picture could be chance."],
    )


def must_have_terms(subject: Subject) -> Finding:
    table = must_haves(subject.study, subject.aspect)
    needs(table[DROP].notna().any(), "No product was ever ticked otherwise than a person's ideal.")
    clear = table[table["Clear"] & ~table["Term"].map(is_verdict).astype(bool)]  # praise cannot be put in
    wanted, unwanted = (list(clear["Term"][clear["Kind"] == kind]) for kind in (MUST_HAVE, MUST_NOT))
    divisive = [
        term for term in wanted if term in unwanted
    ]  # some people's ideal has it, and others' lacks it
    wanted, unwanted = ([term for term in terms if term not in divisive] for terms in (wanted, unwanted))
    claims = [
        f"{verb} {in_words(terms[:MOST_MUSTS], last=last)}"
        for verb, terms, last in (("must be", wanted, "and"), ("must not be", unwanted, "or"))
        if terms
    ]
    rest = len(wanted[MOST_MUSTS:] + unwanted[MOST_MUSTS:])
    shown, part = first_rows(table.dropna(subset=LOW), GRID_PRODUCTS)
    names = [
        f"{'Lacks' if kind == MUST_HAVE else 'Has unwanted'}: {term}"
        for term, kind in shown[["Term", "Kind"]].to_numpy()
    ]
    sentences = non_empty(
        f"{'Above all, a' if rest else 'A'} product {', and '.join(claims)}." if claims else None,
        f"The table has {counted(rest, 'smaller must')}." if rest else None,
        f"People are divided on {in_words(divisive)}: a must for some, and a fault for others."
        if divisive
        else None,
        f"The costliest mismatch, {clear['Term'].iloc[0]}, loses {amount(clear[DROP].iloc[0], 'point')}."
        if len(clear)
        else "No departure from people's ideal clearly costs liking.",
    )
    return Finding(
        "Must-have terms",
        sentences[0],
        sentences[1:],
        [
            (
                "A drop is the liking lost where a product lacks a term of a person's "
                "ideal, or has one that the ideal lacks."
            )
        ],
        sketch=Bars(
            names,
            [Series(DROP, ACCENT, shown[[DROP, LOW, HIGH]].to_numpy(), list(shown["Clear"]))],
            f"{DROP} (points)",
            f"{part}Pale bars show no clear drop.",
        )
        if len(shown)
        else None,
        tables={"Must-have terms": table},
    )


def ideal_gaps(subject: Subject) -> Finding:
    table = gaps_from_ideal(subject.study)
    needs(len(table), "Nobody gave both a perceived and an ideal score.")
    gaps, clear = (table.pivot(index="Product", columns="Attribute", values=name) for name in (GAP, "Clear"))
    order, widest = (
        gaps.abs().mean(axis=1).sort_values().index,
        gaps.abs().mean().sort_values(ascending=False).index,
    )
    gaps, clear = (
        gaps.loc[order, widest].rename_axis(columns=None),
        clear.loc[order, widest].fillna(False).astype(bool),
    )
    cells = gaps.map("{:+.1f}".format, na_action="ignore").astype("str") + clear.map(
        lambda significant: "*" * significant
    ).astype("str")
    own, left = gaps.iloc[0][clear.iloc[0]].sort_values(key=abs, ascending=False), "with no significant gap"
    if len(own):
        left = f"but has too {'much' if own.iloc[0] > 0 else 'little'} {own.index[0]} ({own.iloc[0]:+.1f} points)"
    return Finding(
        "Gaps from the ideal",
        f"{named(order[0], opening=True)} is closest to the ideal, {left}.",
        notes=non_empty(
            "A gap is the perceived intensity less the same person's ideal; above 0 is too much. * is significant. "
            "The attributes with the widest gaps come first.",
            part_shown(cells, "attributes"),
        ),
        figure=partial(grid_chart, gaps.where(clear), cells),
        tables={"Gaps from the ideal": cells},
        details={"Gaps, with intervals": table},
    )


def cata_table(study: Study) -> pd.DataFrame:
    columns = ["term", "product", "share", "Q", "p", "letters"]
    if not study.cata or (found := cata(study)).shares.empty:
        return pd.DataFrame(columns=columns)
    tests = selected(found.tests, {"Q": "Q", "p-value": "p"})
    return long_form(found.shares, found.letters, "term", "share").join(tests, on="term")[columns]


def product_map(study: Study) -> tuple[pd.DataFrame, list[float]]:
    """The products on the map of their ticked terms, and the percent that each axis explains."""
    plane = correspondence(cata(study)) if study.cata else None
    return plane_table(plane.products if plane else None), list(plane.shown) if plane else []
