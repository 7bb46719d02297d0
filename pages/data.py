"""Did it read my files right?"""

import streamlit as st

from ui import fitting, import_files, show
from ui.import_work import current_import
from ui.workspace import current

work = current_import()
st.title("Data")
import_files.demos(work)
import_files.uploads(work)
import_files.saved_study(work)
if work.error:
    show.error(work.error)
if project := current().project:
    counts = project.study.counts()
    show.finding(
        f"{counts['consumers']:,} consumers gave {counts['ratings']:,} ratings to {counts['products']:,} products."
    )
    if st.button("Analyse", type="primary"):
        fitting.fit()
        show.go_to("overview")
