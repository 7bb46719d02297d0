import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import pytest
import requests

from palate.ballots import listening
from palate.ballots.store import FILE, Store
from palate.cli import main
from palate.storage.tastings.answers import work_of
from tests.ballots.conftest import collecting


@pytest.fixture
def plan(tmp_path):
    assert main(["plan", "--products=-A,007,NA", "--consumers", "400", "--out", str(tmp_path / "plan")]) == 0
    return tmp_path / "plan"


def export(plan):
    path = plan.parent / "answers.csv"
    assert main(["collect", str(plan), "--export", str(path)]) == 0
    return pd.read_csv(path, keep_default_na=False, dtype={"product": str, "code": str})


def test_a_killed_server_has_every_answer_that_it_acknowledged(plan):
    acknowledged = {}

    def taste(phone):
        with suppress(requests.RequestException):
            while "token" in (mine := phone().scan()).hidden:
                mine.tap()
                while mine.codes:
                    key, value = (f"C{mine.seat:03}", mine.codes[0]), len(acknowledged) % 9 + 1
                    assert mine.tap(q0=value).page.status_code == 200 and key not in acknowledged
                    acknowledged[key] = value

    for enough in (40, 80, 120):
        with ThreadPoolExecutor(8) as pool, collecting(plan) as (server, phone):
            tasters = [pool.submit(taste, phone) for _ in range(8)]
            while len(acknowledged) < enough and not any(each.done() for each in tasters):
                time.sleep(0.001)
            server.kill()
            for each in tasters:
                each.result()
        kept = export(plan).set_index(["consumer", "code"])["liking"].to_dict()
        assert len(acknowledged) >= enough and acknowledged.items() <= kept.items()
    assert set(export(plan)["product"]) == {"'-A", "007", "NA"}
    assert b"127.0.0.1" not in (plan / FILE).read_bytes()


def test_an_answered_test_cannot_be_changed_but_can_be_exported(plan, capsys):
    with collecting(plan) as (_, phone):
        mine = phone().start().tap(q0=4)
        assert main(["collect", str(plan), "--free", "1"]) == 0 and mine.reload().page.status_code == 404
        assert main(["collect", str(plan), "--close"]) == 0 and phone().scan().page.status_code == 403
    assert main(["plan", "--products", "4", "--consumers", "8", "--out", str(plan)]) == 2
    ballot = plan / "ballot.json"
    ballot.write_text(ballot.read_text("utf-8").replace("this sample", "it"), "utf-8")
    assert main(["collect", str(plan), "--port", "0"]) == 2
    assert capsys.readouterr().err.count("cannot change") == 2
    assert list(export(plan)["liking"]) == [4]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("servings.csv", "consumer;session\n1;2", "not a serving plan"),
        ("servings.csv", "consumer,session,position,product,code\nC1,1,2,A,417", "missing"),
        ("ballot.json", '{"asks": [{"form": "odd", "labels": []}]}', "cannot be read"),
        (FILE, "not a database, though long enough" * 9, "left as it is"),
    ],
)
def test_a_damaged_file_is_named(plan, capsys, name, content, said):
    (plan / name).write_text(content)
    assert main(["collect", str(plan), "--paper", str(plan / "paper.html")]) == 2
    error = capsys.readouterr().err
    assert name in error and said in error and (plan / name).read_text() == content


def test_a_store_of_format_1_opens_and_a_later_one_is_refused(tmp_path, capsys):
    with closing(sqlite3.connect(tmp_path / FILE)) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    with Store(tmp_path) as store:
        study = work_of(store).project.study
        assert study.ratings.groupby("product")["liking"].mean().to_dict() == {"A": 7.5, "B": 3.5}
        assert list(study.consumers["Age"]) == ["young", "old"] and study.ratings["sweet"].sum() == 2
        store._db.execute("PRAGMA user_version = 2")
    assert main(["collect", str(tmp_path), "--close"]) == 2 and "later Palate" in capsys.readouterr().err


def test_a_port_that_is_taken_is_an_error_only_if_it_was_asked_for(plan, capsys):
    with listening.listen(listening.LOOPBACK, 0, None) as taken:
        port = taken.getsockname()[1]
        assert main(["collect", str(plan), "--port", str(port)]) == 2 and "port" in capsys.readouterr().err
        with listening.listen(listening.LOOPBACK, None, port) as other:
            assert other.getsockname()[1] != port and listening.is_private(other)


def test_a_running_server_follows_a_new_plan_until_someone_answers(plan):
    with collecting(plan) as (_, phone):
        assert main(["plan", "--products", "X,Y", "--consumers", "4", "--seed", "3", "--out", str(plan)]) == 0
        phone().start().finish()
    planned = pd.read_csv(plan / "servings.csv", dtype=str).head(2)
    assert export(plan)[["product", "code"]].equals(planned[["product", "code"]])
