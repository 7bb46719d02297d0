"""Print the tables of docs/benchmarks.md."""

import argparse
from importlib import import_module
from inspect import signature
from pathlib import Path

from threadpoolctl import threadpool_limits

NAMES = [
    path.stem for path in sorted(Path(__file__).parent.glob("[a-z]*.py")) if "\ndef run(" in path.read_text()
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", action="append", choices=NAMES)
parser.add_argument("--panels", type=Path, metavar="DIR", help="the public panels, a folder for each")
args = parser.parse_args()
for name in args.only or NAMES:
    print(f"\n## {name.capitalize()}", flush=True)
    module = import_module(f"benchmarks.{name}")
    with threadpool_limits(1):
        for heading, *rows in module.run(args.panels) if signature(module.run).parameters else module.run():
            print()
            for cells in (heading, ["---"] * len(heading), *rows):
                print(f"| {' | '.join(cells)} |", flush=True)
