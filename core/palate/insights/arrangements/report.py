"""The map, which products go together, and who arranged them unlike the rest."""

from functools import partial

import numpy as np
import pandas as pd

from palate.charts.drawing import GRID_PRODUCTS, grid_chart, part_shown
from palate.charts.shapes import Bars, Line, Series, first_rows, labelled_map
from palate.charts.style import ACCENT
from palate.errors import counted
from palate.findings.finding import Answer, Asked, Finding, Lacking, non_empty
from palate.findings.grades import probability_of_effect
from palate.findings.phrasing import in_words, named, p_words
from palate.findings.subject import Subject
from palate.insights.arrangements.statistics import FEWEST_PRODUCTS, Arrangements, arrangements
from palate.reading.comments.terms import term_shares
from palate.stats.significance import CORRECTED, LEVEL
from palate.study.study import Study

TOGETHER, UNLIKE = (
    Asked.on("alike", "Which products go together?"),
    Asked.on("panel", "Who saw them unlike the rest?"),
)
TOO_FEW = (
    f"That needs two people who each arranged {FEWEST_PRODUCTS} products. Put some back on the Panel page."
)
NO_CONSENSUS = "People agree no more than by chance, so this picture could be chance too."
MOST_WORDS, MOST_AXES, MOST_PEOPLE = 12, 3, 20
FAR_BELOW = 2.5
"""Robust standard deviations under the median agreement."""


def _found(subject: Subject) -> Arrangements:
    if (found := arrangements(subject.study)) is None:
        raise Lacking(TOO_FEW)
    return found


def _cautions(found: Arrangements) -> list[str]:
    unmet, gaps = int((found.together["people"] == 0).sum()), np.isnan(found.squares).any(axis=1).sum()
    return non_empty(
        NO_CONSENSUS if found.consensus >= LEVEL else None,
        f"Nobody had both products of {counted(unmet, 'pair')}, so their distance on the map says nothing."
        if unmet
        else None,
        f"{counted(gaps, 'person', 'people')} did not arrange every product. A pair counts those who had both."
        if gaps
        else None,
    )


def _closest(found: Arrangements) -> str:
    first, second, people, count, closeness, chance, _ = found.together.iloc[0]
    if not found.sorted:
        return (
            f"The closest are {named([first, second])}: people set them {-closeness:.0%} as far apart as "
            "a typical pair."
        )
    counts = (
        f"{count:g} of {people:,} people"
        if np.ptp(found.weight) == 0 and not count % 1
        else f"{closeness:.0%} of people"
    )
    return f"The closest are {named([first, second])}: {counts} put them in one group, where chance gives {chance:.0%}."


def which_go_together(subject: Subject) -> Answer:
    answer = partial(Answer, TOGETHER, page="overview")
    if (found := arrangements(subject.study)) is None:
        return answer(TOO_FEW, answered=False)
    if found.consensus >= LEVEL:
        return answer(
            "People agree no more than by chance on which products go together.", points=[_closest(found)]
        )
    if not found.sets:
        return answer(
            "People share a view of the products, but no one pair clearly goes together.",
            points=[_closest(found)],
        )
    (first, p_value), *others = found.sets
    return answer(
        f"{named(first, 6, opening=True)} go together.",
        points=[*(f"So do {named(names, 6)}." for names, _ in others), _closest(found), *_cautions(found)],
        probability=probability_of_effect(p_value),
        products=tuple(first),
        gist=" ".join([*(f"So do {named(names, 6)}." for names, _ in others[:2]), _closest(found)]),
    )


def _words(study: Study, places: pd.DataFrame) -> pd.DataFrame:
    """Each of the commonest words at the centre of the products that it was used for, spread as far as they are."""
    if not study.comments:
        return places[:0]
    shares = term_shares(study, "", MOST_WORDS).reindex(places.index).fillna(0)
    centres = (shares.T @ places).div(shares.sum(), axis=0).dropna()
    return (
        centres
        * 0.8
        * places.abs().max(axis=None)
        / max(float(np.abs(centres.to_numpy()).max(initial=0)), 1e-9)
    )


def arrangement_map(subject: Subject) -> Finding:
    found = _found(subject)
    places, (across, up) = found.places.iloc[:, :2], found.shown
    words, rings = _words(subject.study, places), found.outlines if len(places) <= GRID_PRODUCTS else []
    key = (
        "Products that lie close were seen as alike."
        + " A word lies toward those that it was used for." * bool(len(words))
    )
    key += " An ellipse shows how far other people might move it." * bool(rings)
    method = "multiple correspondence analysis" if found.sorted else "multiple factor analysis"
    ends = (
        f"The main divide is between {named(str(places[0].idxmin()))} and {named(str(places[0].idxmax()))}."
    )
    return Finding(
        "Map of the products",
        ends if found.consensus < LEVEL else "People do not share one map of the products.",
        [f"The map shows {across + up:.0f}% of the differences."],
        [
            f"This is a {method}. That people agree was tested by shuffling each one's products "
            f"({p_words(found.consensus)})."
        ],
        sketch=labelled_map(
            places,
            words,
            key,
            (f"Dimension 1 ({across:.1f}%)", f"Dimension 2 ({up:.1f}%)"),
            [Line(ACCENT, ring) for ring in rings],
            arrows=False,
        ),
        cautions=_cautions(found),
        details={"Places on the map": places.set_axis(["Dimension 1", "Dimension 2"], axis=1)},
    )


