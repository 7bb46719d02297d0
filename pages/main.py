"""Navigation, and the frame around every page."""

from pathlib import Path

import streamlit as st

from palate.errors import InputError
from ui import findings, show, sidebar, tour
from ui.state.workspace import current

ASSETS = Path(__file__).parents[1] / "assets"
MENU = {
    "Prepare": {"data": "upload_file", "panel": "fact_check"},
    "Understand": {
        "overview": "flag",
        "segments": "account_tree",
        "map": "explore",
        "profiles": "bar_chart",
        "rankers": "person",
    },
    "Decide": {"launch": "rocket_launch", "plan": "event_note", "report": "description"},
    "Methods": {"models": "balance", "curves": "ssid_chart"},
}

st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide")
st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
# Streamlit's own margins would push each page's picture off a laptop's screen.
# Its own CSV button would let a spreadsheet run text as a formula, so each table has a safe download instead.
st.html(
    "<style>[data-testid=stMainBlockContainer]{padding:3.9rem 2.5rem 4rem;max-width:1500px}"
    ".st-key-menu div{margin-block:0!important}"
    ".st-key-menu [data-testid=stCaptionContainer] p{margin:.4rem .5rem 0}"
    "button[aria-label='Download as CSV']{display:none}</style>"
)

pages = {
    group: [
        st.Page(f"{name}.py", title=name.capitalize(), icon=f":material/{icon}:", default=name == "data")
        for name, icon in icons.items()
    ]
    for group, icons in MENU.items()
}
page = st.navigation(pages, position="hidden")
st.set_page_config(page_title=f"{page.title} · Palate")
current()
sidebar.draw(pages)
tour.draw(page.title.lower())
try:
    if findings.applies(page.title.lower()):
        page.run()
except InputError as error:
    show.error(str(error))
