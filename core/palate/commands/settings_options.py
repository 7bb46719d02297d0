"""The flags for `Settings`, shared by `analyze` and `compare`."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING

from palate.errors import InputError

if TYPE_CHECKING:
    from palate.models.settings import Settings

LEFT_OUT = ("expert", "descriptor", "product", "consumer")


def add_settings_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("method settings")
    group.add_argument(
        "--seed", type=int, metavar="N", help="the same input and seed give the same output (0)"
    )
    group.add_argument(
        "--kernel", choices=["linear", "polynomial", "rbf", "interval"], help="of the ranking SVMs (linear)"
    )
    group.add_argument("--degree", type=int, metavar="D", help="of the polynomial kernel (2)")
    group.add_argument("--cost", type=float, metavar="C", help="the SVMs' C (1)")
    group.add_argument(
        "--fewest-judgments",
        type=int,
        metavar="N",
        help="needed to decide the tree's splits (3; the paper's is 31)",
    )
    group.add_argument(
        "--threshold", type=float, metavar="T", help="the confidence that a split must pass (0.9)"
    )
    group.add_argument("--exact-split", action="store_true", help="use Dubnov's iteration as printed")
    group.add_argument(
        "--by-expert", action="store_true", help="keep each expert's scores as descriptors of their own"
    )
    group.add_argument(
        "--stand-in",
        choices=["auto", "identity", "raters"],
        help="what describes products with no descriptors (auto)",
    )
    group.add_argument("--optimiser", choices=["lbfgs", "algorithm1"], help="of the map (lbfgs)")
    group.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="KIND=ID",
        help="leave out an expert, descriptor, product or consumer",
    )
    group.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="COLUMN=LEVEL",
        help="keep the consumers at this level of a demographic",
    )


def settings_from(args: Namespace) -> "Settings":
    from palate.models.settings import Settings
    from palate.study.exclusions import Exclusions

    without = _grouped(args.without, "--without product=P3")
    if not set(without) <= set(LEFT_OUT):
        raise InputError(
            "--without takes expert, descriptor, product or consumer, as in --without product=P3."
        )
    experts, traits, products, consumers = (without.get(kind, ()) for kind in LEFT_OUT)
    given = {
        part.name: value for part in fields(Settings) if (value := getattr(args, part.name, None)) is not None
    }
    return Settings(
        **given,
        exclusions=Exclusions(
            experts, traits, products, consumers, _grouped(args.only, "--only country=France")
        ),
    )


def _grouped(pairs: list[str], example: str) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f'"{pair}" has no "=". Write it as in {example}.')
        groups[key] = (*groups.get(key, ()), value)
    return groups
