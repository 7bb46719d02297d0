import os
import stat
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate import InputError, limits, storage
from palate.insights.comparison.cross_validation import compare
from palate.models import training
from palate.models.luaces import embedding
from palate.models.settings import KERNELS
from palate.storage import Project
from palate.storage.archive import read_table, write_table
from tests.panels import degenerate_studies, long
from tests.storage.files import assert_same, fixture, opened, results

AWKWARD = ["007", "7", "NA", "nan", "=1+1", "133E24", " a ", 'x,"y"\r\nz', "\\e", "", "é\0", "\ufeffTrue"]


@pytest.fixture(scope="module")
def study():
    return palate.simulate(12, products=9, per_session=4).study


def reopened(work):
    return storage.from_bytes(storage.to_bytes(work))


def assert_survives(analysis, monkeypatch):
    data = storage.to_bytes(analysis)
    for module, fit in ((training, "estimate"), (training, "personal_rankers"), (embedding, "fit")):
        monkeypatch.setattr(module, fit, None)
    project = storage.from_bytes(data)
    again = project.analysis()
    assert_same(again, analysis)
    assert again.summary() == analysis.summary()
    for name, value in results(analysis).items():
        assert results(again)[name] == pytest.approx(value, abs=1e-12), name
    assert storage.to_bytes(project) == data


@pytest.mark.parametrize(
    ("method", "kernel"), [("pooled", "linear"), *(("tree", kernel) for kernel in KERNELS)]
)
@pytest.mark.long(but=["pooled-linear"])
def test_results_are_the_same_after_opening_with_nothing_refitted(study, method, kernel, monkeypatch):
    assert_survives(palate.analyze(study, method=method, kernel=kernel, segments=2), monkeypatch)


@pytest.mark.parametrize("kept", [None, "products", "experts", "consumers"])
@pytest.mark.long(but=["None"])
def test_any_table_but_the_ratings_may_be_missing(study, kept, monkeypatch):
    tables = {kept: getattr(study, kept).reset_index(drop=kept == "experts")} if kept else {}
    assert_survives(palate.analyze(palate.build_study(study.ratings, **tables)), monkeypatch)


@pytest.mark.parametrize("study", degenerate_studies().values(), ids=degenerate_studies())
@pytest.mark.long(but=["ranks", "one rating"])
def test_degenerate_studies_survive(study, monkeypatch):
    assert_same(reopened(Project(study)).study, study)
    if study.counts()["judgments"]:
        assert_survives(palate.analyze(study), monkeypatch)


def test_ids_names_and_levels_stay_as_typed(monkeypatch):
    rng = np.random.default_rng(0)
    ratings = long(rng.normal(size=(len(AWKWARD), len(AWKWARD))), column='=SUM(A1)\n"x"')
    ratings[["consumer", "product"]] = np.array(AWKWARD, object)[ratings[["consumer", "product"]]]
    products = pd.DataFrame({"product": AWKWARD, "NA": [*AWKWARD[1:], None], "": rng.normal(size=12) / 3})
    study = palate.build_study(ratings.assign(session="01"), products, name="../\ud800", warnings=AWKWARD)
    assert set(reopened(Project(study)).study.products.index) == set(AWKWARD)
    assert_survives(palate.analyze(study, segments=2).renamed(["=A1", "007"]), monkeypatch)


TEXT = st.sampled_from(AWKWARD) | st.text('\\e0\0",\r\n #a\x1a', max_size=4) | st.text(max_size=4)


@given(
    st.lists(TEXT, min_size=2, max_size=2, unique=True), st.lists(st.tuples(st.none() | TEXT, st.floats()))
)
def test_any_table_of_text_and_numbers_reads_back(names, rows):
    table = pd.DataFrame(rows, columns=names).astype(dict(zip(names, ["str", "float64"], strict=True)))
    for some in (table, table[names[:1]], table[names[1:]]):
        assert_same(read_table(*write_table(some)), some)


def test_comparisons_are_kept_and_out_of_date_results_stay_so(study):
    tiny = palate.build_study(long([[1, 2]]))
    for source, protocol in ((study, "2-fold"), (tiny, "honest")):
        project = Project(source, comparisons=(compare(source, protocol=protocol, workers=1),))
        assert_same(reopened(project), project)
    project = storage.load(fixture(1))
    changed = reopened(replace(project, settings=palate.Settings(seed=5)))
    with pytest.raises(InputError, match="out of date"):
        changed.analysis()
    assert replace(changed, settings=project.settings).analysis().names == ["Rich", "Lean"]
    assert not reopened(replace(project, study=study)).analyses


def test_the_same_input_and_seed_give_the_same_bytes(study):
    first, second = (storage.to_bytes(palate.analyze(study, cost=cost)) for cost in (1, 1.0))
    assert first == second
    assert {name.rsplit(".")[-1] for name in opened(first)[1]} == {"csv", "npy"}


def test_what_could_not_be_opened_is_not_saved(study, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit is 1,000"):
        storage.to_bytes(Project(study))


def test_a_failed_save_leaves_the_earlier_file_and_nothing_else(study, tmp_path, monkeypatch):
    path = tmp_path / "new folder" / "beef.palate"
    palate.save(Project(study), path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        palate.save(Project(study, palate.Settings(seed=1)), path)
    assert palate.load(path).settings.seed == 0
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_saving_again_keeps_a_private_file_private(study, tmp_path):
    path = tmp_path / "beef.palate"
    path.touch(0o600)
    palate.save(Project(study), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
