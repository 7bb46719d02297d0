"""A later session joins a study only once its people and its scale are settled, and no rating counts twice."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import palate
from palate import InputError, storage
from palate.reading.notes import Refusal
from palate.storage.batch import Batch, same_data
from palate.storage.later_sessions import appended, study_of
from tests.reading.test_questions import CLEAN, DEFAULTS, saved

FIRST, RENUMBERED, LONGER = (
    pd.read_csv(DEFAULTS / f"{name}.csv") for name in ("session1", "session2_renumbered", "session2_0to100")
)
OPPOSED = RENUMBERED.assign(consumer=RENUMBERED["consumer"] + 100)
RENUMBERED["liking"] = 10 - RENUMBERED["liking"]
FIRST["gender"] = np.where(FIRST["consumer"] % 3, "F", "M")
AGAIN = RENUMBERED.assign(gender=FIRST["gender"])
NEWCOMERS = RENUMBERED.assign(consumer=RENUMBERED["consumer"] + 100)


def batches(*tables):
    return [Batch({"ratings": saved(table)}) for table in tables]


def joined(*tables, **options):
    return appended(*(palate.read_study(saved(table)) for table in tables), **options)


@pytest.mark.parametrize("without", [[], ["gender"]])
def test_renumbered_people_are_a_question_and_the_answer_is_saved(without):
    first, later = batches(FIRST.drop(columns=without), RENUMBERED.drop(columns=without))
    with pytest.raises(Refusal, match="40 ids") as asked:
        study_of([first, later])
    for choice, people in zip(asked.value.note.choices, (40, 80), strict=True):
        both = first, replace(later, **choice.options)
        study = study_of(both)
        assert study.counts()["consumers"] == people
        assert same_data(
            study_of(storage.from_bytes(storage.to_bytes(storage.Project(study, batches=both))).batches),
            study,
        )


def test_people_whose_facts_agree_or_whose_ids_are_new_are_not_asked_about():
    assert joined(FIRST, AGAIN).counts()["consumers"] == 40
    assert joined(FIRST, NEWCOMERS).counts()["consumers"] == 80
    coded = [t.assign(consumer=t["consumer"] * 37 + 1000).drop(columns="gender") for t in (FIRST, AGAIN)]
    assert joined(*coded).counts()["consumers"] == 40


def test_a_session_that_likes_the_opposite_may_run_the_other_way_and_is_asked_about():
    first, later = batches(FIRST, OPPOSED)
    with pytest.raises(Refusal, match="run the other way") as asked:
        study_of([first, later])
    for choice, truth in zip(asked.value.note.choices, (NEWCOMERS, OPPOSED), strict=True):
        study = study_of([first, replace(later, corrections=later.corrections.plus(**choice.options))])
        assert study.summary()["product_means"] == pytest.approx(
            pd.concat([FIRST, truth]).groupby("product")["liking"].mean().to_dict()
        )


def test_another_scale_is_refused_naming_both():
    with pytest.raises(Refusal, match=r"0 to 100.*1 to 9"):
        joined(CLEAN, LONGER)
    assert joined(CLEAN, LONGER, same_people=False, same_scale=True).counts()["ratings"] == 600
    with pytest.raises(InputError, match=r"0 to 100.*on a scale of 1 to 9"):
        appended(palate.read_study(saved(CLEAN), scale="1-9"), palate.read_study(saved(LONGER)), True, True)


@pytest.mark.parametrize(
    ("ratings", "other"),
    [
        (np.ceil(NEWCOMERS["liking"] / 1.5).clip(1, 5), True),
        (NEWCOMERS["liking"].clip(1, 7), True),
        (NEWCOMERS["liking"] - 5, True),
        (NEWCOMERS["liking"] * 1.6, True),
        ((NEWCOMERS["liking"] - 2).clip(1), False),
        (NEWCOMERS["liking"].clip(5), False),
    ],
)
def test_a_shorter_scale_is_told_from_products_that_are_liked_less(ratings, other):
    for tables in ((FIRST, NEWCOMERS.assign(liking=ratings)), (NEWCOMERS.assign(liking=ratings), FIRST)):
        if other:
            with pytest.raises(Refusal, match="two scales"):
                joined(*tables)
        else:
            assert joined(*tables).counts()["ratings"] == 480


@pytest.mark.parametrize(
    ("export", "new"),
    [
        (pd.concat([FIRST, NEWCOMERS]), NEWCOMERS),
        (pd.concat([FIRST.assign(session=1), AGAIN.assign(session=2)]).sample(frac=1, random_state=0), AGAIN),
        (pd.concat([FIRST.assign(liking=FIRST["liking"].mask(FIRST.index < 3, 1)), NEWCOMERS]), NEWCOMERS),
        (pd.concat([FIRST.assign(consumer=FIRST["consumer"] + 500), NEWCOMERS]), NEWCOMERS),
    ],
)
def test_a_cumulative_export_counts_each_rating_once(export, new):
    study, truth = joined(FIRST, export), pd.concat([FIRST, new])
    assert study.counts()["ratings"] == 480 and len(study.consumers) == truth["consumer"].nunique()
    assert study.summary()["product_means"] == pytest.approx(
        truth.groupby("product")["liking"].mean().to_dict()
    )
    assert "240 earlier ratings" in " ".join(study.warnings)


def test_a_corrected_file_is_no_later_session():
    with pytest.raises(InputError, match="use Replace"):
        joined(FIRST, FIRST.assign(liking=FIRST["liking"].mask(FIRST.index < 3, 1)))
