"""What was tested, by whom, and what each column of the files means."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import short
from palate.charts.style import ACCENT, faded, plain, styled
from palate.errors import counted
from palate.findings.finding import Finding
from palate.findings.phrasing import capitalised, in_words, named
from palate.findings.subject import Subject
from palate.study.bands import as_levels, subgroup_levels
from palate.study.design import designed_factors
from palate.study.questionnaire import ANSWERS, Evidence, LeftOut, Measure, Question
from palate.study.study import Study

TIMES = {1: "once", 2: "twice"}
TOPIC = "What was tested, and by whom"
MOST_PRODUCTS, MOST_QUESTIONS, MOST_DEMOGRAPHICS = 30, 14, 4
TIMED = (Measure.AGE, Measure.TIME)
UNLISTED = (Measure.CATA, Measure.OTHER, Measure.IDEAL, *TIMED)
EVIDENCE = {
    Evidence.USER: "you said so",
    Evidence.LABELS: "from its labels",
    Evidence.HEADING: "from its heading",
    Evidence.STUDY: "as in the study",
    Evidence.LAYOUT: "from the layout",
    Evidence.ASSUMED: "assumed",
}
MOST_CONSUMERS, MOST_ROWS, MOST_NAMED = 200, 320, 30


def people_in(study: Study, count: int) -> str:
    """Only those who give their liking are known to be consumers."""
    return counted(count, "person", "people") if study.descriptive else counted(count, "consumer")


def who_took_part(subject: Subject) -> Finding:
    """Each point is a label, a colon and a fact, which a slide lays out as a table."""
    study, counts = subject.study, subject.study.counts(subject.aspect)
    rated = study.ratings if study.descriptive else study.rated(subject.aspect)
    tasted = study.products.index[study.products.index.isin(rated["product"].unique())]
    each = rated.groupby("consumer")["product"].nunique()
    served = f"{each.min():,}" if each.min() == each.max() else f"{each.min():,} to {each.max():,}"
    sittings = int(rated.groupby("consumer")["session"].nunique().max())
    terms = [counted(len(study.cata), "CATA term")] if study.cata else []
    others = (
        [counted(count, "other question")]
        if (count := len(study.questionnaire.columns(Measure.OTHER)))
        else []
    )
    experts, tables = study.experts["expert"].nunique(), _demographics(study, each.index)
    facts = {
        "Products": named(tasted, MOST_PRODUCTS),
        "Control": named(study.roles.control or []),
        "Competitors": named(study.roles.competitors),
        "Design": in_words(_levels(study, factor, tasted) for factor in designed_factors(study)),
        "Tasting": f"{served} of the products for each person"
        + f", in up to {sittings} sessions" * (sittings > 1),
        "Questions": in_words(
            [
                *(
                    each.column
                    for each in study.questionnaire.measuring(*ANSWERS)
                    if each.measure not in UNLISTED
                ),
                *terms,
                *others,
            ],
            MOST_QUESTIONS,
        ),
        "Trained panel": f"{experts:,} assessors scored {counted(len(study.traits), 'attribute')}"
        * (experts > 1),
    }
    for timed in study.questionnaire.measuring(*TIMED):
        times, unit = rated[timed.column], timed.column if timed.measure == Measure.AGE else "s"
        facts[timed.measure.caption] = f"From {times.min():g} to {times.max():g} {unit}"
    if each.min() == len(tasted):
        facts["Tasting"] = "Everyone tasted every product" + f", in up to {sittings} sessions" * (
            sittings > 1
        )
    shares = [
        (
            capitalised(name),
            ", ".join(f"{level} ({share:.0f}%)" for level, share in table["Share (%)"].items()),
        )
        for name, table in list(tables.items())[:MOST_DEMOGRAPHICS]
    ]
    return Finding(
        TOPIC,
        f"{people_in(study, counts['consumers'])} tasted {counted(counts['products'], 'product')}.",
        [f"{label}: {fact}." for label, fact in [*facts.items(), *shares] if fact],
        details={"Who took part": pd.concat(tables, names=["Demographic", "Level"])} if tables else {},
    )


def what_was_profiled(subject: Subject) -> Finding:
    """The same for a trained panel alone."""
    study, scores = subject.study, subject.study.experts
    products = study.products.index[study.products.index.isin(scores["product"].unique())]
    times = int(scores.groupby(["expert", "product"]).size().median())
    facts = {
        "Products": named(products, MOST_PRODUCTS),
        "Control": named(study.roles.control or []),
        "Attributes": in_words(study.traits, 2 * MOST_QUESTIONS),
        "Replicates": f"An assessor typically scored a product {TIMES.get(times, f'{times} times')}",
    }
    return Finding(
        TOPIC,
        f"{counted(scores['expert'].nunique(), 'assessor')} profiled {counted(len(products), 'product')}.",
        [f"{label}: {fact}." for label, fact in facts.items() if fact],
    )


def _levels(study: Study, factor: str, tasted: pd.Index) -> str:
    ours = study.description.loc[tasted.intersection(study.ours), factor]
    levels = as_levels(ours).cat.remove_unused_categories().cat.categories
    return f"{factor} ({in_words(map(str, levels), 5)})"


def _demographics(study: Study, people: pd.Index) -> dict[str, pd.DataFrame]:
    tables = {}
    for name, column in study.consumers.loc[study.consumers.index.isin(people)].items():
        levels = subgroup_levels(column)
        if len(sizes := levels.value_counts(sort=False)):
            own = pd.DataFrame({"People": sizes, "Share (%)": 100 * sizes / len(people)})
            if study.weights is not None:
                weight = study.weight[column.index]
                own["Weighted share (%)"] = 100 * weight.groupby(levels, observed=False).sum() / weight.sum()
            tables[str(name)] = own.set_axis(own.index.astype(str))
    return tables


def questionnaire_tables(study: Study) -> dict[str, pd.DataFrame]:
    return {
        "Questionnaire": meanings(study.questionnaire.measuring(*ANSWERS)),
        "Left out": left_out(study.left_out),
    }


def meanings(questions: Iterable[Question]) -> pd.DataFrame:
    """A row for each answer, with how each part of it is known."""
    rows = [
        (
            each.column,
            f"{each.measure.caption}{', as ranks' * each.ranks} ({EVIDENCE[each.known_by]})",
            f"{each.scale[0]:g} to {each.scale[1]:g} ({EVIDENCE[each.scale_by]})" if each.scale else "",
            f"The {each.best}est ({EVIDENCE[each.best_by]})" if each.best else "",
            ", ".join(each.gaps),
        )
        for each in questions
    ]
    table = pd.DataFrame(rows, columns=["Question", "Measures", "Scale", "Liked most", "No answer"])
    return table.loc[:, table.ne("").any()]


def left_out(parts: Iterable[LeftOut]) -> pd.DataFrame:
    rows = [
        (
            capitalised(each.what) if each.part == "lines" else f"{each.part.capitalize()} {each.what}",
            each.table,
            capitalised(each.why),
        )
        for each in parts
    ]
    return pd.DataFrame(rows, columns=["What", "Table", "Why"])


def servings_chart(study: Study, aspect: str) -> go.Figure:
    """A cell for each product and consumer, shaded by the rating and blank where there is none."""
    people, products = study.consumers.index[:MOST_CONSUMERS], study.products.index[:MOST_ROWS]
    rated = study.rated(aspect)
    rated = rated[rated["consumer"].isin(people) & rated["product"].isin(products)]
    cells = (
        rated.groupby(["product", "consumer"])[aspect]
        .mean()
        .unstack()
        .reindex(index=products, columns=people)
    )
    figure = go.Figure(
        go.Heatmap(
            z=cells.to_numpy(np.float32),
            colorscale=[[0, faded(ACCENT, 0.15)], [1, faded(ACCENT, 1)]],
            colorbar={"title": {"text": plain(aspect), "side": "right"}, "thickness": 12},
            hovertemplate="%{z:.3g}<extra></extra>",
            hoverongaps=False,
        )
    )
    axes = [
        {
            "title": f"{name}, the first {len(shown)} of {total:,}" if len(shown) < total else name,
            "tickvals": list(range(len(shown))) if len(shown) <= MOST_NAMED else [],
            "ticktext": [short(each) for each in shown[:MOST_NAMED]],
            "showgrid": False,
            "zeroline": False,
        }
        for name, shown, total in (
            ("Consumers", people, len(study.consumers)),
            ("Products", products, len(study.products)),
        )
    ]
    return styled(
        figure,
        min(560, 140 + 18 * len(products)),
        xaxis=axes[0],
        yaxis=axes[1] | {"autorange": "reversed"},
        margin_t=25,
    )
