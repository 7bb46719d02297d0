"""Every kind of study, and which one a table or a study is."""

from palate.errors import InputError, listing
from palate.kinds.arrangements import NappingKind, SortingKind
from palate.kinds.cata import CataKind
from palate.kinds.comments import CommentsKind
from palate.kinds.curves import CurveKind
from palate.kinds.difference import DifferenceKind
from palate.kinds.from_control import FromControlKind
from palate.kinds.kind import Kind, OwnLayouts, StudyKind
from palate.kinds.liking import SMALL_TESTS, LikingKind
from palate.kinds.profile import ProfileKind
from palate.kinds.rata import RataKind
from palate.kinds.shelf_life import ShelfLifeKind
from palate.kinds.temporal import TEMPORAL
from palate.kinds.unanalysed import UNANALYSED
from palate.memo import once
from palate.reading.roles.liking import has_liking
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import unfold
from palate.study.study import Study

LIKING = LikingKind()
KINDS: tuple[Kind, ...] = (
    FromControlKind(),
    ShelfLifeKind(),
    *TEMPORAL,
    NappingKind(),
    SortingKind(),
    *UNANALYSED,
    DifferenceKind(),
    CurveKind(),
    CommentsKind(),
    CataKind(),
    RataKind(),
    ProfileKind(),
    *SMALL_TESTS,
    LIKING,
)
"""The first that fits is taken, so the narrower ones come first."""
WITH_DEMOS = [kind for kind in KINDS if isinstance(kind, StudyKind) and not isinstance(kind, LikingKind)]
DESCRIBING = [
    kind for kind in KINDS if kind.main == "experts" or (isinstance(kind, OwnLayouts) and kind.describes)
]
"""Those that can stand beside a liking study, as what describes its products."""


def named(name: str) -> Kind:
    kinds = {kind.name: kind for kind in KINDS}
    if name not in kinds:
        raise InputError(
            f'There is no kind of study called "{name}". Choose from {listing(reversed(kinds), 20)}.'
        )
    return kinds[name]


def recognised(plan: TablePlan) -> Kind:
    """The kind that a table shows itself to be. One that shows none is read as liking, which asks what it measures."""
    given = plan.corrections
    rated = given.aspect or given.best or "rating" in plan.options.role.values()
    if not rated and (found := next((kind for kind in KINDS if kind.by_headings(plan)), None)):
        return found
    unfold(plan)
    if given.aspect or has_liking(plan):
        return LIKING
    return next((kind for kind in KINDS if kind.by_answers(plan)), LIKING)


@once
def kind_of(study: Study, aspect: str | None = None) -> StudyKind:
    """The kind of a study. Of one with several aspects, one may be a small test and another not."""
    aspect = study.aspect(aspect)
    return next(kind for kind in KINDS if isinstance(kind, StudyKind) and kind.holds(study, aspect))


def demo_of(name: str) -> Study:
    return next(kind for kind in WITH_DEMOS if kind.name == name).demo()
