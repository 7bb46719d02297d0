"""What should we make?"""

import streamlit as st

from ui import findings
from ui.controls import launch, recipe, what_if
from ui.state import guard

st.header("Launch", anchor=False)
findings.tabs(
    "launch",
    guard.subject(),
    {
        "Best range": launch.best_range,
        "Best recipe": recipe.best_recipe,
        "What if": what_if.changed_product,
        "Untasted candidates": what_if.candidates,
    },
)
