import errno
import os
from dataclasses import replace

import pytest

from palate import InputError, limits, storage
from palate.storage import Work
from palate.storage.autosave import finish_all
from palate.storage.library import COPIES, OWN_SHELF, new_key
from tests.pages.conftest import at_address, labelled, rerun, restart, said
from tests.storage.files import fixture
from ui.state import fitting, studies


@pytest.fixture(scope="module")
def project():
    return replace(storage.load(fixture(1)), comparisons=()).named("Beef")


@pytest.fixture
def key(library, project):
    """Of a fitted study in the library."""
    library.save(OWN_SHELF, key := new_key(), Work(project))
    return key


def names(library):
    finish_all()
    return sorted(entry.name for entry in library.entries(OWN_SHELF))


def test_studies_are_listed_to_rename_duplicate_open_and_delete(library, key):
    app = at_address("no such study")
    assert "No study is kept at that address" in said(app) and "Beef" in said(app)
    app.text_input(f"name_{key}").set_value(" Spring  beef ")
    app.button(f"rename_{key}").click()
    rerun(app).button(f"copy_{key}").click()
    rerun(app).button(f"delete_{key}").click()
    assert rerun(app) and names(library) == ["Spring beef (copy)"]
    labelled(app.button, "Open").click()
    assert rerun(app).workspace.project.analysis().names == ["Rich", "Lean"]


@pytest.mark.parametrize("kept", ["library", "no_library"])
def test_a_deletion_is_told_in_every_tab_and_can_be_undone(request, kept, open_page, project):
    request.getfixturevalue(kept)
    app = open_page("data", project)
    key = app.workspace.token
    app.workspace.save()
    other = at_address(key)
    app.button(f"delete_{key}").click()
    assert '"Beef" was deleted' in said(rerun(app)) and app.workspace.is_empty and not app.query_params
    assert '"Beef" was deleted' in said(rerun(other))
    other.button("undo_deletion").click()
    assert rerun(other).workspace.token == key and other.workspace.project.analysis()
    other.button(f"delete_{key}").click()
    rerun(other).button(f"erase_{key}").click()
    assert "Beef" not in said(rerun(other)) and "Beef" not in said(at_address(key))


def test_a_tab_that_is_behind_deletes_nothing_and_a_deletion_outlasts_a_restart(library, key, project):
    library.save(OWN_SHELF, pork := new_key(), Work(project.named("Pork")))
    app = at_address(key)
    app.workspace.edits += 1
    app.button(f"delete_{pork}").click()
    assert "was not applied" in said(rerun(app)) and names(library) == ["Beef", "Pork"]
    rerun(app).button(f"delete_{pork}").click()
    assert '"Pork" was deleted' in said(rerun(app)) and names(library) == ["Beef"]
    restart()
    app = at_address("")
    app.button(f"restore_{pork}").click()
    assert rerun(app) and names(library) == ["Beef", "Pork"]


@pytest.mark.long
def test_what_ifs_candidates_and_the_title_outlast_a_restart_and_stay_with_their_study(
    library, key, monkeypatch
):
    monkeypatch.setattr(fitting, "analyze", None)
    app = rerun(at_address(key, "launch"), launch_tab="What if")
    app.selectbox("base").set_value("B003")
    app.multiselect("moving").set_value(["tender"])
    rerun(app, launch_tab="What if").slider[0].set_value(app.slider[0].max)
    moved = rerun(app, launch_tab="What if").slider[0].value
    untasted = b"product,ageing,intramuscular fat,tender,greasy\nNew one,7,3,5,4\n"
    rerun(app, launch_tab="Untasted candidates").file_uploader[0].set_value(("new.csv", untasted, "text/csv"))
    assert "New one" in said(rerun(app, launch_tab="Untasted candidates"))
    app.file_uploader[0].set_value(("other.csv", b"product,colour\nOdd one,3\n", "text/csv"))
    assert "The earlier candidates are kept" in said(rerun(app, launch_tab="Untasted candidates"))
    app.workspace.choose(title="For the board")
    restart()

    app = rerun(at_address(key, "launch"), launch_tab="What if")
    assert (app.selectbox("base").value, app.slider[0].value) == ("B003", moved)
    assert "New one" in said(rerun(app, launch_tab="Untasted candidates"))
    assert app.workspace.choices.title == "For the board"

    library.save(OWN_SHELF, other := new_key(), Work(storage.load(fixture(1))))
    app.session_state["workspace_token"] = other
    assert rerun(rerun(app), launch_tab="What if").selectbox("base").value != "B003"
    assert "New one" not in said(rerun(app, launch_tab="Untasted candidates"))


