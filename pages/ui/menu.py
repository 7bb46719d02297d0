"""The pages in the order of the menu, and the look that they share."""

from pathlib import Path

import streamlit as st

from palate.kinds.findings import OF_TASTES

ASSETS = Path(__file__).parents[2] / "assets"
MENU = {
    "Prepare": {"data": "upload_file", "panel": "fact_check"},
    "Understand": {
        "overview": "flag",
        "topline": "table_chart",
        "sensory": "radar",
        "segments": "groups",
        "profiles": "insights",
    },
    "The papers' workflow": {
        "rankers": "person",
        "tree": "account_tree",
        "map": "explore",
        "deciles": "bar_chart",
        "ways": "compare",
    },
    "Decide": {
        "launch": "rocket_launch",
        "plan": "event_note",
        "tasting": "smartphone",
        "report": "description",
    },
    "Methods": {"models": "balance", "difference": "change_history", "curves": "ssid_chart"},
}
TITLES = {"tree": "Cluster tree", "ways": "Both ways"}
OF_ONE_ASPECT = ("overview", *OF_TASTES)


def title(name: str) -> str:
    return TITLES.get(name, name.capitalize())


def name_of(page: st.Page) -> str:
    """The default page has no path of its own."""
    return page.url_path or "data"


def style() -> None:
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    # Streamlit's own margins would push each page's picture off a laptop's screen.
    # Its own CSV button would let a spreadsheet run text as a formula, so each table has a safe download instead.
    st.html(
        "<style>[data-testid=stMainBlockContainer]{padding:3.9rem 2.5rem 4rem;max-width:1500px}"
        ".st-key-menu div{margin-block:0!important}"
        ".st-key-menu [data-testid=stCaptionContainer] p{margin:.4rem .5rem 0}"
        ".st-key-menu a{line-height:1.5;min-height:0}.st-key-menu a span{line-height:1.65}"
        ".st-key-_downloads{display:none}"
        "@media(max-width:1100px){[data-testid=stSidebar][data-collapsed=false]{min-width:200px!important;"
        "max-width:200px!important}"
        "[data-testid=stSidebarContent]{padding-inline:0}"
        "[data-testid=stMainBlockContainer]{padding:3.9rem 1rem 4rem}"
        "[data-testid=stMain] [data-testid=stColumn]{min-width:min(100%,300px)}}"
        "button[aria-label='Download as CSV']{display:none}</style>"
    )


def pages() -> dict[str, list[st.Page]]:
    return {
        group: [
            st.Page(f"{name}.py", title=title(name), icon=f":material/{icon}:", default=name == "data")
            for name, icon in icons.items()
        ]
        for group, icons in MENU.items()
    }
