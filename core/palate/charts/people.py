"""One person's ranking."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, named_rows
from palate.charts.style import ACCENT, GREY, styled
from palate.insights.tastes.people import LIKING

MOST_ROWS = 20
FAVOURITES = 5


def ranking_chart(ranking: pd.DataFrame) -> go.Figure:
    """`ranking` is `people.ranking`. Of many products, it shows their likely favourites and those that they rated."""
    rated, place = ranking["Their rating"].notna().to_numpy(), np.arange(len(ranking))
    if len(ranking) > MOST_ROWS:
        theirs = place[rated]
        spread = theirs[np.linspace(0, len(theirs) - 1, min(len(theirs), MOST_ROWS - FAVOURITES)).astype(int)]
        ranking = ranking.iloc[np.union1d(place[:FAVOURITES], spread)]
    rated = ranking["Their rating"].notna().to_numpy()
    labels = np.array(
        [
            f"{product} · rated {rating:.3g}" if known else product
            for product, rating, known in zip(ranking["Product"], ranking["Their rating"], rated, strict=True)
        ]
    )
    figure = go.Figure(
        [
            dots(ranking[which], LIKING, np.flatnonzero(which), labels[which], colour, name=name)
            for name, which, colour in (("They tasted it", rated, ACCENT), ("Predicted only", ~rated, GREY))
            if which.any()
        ]
    )
    return styled(
        figure,
        130 + 19 * max(len(ranking), 6),
        showlegend=True,
        xaxis_title="Liking, with 95% interval (0 is the average product)",
        yaxis=named_rows(list(labels)),
    )
