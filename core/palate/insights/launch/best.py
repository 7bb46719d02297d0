"""The best range, by whichever way of counting reach the scale allows."""

from collections.abc import Sequence

from palate.errors import InputError, listing
from palate.insights.launch.advice import TOP_TWO_BOXES, Advice
from palate.insights.launch.favourites import by_favourites
from palate.insights.launch.top_boxes import reach_kinds, turf
from palate.models.fitted import Fitted


def best_range(
    fitted: Fitted,
    size: int | None = 2,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    reach: str | None = None,
) -> Advice:
    """The range that reaches most people, as the Launch page gives it.

    Args:
        size: how many products; None lets Palate pick.
        include, exclude: products forced in and out. Competitors are always out.
        reach: `favourites` or `top-two-boxes`; by default the second, where the scale allows.

    Returns:
        Its reach in percent of consumers.
    """
    kinds = reach_kinds(fitted.study, fitted.aspect)
    if reach is not None and reach not in kinds:
        raise InputError(f'Reach cannot be counted as "{reach}" on this scale. Choose {listing(kinds)}.')
    return (turf if (reach or kinds[0]) == TOP_TWO_BOXES else by_favourites)(fitted, size, include, exclude)
