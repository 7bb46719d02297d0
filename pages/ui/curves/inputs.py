"""Where the Curves page takes its files, corrections to how they are read, and the method's settings."""

from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from palate.errors import InputError, listing
from palate.intervals.classifier import MOST_LABELS, NAMES, Method
from palate.intervals.demo import demo_curves
from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from palate.reading.curves.columns import time_points
from palate.reading.files.grid import ENCODINGS, SEPARATORS, Source
from palate.reading.notes import Refusal
from ui import events, show
from ui.curves.work import CurveFile, CurveWork
from ui.state.registry import cached

ROLES = {
    "train": ("Training curves", "Curves whose class you know."),
    "test": (
        "Test or new curves (optional)",
        "Those with a class measure the accuracy. Those without one are given one.",
    ),
}
METHODS = {
    "ewi": "bands of equal width",
    "efi": "equally full bands",
    "cum": "narrower bands where values crowd",
    "caim": "bands that one class each dominates",
    "ameva": "few bands that part the classes",
    "dtw": "no bands; stretches time to match",
    "euclidean": "no bands; point against point",
}
LAYOUTS = {"wide": "A row per curve", "long": "A row per point"}
GUESSED = "As guessed"
REMOVALS = "curve_removals"


def files(work: CurveWork) -> bool:
    """Show both files, or a place to drop each. True if there are curves to learn from, and all can be read."""
    if work.inputs.demo:
        show.caption("These are simulated curves. Upload your own to replace them.")
    readable = [_file(work, role) for role in ROLES]
    show.caption(
        'Give a row per curve ("label", then a column per time point), '
        'or a row per point ("curve", "label", "time", "value"). CSV and Excel files both work.'
    )
    train, _ = cached(demo_curves)
    show.download(
        train.classes.rename("label").to_frame().join(train.values), "Simulated curves", "Download an example"
    )
    return all(readable) and (work.inputs.demo or work.inputs.train is not None)


def settings(work: CurveWork, ready: bool) -> None:
    now = work.settings
    with st.form("curve_settings", border=False):
        method = st.selectbox(
            "Method",
            list(METHODS),
            list(METHODS).index(now.method),
            lambda key: f"{NAMES[key]}: {METHODS[key]}",
        )
        with st.container(horizontal=True):
            labels = st.number_input(
                "Labels (bands)",
                2,
                MOST_LABELS,
                now.labels,
                help="For EWI, EFI and CUM. CAIM and Ameva choose it.",
            )
            neighbours = st.number_input(
                "Neighbours", 1, 25, now.neighbours, help="How many of the most similar training curves vote."
            )
        lam = st.slider(
            "Credit for a near miss (λ)",
            0.05,
            0.95,
            now.lam,
            0.05,
            help=(
                "Near 0, only equal letters count as alike. Near 1, neighbouring letters count almost as "
                "much."
            ),
        )
        paper = st.checkbox(
            "Unscaled, as in the paper",
            not now.scale,
            help="Similarity then depends on the unit of measurement and on the curves' lengths.",
        )
        if st.form_submit_button("Apply", disabled=not ready):
            work.classify(Method(method, labels, neighbours, round(lam, 2), not paper, not paper))
            st.rerun()


def _file(work: CurveWork, role: str) -> bool:
    title, purpose = ROLES[role]
    file: CurveFile | None = getattr(work.inputs, role)
    if file is None:

        def take(upload: object) -> None:
            if isinstance(upload, UploadedFile):
                _put(work, role, CurveFile(Source(upload.name, upload.getvalue()), Corrections()))

        # A page that stops early leaves an uploader holding its file, so each removal needs a new one.
        key = f"curves_{role}" + "_" * st.session_state.get(REMOVALS, 0)
        events.watch(st.file_uploader, title, help=purpose, key=key, take=take)
        return True
    with st.container(border=True, gap="small"):
        st.markdown(f"**{title.removesuffix(' (optional)')}:** {show.text(file.source.name)}")
        readable = _summary(file, work.inputs.train if role == "test" else None)
        with st.container(horizontal=True):
            with st.popover("Correct the reading", icon=":material/tune:"):
                _corrections(work, role, file)
            if st.button("Remove", key=f"remove_{role}", icon=":material/close:"):
                st.session_state[REMOVALS] = st.session_state.get(REMOVALS, 0) + 1
                _put(work, role, None)
                st.rerun()
    return readable


