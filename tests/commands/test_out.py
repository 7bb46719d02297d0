"""The one rule for `--out`."""

from argparse import Namespace

import pytest

from palate.cli import main
from palate.commands.out import Out
from palate.errors import InputError
from palate.storage import atomic

PLAN = ["plan", "--products", "3", "--consumers", "6", "--out"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("compare absent.csv --protocol 2-fold --out .", "2-fold.csv"),
        ("predict absent.palate absent.csv --out study.palate", "study.palate"),
        ("report absent.palate --out raw.xlsx", "raw.xlsx"),
        ("simulate --consumers -1 --out .", "ratings.csv"),
        ("plan --products 0 --consumers 0 --out .", "answers.xlsx"),
        ("plan --products 0 --consumers 0 --out notes/plan", "notes"),
    ],
)
def test_a_file_in_the_way_is_named_before_the_input_is_looked_at(tmp_path, capsys, command, name):
    (tmp_path / name).write_bytes(b"mine")
    assert main(command.split()) == 2
    assert name in capsys.readouterr().err and contents(tmp_path) == {name: b"mine"}


def test_a_rerun_works_in_a_moved_folder_until_the_answers_are_filled_in(tmp_path, capsys):
    assert main([*PLAN, "first"]) == 0
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    before = contents(moved)
    assert main([*PLAN, "moved"]) == 0 and contents(moved) == before
    (moved / "answers.xlsx").write_bytes(b"filled in")
    assert main([*PLAN, "moved", "--seed", "1"]) == 2
    assert "answers.xlsx" in capsys.readouterr().err
    assert contents(moved) == before | {"answers.xlsx": b"filled in"}


def test_another_plan_keeps_the_codes_of_each_that_it_replaces(tmp_path):
    plans = []
    for seed in "012":
        assert main([*PLAN, ".", "--seed", seed]) == 0
        plans.append(contents(tmp_path)["servings.csv"])
    assert [contents(tmp_path)[f"earlier-servings-{number}.csv"] for number in (1, 2)] == plans[:2]
    assert len(set(plans)) == 3


def test_own_output_is_refused_to_another_command_and_as_an_input(tmp_path):
    path = tmp_path / "scores.csv"
    path.touch()
    for data in (b"one", b"two"):
        Out(Namespace(command="predict", out=path)).write({path.name: data})
    with pytest.raises(InputError, match="no record"):
        Out(Namespace(command="report", out=path))
    with pytest.raises(InputError, match="is an input"):
        Out(Namespace(command="predict", out=path, queries="scores.csv"))
    assert path.read_bytes() == b"two"


def test_a_file_that_is_saved_during_the_work_stops_every_write(tmp_path):
    out = Out(Namespace(command="analyze", out=tmp_path), ["a", "b"])
    (tmp_path / "b").write_bytes(b"mine")
    with pytest.raises(InputError):
        out.write({"a": b"1", "b": b"2"})
    assert contents(tmp_path) == {"b": b"mine"}


@pytest.mark.parametrize(("ratings", "name"), [("ratings.csv", "league.csv"), ("groups.csv", "groups.csv")])
def test_a_file_in_the_way_of_an_analysis_is_named_before_the_fit(tmp_path, capsys, ratings, name):
    (tmp_path / name).write_bytes(b"mine")
    (tmp_path / ratings).write_text("consumer,product,liking\n1,A,3\n1,B,7\n2,A,4\n2,B,8\n")
    before = contents(tmp_path)
    assert main(["analyze", ratings, "--out", "."]) == 2
    said = capsys.readouterr().err
    assert name in said and "%" not in said and contents(tmp_path) == before


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    files = {tmp_path / name: b"new" for name in ("first", "added", "locked", "last")}
    for name in ("first", "locked", "last"):
        (tmp_path / name).write_bytes(b"old")
    move = atomic.move

    def refusing(source, target):
        if target.name == "locked":
            raise OSError(16, "it is locked", str(target))
        move(source, target)

    monkeypatch.setattr(atomic, "move", refusing)
    with pytest.raises(OSError, match=r"locked'$"):
        atomic.write_together(files)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        ("first", "locked", "last"), b"old"
    )
