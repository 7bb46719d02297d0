"""How well do the models predict?"""

from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.drawing import dots, named_rows, nothing_to_draw
from palate.charts.shapes import Bars, Series, figures
from palate.charts.style import ACCENT, GREY, styled
from palate.findings.finding import Finding
from palate.findings.subject import Subject
from palate.insights.cautions import held_out_note
from palate.insights.comparison.cross_validation import HONEST, Comparison
from palate.insights.panel.report import check_of
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

ERROR = "Error (%)"
MODEL_NAMES = {
    "pooled": "Pooled model",
    "segment": "Segment's taste",
    "map": "2-D map",
    "personal": "Own ranker alone",
    "market": "Market's taste",
    "means": "Product means",
}
AXIS = "Pairs in the wrong order (%)"
HEADINGS = {
    "test": "Test",
    "model": "Model",
    "error": "Error (%)",
    "low": LOW,
    "high": HIGH,
    "pairs": "Pairs",
    "gain": "Better than the means by",
    "gain_low": "At least",
    "gain_high": "At most",
}


def trust(subject: Subject) -> Finding:
    analysis = subject.analysis
    errors = error_table(analysis)
    return Finding(
        "How far to trust it",
        prediction_sentence(analysis),
        [check_of(subject).finding],
        [held_out_note(analysis)],
        None,
        error_bars(errors) if len(errors) else None,
        {"Prediction errors": errors} if len(errors) else {},
    )


def models_compared(subject: Subject, comparison: Comparison) -> Finding:
    honest = comparison.protocol == HONEST
    return Finding(
        "Models",
        comparison.finding,
        cautions=() if honest else comparison.notes,
        notes=[
            "Whiskers are 95% intervals, and the dotted line is guessing.",
            *(comparison.notes if honest else ()),
        ],
        figure=partial(comparison_chart, comparison),
        tables={
            f"Models, {comparison.protocol}": comparison.table.sort_values(["test", "error"], kind="stable")[
                list(HEADINGS)
            ].rename(columns=HEADINGS)
        },
    )


def current_comparisons(subject: Subject) -> list[Comparison]:
    current = (subject.aspect, subject.analysis.settings)
    return [each for each in subject.comparisons if (each.aspect, each.settings) == current]


def prediction_sentence(fitted: Fitted) -> str:
    pooled, means = fitted.accuracy.models["pooled"], fitted.accuracy.models["means"]
    if np.isnan(pooled.margin):
        return "The panel is too small to test predictions on hidden ratings."
    gain = means - pooled
    sentence = f"The model orders {pooled.percent:.0f}% of unseen pairs wrongly"
    if pooled.percent + pooled.margin >= 50:
        return f"{sentence}, which is not clearly better than guessing (50%)."
    judgement = "about as well as"
    if abs(gain.percent) > gain.margin:
        judgement = "better than" if gain.percent > 0 else "worse than"
    return f"{sentence}, and so does {judgement} the product means ({means.percent:.0f}%); guessing gets 50%."


def error_table(fitted: Fitted) -> pd.DataFrame:
    """Held-out pair error with its 95% interval. It is empty where nothing could be held out."""
    rows = [
        (name, errors.percent, errors.percent - errors.margin, errors.percent + errors.margin)
        for model, name in MODEL_NAMES.items()
        if (errors := fitted.accuracy.models[model]).pairs.any()
        and (model != "segment" or (fitted.n_segments > 1 and not fitted.accuracy.working_gain))
    ]
    table = pd.DataFrame(rows, columns=["Model", ERROR, LOW, HIGH])
    return table.assign(**{LOW: np.maximum(table[LOW], 0), HIGH: np.minimum(table[HIGH], 100)})


def comparison_chart(comparison: Comparison) -> go.Figure:
    """A panel for each test. The best model and those that cannot be told from it stand out."""
    table = comparison.table.rename(columns={"low": LOW, "high": HIGH})
    if table.empty:
        return nothing_to_draw("No ratings could be hidden for a test.")
    tests, models = list(table["test"].unique()), pd.Index(table["model"].unique())
    figure = make_subplots(cols=len(tests), shared_yaxes=True, subplot_titles=tests, horizontal_spacing=0.03)
    for column, test in enumerate(tests, 1):
        rows = table[table["test"] == test]
        behind = rows["behind_low"] > 0
        for name, own, colour in (
            ("Best, or too close to call", rows[~behind], ACCENT),
            ("Clearly behind the best", rows[behind], GREY),
        ):
            places = models.get_indexer(pd.Index(own["model"]))
            trace = dots(own, "error", places, own["model"], colour, name=name, legendgroup=name)
            figure.add_trace(trace.update(showlegend=column == 1), 1, column)
        figure.add_vline(50, line={"dash": "dot", "color": GREY}, col=column, row=1)
    figure.update_annotations(font_size=14).update_yaxes(named_rows(list(models)))
    figure.update_xaxes(
        title=AXIS,
        range=[
            max(0, np.nanmin(table[[LOW, "error"]].to_numpy()) - 3),
            max(53, np.nanmax(table[[HIGH, "error"]].to_numpy()) + 2),
        ],
    )
    height = 170 + 22 * len(models)
    return styled(figure, height, legend_y=1 + 32 / height, margin_t=70)


def error_bars(errors: pd.DataFrame) -> Bars:
    return Bars(
        list(errors["Model"]),
        [Series(ERROR, ACCENT, figures(errors, ERROR), [row == 0 for row in range(len(errors))])],
        "Pairs in the wrong order (%); lower is better",
        "Guessing gets 50%.",
        limits=(0, max(50, 10 * np.ceil(np.nanmax(figures(errors, ERROR)) / 10))),
    )


def paper_layout(comparisons: list[Comparison]) -> pd.DataFrame:
    """Lay errors out as Luaces et al. do: aspects, without and with identifiers, by models."""
    rows: dict[tuple[str, str], dict[str, float]] = {}
    for comparison in comparisons:
        for name, error in zip(comparison.table["model"], comparison.table["error"], strict=True):
            model, identifiers = name.rsplit(", ", 1)
            rows.setdefault((comparison.aspect, identifiers), {})[model] = error
    return pd.DataFrame([{"Aspect": aspect, "Identifiers": ids} | row for (aspect, ids), row in rows.items()])
