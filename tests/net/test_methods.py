"""What must hold of every method without a winner, in every ordinary design."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import palate
from palate.findings.subject import Subject
from palate.kinds.registry import kind_of
from palate.reports import FORMATS
from palate.reports.assembly import report_on
from palate.storage import Project, Work, work_from_bytes, work_to_bytes
from palate.storage.batch import Batch, same_data
from tests.net import sentences
from tests.net.methods import KINDS, METHODS, PRODUCTS, Method
from tests.net.test_designs import findings, shuffled

SWEET, OTHER = "(Alder|Birch)", "(Cedar|Damson|Elm|Fir)"
PLANTED = {
    "difference-from-control": {"differences": rf"({OTHER}(, | and )?){{4}} differ from the control"},
    "shelf-life": {"longest": "Alder keeps longest", "change": r"Rancid of \w+ rises by"},
    "cata": {"differences": "most clearly on sweet", "marks": f"{SWEET} is marked by sweet\\."},
    "rata": {"differences": "most clearly on sweet"},
    "comments": {"differences": "most clearly on sweet", "words": "Liking is higher with “sweet”\\."},
    "sorting": {"alike": "^Alder and Birch go together"},
    "napping": {"alike": "^Alder and Birch go together"},
    "tds": {"differences": f"Sweet is dominant more often in {SWEET} than in {OTHER}"},
    "tcata": {"differences": f"Sweet is ticked more often in {SWEET} than in {OTHER}"},
    "time-intensity": {"differences": f"Sweet is stronger in {SWEET} than in {OTHER}"},
}
every_design = pytest.mark.parametrize("method", METHODS, ids=str)
COMPLETE = [str(Method(kind)) for kind in KINDS]


@every_design
def test_the_planted_truth_is_found(method):
    found = {each.topic: each for each in palate.answer(method.study()).answers}
    for topic, pattern in PLANTED[method.kind].items():
        assert re.search(pattern, found[topic].sentence) and found[topic].grade != "unclear", found[topic]


@every_design
@pytest.mark.long(but=COMPLETE)
def test_every_finding_and_report_is_made_and_the_study_is_kept_whole(method):
    subject = Subject.of(
        study := method.study(), **{"tolerance": 1} if "tolerance" in kind_of(study).choices else {}
    )
    for found in findings(subject):
        sentences.check(found)
        assert not found.figure or found.figure().to_json()
    assert all(len(write(report_on(subject))) > 5000 for write in FORMATS.values())
    opened = work_from_bytes(work_to_bytes(Work(Project(study)))).project.study
    for again in (opened, Batch.of(opened).reading.require(strict=True)):
        assert same_data(again, study) and kind_of(again).name == method.kind


@every_design
@pytest.mark.long(but=COMPLETE)
def test_the_order_of_the_rows_changes_nothing(method):
    ours, theirs = (palate.answer(method.study(change)) for change in (lambda table: table, shuffled))
    assert repr(ours) == repr(theirs)
    for name in set(ours.tables) - {"quotations", "assessors"}:
        pd.testing.assert_frame_equal(ours.tables[name], theirs.tables[name], obj=name, atol=1e-4)


@pytest.mark.long
@pytest.mark.parametrize("layout", ["complete", "incomplete", "weighted"])
def test_where_nothing_is_planted_little_is_claimed(layout):
    claims = [
        answer.grade != "unclear"
        for method in METHODS
        if method.layout == layout
        for seed in range(6)
        for answer in palate.answer(replace(method, planted=False, seed=seed, people=40).study()).answers
        if answer.graded and answer.answered and answer.topic != "shelf life"
    ]
    assert len(claims) > 80 and sum(claims) <= 0.06 * len(claims)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("left", ["one person", "two people", "one product", "two products"])
def test_whatever_is_left_out_there_is_an_answer_or_a_message(kind, left):
    study, count = Method(kind, people=8).study(), 1 + left.startswith("two")
    people = sorted({*study.consumers.index, *study.experts["expert"]})[count:]
    gone = (
        {"products": PRODUCTS[count:]}
        if "product" in left
        else {"experts" if kind == "rata" else "consumers": people}
    )
    try:
        study = palate.Exclusions(**{name: tuple(ids) for name, ids in gone.items()}).apply(study)
    except palate.InputError as error:
        assert kind == "rata" and "Keep more" in str(error)
        return
    answered = palate.answer(study)
    assert answered.answers and set(answered.tables) == set(kind_of(study).tables)
    assert not sentences.FAULTS.search(
        " ".join(text for each in answered.answers for text in (each.sentence, *each.points))
    )
    for found in findings(answered.subject):
        sentences.check(found)
    assert all(write(report_on(answered.subject)) for write in FORMATS.values())
