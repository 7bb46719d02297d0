"""What all figures share: colours, layout, and keeping users' text as text."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go

COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7A6FD0", "#A6A01E"]
"""After Okabe and Ito, so safe for colour-blind readers; all show on light and dark pages."""
ACCENT = "#B03E6B"
GREY = "#8C8690"
CONFIG = {"displaylogo": False, "showSendToCloud": False}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def diverging(count: int) -> list[str]:
    """Colours for a scale, from orange through grey to blue. Black figures show on each."""
    stops = np.array([[232, 126, 44], [226, 222, 224], [66, 156, 214]])
    mixed = np.column_stack([np.interp(np.linspace(0, 2, count), range(3), part) for part in stops.T])
    return [f"#{bytes(row.tolist()).hex()}" for row in mixed.round().astype(int)]


def faded(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object) -> str:
    """Users' text, made safe for labels and hovers, where Plotly would read HTML and templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def styled(figure: go.Figure, height: int = 420, **layout: Any) -> go.Figure:
    """Apply the house layout. Backgrounds are left to the page, which may be light or dark."""
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 40, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0, "title": None},
        colorway=COLOURS,
        modebar={"orientation": "v"},  # along the top it would cover the legend of a narrow chart
    )
    figure.update_xaxes(automargin=True)
    figure.update_yaxes(automargin=True)
    return figure.update_layout(**layout)


def captioned(figure: go.Figure, words: str) -> go.Figure:
    """A copy with these words in its top corner, so that a saved picture says what it is of."""
    corner = {"x": 1, "xref": "paper", "xanchor": "right", "y": 1, "yref": "container", "yanchor": "top"}
    font = {"size": 11, "weight": 400, "color": GREY}
    return go.Figure(figure).update_layout(
        title=corner | {"text": f"Aspect: {plain(words)}", "font": font, "pad": {"t": 2, "r": 30}}
    )
