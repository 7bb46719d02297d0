"""How a report ends: what it was made from, and how."""

from palate.errors import counted
from palate.findings.subject import Subject
from palate.insights.league.small_tests import SmallTest
from palate.models.fitted import Fitted
from palate.models.settings import SETTINGS
from palate.study.exclusions import Exclusions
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


SMALL_METHODS = {
    SmallTest.PAIRED: (
        "Each person counts once. Those with a preference are tested against an even split by the exact two-sided "
        "binomial test. Intervals are Clopper and Pearson's, at 95%."
    ),
    SmallTest.ONE_PRODUCT: (
        "The mean has Student's interval, and the top-two-box share Wilson's, at 95%. A penalty compares the people "
        "who gave an answer with those who said just right; its test is corrected for the number of answers."
    ),
    SmallTest.DESCRIPTIVE: (
        "Each attribute has a mixed analysis of variance, with products fixed and assessors random: the product effect "
        "and the letters are tested against the product by assessor interaction. "
        "The PCA is of the standardised product "
        "means, and its ellipses show how far another panel of assessors might move each product."
    ),
    SmallTest.MONADIC: (
        "Products are compared between people, by a one-way analysis of variance and the letters' test. "
        "Intervals are 95%."
    ),
}


def subtitle(analysis: Fitted | Subject) -> str:
    counts = analysis.study.counts(analysis.aspect)
    study, products = analysis.study, counted(counts["products"], "product")
    people, verb = counted(counts["consumers"], "consumer"), "compared" if study.ranked else "rated"
    sentence = f"{people} {verb} {products} for {analysis.aspect}."
    if study.descriptive:
        assessors = counted(study.experts["expert"].nunique(), "assessor")
        sentence = f"{assessors} scored {products} on {counted(len(study.traits), 'attribute')}."
    return f"{sentence} {SIMULATED}" if analysis.study.simulated else sentence


def about_data(study: Study, aspect: str, exclusions: Exclusions | None) -> dict[str, str]:
    """Nothing is said of exclusions that are not known."""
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
        | ({} if exclusions is None else {"Left out": " ".join(exclusions.describe()) or "Nothing"})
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
