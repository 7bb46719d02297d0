from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import palate
from palate import Exclusions, InputError, Settings, storage
from palate.findings.choices import Brief, Choices, Limit, applicable
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.storage import Project
from palate.storage.batch import Batch, same_data
from palate.storage.later_sessions import appended, study_of
from palate.storage.revision import with_data, with_results, with_settings
from tests.reading.exports import text
from tests.reading.test_meaning import MEANING, csv, panel
from tests.storage.files import fixture

RATINGS = ["consumer,product,liking", "1,P01,3", "1,P02,5", "2,P01,4", "2,P02,8"]


@pytest.fixture(scope="module")
def old():
    return storage.load(fixture(1))


def changed(project, table, source):
    batch, said = (project.batches or [Batch.of(project.study)])[0].with_file(table, source)
    return with_data(project, batch.reading.require(), (batch,)).noting(*said)


def reopened(project):
    return storage.from_bytes(storage.to_bytes(project))


def read(lines, **options):
    return palate.read_study(text(lines), **options)


def test_a_studys_own_tables_read_back_as_the_study(old):
    ratings = pd.DataFrame(
        {"consumer": ["007", "007", "a", "A"], "product": ["1", "2"] * 2, "rank": [1, 2, 2, 1]}
        | {"salt": [0, 2, 1, 0], "sweet": [-1, 0, 2, np.nan], "fruity": [1, 0, 0, 1]}
    )
    products = pd.DataFrame({"product": ["1", "2", "3"], "lot": ["01", "02", None], "fat": [1 / 3, 2, 3]})
    awkward = palate.build_study(ratings, products, jar=["salt", "sweet"], cata=["fruity"], ranked=True)
    for study in (old.study, awkward, read(RATINGS, scale=["1-9"])):
        assert same_data(Batch.of(study).reading.require(), study)
    assert not same_data(read(RATINGS), read([*RATINGS[:-1], "2,P02,7"]))


def test_a_version_1_study_takes_another_table_and_keeps_its_names_through_a_restart(old):
    project = replace(old, choices=Choices(3, include=("B001",)))
    people = [
        "consumer,region",
        *(f"{each},{'NS'[n % 2]}" for n, each in enumerate(old.study.consumers.index)),
    ]
    project = reopened(changed(project, "consumers", text(people)))
    assert list(project.study.consumers) == ["region"] and not project.analyses
    assert project.study.description.equals(old.study.description) and project.study.name == old.study.name
    assert project.notices == ("The comparison on the Models page was of the earlier data. Run it again.",)
    project = with_results(project, palate.analyze(project.study, settings=project.settings))
    assert set(project.analysis().names) == {"Rich", "Lean"} and list(project.earlier_groups) == ["flavour"]
    assert project.choices == Choices(3, include=("B001",))


def test_a_correction_that_changes_no_data_leaves_the_results_current(old):
    batch = Batch.of(old.study)
    project = with_data(old, batch.reading.study, (batch,)).named("Other")
    assert project.analysis().names == ["Rich", "Lean"] and project.comparisons
    assert with_results(project, old.analysis()).analysis().source.name == "Other"


def test_exclusions_that_still_apply_stay_and_the_others_are_named(old):
    left_out = Exclusions(("E02",), ("tender", "ageing"), ("B002",), only={"sex": ("Female",)})
    project = changed(replace(old, settings=Settings(seed=4, exclusions=left_out)), "experts", None)
    assert project.settings == Settings(seed=4, exclusions=replace(left_out, experts=(), traits=("ageing",)))
    assert '"E02"' in project.notices[0] and '"tender"' in project.notices[1]
    project = changed(project, "consumers", None)
    assert not project.settings.exclusions.only and '"sex" is "Female"' in project.notices[-1]
    assert 'column "breed"' in changed(project, "products", None).notices[-1]


def test_a_product_that_is_left_out_leaves_the_rest_of_the_range_as_chosen(old):
    brief = Brief(("tender", "greasy"), limits=(Limit("greasy", 1),), start="B001")
    chosen = Choices(3, ("B001", "B003"), ("B004",), "Title", benchmark="B001", brief=brief)
    left_out = Exclusions(products=("B001",), traits=("greasy",))
    project = with_settings(replace(old, choices=chosen), Settings(exclusions=left_out))
    now, said = applicable(project.choices, left_out.apply(old.study))
    assert now == Choices(3, ("B003",), ("B004",), "Title", brief=Brief(("tender",)))
    assert reopened(project).notices == tuple(said) and '"B001", which had been forced into' in said[0]
    assert applicable(project.choices, old.study) == (chosen, [])


def test_a_recipe_follows_its_group_to_a_new_name(old):
    project = replace(old, choices=Choices(brief=Brief(group="Lean")))
    assert project.holding(old.analysis().renamed(["Rich", "Light"])).choices.brief.group == "Light"
    assert applicable(Choices(brief=Brief(group="Gone")), old.study, old.analysis())[0] == Choices()


def test_pairs_of_ids_outlive_a_file_and_its_own_corrections_do_not():
    pairs = Corrections.of(map_product={"x": "P01", "y": "P02"}, products_skip_line=[4])
    batch = Batch({"ratings": text(RATINGS), "products": text(["product,fat", "x,1", "y,2", "z,3"])}, pairs)
    added, said = batch.with_file("experts", text(["expert,product,sweet", "E1,x,5", "E1,y,7"]))
    assert added.reading.study.description["sweet"].to_dict() == {"P01": 5, "P02": 7} and not said
    replaced, said = added.with_file("products", text(["product,fat", "z,9", "y,8", "x,7"]))
    assert replaced.reading.study.products["fat"].to_dict() == {"P01": 7, "P02": 8, "z": 9}
    assert "Lines to leave out" in said[0]


