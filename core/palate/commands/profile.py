"""`palate profile`: a trained panel's scores as a study of their own."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from palate.commands.analyze import write_results
from palate.commands.options import add_letter_options
from palate.commands.study_options import add_corrections, reading_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("experts", metavar="EXPERTS", help="the assessors' scores")
    parser.add_argument("--products", metavar="FILE", help="what else describes each product")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--codebook", metavar="FILE", help="labels for the attributes and codes")
    add_letter_options(parser)
    add_corrections(parser)


def run(args: Namespace) -> None:
    write_results(args, reading_from(args))
