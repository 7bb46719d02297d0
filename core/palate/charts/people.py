"""One person's ranking."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import dots, named_rows
from palate.charts.style import ACCENT, GREY, styled
from palate.insights.tastes.people import LIKING, OWN, RANK, RATING
from palate.stats.significance import HIGH, LOW

MOST_ROWS = 20
FAVOURITES = 5


def ranking_chart(ranking: pd.DataFrame, own_title: str = "Their own ranker") -> go.Figure:
    """`ranking` is `people.ranking`. Of many products, it shows their likely favourites and those that they rated."""
    given, verb = (RANK, "ranked") if RANK in ranking else (RATING, "rated")
    rated, place = ranking[given].notna().to_numpy(), np.arange(len(ranking))
    if len(ranking) > MOST_ROWS:
        theirs = place[rated]
        spread = theirs[np.linspace(0, len(theirs) - 1, min(len(theirs), MOST_ROWS - FAVOURITES)).astype(int)]
        ranking = ranking.iloc[np.union1d(place[:FAVOURITES], spread)]
    rated = ranking[given].notna().to_numpy()
    labels = np.array(
        [
            f"{product} · {verb} {rating:.3g}" if known else product
            for product, rating, known in zip(ranking["Product"], ranking[given], rated, strict=True)
        ]
    )
    titles = ["Pooled model: borrows from everyone", own_title]
    figure = make_subplots(cols=2, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.04)
    for name, which, colour in (("They tasted it", rated, ACCENT), ("Predicted only", ~rated, GREY)):
        if which.any():
            rows, own = np.flatnonzero(which), ranking[which].assign(**{LOW: np.nan, HIGH: np.nan})
            shared: dict[str, Any] = {"name": name, "legendgroup": name}
            figure.add_trace(dots(ranking[which], LIKING, rows, labels[which], colour, **shared), 1, 1)
            figure.add_trace(dots(own, OWN, rows, labels[which], colour, showlegend=False, **shared), 1, 2)
    figure.update_annotations(font_size=13)
    return styled(
        figure,
        170 + 22 * max(len(ranking), 6),
        showlegend=not rated.all(),
        legend_y=1.08,
        xaxis_title="Liking, with 95% interval",
        xaxis2_title="Score (0 is the average product)",
        yaxis=named_rows(list(labels)),
    )
