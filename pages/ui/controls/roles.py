"""Whose each product is: asked once on the Overview, where no column says, and open to change afterwards."""

from dataclasses import replace

import streamlit as st

from palate.errors import InputError
from palate.findings.phrasing import named
from palate.study.roles import Roles
from palate.study.study import Study
from ui import show
from ui.state.registry import current

COMPETITORS_HELP = "They are never advised, stay out of the design, and are what yours are measured against."
CONTROL_HELP = "The product that yours must beat, such as the current recipe."


def product_roles(study: Study) -> None:
    """For a horizontal container. `study` is the project's own, with no exclusions."""
    roles, asking = study.roles, not study.roles_are_settled
    if len(study.products) < 2:
        return
    sentences = [
        f"{role}: {named(names, 2)}"
        for role, names in (
            ("Control", [roles.control] if roles.control else []),
            ("Competitors" if len(roles.competitors) > 1 else "Competitor", roles.competitors),
        )
        if names
    ]
    if asking:
        sentences.append("Is that right?" if sentences else "Is any product a competitor's, or your control?")
    if sentences:
        st.caption(show.text(" · ".join(sentences)), width="content")
    with st.popover("Product roles", type="secondary" if asking else "tertiary"):
        _form(study)
    if asking and st.button("All are ours" if roles == Roles() else "That is right", type="tertiary"):
        _keep(roles)


def _form(study: Study) -> None:
    roles, products = study.roles, list(study.products.index)
    with st.form("roles", border=False, width=340):
        competitors = st.multiselect(
            "Competitors", products, list(roles.competitors), placeholder="None", help=COMPETITORS_HELP
        )
        control = st.multiselect(
            "Control", products, roles.control, max_selections=1, placeholder="None", help=CONTROL_HELP
        )
        if st.form_submit_button("Save roles", type="primary"):
            try:
                _keep(replace(study, stated_roles=Roles()).stating(competitors, *control).roles)
            except InputError as error:
                show.error(str(error))


def _keep(roles: Roles) -> None:
    current().update(lambda now: now.describing(replace(now.study, stated_roles=roles)))
    st.rerun()
