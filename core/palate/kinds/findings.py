"""A study's findings and pages, as its kind has them."""

from palate.errors import InputError, listing
from palate.findings.finding import Answer, Finding, Lacking, needs
from palate.findings.subject import Subject
from palate.kinds.kind import StudyKind
from palate.kinds.places import WITH_DEFAULTS, Place
from palate.kinds.registry import kind_of

OF_TASTES = ("segments", "profiles", "rankers", "tree", "map", "deciles", "ways", "launch", "models")
"""The pages that rest on people's tastes."""


def kind_in(subject: Subject) -> StudyKind:
    return kind_of(subject.study, subject.aspect)


def answers(subject: Subject) -> list[Answer]:
    """The Overview's."""
    return kind_in(subject).answers(subject)


def places_of(subject: Subject, page: str | None = None) -> list[Place]:
    """List the places whose findings apply to this study: all of them, or those of one page."""
    return [
        place for place in kind_in(subject).places() if page in (None, place.page) and place.applies(subject)
    ]


def finding_on(subject: Subject, topic: str, of: str | None = None) -> Finding:
    """The finding whose tab is called `topic`. Where a report has several, that `of` one value, or else the first."""
    places = {place.tab.casefold(): place for place in places_of(subject)}
    if not (place := places.get(topic.casefold())):
        raise InputError(
            f'This study has no "{topic}". Ask for one of: {", ".join(each.tab for each in places.values())}.'
        )
    if of is not None and not place.each:
        raise InputError(f'There is only one "{place.tab}", so leave out "{of}".')
    try:
        among = place.pick[1] if place.pick else place.each
        options = [of] if of is not None else list(among(subject))[:1] if among else []
        if place.pick and of not in (None, *(offered := list(place.pick[1](subject)))):
            raise InputError(f'"{place.tab}" cannot be of "{of}". Choose from {listing(offered, 20)}.')
        needs(
            options or not place.each or place.describe in WITH_DEFAULTS,
            f'Say what "{place.tab}" should be of.',
        )
        return subject.memo(place.describe, subject, *options)
    except Lacking as lacking:
        raise InputError(str(lacking)) from None


def why_not(page: str, subject: Subject) -> str | None:
    """Why a page does not apply to this study; None where it does."""
    if page == "sensory" and not places_of(subject, page) and not subject.study.descriptive:
        return "This page needs a trained panel's scores, CATA answers or measurements. Add some on the Data page."
    lacking = page in OF_TASTES or (page in ("topline", "panel", "sensory") and not places_of(subject, page))
    return kind_in(subject).no_tastes if lacking else None
