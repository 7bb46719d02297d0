"""A program written against a release keeps working."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.record_release import members, parameters

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.txt"))


def accepts(now, then):
    """Whether every call that `then` allowed is still one of `now`, with the same meaning."""
    by_place = [[name.strip("=") for name in each if name[0] != "*"] for each in (now, then)]
    required = [{name.strip("*") for name in each if name[-1] != "="} for each in (now, then)]
    return (
        by_place[0][: len(by_place[1])] == by_place[1]
        and {name.strip("*=") for name in then} <= {name.strip("*=") for name in now}
        and required[0] <= required[1]
    )


def still_offered(module, name, *then):
    owner, _, member = name.partition(".")
    if not hasattr(import_module(module), owner):
        return False
    value = getattr(import_module(module), owner)
    if member and member not in members(value):
        return False
    return not then or accepts(parameters(getattr(value, member) if member else value), then)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_takes_the_arguments_that_it_took(release):
    lines = release.read_text().splitlines()
    assert len(lines) > 500
    assert not [line for line in lines if not still_offered(*line.split())]


@pytest.mark.parametrize("now", [["b", "a"], ["a"], ["a", "b"], ["a", "b=", "c"], ["a", "*b="]])
def test_a_changed_signature_is_noticed(now):
    assert accepts(["a", "b=", "c="], ["a", "b="]) and not accepts(now, ["a", "b="])


def test_old_paths_work_in_every_form_of_import():
    program = """
from palate.insights import headline, league
from palate.insights.significance import *
import palate.insights.plausible
from palate.insights.drivers import drivers
assert callable(headline.headline) and callable(league.league) and callable(holm) and callable(drivers)
assert palate.insights.plausible.Plausible.of
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    with pytest.raises(ImportError):
        import_module("palate.insights.never_released")