def _put(work: CurveWork, role: str, file: CurveFile | None) -> None:
    inputs = replace(work.inputs, train=file) if role == "train" else replace(work.inputs, test=file)
    work.use(replace(inputs, demo=False))


def _summary(file: CurveFile, training: CurveFile | None) -> bool:
    try:
        curves = file.read(training)
    except InputError as error:
        show.error(error.note.on_page if isinstance(error, Refusal) else str(error))
        return False
    count, points = curves.values.shape
    classes, unlabelled = curves.classes.dropna().unique(), curves.classes.isna().sum()
    show.caption(
        f"Curves: {count:,}, of up to {points:,} points.",
        f"Classes: {listing(classes)}." if len(classes) else None,
        f"Unlabelled: {unlabelled:,}." if unlabelled else None,
    )
    for note in curves.notes:
        st.markdown(f":orange[:material/warning:] {show.text(note)}")
    return True


def _choices(file: CurveFile) -> tuple[tuple[str, ...], list[str]]:
    """What corrections can choose from: the sheets, and the headings that are not time points."""
    reading = interpret({"ratings": file.source}, file.options.changed(kind="curves"))
    book, plan = reading.books.get("ratings"), reading.plans.get("ratings")
    names = [column.name for column in plan.table.columns if column.heading] if plan else []
    points = time_points({name: name for name in names})
    return book[0].sheets if book else (), [name for name in names if len(points) < 3 or name not in points]


def _corrections(work: CurveWork, role: str, file: CurveFile) -> None:
    now, (sheets, columns) = file.options.tables["ratings"], cached(_choices, file)
    held = {role: name for name, role in now.role.items()}

    def choice(
        label: str, options: list[str], chosen: str | None, names: dict[str, str] | None = None
    ) -> str | None:
        index = options.index(chosen) if chosen in options else None
        return st.selectbox(
            label, options, index, lambda key: (names or {}).get(key, key), placeholder=GUESSED
        )

    with st.form(f"corrections_{role}", border=False, width=520):
        left, right = st.columns(2)
        with left:
            label = choice("Label column", columns, held.get("label"))
            named = [column for column in columns if now.role.get(column) == "curve"]
            curve = st.multiselect(
                "Curve column", columns, named, placeholder=GUESSED, help="What tells curves apart."
            )
            time = choice("Time column", columns, held.get("time"))
            value = choice("Value column", columns, held.get("value"))
        with right:
            layout = choice("Layout", list(LAYOUTS), now.layout, LAYOUTS)
            decimal = choice("Decimal mark", [".", ","], now.decimal, {".": "Point", ",": "Comma"})
            missing = st.text_input("Marks for a gap", "; ".join(now.missing), placeholder="-999; x")
            sheet = choice("Sheet", list(sheets), next(iter(now.sheet), None)) if sheets else None
            separator = None if sheets else choice("Separator", list(SEPARATORS), now.separator)
        with left:
            encoding = None if sheets else choice("Encoding", list(ENCODINGS), now.encoding, ENCODINGS)
        trim = st.checkbox(
            "Trim closing zeros", file.options.trim_zeros, help="Where zeros pad the curves to one length."
        )
        if st.form_submit_button("Read again", key=f"reread_{role}"):
            marks = tuple(filter(None, map(str.strip, missing.split(";"))))
            roles = dict.fromkeys(curve, "curve") | {label: "label", time: "time", value: "value"}
            options = Corrections.of(
                role={name: role for name, role in roles.items() if name}, layout=layout, sheet=sheet, decimal=decimal,
                missing=marks, encoding=encoding, separator=separator, trim_zeros=trim,
            )  # fmt: skip
            _put(work, role, CurveFile(file.source, options))
            st.rerun()
