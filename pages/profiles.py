"""What drives each group's liking?"""

import streamlit as st

from ui import findings, show
from ui.controls import classical, profiles
from ui.state import guard

st.header("Profiles", anchor=False)
subject = guard.subject()
own = {"Drivers": profiles.drivers}
findings.tabs(
    "profiles",
    subject,
    own | classical.drawers("profiles", subject),
    ["Drivers", "Design factors", "JAR penalties", "Who they are"],
)
show.link("deciles", "See the groups' decile charts")
