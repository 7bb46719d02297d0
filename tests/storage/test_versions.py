import json

import pytest

from palate import InputError, storage
from palate.insights.tastes.report import candidate_table
from palate.models.pooled import verdict
from palate.storage import FORMAT_VERSION, versions
from tests.storage.files import assert_same, fixture, npy, opened, zipped
from tests.storage.make_fixture import findings

TODAY = fixture(FORMAT_VERSION)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_of_every_version_opens_with_the_results_that_it_was_saved_with(version):
    """If this fails after a stored class changed, see core/palate/storage/versions.py."""
    path = fixture(version)
    project = storage.load(path)
    found = findings(project)
    for part, expected in json.loads(path.with_suffix(".json").read_text()).items():
        for name, value in expected.items():
            assert found[part][name] == pytest.approx(value, abs=1e-6), (part, name)
    assert project.analysis().names == ["Rich", "Lean"]
    assert not project.is_current(project.analyses["flavour"])
    assert path.stat().st_size < 100_000


def test_this_release_still_writes_what_its_version_number_says():
    manifest, members = opened(TODAY.read_bytes())
    rewritten, again = opened(storage.to_bytes(storage.load(TODAY)))
    assert (rewritten["project"], again) == (manifest["project"], members)


def test_an_old_verdict_stands_as_it_was_given(monkeypatch):
    """These are the outcomes that the release of version 1 printed for its file."""
    monkeypatch.setattr(verdict, "SEPARATION_IN_LINE", 100)
    again = storage.from_bytes(storage.to_bytes(storage.load(fixture(1)))).analysis()
    assert candidate_table(again.evidence)["Outcome"].tolist() == ["Chosen", *["The groups overlap"] * 2]


def test_upgrades_run_in_order_from_the_files_own_version(monkeypatch):
    """A made-up history, in which a setting was once named otherwise and an array once had the other sign."""
    expected = storage.load(TODAY)
    manifest, members = opened(TODAY.read_bytes())
    weights = manifest["project"]["analyses"]["flavour"]["ranker_weights"]
    manifest["project"]["settings"]["C"] = manifest["project"]["settings"].pop("cost")

    def negate(work, members):
        members[weights] = npy(-storage.archive.read_array(members[weights]))

    def rename(work, members):
        work["project"]["settings"]["cost"] = work["project"]["settings"].pop("C")

    monkeypatch.setattr(versions, "UPGRADES", [negate, rename])
    assert_same(storage.from_bytes(zipped(manifest | {"format_version": 2}, members)), expected)
    negate(None, members)
    assert_same(storage.from_bytes(zipped(manifest | {"format_version": 1}, members)), expected)
    assert opened(storage.to_bytes(expected))[0]["format_version"] == 3


def test_a_newer_file_is_refused_as_newer_whatever_it_holds():
    newer = zipped({"format": "palate", "format_version": FORMAT_VERSION + 1, "other": []}, {})
    with pytest.raises(InputError, match=r"beef\.palate was saved by a newer release.*Upgrade"):
        storage.from_bytes(newer, "beef.palate")
