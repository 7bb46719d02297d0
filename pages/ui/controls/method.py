"""The method's settings. The defaults work, so they sit in an expander."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ui.state import fitting, guard

KERNEL_NAMES = {"linear": "Linear", "polynomial": "Polynomial", "rbf": "Radial (RBF)", "interval": "Interval"}
STAND_INS = {
    "auto": "Whichever suits",
    "identity": "Their identity",
    "raters": "The heaviest raters' ratings",
}
OPTIMISERS = {"lbfgs": "Default (L-BFGS)", "algorithm1": "The paper's Algorithm 1 (slow)"}


def settings_form() -> None:
    now = guard.project().settings

    def choice(label: str, names: dict[str, str], value: str, about: str) -> str:
        return st.selectbox(
            label, list(names), list(names).index(value), format_func=names.__getitem__, help=about
        )

    chosen: dict[str, Any] = {}
    with st.expander("Method settings", icon=":material/tune:"), st.form("settings", border=False):
        rankers, tree, rest = st.columns(3, gap="large")
        with rankers:
            chosen["kernel"] = choice(
                "Kernel",
                KERNEL_NAMES,
                now.kernel,
                "The shapes that a person's ranker can take. Linear has only more or less; the others allow a "
                "best middle.",
            )
            chosen["degree"] = st.number_input("Degree", 1, 5, now.degree, help="Of the polynomial kernel.")
            chosen["cost"] = st.number_input(
                "Cost of an error (C)",
                0.0001,
                10_000.0,
                float(now.cost),
                format="%g",
                help="A higher cost follows each person's ratings more closely, noise included.",
            )
            chosen["by_expert"] = st.checkbox(
                "Keep each expert's scores apart",
                now.by_expert,
                help="As Luaces et al. do. Otherwise a trait is the experts' average.",
            )
        with tree:
            chosen["threshold"] = st.number_input(
                "Confidence needed for a split",
                0.5,
                1.0,
                float(now.threshold),
                0.01,
                help="How well a split must recur in other parts of the panel.",
            )
            chosen["fewest_judgments"] = st.number_input(
                "Fewest judgments",
                1,
                10**6,
                now.fewest_judgments,
                help="People with fewer are placed in the tree afterwards. Díez et al. ask for 31.",
            )
            chosen["stand_in"] = choice(
                "Without descriptors, know products by",
                STAND_INS,
                now.stand_in,
                "Used only where the products have no descriptors.",
            )
            chosen["exact_split"] = st.checkbox(
                "Split exactly as printed",
                now.exact_split,
                help="The paper's own iteration. It is slower, and nearly always agrees.",
            )
        with rest:
            chosen["optimiser"] = choice(
                "The map's optimiser",
                OPTIMISERS,
                now.optimiser,
                "The default is quicker, and predicts better.",
            )
            chosen["seed"] = st.number_input(
                "Seed",
                0,
                2**53 - 1,
                min(now.seed, 2**53 - 1),
                help=(
                    "The same data and seed give the same results. A finding that changes with the seed is "
                    "weak."
                ),
            )
        if st.form_submit_button("Train again", type="primary"):
            fitting.fit(settings=replace(now, **chosen))
            st.rerun()
