"""How a report ends: what it was made from, and how."""

from palate.analysis import Analysis
from palate.errors import counted
from palate.models.settings import SETTINGS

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


def subtitle(analysis: Analysis) -> str:
    counts = analysis.study.counts(analysis.aspect)
    said = (
        f"{counted(counts['consumers'], 'consumer')} rated {counted(counts['products'], 'product')} for "
        f'"{analysis.aspect}".'
    )
    return f"{said} {SIMULATED}" if analysis.study.simulated else said


def about(analysis: Analysis) -> dict[str, str]:
    study, settings = analysis.study, analysis.settings
    counts = study.counts(analysis.aspect) | {
        "descriptors": len(study.descriptors),
        "experts": study.experts["expert"].nunique(),
    }
    data = ", ".join(counted(count, name[:-1]) for name, count in counts.items() if count)
    return {
        "Data": f"{study.name}: {data}. {SIMULATED}" if study.simulated else f"{study.name}: {data}.",
        "Aspect": analysis.aspect,
        "Left out": " ".join(settings.exclusions.describe()) or "Nothing",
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


def methods(analysis: Analysis) -> str:
    return (
        "Ratings are compared only within one person's one session, so harsh and generous raters count "
        "alike. A pooled model learns one shared taste and each person's departure from it, without filling "
        f"in any rating. {SEGMENTS_FROM[analysis.settings.method]} The map places people and products so "
        "that nearer means liked more (Luaces et al.). Decile scores say where each level of a factor "
        "stands in a group's order of the products. Reach is worked out over many tastes that each person's "
        f"ratings leave plausible. Errors are measured on {analysis.accuracy.held_out} hidden from the "
        "models. Intervals are 95%, and tests are corrected for their number."
    )
