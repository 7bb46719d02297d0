"""What drives each group's liking?"""

import streamlit as st

from ui import findings
from ui.controls import profiles
from ui.state import guard

st.header("Profiles", anchor=False)
findings.tabs(
    "profiles", guard.subject(), {"Deciles": profiles.deciles, "Drivers": profiles.drivers}, "Drivers"
)
