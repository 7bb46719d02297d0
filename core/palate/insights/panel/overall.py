"""Every check of a panel, and one sentence on whether it can be trusted."""

from dataclasses import dataclass

from palate.errors import counted
from palate.insights.panel.experts import ExpertCheck, check_experts
from palate.insights.panel.raters import CONSISTENCY, RaterCheck, check_raters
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
    if concerns := _concerns(experts, raters, order):
        finding = f"Worth a look: {_joined(concerns, 'and')}."
    elif sound := [name for name, done in checked.items() if done]:
        finding = f"The checks find no fault with {_joined(sound, 'or')}."
    else:
        finding = (
            "This panel cannot be checked: that takes three ratings on a scale from a consumer, or three "
            "experts."
        )
    return PanelCheck(experts, raters, order, finding)


def _concerns(experts: ExpertCheck | None, raters: RaterCheck, order: ServingOrder) -> list[str]:
    flagged = len(experts.flagged) if experts else 0
    blind = experts and experts.traits["F of products"].notna().any() and not experts.traits[SEPARATES].any()
    found = {
        f"{counted(flagged, 'expert')} {'is' if flagged == 1 else 'are'} out of line": flagged,
        "the experts do not clearly separate the products": blind,
        f"{len(raters.flat):,} of {counted(len(raters.table), 'consumer')} rated everything alike": raters.flat,
        f"{counted(len(raters.contradictory), 'consumer')} contradicted their own repeats": raters.contradictory,
        "the serving order moves the ratings": order.matters,
    }
    return [concern for concern, present in found.items() if present]


def _joined(parts: list[str], word: str) -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
