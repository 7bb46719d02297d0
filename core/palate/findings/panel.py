"""Can the experts and consumers be trusted?"""

from functools import partial

from palate.charts import panel as charts
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.subject import Subject
from palate.insights.panel.experts import ExpertCheck, check_experts
from palate.insights.panel.overall import PanelCheck, check_panel
from palate.insights.panel.panel_words import CONSISTENCY
from palate.insights.panel.traits import SEPARATES
from palate.insights.phrasing import in_words


def check_of(subject: Subject) -> PanelCheck:
    return subject.once(check_panel, subject.study, subject.aspect)


def expert_check(subject: Subject) -> ExpertCheck:
    if (check := subject.study.once(check_experts)) is None:
        raise Lacking(
            "There are no scores by individual experts to check. Add some, or put some back.", "data"
        )
    return check


def experts(subject: Subject) -> Finding:
    check = expert_check(subject)
    return Finding(
        "Experts",
        check.finding,
        notes=[
            "Agreement is the correlation with the other experts: 1 is perfect, 0 is none. Out of line means "
            "under half the typical agreement, by more than chance."
        ],
        figure=partial(charts.agreement_chart, check),
        tables={"Experts": check.experts},
        details={"Experts by attribute": check.details},
    )


def traits(subject: Subject) -> Finding:
    check = expert_check(subject)
    sentence = "Every attribute separates the products by more than chance would."
    if len(weak := check.traits.index[~check.traits[SEPARATES]]):
        sentence = f"The products differ clearly on every attribute but {in_words(weak, 5)}."
    return Finding(
        "Attributes",
        sentence if len(weak) < len(check.traits) else check.finding,
        notes=[
            "Reliability is the share of the differences between products that another panel would find again. "
            "F of products sets those differences against the experts' disagreement about them."
        ],
        figure=partial(charts.traits_chart, check),
        tables={"Attributes": check.traits},
    )


def consumers(subject: Subject) -> Finding:
    check = check_of(subject).raters
    needs(len(check.table), check.finding)
    notes = {
        "Spread is the standard deviation of a person's ratings within a session; at 0, they show no preference.": True,
        "These are ranks, which vary however little a person cares.": subject.study.ranked,
        "Consistency is the correlation between a person's repeats of a product.": CONSISTENCY in check.table,
        "Rating everything alike can be an honest opinion: compare the results with and without them.": check.flat,
    }
    return Finding(
        "Consumers",
        check.finding,
        notes=[note for note, applies in notes.items() if applies],
        figure=partial(charts.raters_chart, check),
        tables={"Consumer checks": check.table},
    )


def serving_order(subject: Subject) -> Finding:
    check = check_of(subject).order
    needs(len(check.table), check.finding, "data")
    unadjusted = (
        "Other pages do not adjust for this. It cancels out if each product took each position equally often."
    )
    return Finding(
        "Serving order",
        check.finding,
        notes=non_empty(
            "Each position is compared with the others, after allowing for the product and the person's session.",
            unadjusted if check.matters else None,
        ),
        figure=partial(charts.order_chart, check),
        tables={"Serving order": check.table},
    )
