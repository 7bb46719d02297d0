"""Terms by product, the words that go with liking, and the quotations behind each count."""

from dataclasses import replace
from functools import partial

import pandas as pd

from palate.charts.drawing import grid_chart, part_shown
from palate.charts.shapes import Bars, Series, figures, first_rows
from palate.charts.style import ACCENT
from palate.errors import counted
from palate.findings.finding import DIFFER, Answer, Asked, Finding, needs, non_empty
from palate.findings.grades import as_sure_as_the_first, probability_of_effect
from palate.findings.phrasing import amount, in_words, named, of_all
from palate.findings.subject import Subject
from palate.insights.cata import report as cata_report
from palate.insights.cata.statistics import cata
from palate.insights.drivers.penalties.pooled import CLEAR, LIFT, lifts
from palate.memo import once
from palate.reading.comments.language import HIDDEN
from palate.reading.comments.terms import FEWEST_USERS, MOST_TERMS, terms_of
from palate.stats.significance import CORRECTED, HIGH, LOW
from palate.study.study import Study

WITH_LIKING = Asked.on("words", "Which words go with liking?")
NO_TERMS = f"No term was used by {FEWEST_USERS} people, so there is nothing to count. Merge terms that mean the same."
MOST_BARS = 16
AS_BY_CHANCE = 0.5
"""The corrected p-value above which not even a best guess leads the answer."""


def _said(term: object) -> str:
    """Without the marks, `not creamy and thin` could be one term."""
    return f"“{term}”"


def has_comments(subject: Subject) -> bool:
    return bool(subject.study.comments)


def has_liking(subject: Subject) -> bool:
    return has_comments(subject) and bool(subject.study.questionnaire.liked)


def as_ticked(subject: Subject) -> Subject:
    """The same people and products, as if they had ticked the terms that they wrote."""
    needs(has_comments(subject), "Nobody gave any words.")
    study = terms_of(subject.study).ticked
    needs(study.cata, NO_TERMS)
    return Subject(study, study.aspect(subject.aspect or None))


def terms(subject: Subject) -> list[str]:
    return list(terms_of(subject.study).ticked.cata)


def _counts(study: Study) -> pd.DataFrame:
    """Products by terms: how many people wrote it."""
    return study.ratings.groupby("product")[list(study.cata)].sum().astype(int)


@once
def terms_by_product(subject: Subject) -> Finding:
    found = cata(study := as_ticked(subject).study)
    counts, users = _counts(study).reindex_like(found.shares), terms_of(subject.study).users
    counts = counts[list(dict.fromkeys([*found.differing, *study.cata]))]
    sentence, points = f"The commonest terms are {in_words(study.cata[:3])}.", []
    if found.differing:
        first = found.shares[found.differing[0]]
        sentence = (
            "People's own words tell the products apart on "
            f"{of_all(len(found.differing), len(study.cata), 'term')}, most clearly on {first.name}."
        )
        points = [
            f"It is in {first.max():.0f}% of the comments on {named(str(first.idxmax()))}, and {first.min():.0f}% of "
            f"those on {named(str(first.idxmin()))}."
        ]
    elif len(counts) > 1:
        sentence, points = "No term is used significantly more for one product than for another.", [sentence]
    merges = subject.study.questionnaire.answer(subject.study.comments[0]).labels
    shares = found.shares[counts.columns]
    return Finding(
        "Terms by product",
        sentence,
        points,
        non_empty(
            "A figure is the number of people who wrote that term about that product. Blue is more than usual.",
            f"These are the {len(study.cata)} commonest of {len(users):,} terms; each has {FEWEST_USERS} users or more."
            if len(study.cata) < len(users)
            else None,
            part_shown(counts, "terms"),
            "You merged or dropped: "
            + "; ".join(f"{old} → {new or 'dropped'}" for old, new in merges.items())
            + "."
            if merges
            else None,
        ),
        partial(grid_chart, shares - shares.mean(), counts.astype("str")),
        tables={"Terms by product": counts},
        details={
            "Tests of the terms": found.tests,
            "Every term": users.rename_axis("Term").to_frame("People").head(20 * MOST_TERMS),
        },
    )


def how_words_differ(subject: Subject) -> Answer:
    if not terms(subject):
        return Answer(DIFFER, NO_TERMS, "overview", answered=False)
    found, described = cata(as_ticked(subject).study), terms_by_product(subject)
    if len(found.shares) < 2:
        return Answer(
            DIFFER,
            described.finding,
            "overview",
            ["There is one product, so nothing is compared."],
            graded=False,
        )
    probability = probability_of_effect(found.tests[CORRECTED].min()) if found.differing else None
    return Answer(DIFFER, described.finding, "overview", described.points, probability)


def typical_words(subject: Subject) -> Finding:
    return replace(cata_report.typical_terms(as_ticked(subject)), topic="Words for each product")


def which_words_mark(subject: Subject) -> Answer:
    return replace(cata_report.what_marks_each(as_ticked(subject)), page="overview")


def word_map(subject: Subject) -> Finding:
    return replace(cata_report.cata_map(as_ticked(subject)), topic="Map of the comments")


