"""What drives liking?"""

from collections.abc import Sequence

from palate.charts.drivers import decile_bars, driver_bars, response_points
from palate.charts.tastes import circle_points
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.subject import Subject
from palate.insights.cautions import across_blocks
from palate.insights.drivers import pls
from palate.insights.drivers.deciles import HEADINGS, decile_table, deciles
from palate.insights.drivers.descriptors import DRIVER, Drivers, drivers, moved_table, plottable, scatter
from palate.insights.drivers.driver_words import NOTE, PLS_NOTE, confounding, not_searched
from palate.insights.grades import LIKELY, grade, percent
from palate.insights.liking import liking
from palate.insights.phrasing import named
from palate.study.design import confounded, designed_factors

MOST_FACTORS, MOST_FACTORS_TRIED = 3, 30
MOST_SCATTERS, FEWEST_FOR_DECILES = 2, 20
DECILE_NOTE = "Each group orders all the products. Its best tenth scores 10 and its worst 1."
QUARTILE_NOTE = "Each group orders all the products. Its best quarter scores 4 and its worst 1."
NO_FACTORS = (
    "Decile charts sort products by a factor, such as breed or recipe. Add a products table that has one."
)


def drivers_of(subject: Subject) -> Drivers:
    return subject.once(drivers, subject.analysis)


def drivers_of_liking(subject: Subject) -> Finding:
    driving, names = drivers_of(subject), subject.analysis.names
    needs(len(driving.table), driving.finding, "data")
    table = driving.table if len(names) > 1 else driving.table.drop(columns="Group")
    tables = {
        "Drivers": table.dropna(axis=1, how="all"),
        "What the factors move": moved_table(driving.graded),
    }
    doubt = f"This is likely, not shown: its chance is {percent(driving.probability)}%."
    return Finding(
        "Drivers of liking",
        driving.finding,
        non_empty(doubt if grade(driving.probability) == LIKELY else None, *driving.points),
        [NOTE, *not_searched(driving.graded)],
        sketch=driver_bars(driving, names),
        tables={name: table for name, table in tables.items() if len(table)},
        telling=not driving.table[DRIVER]
        .isin(driving.graded.designed)
        .all(),  # or the part-worths say it all
    )


def attribute_scatter(subject: Subject, descriptor: str) -> Finding:
    found = scatter(drivers_of(subject), descriptor)
    ordered = found.products.dropna().sort_values("Value")
    estimate = liking(subject.study, subject.aspect)
    ordered["Liking"], verb = (
        estimate.as_shown(ordered["Liking"]),
        "has a mean rank of" if estimate.ranked else "scores",
    )
    (least, low), (most, high) = ((str(ordered.index[at]), ordered["Liking"].iloc[at]) for at in (0, -1))
    table = found.products.rename(columns={"Value": f"Mean {descriptor}"})
    return Finding(
        f"Liking against {descriptor}",
        (
            f"{named(most, opening=True)}, with the highest {descriptor}, {verb} {high:.1f}; "
            f"{named(least)}, with the lowest, {verb} {low:.1f}."
        ),
        [found.finding],
        sketch=response_points(found, subject.analysis.names),
        tables={
            f"Liking against {descriptor}": table.assign(**{"Mean rank": ordered["Liking"]})
            if estimate.ranked
            else table
        },
    )


def leading_attributes(subject: Subject) -> list[str]:
    """The market's graded attributes whose scatter plots a report shows: the best of each family."""
    driving = drivers_of(subject)
    leading = driving.graded.leading()
    measured = leading["descriptor"][~leading["family"].isin(driving.graded.designed)]
    return [name for name in measured if name in plottable(driving)][:MOST_SCATTERS]


def pls_circle(subject: Subject) -> Finding:
    if (circle := subject.once(pls.correlation_circle, subject.analysis)) is None:
        raise Lacking("PLS needs at least four products and two attributes that vary.", "data")
    return Finding(
        "PLS correlation circle",
        circle.finding,
        notes=[PLS_NOTE],
        sketch=circle_points(circle, subject.analysis.names),
        tables={"PLS": circle.descriptors.sort_values("VIP", ascending=False)},
    )


def decile_scores(
    subject: Subject, factor: str | None = None, cuts: Sequence[float] | None = None, parts: int = 10
) -> Finding:
    factor = factor or next(iter(telling_factors(subject)), None)
    needs(factor is not None, NO_FACTORS, "data")
    scores = subject.once(deciles, subject.analysis, factor, cuts, parts)
    alike = ([first, *rest] for first, rest in confounded(subject.study).items())
    aliases = [name for each in alike if scores.factor in each for name in each if name != scores.factor]
    return Finding(
        f"Liking by {scores.factor}",
        scores.finding,
        notes=non_empty(DECILE_NOTE if parts == 10 else QUARTILE_NOTE, across_blocks(subject.analysis)),
        sketch=decile_bars(scores),
        tables={f"Deciles, {scores.factor}": scores.table[list(HEADINGS)].rename(columns=HEADINGS)},
        cautions=[confounding(scores.factor, aliases)] if aliases else [],
    )


def telling_factors(subject: Subject) -> list[str]:
    """The factors that clearly part the products or, where none does, the leading descriptor."""
    analysis, described = subject.analysis, subject.study.description
    factors = [name for name in subject.study.factors if 1 < described[name].nunique() <= len(described) / 2]
    factors = [name for name in factors if name != subject.study.role_column]
    strengths = {
        name: subject.once(deciles, analysis, name, None, 10).strength
        for name in factors[:MOST_FACTORS_TRIED]
    }
    ordered = sorted(strengths, key=lambda name: -strengths[name])
    leading = [name for name in drivers_of(subject).table[DRIVER] if name in described]
    return [name for name in ordered if strengths[name] > 2][:MOST_FACTORS] or leading[:1] or ordered[:1]


def reported_factors(subject: Subject) -> list[str]:
    """The `telling_factors` whose deciles say something: a clear result, from several products at each level.

    Of one market or few products, a scatter plot or the part-worths say it better.
    """
    few = len(subject.study.products) < FEWEST_FOR_DECILES
    plotted = leading_attributes(subject) if few or subject.analysis.n_segments == 1 else []
    plotted += designed_factors(subject.study) if few else []
    scores = [
        subject.once(deciles, subject.analysis, name, None, 10)
        for name in telling_factors(subject)
        if name not in plotted
    ]
    return [each.factor for each in scores if each.clear and each.table["n_products"].min() > 1]


def all_deciles(subject: Subject) -> Finding:
    table = decile_table(subject.analysis).rename(columns=HEADINGS | {"factor": "Factor"})
    products = subject.study.description.rename_axis("Product")
    return Finding("Deciles", DECILE_NOTE, tables={"All deciles": table, "Products": products})
