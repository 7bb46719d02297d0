"""What was tested, and by whom?"""

import pandas as pd

from palate.errors import counted
from palate.findings.finding import Finding
from palate.findings.subject import Subject
from palate.insights.phrasing import capitalised, in_words, named
from palate.insights.tastes.subgroups import subgroup_levels
from palate.study.bands import as_levels
from palate.study.design import designed_factors
from palate.study.questionnaire import Measure
from palate.study.study import Study

TIMES = {1: "once", 2: "twice"}
TOPIC = "What was tested, and by whom"
MOST_PRODUCTS, MOST_QUESTIONS, MOST_DEMOGRAPHICS = 30, 14, 4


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
            [*study.aspects, *study.jar, *study.intensities, *terms, *others], MOST_QUESTIONS
        ),
        "Trained panel": f"{experts:,} assessors scored {counted(len(study.traits), 'attribute')}"
        * (experts > 1),
    }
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
        f"{counted(counts['consumers'], 'consumer')} tasted {counted(counts['products'], 'product')}.",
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