@once
def _lifts(subject: Subject) -> pd.DataFrame:
    needs(has_liking(subject), "Nobody was asked for liking.")
    ticked = as_ticked(subject)
    return lifts(ticked.study, ticked.aspect).table.set_index("Term")[[LIFT, LOW, HIGH, CORRECTED, CLEAR]]


def which_go_with_liking(subject: Subject) -> Answer:
    table, unit = _lifts(subject), as_ticked(subject).study.question().wording.unit
    clear = table[table[CLEAR]].sort_values(CORRECTED, kind="stable")
    leaning = (
        table[table[LOW] * table[HIGH] > 0].drop(clear.index).sort_values(LIFT, key=abs, ascending=False)
    )

    def sides(terms: pd.DataFrame) -> str:
        ends = {"higher": terms.index[terms[LIFT] > 0][:3], "lower": terms.index[terms[LIFT] < 0][:3]}
        return ", and ".join(
            f"{word} with {in_words(map(_said, own))}" for word, own in ends.items() if len(own)
        )

    hint = non_empty(f"It leans {sides(leaning)}, which could be chance." if len(leaning) else None)
    if clear.empty and (leaning.empty or table[CORRECTED].min() > AS_BY_CHANCE):
        return Answer(WITH_LIKING, "No term is clearly linked to liking.", "overview", hint)
    if clear.empty:
        doubt = "Among so many terms, these could be chance. To merge terms that mean the same makes the test sharper."
        return Answer(WITH_LIKING, f"Liking may be {sides(leaning)}.", "overview", [doubt])
    told = clear.groupby(clear[LIFT] > 0).head(3)
    count, probability = as_sure_as_the_first(list(told[CORRECTED].map(probability_of_effect)))
    sizes = [
        f"{amount(lift, unit)} {'higher' if lift > 0 else 'lower'} with {_said(term)}"
        for term, lift in clear[LIFT].head(4).items()
    ]
    points = [f"It is {in_words(sizes, None)}.", *hint, "A word may follow from liking, and not cause it."]
    return Answer(WITH_LIKING, f"Liking is {sides(told.head(count))}.", "overview", points, probability)


def words_and_liking(subject: Subject) -> Finding:
    table, answer = _lifts(subject).dropna(subset=LOW), which_go_with_liking(subject)
    needs(len(table), "Too few people used any one term to link it to liking.")
    shown, part = first_rows(table.sort_values(CORRECTED, kind="stable"), MOST_BARS)
    shown = shown.sort_values(LIFT, ascending=False)
    return Finding(
        "Words and liking",
        answer.sentence,
        answer.points,
        sketch=Bars(
            list(shown.index),
            [Series(LIFT, ACCENT, figures(shown, LIFT), list(shown[CLEAR]))],
            "Liking with the term, less that without",
            f"{part}Pale bars could be chance.",
        ),
        tables={"Words and liking": table.sort_values(LIFT, ascending=False)},
    )


def quotations_table(study: Study) -> pd.DataFrame:
    """`quotations.csv`: a row for each count."""
    found = terms_of(study)
    rows = found.ticked.ratings.assign(**{"quotation ": found.quotations})
    long = rows.melt(["product", "consumer", "quotation "], list(found.ticked.cata), "term ", "used ")
    return long[long["used "] > 0].rename(columns=lambda name: str(name).strip())[
        ["term", "product", "consumer", "quotation"]
    ]


def quotations(subject: Subject, term: str = "") -> Finding:
    needs(term, NO_TERMS)
    table = (
        quotations_table(subject.study)
        .rename(columns=lambda name: str(name).title())
        .rename(columns={"Consumer": "Person"})
    )
    own = table[table["Term"] == term].drop(columns="Term").sort_values("Product", kind="stable")
    most = own["Product"].value_counts()
    return Finding(
        "Quotations",
        f"{counted(own['Person'].nunique(), 'person', 'people')} wrote {_said(term)}, in "
        f"{counted(len(own), 'comment')}; "
        f"{most.iloc[0]:,} of those are on {named(str(most.index[0]))}.",
        notes=non_empty(
            f"{HIDDEN} stands for what may be personal."
            if own["Quotation"].str.contains(HIDDEN, regex=False).any()
            else None
        ),
        tables={f"Quotations on {term}": own.set_index("Product")},
        details={"Every quotation": table.set_index("Term")},
        aside=True,
    )


def leading_term(subject: Subject) -> list[str]:
    return terms(subject)[:1]


def comment_tables(subject: Subject) -> dict[str, pd.DataFrame]:
    """`terms.csv` and `quotations.csv`. Without comments they have their headings alone."""
    columns = ["term", "product", "people", "share", "Q", "p", "lift", "lift_p"]
    if not (has_comments(subject) and terms(subject)):
        return {
            "terms": pd.DataFrame(columns=columns),
            "quotations": pd.DataFrame(columns=["term", "product", "consumer", "quotation"]),
        }
    study = as_ticked(subject).study
    table = cata_report.cata_table(study).join(
        pd.DataFrame({"people": _counts(study).stack()}), on=["product", "term"]
    )
    if has_liking(subject):
        table = table.join(_lifts(subject)[[LIFT, CORRECTED]].set_axis(columns[-2:], axis=1), on="term")
    return {"terms": table.reindex(columns=columns), "quotations": quotations_table(subject.study)}
