"""What a user has chosen about the advice. Unlike a setting, a choice needs no refit.

Each field of `Choices` declares its flag and what it refers to. Nothing numerical is imported, for `palate --help`.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from palate.errors import InputError, counted, listing

if TYPE_CHECKING:
    from palate.models.fitted import Fitted
    from palate.study.study import Study

FOR_RECIPE = "chosen for the recipe"
BEAT, MATCH, MEAN, TOP_TWO = "beat", "match", "mean", "top-two"
STANDARDS = "beat:PRODUCT, match:PRODUCT, mean:6.5 or top-two:60; for a subgroup, add @Region=North"
STANDARD = re.compile(r"(beat|match|mean|top-two)\s*:\s*(.+?)(?:@([^@]+=.+))?", re.IGNORECASE)
NUMBER = re.compile(r"-?\d+([.,]\d+)?\s*%?")


def _choice(default: Any, flag: str = "", products: str = "", **option: Any) -> Any:
    """A field that `flag` sets, by this `option` of argparse. One that names `products` says what they are for."""
    return field(default=default, metadata={"flag": flag, "option": option, "products": products})


@dataclass(frozen=True)
class Requirement:
    """One part of an action standard.

    Attributes:
        kind: `BEAT` or `MATCH` a `product`; or reach a `level`, as a `MEAN` or a percent in the `TOP_TWO` boxes.
        subgroup: such as `Region=North`; by default everyone.
    """

    kind: str
    product: str | None = None
    level: float | None = None
    subgroup: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        found = STANDARD.fullmatch(text.strip())
        kind, what, subgroup = found.groups() if found else ("", "", None)
        if (kind := kind.lower()) in (BEAT, MATCH):
            return cls(kind, what, None, subgroup)
        if not NUMBER.fullmatch(what):
            raise InputError(f'"{text}" is no standard. Write {STANDARDS}.')
        level = float(what.rstrip("% ").replace(",", "."))
        if kind == TOP_TWO and not 1 <= level < 100:
            raise InputError(f'"{text}" needs a percent between 1 and 100, as in top-two:60.')
        return cls(kind, None, level, subgroup)

    def __str__(self) -> str:
        return f"{self.kind}:{self.product or f'{self.level:g}'}" + f"@{self.subgroup}" * bool(self.subgroup)


@dataclass(frozen=True)
class Cost:
    """The price of one unit of an ingredient."""

    name: str
    price: float


@dataclass(frozen=True)
class Limit:
    """The least and the most of one descriptor. None leaves that end at what was tasted."""

    name: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Brief:
    """What can change, within which limits, and for whom.

    Attributes:
        vary: the descriptors that can change; none stands for those that the study suggests.
        mixture: they are shares of one total. A total that is the same in every product is kept anyway.
        costs, ceiling: the ingredients' prices, and the most that a recipe may cost.
        group: whose liking counts; by default everyone's.
        start: the product that changes are counted from; by default the best tasted one.
    """

    vary: tuple[str, ...] = ()
    mixture: bool = False
    limits: tuple[Limit, ...] = ()
    costs: tuple[Cost, ...] = ()
    ceiling: float | None = None
    group: str | None = None
    start: str | None = None


@dataclass(frozen=True)
class Choices:
    """The choices behind the advice and the report.

    Attributes:
        size, include, exclude: of the range, and the products forced in and out of it. Without a size, Palate picks.
        reach: `favourites` or `top-two-boxes`; by default the second, where the scale allows.
        benchmark, margin: the product that the others are held against, and the gap that counts as equal.
        tolerance: the largest difference from a control, or change from the fresh product, that passes.
        corrected: the sensory profile allows for the number of attributes.
        shelf: the products of the shelf simulator; by default the tasted ones.
        objective, omitted: the user's own line for a report, and the topics that it leaves out.
        story, appendix: the topics that she moved into a report's story, and out of it.
        must: the action standard, as `Requirement`s in words. All must be met.
    """

    size: int | None = _choice(
        None, "--range", type=int, metavar="N", help="how many products (as last chosen, or Palate picks)"
    )
    include: tuple[str, ...] = _choice(
        (),
        "--include",
        "forced into the range",
        metavar="PRODUCT",
        help="force a product in (as last chosen)",
    )
    exclude: tuple[str, ...] = _choice(
        (),
        "--exclude",
        "kept out of the range",
        metavar="PRODUCT",
        help="force a product out (as last chosen)",
    )
    title: str = _choice("", "--title", metavar="TEXT", help="by default the study's name")
    reach: str | None = _choice(
        None,
        "--reach",
        choices=["favourites", "top-two-boxes"],
        help="who counts as reached (as last chosen, or top two boxes where the scale allows)",
    )
    benchmark: str | None = _choice(
        None,
        "--benchmark",
        "the benchmark",
        metavar="PRODUCT",
        help="the product that the others are held against",
    )
    margin: float | None = _choice(
        None,
        "--margin",
        type=float,
        metavar="POINTS",
        help="the gap that counts as equal (a sixteenth of the scale)",
    )
    tolerance: float | None = _choice(
        None,
        "--tolerance",
        type=float,
        metavar="POINTS",
        help="the largest difference from a control, or change with age, that passes",
    )
    brief: Brief = field(default_factory=Brief)
    corrected: bool = _choice(
        True, "--uncorrected", action="store_false", help="test a profile's attributes each by itself"
    )
    shelf: tuple[str, ...] = _choice((), products="on the shelf")
    objective: str = _choice(
        "", "--objective", metavar="TEXT", help="a line of your own on what the study was for"
    )
    omitted: tuple[str, ...] = _choice(
        (), "--without-slide", metavar="TOPIC", help="leave this topic out of the deck and the web page"
    )
    story: tuple[str, ...] = _choice((), "--in-story", metavar="TOPIC", help="move this topic into the story")
    appendix: tuple[str, ...] = _choice((), "--in-appendix", metavar="TOPIC", help="move it to the appendix")
    must: tuple[str, ...] = _choice(
        (), "--must", metavar="STANDARD", help=f"{STANDARDS} (to match the control, or the best competitor)"
    )

    @classmethod
    def of(cls, given: Mapping[str, Any], others: Iterable[str] = ()) -> "Choices":
        """From keywords or flags. `others` are further names to offer where one is unknown."""
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in given if name not in known]:
            raise InputError(
                f"There is no choice {listing(unknown)}. Choose from {listing([*known, *others], 20)}."
            )
        lists = {each.name for each in fields(cls) if each.default == ()} & set(given)
        return cls(**{**given, **{name: _several(given[name]) for name in lists}})


@dataclass(frozen=True)
class Trial:
    """The what-if: a product to start from, and the values that its descriptors were moved to.

    None stands for the page's own suggestion.
    """

    base: str | None = None
    moving: tuple[str, ...] | None = None
    numbers: dict[str, float] = field(default_factory=dict, hash=False)
    levels: dict[str, str] = field(default_factory=dict, hash=False)
    together: bool = True
    rivals: tuple[str, ...] | None = None


def _several(chosen: str | Iterable[str] | None) -> tuple[str, ...]:
    return (chosen,) if isinstance(chosen, str) else tuple(() if chosen is None else chosen)


def applicable(choices: Choices, study: "Study", fitted: "Fitted | None" = None) -> tuple[Choices, list[str]]:
    """The choices that this study can follow, and a sentence on each of the others."""
    changes: dict[str, Any] = {}
    sentences = []
    for each in fields(Choices):
        chosen = _several(getattr(choices, each.name)) if (purpose := each.metadata.get("products")) else ()
        if gone := absent(chosen, study.products.index):
            left = tuple(name for name in chosen if name not in gone)
            changes[each.name] = left or each.default
            sentences.append(no_longer(gone, str(purpose)))
    include = changes.get("include", choices.include)
    if theirs := [each for each in include if each in study.roles.competitors]:
        changes["include"] = tuple(each for each in include if each not in theirs)
        sentences.append(
            f"A competitor cannot be in your range, so {listing(theirs)} is no longer forced into it."
        )
    if len(changes.get("shelf", ())) == 1:
        changes["shelf"] = ()
    if choices.size and choices.size > len(study.ours):
        changes["size"] = None
        sentences.append(
            f"The range was of {choices.size}, but you have {counted(len(study.ours), 'product')}."
        )
    if lapsed := [each for each in choices.must if not _can_be_held(Requirement.parse(each), study)]:
        changes["must"] = tuple(each for each in choices.must if each not in lapsed)
        sentences.append(
            f"These ratings cannot be held to {listing(lapsed)}, so that part of the standard is not used."
        )
    brief, gone = _brief(choices.brief, study, fitted)
    if gone:
        changes["brief"] = brief
        sentences.append(no_longer(gone, FOR_RECIPE))
    return replace(choices, **changes) if changes else choices, sentences


def _can_be_held(wanted: Requirement, study: "Study") -> bool:
    from palate.study.bands import subgroups_of
    from palate.study.rating_scale import top_box

    low, high = study.scales.get(study.aspect(), (-math.inf, math.inf))
    return (
        not study.descriptive
        and (wanted.kind != MEAN or low <= (wanted.level or 0) <= high)
        and (wanted.product is None or wanted.product in study.tasted)
        and (wanted.subgroup is None or wanted.subgroup in subgroups_of(study))
        and (wanted.kind == BEAT or not study.ranked)
        and (wanted.kind != TOP_TWO or top_box(study, study.aspect())[0] is not None)
    )


def _brief(brief: Brief, study: "Study", fitted: "Fitted | None") -> tuple[Brief, list[str]]:
    """What is left of it, and the names that are not."""
    named = [*brief.vary, *(each.name for each in brief.limits), *(each.name for each in brief.costs)]
    columns = absent(named, study.description.columns)
    start = absent(filter(None, [brief.start]), study.products.index)
    group = absent(filter(None, [brief.group]), fitted.grouped.names) if fitted else []
    left = replace(
        brief,
        vary=tuple(each for each in brief.vary if each not in columns),
        limits=tuple(each for each in brief.limits if each.name not in columns),
        costs=tuple(each for each in brief.costs if each.name not in columns),
        start=None if start else brief.start,
        group=None if group else brief.group,
    )
    return left, columns + start + group


def absent(chosen: Iterable[str], known: Collection[str]) -> list[str]:
    return [each for each in dict.fromkeys(chosen) if each not in known]


def no_longer(names: list[str], purpose: str, noun: str = "") -> str:
    """With a `noun` they are counted and not named, as people must be whose ids have given way to codes."""
    which = counted(len(names), noun) if noun else listing(names)
    return f"The analysis no longer has {which}, which had been {purpose}. Your other choices stand."
