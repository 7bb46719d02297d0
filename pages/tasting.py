"""What do we ask, and who has answered?"""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from palate.ballots.store import FILE, Store
from palate.errors import InputError
from ui import show
from ui.state import hosting
from ui.state.registry import current
from ui.tasting import builder, leader


def title_of(folder: Path) -> str:
    with suppress(InputError), Store(folder) as store:
        if store.defined:
            return store.state.ballot.title
    return "A damaged test"


top = st.container(horizontal=True, vertical_alignment="center")
top.header("Tasting", anchor=False, width="stretch")
if (library := hosting.library()) is None:
    show.info(
        "Tasters' answers are kept in the library, and this Palate was started without one. Start it again with one."
    )
    st.stop()
kept = current().kept
folders = [
    folder for shelf in hosting.shelves() for folder in library.tastings(shelf) if (folder / FILE).is_file()
]
if builder.DRAFT in kept or not folders:
    if folders:
        top.button("Back to my tests", on_click=kept.pop, args=(builder.DRAFT,), icon=":material/arrow_back:")
    builder.draw(library)
else:
    names = {
        folder: f"{title_of(folder)} ({folder.name[:10]} {folder.name[11:13]}:{folder.name[13:15]})"
        for folder in folders
    }
    first = folders.index(kept[builder.SHOWN]) if kept.get(builder.SHOWN) in folders else 0
    chosen = top.selectbox(
        "Test", folders, first, format_func=names.__getitem__, label_visibility="collapsed", width=360
    )
    top.button("New test", on_click=builder.begin, icon=":material/add:")
    leader.draw(chosen)
