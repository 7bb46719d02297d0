"""What must hold in every ordinary design."""

from contextlib import suppress
from functools import cache

import pandas as pd
import pytest

import palate
from palate.findings.subject import Subject
from palate.insights.league import league
from palate.insights.liking import liking
from palate.insights.sensory.profile import profile
from palate.insights.sensory.report import profile_tables
from palate.kinds.findings import answers, finding_on, places_of
from palate.kinds.outputs import classical_tables
from palate.kinds.registry import kind_of
from palate.reports import FORMATS
from palate.reports.assembly import report_on
from tests.net import sentences
from tests.net.designs import DESIGNS, NAMES, PROFILES, Design

BACKWARDS = dict(
    zip(NAMES, [f"{letter} {name}" for letter, name in zip("ZYXWVUTS", NAMES, strict=True)], strict=True)
)


def each_of(designs):
    def decorate(test):
        return pytest.mark.parametrize("design", designs, ids=str)(
            pytest.mark.long(but=[str(designs[0])])(test)
        )

    return decorate


def subject_on(study):
    fitted = palate.analyze(study) if kind_of(study).needs_fit else None
    return Subject(study, study.aspect(), fitted)


@cache
def subject_of(design):
    return subject_on(design.study())


def findings(subject):
    """Those of a report, and those that a page shows beside them."""
    found = [each for place in places_of(subject) for each in place.findings(subject)]
    for place in places_of(subject):
        with suppress(palate.InputError):
            found.append(finding_on(subject, place.tab))
    for demographic in subject.study.consumers.columns:
        found.append(finding_on(subject, "Subgroups", demographic))
    return found


def said(subject):
    lines = [
        (each.finding, *each.points)
        for each in findings(subject)
        if each.topic != "What was tested, and by whom"
    ]
    return lines + [(repr(each), *each.points) for each in answers(subject)]


def shuffled(table):
    return table.sample(frac=1, random_state=0)


@each_of([*DESIGNS, *PROFILES])
def test_every_finding_and_report_is_made_and_its_sentence_is_its_tables(design):
    subject = subject_of(design)
    for found in findings(subject):
        sentences.check(found)
        assert not found.figure or found.figure().to_json()
    for answer in answers(subject):
        assert not sentences.FAULTS.search(" ".join([answer.sentence, *answer.points]))
    assert all(len(write(report_on(subject))) > 5000 for write in FORMATS.values())


@each_of([design for design in DESIGNS if design.linked])
def test_a_clear_winner_wins_in_every_view(design):
    subject = subject_of(design)
    study, found = subject.study, {each.topic: each for each in answers(subject)}
    ours = design.truth[study.ours].idxmax()
    assert league(study).table.index[0] == design.winner
    assert classical_tables(study)["topline"]["product"][0] == design.winner
    assert design.winner != ours or (
        found["winner"].products[0] == ours and found["winner"].grade != "unclear"
    )
    if subject.fitted:
        assert design.winner != ours or ours in found["advice"].products
        assert not set(found["advice"].products) & set(study.roles.competitors)
        assert finding_on(subject, "Shelf").tables["Shelf shares"].index[0] == design.winner
        scores = subject.fitted.predict(pd.DataFrame({"consumer": "new", "product": NAMES}), "market")
        assert design.layout == "cells" or NAMES[scores["score"].argmax()] == design.winner


def test_the_planted_weights_matter():
    design = Design(weights="unequal")
    unweighted = palate.build_study(design.tables()["ratings"][["consumer", "product", "liking"]])
    assert liking(unweighted).leader != design.winner == liking(design.study()).leader


@each_of([design for design in DESIGNS if not design.linked])
def test_ranks_of_separate_cells_are_never_compared(design):
    subject = subject_of(design)
    table, found = league(subject.study).table, {each.topic: each for each in answers(subject)}
    first, second = (set("".join(own)) for _, own in table["Letters"].groupby(table["Block"]))
    assert not first & second and "Chance of being best (%)" not in table
    cell = table["Block"]
    assert cell[finding_on(subject, "Shelf").tables["Shelf shares"].index].nunique() == 1
    if control := subject.study.roles.control:
        assert set(cell[list(found["winner"].products)]) == {cell[control]}
        assert cell[found["advice"].products[0]] == cell[control]
    else:
        assert not found["advice"].answered and not found["advice"].products
        assert found["winner"].grade == "unclear" and cell[list(found["winner"].products)].nunique() == 2


@each_of(DESIGNS)
def test_turning_the_scale_reordering_and_equal_weights_change_nothing(design):
    weights = {"none": "equal", "equal": "none"}.get(design.weights, design.weights)
    twin = design.but(best="high" if design.best == "low" else "low", weights=weights)
    ours, theirs = (
        subject_of(design),
        subject_on(twin.study(shuffled if design.answer != "pairs" else lambda t: t)),
    )
    for name, table in classical_tables(ours.study).items():
        pd.testing.assert_frame_equal(table, classical_tables(theirs.study)[name], obj=name)
    assert said(ours) == said(theirs)


@each_of([*DESIGNS, *PROFILES])
def test_names_that_sort_the_other_way_change_no_figure(design):
    back = {new: old for old, new in BACKWARDS.items()}
    tables = classical_tables if isinstance(design, Design) else profile_tables
    ours, theirs = tables(subject_of(design).study), tables(design.study(names=BACKWARDS))
    for name in {
        "effects",
        "league",
        "topline",
        "subgroups",
        "cata",
        "penalties",
        "profile",
        "attributes",
    } & set(ours):
        pair = [
            table.replace(back).drop(columns=["letters", "team"], errors="ignore")
            for table in (ours[name], theirs[name])
        ]
        keys = list(pair[0].select_dtypes(exclude="number").columns)
        pd.testing.assert_frame_equal(
            *(each.sort_values(keys, ignore_index=True) for each in pair), obj=name, atol=1e-6
        )


@each_of(PROFILES)
def test_a_profile_finds_the_planted_attributes_whatever_its_sessions_and_teams(design):
    found = profile(subject_of(design).study)
    assert set(found.differing) == {"Salt", "Crunch"}
    errors = found.means[design.truth.columns] - design.truth
    assert (errors - errors.groupby(found.team).transform("mean")).abs().max(axis=None) < 0.75
    assert found.team.nunique() == 1 + (design.layout == "teams")
    for pair in (*found.alike, found.nearest):
        assert len(set(pair)) == 2 and found.team[list(pair)].nunique() == 1
    letters = [set("".join(own)) for _, own in found.letters["Sweet"].groupby(found.team)]
    assert len(set.union(*letters)) == len(letters)
    pd.testing.assert_frame_equal(
        subject_of(design).study.description[found.means.columns], found.means, check_names=False
    )
    assert said(subject_of(design)) == said(subject_on(design.study(shuffled)))