def test_a_later_session_in_another_layout_is_compared_only_with_itself():
    batches = (
        Batch({"ratings": text(RATINGS)}),
        Batch({"ratings": text(["consumer,p01,P03", "2,9,2", "3,5,6"])}),
    )
    study = study_of(batches)
    assert study.counts() == {"consumers": 3, "products": 3, "sessions": 2, "ratings": 8, "judgments": 4}
    assert study.summary()["product_means"] == {"P01": 5.25, "P02": 6.5, "P03": 4}
    assert any("1 took part before" in each and '"P03"' in each for each in study.warnings)
    assert same_data(study_of(reopened(Project(study, batches=batches)).batches), study)
    assert study_of([batches[0], replace(batches[1], same_people=False)]).counts()["consumers"] == 4


def test_codes_that_stand_for_names_never_join_two_people():
    def session(*names):
        lines = [f"{name},{product},{len(name) % 7 + n}" for name in names for n, product in enumerate("AB")]
        return Batch({"ratings": text(["Full name,product,liking", *lines])})

    batches = session("Ana Ruiz", "Bert Olsen"), session("Chloe Martin", "Dee Ho")
    study = study_of(batches)
    assert study.counts()["consumers"] == 4
    assert same_data(study_of(reopened(Project(study, batches=batches)).batches), study)


@pytest.mark.parametrize(
    ("lines", "options", "why"),
    [
        (RATINGS, {}, "already holds"),
        (["consumer,product,rank", "3,P01,1", "3,P02,2"], {}, "ranks and the other ratings"),
        (["consumer,product,liking", "3,P01,1", "3,P02,4"], {"scale": ["1-5"]}, "from 1 to 5"),
        (["consumer,product,flavour,texture", "3,P01,1,5", "3,P02,4,4"], {"kind": "liking"}, "same headings"),
    ],
)
def test_a_later_session_that_does_not_fit_is_refused(lines, options, why):
    with pytest.raises(InputError, match=why):
        appended(read(RATINGS, scale=["1-9"]), read(lines, **options))


def test_undoing_an_exclusion_brings_back_the_names_and_choices_that_it_took(old):
    def refitted(project, exclusions):
        project = with_settings(project, replace(project.settings, exclusions=exclusions))
        return reopened(with_results(project, palate.analyze(project.study, settings=project.settings)))

    groups = old.analysis().membership
    project = replace(old, choices=Choices(include=("B001",), benchmark="B001", brief=Brief(start="B001")))
    project = refitted(
        project, Exclusions(products=("B001",), consumers=tuple(groups.index[groups == "Lean"]))
    )
    assert "Lean" not in project.analysis().names and len(project.notices) > 3
    # The pages keep only what applies, and the user chooses more.
    project = replace(project, choices=Choices(include=("B002",), benchmark="B003"))
    project = refitted(project, Exclusions())
    assert project.analysis().membership.astype(str).equals(groups.astype(str))
    assert project.choices == Choices(include=("B002", "B001"), benchmark="B003", brief=Brief(start="B001"))
    assert not (project.notices or project.lost_names or project.before_exclusions)


def test_what_was_chosen_follows_a_product_that_is_labelled_or_respelt():
    sources = {"ratings": csv(panel()), "products": text(["product,fat", "a,1", "b,2", "c,3"])}
    first = Batch(sources, Corrections.of(map_product={"a": "Oat", "b": "Rye", "c": "Spelt"}))
    settings = palate.Settings(exclusions=palate.Exclusions(products=("Rye",)))
    project = storage.Project(first.reading.require().stating(["Oat"]), settings, batches=(first,))
    for change in (
        {"label": {"Rye": "Dark", "Oat": "Pale"}},
        {"rename_product": {"Rye": "Dark", "Oat": "Pale"}},
    ):
        batch = replace(first, corrections=first.corrections.plus(**change))
        changed = with_data(project, batch.reading.require(), (batch,))
        assert changed.kept.products["fat"].to_dict() == {"Pale": 1, "Spelt": 3}
        assert changed.study.roles.competitors == ("Pale",) and not changed.notices


@pytest.mark.parametrize(
    ("ratings", "codebook"),
    [
        ("sav_like_first.sav", None),
        ("sav_choice_ids.sav", None),
        ("sav_jar_too_much_first.sav", None),
        ("cata_without_liking.csv", None),
        ("coded_like_first.csv", "codebook_like_first.csv"),
        ("pd_cb.csv", "pd_cb_book.csv"),
    ],
)
def test_a_saved_study_keeps_its_meaning_and_is_not_guessed_at_again(ratings, codebook):
    names = {"ratings": ratings, "codebook": codebook}
    batch = Batch(
        {table: Source(name, (MEANING / name).read_bytes()) for table, name in names.items() if name}
    )
    study = batch.reading.require()
    data = storage.to_bytes(storage.Project(study, batches=(batch,)))
    saved = storage.from_bytes(data)
    assert saved.study.questionnaire == study.questionnaire
    assert b"Smithq" not in b"".join(storage.archive.unpack(data, "").values())
    for kept in (saved.batches[0], Batch.of(study)):
        again = kept.reading.require()
        assert same_data(again, study) and not kept.reading.questions and not kept.reading.idle
        assert [each.best for each in again.questionnaire] == [each.best for each in study.questionnaire]
    if study.aspects:
        own, question = Batch.of(study), study.question()
        other = {question.column: "high" if question.best == "low" else "low"}
        turned = replace(own, corrections=Corrections.of(best=other)).reading.require()
        assert (turned.ratings[question.column] + study.ratings[question.column] == sum(question.scale)).all()