def test_curves_without_a_study_outlast_a_restart(library):
    app = at_address("", "curves")
    lines = [f"{n % 2},{n},{n % 2 * 9 + n},{n % 3}" for n in range(12)]
    app.file_uploader("curves_train").set_value(
        ("c.csv", "\n".join(["label,1,2,3", *lines]).encode(), "text/csv")
    )
    labelled(rerun(app).button, "Classify").click()
    found = rerun(app).workspace.kept["curves"].result
    restart()
    assert found.finding in said(at_address(app.workspace.token, "curves")) and names(library) == ["Curves"]


def test_a_second_tab_cannot_undo_the_first(key):
    first, second = at_address(key, "launch"), at_address(key, "launch")
    first.multiselect("include").set_value(["B002"])
    rerun(first)
    second.multiselect("exclude").set_value(["B003"])
    assert "changed in another tab" in said(rerun(second)) and not second.multiselect
    assert rerun(second).multiselect("include").value == ["B002"]
    assert (first.workspace.choices.include, first.workspace.choices.exclude) == (("B002",), ())
    assert "another tab" not in said(rerun(first))


def test_what_another_palate_saved_is_followed(library, key, project):
    app = at_address(key)
    library.save(OWN_SHELF, key, Work(project.named("Theirs")), library.stamp(OWN_SHELF, key))
    app.workspace.choose(size=4)
    finish_all()
    assert '"Beef (conflicting copy)"' in said(rerun(app)) and app.workspace.work.name == "Theirs"
    assert names(library) == ["Beef (conflicting copy)", "Theirs"]


def test_faults_of_the_library_and_of_a_download_are_shown(library, key, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (library.folder / OWN_SHELF / key / COPIES[0]).write_bytes(b"")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        app = at_address(key)
        finish_all()
        assert "restored from its spare" in said(rerun(app)) and "not saved: the disk is full" in said(app)
    labelled(app.button, "Try again").click()
    assert "not saved" not in said(rerun(app)) and not library.open(key).from_spare

    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(studies, "current", lambda: app.workspace)
    with pytest.raises(InputError):
        studies.export(key)()
    assert "file was not made" in said(rerun(app)) and "limit is 1,000" in said(app)


def test_a_later_session_is_corrected_joined_and_taken_back(library, key):
    app = at_address(key)
    before = len(app.workspace.project.study.ratings)
    later = b"consumer,product,flavour\nC001,B001,4\nC001,B002,6\nN1,B001,spilled\nN1,B002,3\nN2,B001,7\n"
    labelled(app.file_uploader, "Later ratings").set_value(("later.csv", later, "text/csv"))
    assert "stays as it was" in said(rerun(app)) and app.workspace.project.analysis()
    labelled(app.button, "Treat as missing").click()
    labelled(rerun(app).button, "The same people").click()
    assert "it adds 4 ratings" in said(rerun(app)) and len(app.workspace.project.study.ratings) == before + 4
    labelled(app.button, "Remove this session").click()
    assert len(rerun(app).workspace.project.study.ratings) == before
    labelled(app.button, "Undo the last change").click()
    assert len(rerun(app).workspace.project.study.ratings) == before + 4
