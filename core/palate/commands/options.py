"""The flags that several commands share: the choices, the products' roles, the letters and the method's settings."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from palate.commands.console import warn
from palate.errors import InputError
from palate.findings.choices import Choices, applicable
from palate.models.settings import AS_PUBLISHED, PUBLISHED_HELP, SETTINGS, Settings

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.storage import Project
    from palate.study.study import Study

OF_RANGE = ("size", "include", "exclude", "reach")
LEFT_OUT = ("expert", "descriptor", "product", "consumer")


def add_role_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--competitor",
        action="extend",
        nargs="+",
        metavar="PRODUCT",
        help="products that are not yours, and are never advised (as a column of the products says); or none",
    )
    parser.add_argument("--control", metavar="PRODUCT", help="the product that yours must beat")


def add_choices(parser: ArgumentParser, *names: str) -> None:
    """The flags of these fields of `Choices`."""
    for each in fields(Choices):
        if each.name in names:
            option = each.metadata["option"] | ({"action": "append"} if each.default == () else {})
            parser.add_argument(each.metadata["flag"], dest=each.name, default=None, **option)


def add_letter_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--letters", choices=["tukey", "lsd"], help="the test behind significance letters (tukey)"
    )
    parser.add_argument("--confidence", type=int, choices=[90, 95], help="of the letters, in percent (95)")
    add_choices(parser, "corrected")


def add_choice_options(parser: ArgumentParser) -> None:
    add_letter_options(parser)
    add_choices(parser, "benchmark", "margin", "must", "tolerance")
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
    return study.stating(*map(vars(args).get, ("competitor", "control", "designed")))


def with_choices(args: Namespace, subject: "Subject") -> "Subject":
    """The subject with the flags that were given on top of its choices. One that the study cannot meet is refused."""
    from palate.kinds.outputs import check_choices

    flags = {each.name: vars(args).get(each.name) for each in fields(Choices)}
    asked = Choices.of(given := {name: value for name, value in flags.items() if value is not None})
    check_choices(replace(subject, choices=asked))
    kept = {
        "include": tuple(name for name in subject.choices.include if name not in asked.exclude),
        "exclude": tuple(name for name in subject.choices.exclude if name not in asked.include),
    }
    kept |= {
        "story": tuple(name for name in subject.choices.story if name not in asked.appendix),
        "appendix": tuple(name for name in subject.choices.appendix if name not in asked.story),
    }
    return subject.choosing(**kept | {name: getattr(asked, name) for name in given})


def chosen_subject(args: Namespace, project: "Project", fitted: bool = False) -> "Subject":
    """A saved study under its saved roles and choices, with the flags on top. Choices that lapsed are warned of.

    It is refused without current results where its kind needs a fit, or where it must be `fitted`.
    """
    from palate.kinds.registry import kind_of

    project, aspect = project.describing(stated(args, project.study)), args.aspect or project.aspect
    needed = fitted or kind_of(project.kept, aspect).needs_fit
    subject = project.subject(project.analysis(aspect) if needed else None, aspect)
    warn(applicable(project.choices, subject.study, subject.fitted)[1])
    return with_choices(args, subject)


def add_settings_options(parser: ArgumentParser, grouping: bool = True) -> None:
    group = parser.add_argument_group("method settings")
    if grouping:
        group.add_argument("--as-published", action="store_true", help=PUBLISHED_HELP)
    for name, about in SETTINGS.items():
        if about.grouping and not grouping:
            continue
        kind: dict[str, Any] = {"action": "store_true"}
        if about.choices:
            kind = {"choices": list(about.choices)}
        elif about.span:
            kind = {"type": float if isinstance(about.default, float) else int, "metavar": "N"}
        default = "" if about.default is None or about.default is False else f" ({about.default})"
        group.add_argument(
            f"--{name.replace('_', '-')}", help=f"{about.label}{default}. {about.help}", **kind
        )
    repeated = partial(group.add_argument, action="append", default=[])
    repeated("--without", metavar="KIND=ID", help="leave out an expert, descriptor, product or consumer")
    repeated("--only", metavar="COLUMN=LEVEL", help="keep the consumers at this level of a demographic")


def settings_from(args: Namespace) -> Settings:
    from palate.study.exclusions import Exclusions

    without = _grouped(vars(args).get("without", []), "--without product=P3")
    if not set(without) <= set(LEFT_OUT):
        raise InputError(
            "--without takes expert, descriptor, product or consumer, as in --without product=P3."
        )
    experts, traits, products, consumers = (without.get(kind, ()) for kind in LEFT_OUT)
    given = {name: value for name in SETTINGS if (value := getattr(args, name, None)) is not None}
    if vars(args).get("as_published"):
        given = AS_PUBLISHED | given
        warn(
            f"--{name.replace('_', '-')} {given[name]} departs from the papers, which have {value}."
            for name, value in AS_PUBLISHED.items()
            if given[name] != value
        )
    only = _grouped(vars(args).get("only", []), "--only country=France")
    return Settings(**given, exclusions=Exclusions(experts, traits, products, consumers, only))


def _grouped(pairs: list[str], example: str) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f'"{pair}" has no "=". Write it as in {example}.')
        groups[key] = (*groups.get(key, ()), value)
    return groups
