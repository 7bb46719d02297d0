"""Which findings go into a report, and in what order."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from palate.analysis import Analysis
from palate.charts import sketches
from palate.charts.demographics import demographics_chart
from palate.charts.launch import reach_chart
from palate.charts.league import league_chart
from palate.charts.penalties import answers_chart
from palate.charts.prediction_error import error_chart
from palate.charts.preference_map import IDEALS, map_chart
from palate.charts.profiles import deciles_chart, drivers_chart
from palate.insights.cautions import across_blocks, cautions, held_out_note, reading_warnings
from palate.insights.comparison.cross_validation import HEADINGS as COMPARISON_HEADINGS
from palate.insights.comparison.cross_validation import Comparison
from palate.insights.drivers.deciles import HEADINGS, deciles
from palate.insights.drivers.descriptors import NOTE, SHOWN, Drivers, drivers
from palate.insights.drivers.penalties import lifts, penalties
from palate.insights.launch.favourites import Advice, best_range
from palate.insights.league.standings import League, league
from palate.insights.panel.overall import PanelCheck, check_panel
from palate.insights.tastes import tree_clusters, verdict
from palate.insights.tastes.demographics import Who, who_is_in
from palate.insights.tastes.people import how_far_apart, people_table
from palate.insights.tastes.portraits import STABILITY, Portrait, portraits, sizes
from palate.insights.tastes.preference_map import HOW_TO_READ, accuracy_sentence
from palate.reports.about import about, methods, subtitle
from palate.reports.description import Report, Section

MOST_FACTORS = 3
DECILE_NOTE = "Each group orders all the products. Its best tenth scores 10 and its worst 1."


def describe(
    analysis: Analysis,
    size: int = 2,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    comparisons: Sequence[Comparison] = (),
    title: str = "",
) -> Report:
    """`size`, `include` and `exclude` are those of `best_range`. Comparisons of models join the workbook."""
    study = analysis.study
    advice, ranked = best_range(analysis, size, include, exclude), league(study, analysis.aspect)
    driving, who = drivers(analysis), who_is_in(study, analysis.membership)
    described, check = portraits(analysis, driving, who), check_panel(study, analysis.aspect)
    sections = [
        _verdict(analysis),
        _league(ranked),
        *_segments(analysis, described, who),
        _map(analysis),
        *_deciles(analysis, driving),
        *_drivers(analysis, driving),
        *_answers(analysis),
        _launch(advice),
        _trust(analysis, check),
    ]
    return Report(
        title.strip() or default_title(study.name),
        subtitle(analysis),
        sections,
        {name: table for name, table in _appendix(analysis, ranked, described, advice, check) if len(table)}
        | {
            f"Models, {each.protocol}": each.table[list(COMPARISON_HEADINGS)].rename(
                columns=COMPARISON_HEADINGS
            )
            for each in comparisons
            if (each.aspect, each.settings) == (analysis.aspect, analysis.settings)
        },
        [*cautions(analysis), *reading_warnings(study)],
        about(analysis),
        methods(analysis),
    )


def default_title(name: str) -> str:
    """A file's name as a heading."""
    words = name.replace("_", " ").strip() or name
    return words[:1].upper() + words[1:]


def _verdict(analysis: Analysis) -> Section:
    several = analysis.n_segments > 1
    return Section(
        "The market",
        verdict.headline(analysis),
        [*verdict.reasons(analysis), how_far_apart(analysis).finding],
        [verdict.VERDICTS, *[STABILITY] * several],
        tables={"Segment sizes": sizes(analysis)} if several else {},
        headline=True,
    )


def _league(ranked: League) -> Section:
    return Section(
        "League table",
        ranked.finding,
        [ranked.caution] if ranked.caution else [],
        ranked.notes[:2],
        partial(league_chart, ranked),
        sketches.league_bars(ranked),
        {"League table": ranked.table},
        headline=True,
    )


def _segments(analysis: Analysis, described: list[Portrait], who: Who) -> Iterator[Section]:
    if analysis.n_segments == 1:
        return
    briefs = pd.DataFrame(
        [(each.name, each.description) for each in described], columns=["Group", "In brief"]
    )
    yield Section(
        "Who is who",
        who.finding
        if len(who.table)
        else f"The largest group is {sizes(analysis).set_index('Segment')['People'].idxmax()}.",
        notes=[verdict.working_note(analysis)] * analysis.segmentation.working,
        figure=partial(demographics_chart, who) if len(who.table) else None,
        tables={"Groups in brief": briefs} | ({"Demographics": who.table} if len(who.table) else {}),
    )


