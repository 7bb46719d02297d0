"""The flags for roles, a benchmark and designed factors, which `analyze` and `report` share."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from palate.insights.choices import Choices
    from palate.study.study import Study


def add_choice_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--competitor",
        action="extend",
        nargs="+",
        metavar="PRODUCT",
        help="products that are not yours, and are never advised (as a column of the products says)",
    )
    parser.add_argument("--control", metavar="PRODUCT", help="the product that yours must beat")
    parser.add_argument("--benchmark", metavar="PRODUCT", help="the product that the others are held against")
    parser.add_argument(
        "--margin",
        type=float,
        metavar="POINTS",
        help="the gap that counts as equal (a sixteenth of the scale)",
    )
    parser.add_argument(
        "--designed",
        action="append",
        metavar="NAME",
        help="a column of the products that the experimenter set (those that cross each other)",
    )


def stated(args: Namespace, study: "Study") -> "Study":
    """The study with the roles and designed factors that were given."""
    return study.stating(args.competitor, args.control, args.designed)


def choices_from(args: Namespace, study: "Study", aspect: str, kept: "Choices") -> "Choices":
    """`kept` with the flags that were given. One that the study cannot meet is refused."""
    from palate.insights.choices import Choices
    from palate.reports.outputs import check_choices

    flags: dict[str, Any] = {
        "benchmark": args.benchmark,
        "margin": args.margin,
        "size": vars(args).get("range"),
        "reach": vars(args).get("reach"),
        "title": vars(args).get("title") or None,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    check_choices(study, aspect, Choices(**given))
    return replace(kept, **given)
