"""Navigation, and the frame around every page."""

import streamlit as st

from palate.errors import InputError
from ui import downloads, findings, menu, show, sidebar, tour
from ui.state import saving
from ui.state.registry import current

menu.style()
pages = menu.pages()
page = st.navigation(pages, position="hidden")
st.set_page_config(page_title=f"{page.title} · Palate")
saving.require_sign_in()
current()
st.session_state["of_one_aspect"] = (name := menu.name_of(page)) in menu.OF_ONE_ASPECT
st.session_state.pop(findings.WHOSE, None)
sidebar.draw(pages)
downloads.wait_for_typing()
tour.draw(name)
try:
    if findings.applies(name):
        page.run()
except InputError as error:
    show.error(str(error))
