"""Every check of a panel, and one sentence on whether it can be trusted."""

from dataclasses import dataclass

from palate.insights.panel import panel_words as words
from palate.insights.panel.experts import ExpertCheck, check_experts
from palate.insights.panel.panel_words import CONSISTENCY
from palate.insights.panel.raters import RaterCheck, check_raters
from palate.insights.panel.serving_order import ServingOrder, serving_order
from palate.insights.panel.traits import SEPARATES
from palate.stats.significance import LOW
from palate.study.study import Study


@dataclass(frozen=True, eq=False)
class PanelCheck:
    """`experts` is None for a study without expert scores."""

    experts: ExpertCheck | None
    raters: RaterCheck
    order: ServingOrder
    finding: str


def check_panel(study: Study, aspect: str | None = None) -> PanelCheck:
    """The finding names the concerns or, where there are none, only the checks that the data allowed."""
    experts, raters, order = (
        study.once(check_experts),
        check_raters(study, aspect),
        serving_order(study, aspect),
    )
    # Ranks always vary, so without repeats they cannot show a careless rater.
    spread_tells = not study.ranked and not raters.table.empty and raters.table["Ratings"].max() >= 3
    checked = {
        "the experts": experts is not None and experts.experts[LOW].count() >= 3,
        "the consumers": spread_tells or CONSISTENCY in raters.table,
        "the serving order": not order.table.empty,
    }
    blind = experts and experts.traits["F of products"].notna().any() and not experts.traits[SEPARATES].any()
    concerns = words.concerns(
        flagged=len(experts.flagged) if experts else 0,
        blind=bool(blind),
        flat=len(raters.flat),
        contradictory=len(raters.contradictory),
        raters=len(raters.table),
        order_matters=order.matters,
    )
    sound = [name for name, done in checked.items() if done]
    return PanelCheck(experts, raters, order, words.overall(concerns, sound))
