"""What should we make?"""

import streamlit as st

from palate.insights.launch.what_if.report import has_prototypes
from palate.kinds.places import has_standard
from ui import findings
from ui.controls import launch, recipe, standard, what_if
from ui.state import guard

st.header("Launch", anchor=False)
subject = guard.subject()
findings.tabs(
    "launch",
    subject,
    {
        "Decision": standard.draw,
        "Best range": launch.best_range,
        "Best recipe": recipe.best_recipe,
        "Shelf": launch.shelf,
        **({"Prototypes": what_if.prototypes} if has_prototypes(subject) else {}),
        "What if": what_if.changed_product,
        "Untasted candidates": what_if.candidates,
    },
    ["Decision"] * has_standard(subject) + ["Best range", "Best recipe", "What if", "Decision"],
)
