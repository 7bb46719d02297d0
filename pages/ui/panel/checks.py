"""The checks on the Panel page, a tab each."""

import pandas as pd
import streamlit as st

from palate.charts import panel as charts
from palate.charts.sensory_map import MOST_TRAITS, biplot, spider
from palate.errors import counted, listing
from palate.insights.panel.experts import AGREEMENT, DISCRIMINATION, RELATIVE_ERROR, ExpertCheck
from palate.insights.panel.raters import CONSISTENCY, RaterCheck
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.panel.serving_order import ServingOrder
from palate.insights.panel.traits import SEPARATES
from palate.storage import Project
from palate.study.study import Study
from ui import show
from ui.panel import exclusions
from ui.state.workspace import cached

MEASURES = {
    "Agrees": (
        AGREEMENT,
        "How closely the expert's product means follow those of the others, on each trait.",
    ),
    "Discriminates": (DISCRIMINATION, "Whether the expert's products differ by more than their repeats do."),
    "Repeats": (RELATIVE_ERROR, "How far the expert's repeats lie apart, against the panel's usual gap."),
}
MOST_SPIDERS = 6


def experts(check: ExpertCheck | None, project: Project) -> None:
    if check is None:
        _no_experts(project)
        return
    _say(check.finding)
    who = "expert" if len(check.flagged) == 1 else "experts"
    exclusions.offer(project, "experts", check.flagged, f"{who} {listing(check.flagged, 3)}")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(charts.agreement_chart(check), "Expert agreement")
        show.caption(
            "Agreement is the correlation with the other experts: 1 is perfect, 0 is none.",
            "Out of line means under half the typical agreement, by more than chance.",
        )
    with right:
        repeated = DISCRIMINATION in check.details
        choice = repeated and st.segmented_control(
            "By trait", list(MEASURES), default="Agrees", required=True, label_visibility="collapsed"
        )
        measure, meaning = MEASURES[choice or "Agrees"]
        show.chart(charts.expert_grid(check, measure), "Experts by trait")
        show.caption(
            meaning,
            None if repeated else "To see who discriminates and repeats, experts must score a product twice.",
        )
    _table(check.experts, "Experts")
    with st.expander("Every expert on every trait"):
        _table(check.details.reset_index(), "Experts by trait")


def traits(check: ExpertCheck | None, project: Project) -> None:
    if check is None:
        _no_experts(project)
        return
    table = check.traits
    weak = list(table.index[~table[SEPARATES]])
    if not weak:
        _say("Every trait separates the products by more than chance would.")
    elif len(weak) == len(table):
        _say(check.finding)
    else:
        _say(f"The products differ clearly on every trait but {listing(weak)}.")
        exclusions.offer(project, "traits", weak, counted(len(weak), "unclear trait"))
    show.chart(charts.traits_chart(check), "Trait reliability")
    show.caption(
        "Reliability is the share of the differences between products that another panel would find again.",
        "F of products sets those differences against the experts' disagreement about them.",
    )
    _table(table, "Traits")


def profiles(study: Study) -> None:
    sensory = cached(sensory_map, study)
    if sensory is None:
        show.info("A sensory map needs expert scores or measurements on which the products differ.")
        show.link("data", "Add them on the Data page")
        return
    _say(sensory.finding)
    show.chart(biplot(sensory), "Sensory map")
    show.caption(
        "A PCA biplot: products that lie close have similar profiles, and an arrow points toward more of a "
        "trait.",
        None if sensory.from_experts else "Without experts, it uses the products' numeric descriptors.",
        f"The {MOST_TRAITS} traits that it shows best are drawn." * (len(sensory.traits) > MOST_TRAITS),
    )
    left, right = st.columns([1, 2], gap="medium", vertical_alignment="center")
    with left:
        across = sensory.products.iloc[:, 0]
        ends = list(dict.fromkeys([across.idxmin(), across.idxmax()]))
        chosen = st.multiselect(
            "Profiles to compare",
            across.index,
            ends,
            max_selections=MOST_SPIDERS,
            select_all=False,
            wrap=True,
        )
        show.caption(
            "Each spoke is a trait. A line is a product's mean, and its band the 95% interval."
            if sensory.from_experts
            else (
                "Each spoke is a descriptor, from its lowest product at the centre to its highest at the rim."
            )
        )
    with right:
        show.chart(spider(sensory, chosen), "Spider plot")
    show.table(sensory.profiles, "Product profiles")
    with st.container(horizontal=True):
        show.download(sensory.products.reset_index(), "Sensory map products", "Download the products' places")
        show.download(sensory.traits.reset_index(), "Sensory map traits", "Download the traits' directions")


def consumers(check: RaterCheck, project: Project) -> None:
    _say(check.finding)
    if check.table.empty:
        return
    doubtful = [*check.flat, *check.contradictory]
    exclusions.offer(project, "consumers", doubtful, counted(len(doubtful), "such consumer"))
    show.chart(charts.raters_chart(check), "Consumers' spread")
    show.caption(
        "Spread is the standard deviation of a person's ratings within a session; at 0, they show no "
        "preference.",
        "These are ranks, which vary however little a person cares." * project.study.ranked,
        "Consistency is the correlation between a person's repeats of a product."
        * (CONSISTENCY in check.table),
        "Rating everything alike can be an honest opinion, so compare the results with and without these"
        " people." * bool(check.flat),
    )
    _table(check.table, "Consumers")


def order(check: ServingOrder) -> None:
    if check.table.empty:
        show.info(check.finding)
        show.link("data", "See how the files were read on the Data page")
        return
    _say(check.finding)
    show.chart(charts.order_chart(check), "Serving order")
    show.caption(
        "Each position is compared with the others, after allowing for the product and the person's session.",
        "Other pages do not adjust for this. It cancels out if each product was served equally often in each"
        " position." * check.matters,
    )
    _table(check.table, "Serving order")


def _say(sentence: str) -> None:
    st.markdown(show.text(sentence))


def _no_experts(project: Project) -> None:
    if len(project.study.experts) and project.study.traits:
        show.info("No expert scores are left to check. Put some back under Leave out.")
    else:
        show.info("This study has no scores by individual experts, so there are none to check.")
        show.link("data", "Add an experts file on the Data page")


def _table(frame: pd.DataFrame, name: str) -> None:
    chance = st.column_config.NumberColumn(format="%.4f", help="How often chance alone would give this much.")
    show.table(frame, name, column_config={column: chance for column in frame if "p-value" in str(column)})
