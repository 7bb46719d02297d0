"""What drives each group's liking?"""

import streamlit as st

from ui import findings
from ui.controls import classical, profiles
from ui.state import guard

st.header("Profiles", anchor=False)
subject = guard.subject()
own = {"Deciles": profiles.deciles, "Drivers": profiles.drivers}
findings.tabs("profiles", subject, own | classical.drawers("profiles", subject), "Drivers")
