"""How a report ends: what it was made from, and how."""

from palate.errors import counted
from palate.findings.subject import Subject
from palate.kinds.findings import kind_in
from palate.models.fitted import Fitted
from palate.models.settings import SETTINGS
from palate.study.exclusions import Exclusions
from palate.study.questionnaire import in_brief
from palate.study.study import Study

SIMULATED = "Simulated data: no real people tasted these products."
SETTING_NAMES = {name: each.label.lower() for name, each in SETTINGS.items() if name != "seed"}
SEGMENTS_FROM = {
    "pooled": (
        "Segments are claimed only if they fit people left out of the fit better than one smooth spread of "
        "tastes, and stand apart."
    ),
    "tree": (
        "Segments come from a ranking support vector machine for each person, and a tree that splits people "
        "by how alike their rankers are (Díez et al.); a split is kept only if it recurs in other parts of "
        "the panel."
    ),
}


def subtitle(subject: Subject) -> str:
    sentence = kind_in(subject).tested(subject.study, subject.aspect)
    return f"{sentence} {SIMULATED}" if subject.study.simulated else sentence


def direction(study: Study, aspect: str) -> str:
    """A sentence of the methods, where the best end of the scale is the low one or was only assumed."""
    if study.descriptive or not (question := study.question(aspect)).best:
        return ""
    if question.direction_is_assumed:
        end = "lower" if question.best == "low" else "higher"
        return f"Nothing in the file says which end of {aspect} is best: {end} numbers were assumed to mean liked more."
    turned = question.best == "low" and not question.ranks
    return f"In the file, the lowest number of {aspect} is the best; here its scale is turned round." * turned


def about_data(study: Study, aspect: str, exclusions: Exclusions | None) -> dict[str, str]:
    """That nothing was left out is said only where the exclusions are known."""
    gone = " ".join([*in_brief(study.left_out), *(exclusions.describe() if exclusions else ())])
    counts = study.counts(aspect) | {
        "attributes": len(study.descriptors),
        "experts": study.experts["expert"].nunique(),
    }
    data = ", ".join(counted(count, name[:-1]) for name, count in counts.items() if count)
    return (
        {
            "Data": f"{study.name}: {data}. {SIMULATED}" if study.simulated else f"{study.name}: {data}.",
        }
        | ({"Aspect": aspect} if aspect else {})
        | ({"Left out": gone or "Nothing"} if gone or exclusions else {})
    )


def about(analysis: Fitted) -> dict[str, str]:
    settings = analysis.settings
    return about_data(analysis.study, analysis.aspect, settings.exclusions) | {
        "Settings": "; ".join(
            f"{label}: {_worded(getattr(settings, name))}" for name, label in SETTING_NAMES.items()
        ),
        "Seed": str(settings.seed),
        "Version": f"Palate {analysis.version}",
    }


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def methods(analysis: Fitted) -> str:
    working = (
        "Working groups cut a smooth spread of tastes where that predicts better than one taste for all. "
    )
    return (
        "Ratings are compared only within one person's one session, so harsh and generous raters count "
        "alike. A pooled model learns one shared taste and each person's departure from it, without filling "
        f"in any rating. {SEGMENTS_FROM[analysis.settings.method]} "
        f"{working * analysis.grouped.segmentation.working}The map places people and products so "
        "that nearer means liked more (Luaces et al.). Reach by top two boxes is counted from the ratings; "
        "favourites, and what a person did not taste, are worked out over many tastes that their ratings leave "
        f"plausible. Errors are measured on {analysis.accuracy.held_out} hidden from the "
        "models. Intervals are 95%, and tests are corrected for their number."
    )
