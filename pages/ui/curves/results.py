"""The tabs of the Curves page."""

from typing import Any

import pandas as pd
import streamlit as st

from palate.intervals import charts
from palate.intervals.classification import Classification
from palate.intervals.classifier import NAMES
from ui import show
from ui.curves.work import COMPARING, CurveWork
from ui.state import jobs

HEADINGS = NAMES | {
    "accuracy": "Right (%)",
    "right": "Curves right",
    "against_chosen": "Against the first row",
    "votes": "Votes (%)",
    "lambda": "λ",
    "mean": "Mean of draws (%)",
    "test": "Test curves (%)",
}
BASELINES = (
    "Euclidean compares two curves point by point, and DTW (dynamic time warping) first stretches time to "
    "match them. They are the usual methods, shown to compare with."
)


def words(result: Classification) -> None:
    show.chart(charts.curves_chart(result), "Curves")
    if result.words.empty:
        show.caption("This method compares the values themselves, so it has no bands and no words.")
        return
    show.caption("Each band has a letter. A curve's word is the band that it is in at each time point.")
    left, right = st.columns([3, 1])
    with left:
        _table(pd.concat([result.roles, result.curves.classes, result.words], axis=1), "Words")
    with right:
        digits = st.column_config.NumberColumn(format="%.4g")
        _table(result.bands, "Bands", column_config={"Low": digits, "High": digits})


def accuracy(result: Classification) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show.chart(charts.accuracy_chart(result), "Accuracy")
        show.caption(BASELINES)
    with right:
        show.chart(charts.confusion_chart(result), "Confusion matrix")
        show.caption("The confusion matrix counts which class was taken for which. The diagonal is right.")
        show.download(result.confusion.reset_index(allow_duplicates=True), "Confusion matrix")
    _table(result.accuracy.rename(columns={"low": "95% from", "high": "95% to"}), "Accuracy", decimals=1)


def predictions(result: Classification) -> None:
    if result.predictions.empty:
        show.info("To classify new curves, upload them under Files as test or new curves, with no label.")
        return
    table = result.predictions if result.unlabelled.empty else result.unlabelled
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picker = st.container(width=320)
        if 0 < len(table) < len(result.predictions) and st.toggle("Include the labelled test curves"):
            table = result.predictions
        curve = picker.selectbox("Curve", table.index)
    predicted, caution = table.loc[[curve], ["predicted", "caution"]].iloc[0]
    care = f" Take care: {caution}." if caution else ""
    show.finding(f'"{curve}" is most like the class "{predicted}".{care}')
    show.chart(charts.neighbours_chart(result, curve), "Nearest neighbours")
    show.caption(
        "Its nearest neighbours are the training curves most like it. Solid ones vote; dotted ones do not."
    )
    _table(table, "Predictions", decimals=0)
    show.download(result.neighbours, "Nearest neighbours", "Download every curve's neighbours")


def similarity(result: Classification) -> None:
    show.chart(charts.similarity_chart(result), "Similarity matrix")
    shown, trained = len(result.similarity), result.roles.eq("training").sum()
    show.caption(
        "Each cell compares two training curves; a stronger colour is more alike.",
        "Distinct classes show as squares along the diagonal.",
        f"This is a sample of {shown:,} of the {trained:,} curves." if shown < trained else None,
    )
    show.download(result.similarity.reset_index(allow_duplicates=True), "Similarity matrix")


def experiments(work: CurveWork) -> None:
    busy = jobs.running(COMPARING)  # before the result is read, or it could land unseen between the two
    found = work.experiments
    if found:
        winner = found.winner
        show.finding(
            f"The winner of {found.draws} draws, tested on curves that had no part in the choice: "
            f"{found.result.finding}"
        )
    show.caption(
        "Every method is tried with 2 to 9 labels and 1, 3 and 5 neighbours, and the best of each with "
        "every λ.",
        "A draw hides a random third of the training curves, and counts how many the rest classify rightly.",
    )
    if jobs.watch(COMPARING):
        show.caption("This goes on if you change page or refresh.")
    elif busy:
        st.rerun()
    else:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            draws = st.number_input("Draws", 2, 1000, found.draws if found else 200, 10, width=160)
            st.button(
                "Compare all settings",
                type="secondary" if found else "primary",
                on_click=work.compare,
                args=(draws,),
            )
            if found:
                st.button(
                    "Use the winner",
                    type="primary",
                    on_click=work.classify,
                    args=(winner,),
                    disabled=winner == work.settings,
                )
    if not found:
        return
    show.caption(
        f"Winner: {winner.name}, {winner.neighbours}-NN (voting neighbours), λ = {winner.lam}.",
        "Its mean in the draws flatters it, as it was picked for being the highest: report the figure above.",
        *(note for note in found.result.notes if work.result and note not in work.result.notes),
    )
    show.chart(charts.sweep_chart(found), "Lambda sweep")
    show.caption("Percent right: the mean and the standard deviation over the draws.")
    _table(found.paper_table, "Methods by labels and neighbours", decimals=1, height="content")
    _table(
        found.sweep,
        "Lambda sweep",
        decimals=1,
        column_config={"λ": st.column_config.NumberColumn(format="%.2f")},
    )


def _table(frame: pd.DataFrame, name: str, decimals: int = 2, **options: Any) -> None:
    flat = frame.reset_index(drop=frame.index.name is None)
    titled = flat.rename(columns=lambda column: HEADINGS.get(column, column[0].upper() + column[1:]))
    show.table(titled, name, decimals, **options)
