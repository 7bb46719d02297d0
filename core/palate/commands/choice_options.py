"""The flags for roles, the range, a benchmark and designed factors, which several commands share."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from palate.commands.console import warn

if TYPE_CHECKING:
    from palate.findings.choices import Choices
    from palate.findings.subject import Subject
    from palate.storage import Project
    from palate.study.study import Study


def add_role_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--competitor",
        action="extend",
        nargs="+",
        metavar="PRODUCT",
        help="products that are not yours, and are never advised (as a column of the products says); or none",
    )
    parser.add_argument("--control", metavar="PRODUCT", help="the product that yours must beat")


def add_range_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--range", type=int, metavar="N", help="how many products (as last chosen, or Palate picks)"
    )
    for flag, way in (("--include", "in"), ("--exclude", "out")):
        parser.add_argument(
            flag, action="append", metavar="PRODUCT", help=f"force a product {way} (as last chosen)"
        )
    parser.add_argument(
        "--reach",
        choices=["favourites", "top-two-boxes"],
        help="who counts as reached (as last chosen, or top two boxes where the scale allows)",
    )


def add_letter_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--letters", choices=["tukey", "lsd"], help="the test behind significance letters (tukey)"
    )
    parser.add_argument("--confidence", type=int, choices=[90, 95], help="of the letters, in percent (95)")
    parser.add_argument(
        "--uncorrected", action="store_true", help="test a profile's attributes each by itself"
    )


def add_choice_options(parser: ArgumentParser) -> None:
    add_letter_options(parser)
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
    """The study with the roles, designed factors and letters that were given."""
    given: dict[str, Any] = {"test": vars(args).get("letters"), "confidence": vars(args).get("confidence")}
    if rule := {name: value for name, value in given.items() if value}:
        study = replace(study, letters=replace(study.letters, **rule))
    return study.stating(args.competitor, args.control, vars(args).get("designed"))


def choices_from(args: Namespace, study: "Study", aspect: str, kept: "Choices") -> "Choices":
    """`kept` with the flags that were given. One that the study cannot meet is refused."""
    from palate.findings.choices import Choices
    from palate.kinds.outputs import check_choices

    flags = {name: vars(args).get(name) for name in ("benchmark", "margin", "reach")}
    flags |= {"size": vars(args).get("range"), "title": vars(args).get("title") or None}
    flags |= {
        "objective": vars(args).get("objective"),
        "corrected": False if vars(args).get("uncorrected") else None,
    }
    flags["omitted"] = tuple(vars(args).get("without_slide") or ()) or None
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    include, exclude = vars(args).get("include") or (), vars(args).get("exclude") or ()
    given["include"] = tuple(include or (name for name in kept.include if name not in exclude))
    given["exclude"] = tuple(exclude or (name for name in kept.exclude if name not in include))
    check_choices(study, aspect, Choices(**given))
    return replace(kept, **given)


def chosen_subject(args: Namespace, project: "Project") -> "Subject":
    """A saved study under its saved roles and choices, with the flags on top. Choices that lapsed are warned of."""
    from palate.reports.assembly import subject_of
    from palate.storage.revision import applicable

    subject = subject_of(project.describing(stated(args, project.study)), args.aspect)
    kept, lapsed = applicable(project.choices, subject.study, subject.fitted)
    warn(lapsed)
    return replace(subject, choices=choices_from(args, subject.study, subject.aspect, kept))
