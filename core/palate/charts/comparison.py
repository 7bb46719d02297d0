"""How often the models put a pair of products in the wrong order."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import dots, named_rows, nothing_to_draw
from palate.charts.shapes import Bars, Series, figures
from palate.charts.style import ACCENT, GREY, styled
from palate.insights.comparison.cross_validation import Comparison
from palate.insights.comparison.prediction_error import ERROR
from palate.stats.significance import HIGH, LOW

AXIS = "Pairs in the wrong order (%)"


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