def pairs_table(found: Arrangements | None) -> pd.DataFrame:
    """`pairs.csv`: of a sorting, how many put each pair together; of a napping, its distance over a typical pair's."""
    if found is None:
        return pd.DataFrame(columns=["first", "second", "people", "p"])
    table = found.together
    own = (
        {"together": table["count"], "share": 100 * table["closeness"]}
        if found.sorted
        else {"distance": -table["closeness"]}
    )
    return table[["first", "second", "people"]].assign(**own, p=table["p"])


def pairs(subject: Subject) -> Finding:
    found, answer = _found(subject), which_go_together(subject)
    order = list(
        dict.fromkeys(
            [*(name for names, _ in found.sets for name in names), *found.places[0].sort_values().index]
        )
    )
    closeness = pd.DataFrame(
        found.square(found.mean(found.closeness), np.nan), found.products, found.products
    ).loc[order, order]
    cells = closeness.abs().map("{:.0%}".format, na_action="ignore")
    headings = {
        "first": "Product",
        "second": "With",
        "people": "People",
        "together": "In one group",
        "share": "In one group (%)",
    }
    table = (
        pairs_table(found)
        .rename(columns=headings | {"distance": "Distance (typical is 1)", "p": CORRECTED})
        .set_index("Product")
    )
    meaning = (
        "the share who put the two in one group"
        if found.sorted
        else "their distance, against a typical pair's"
    )
    return Finding(
        "Which go together",
        answer.sentence,
        answer.points,
        non_empty(f"A figure is {meaning}. Blue is closer than usual.", part_shown(cells, "products")),
        partial(grid_chart, closeness - closeness.mean(axis=None), cells),
        tables={"Pairs of products": table},
    )


def _unlike(found: Arrangements) -> list[str]:
    agreement = found.agreement.dropna()
    spread = 1.4826 * (agreement - agreement.median()).abs().median()
    far = agreement < min(agreement.median() - FAR_BELOW * spread, agreement.median() / 2)
    return list(agreement.index[far | (agreement <= 0)])


def who_is_unlike(subject: Subject) -> Answer:
    found = _found(subject)
    agreement, unlike = found.agreement.dropna(), _unlike(found)
    blank = list(found.agreement.index[found.agreement.isna()])
    silent = non_empty(f"{_people(blank)} told no products apart from the rest." if blank else None)
    if found.consensus >= LEVEL or agreement.empty:
        return Answer(
            UNLIKE, "There is no shared view for anyone to depart from.", "panel", silent, graded=False
        )
    sentence = (
        f"{_people(unlike)} arranged the products least like the others."
        if unlike
        else "Nobody stands far from the others' view."
    )
    typical = (
        f"A typical person agrees with the others at r = {agreement.median():.2f}, and the lowest at "
        f"{agreement.iloc[0]:z.2f}."
    )
    return Answer(UNLIKE, sentence, "panel", [typical, *silent], graded=False)


def _people(ids: list[str]) -> str:
    return ("Person " if len(ids) == 1 else "People ") * ids[0].isdecimal() + in_words(ids, 5)


def people(subject: Subject) -> Finding:
    found, answer = _found(subject), who_is_unlike(subject)
    table = found.agreement.rename_axis("Person").to_frame("Agreement with the others")
    table["Unlike the rest"] = table.index.isin(_unlike(found)) & (found.consensus < LEVEL)
    shown = first_rows(table.dropna(), MOST_PEOPLE)[0]
    series = Series(
        "Agreement", ACCENT, Series.bare("", "", shown.iloc[:, 0]).figures, list(shown["Unlike the rest"])
    )
    key = f"These are the {len(shown)} lowest of {len(table):,}. " * (len(shown) < len(table))
    return Finding(
        "Who saw them unlike the rest",
        answer.sentence,
        answer.points,
        ["Another view is no mistake: leave someone out only if you know that the task went wrong."],
        sketch=Bars(
            list(shown.index),
            [series],
            "Agreement with the others (r)",
            f"{key}Solid bars are at or under 0, or far under the rest.",
        )
        if len(shown)
        else None,
        tables={"Agreement": table},
    )


def descriptors(study: Study, method: str) -> pd.DataFrame:
    """The leading axes, each named by the products at its ends, and the commonest words."""
    if (found := arrangements(study)) is None:
        return pd.DataFrame(index=study.tasted)
    places = found.places.loc[:, found.eigenvalues > 1e-9].iloc[:, :MOST_AXES]
    names = [
        f"{method} axis {at + 1} ({own.idxmin()} to {own.idxmax()})"
        for at, (_, own) in enumerate(places.items())
    ]
    axes = places.set_axis(names, axis=1)
    return (
        axes.join(term_shares(study, f" (% in the {method})", MOST_WORDS).reindex(axes.index).fillna(0))
        if study.comments
        else axes
    )
