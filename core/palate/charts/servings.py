"""Who tasted what."""

import numpy as np
import plotly.graph_objects as go

from palate.charts.dots import short
from palate.charts.style import ACCENT, faded, plain, styled
from palate.study.study import Study

MOST_CONSUMERS, MOST_PRODUCTS, MOST_NAMED = 200, 320, 30


def servings_chart(study: Study, aspect: str) -> go.Figure:
    """A cell for each product and consumer, shaded by the rating and blank where there is none."""
    people, products = study.consumers.index[:MOST_CONSUMERS], study.products.index[:MOST_PRODUCTS]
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