def _map(analysis: Analysis) -> Section:
    return Section(
        "Preference map",
        accuracy_sentence(analysis),
        notes=list(filter(None, [HOW_TO_READ, across_blocks(analysis)])),
        figure=partial(map_chart, analysis, layers=[IDEALS]),
        sketch=sketches.map_points(analysis),
    )


def _deciles(analysis: Analysis, driving: Drivers) -> Iterator[Section]:
    """The factors that clearly part the products or, where none does, the leading descriptor."""
    study = analysis.study
    described = study.description
    factors = [name for name in study.factors if 1 < described[name].nunique() <= len(described) / 2]
    leading = [name for name in driving.table["Descriptor"] if name in described]
    scores = sorted((deciles(analysis, name) for name in factors[:30]), key=lambda each: -each.strength)
    strong = [each for each in scores if each.strength > 2][:MOST_FACTORS]
    for each in strong or [deciles(analysis, name) for name in leading[:1]] or scores[:1]:
        yield Section(
            f"Liking by {each.factor}",
            each.finding,
            notes=list(filter(None, [DECILE_NOTE, across_blocks(analysis)])),
            figure=partial(deciles_chart, each),
            sketch=sketches.decile_bars(each),
            tables={f"Deciles, {each.factor}": each.table[list(HEADINGS)].rename(columns=HEADINGS)},
        )


def _drivers(analysis: Analysis, driving: Drivers) -> Iterator[Section]:
    if driving.table.empty:
        return
    found = driving.table[driving.table["Reading"].isin(SHOWN)].drop_duplicates("Descriptor")
    yield Section(
        "Drivers of liking",
        driving.finding,
        [
            f'"{name}" moves with {others}.'
            for name, others in found[["Descriptor", "Moves with"]].head(2).to_numpy()
            if others
        ],
        [NOTE],
        partial(drivers_chart, driving, analysis.names),
        sketches.driver_bars(driving, analysis.names),
        {"Drivers": driving.table.dropna(axis=1, how="all")},
        headline=True,
    )


def _answers(analysis: Analysis) -> Iterator[Section]:
    for topic, measure in (("Just about right", penalties), ("Ticked terms", lifts)):
        effects = measure(analysis.study, analysis.aspect, analysis.membership)
        if effects.table[effects.measure].notna().any():
            yield Section(
                topic,
                effects.finding,
                notes=[effects.note],
                figure=partial(answers_chart, effects),
                sketch=sketches.answer_bars(effects),
                tables={topic: effects.table},
            )


def _launch(advice: Advice) -> Section:
    return Section(
        "What to launch",
        advice.finding,
        advice.notes,
        [advice.definition],
        partial(reach_chart, advice),
        sketches.reach_bars(advice),
        {"Range": advice.steps, "Reach by group": advice.groups},
        headline=True,
    )


def _trust(analysis: Analysis, check: PanelCheck) -> Section:
    errors = verdict.error_table(analysis)
    return Section(
        "How far to trust it",
        verdict.prediction_sentence(analysis),
        [check.finding],
        [held_out_note(analysis)],
        partial(error_chart, errors) if len(errors) else None,
        sketches.error_bars(errors) if len(errors) else None,
        {"Prediction errors": errors} if len(errors) else {},
        headline=True,
    )


def _appendix(
    analysis: Analysis, ranked: League, described: list[Portrait], advice: Advice, check: PanelCheck
) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "Raw means", ranked.raw
    yield "Numbers of groups tried", verdict.candidate_table(analysis.evidence)
    yield "Members", tree_clusters.member_table(analysis)
    yield "Rankers", people_table(analysis)
    yield "Cluster tree", tree_clusters.node_table(analysis)
    yield (
        "Best and worst",
        pd.concat({each.name: each.products for each in described}, names=["Group"]).droplevel(1),
    )
    yield "Map", analysis.map.rename(columns={"kind": "Kind", "id": "Id"})
    yield "All deciles", analysis.deciles().rename(columns=HEADINGS | {"factor": "Factor"})
    yield "Chance of being reached", advice.missed
    if check.experts:
        yield "Experts", check.experts.experts
        yield "Traits", check.experts.traits
        yield "Experts by trait", check.experts.details
    yield "Consumer checks", check.raters.table
    yield "Serving order", check.order.table
    yield "Products", analysis.study.description.rename_axis("Product")
