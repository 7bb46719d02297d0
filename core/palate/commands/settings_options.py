"""The flags for `Settings`, shared by `analyze` and `compare`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from palate.errors import InputError
from palate.models.settings import SETTINGS, Settings

LEFT_OUT = ("expert", "descriptor", "product", "consumer")


def add_settings_options(parser: ArgumentParser, grouping: bool = True) -> None:
    group = parser.add_argument_group("method settings")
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
