import errno
import multiprocessing
import os
import signal
import stat
import time
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from palate import InputError, limits, storage
from palate.storage import Work, atomic
from palate.storage import library as library_module
from palate.storage.autosave import Autosave
from palate.storage.library import COPIES, DELETED, DELETED_DAYS, OWN_SHELF, Library, new_key, shelf_of
from tests.storage.files import assert_same, fixture

KEY, SHELF = new_key(), OWN_SHELF


@pytest.fixture(scope="module")
def work():
    return Work(storage.load(fixture(1))).named("First")


@pytest.fixture
def saving(tmp_path, work):
    """Of a study that has been saved once."""
    return saved(Autosave(Library(tmp_path / "library"), SHELF, KEY), work)


def saved(saving, work):
    saving.request(work)
    saving.finish()
    return saving


def folder(saving):
    return saving.library.folder / SHELF / KEY


def name_kept(saving):
    return saving.library.open(KEY).work.name


def test_a_study_comes_back_whole_and_only_its_owner_lists_it(saving, work):
    library, theirs = saving.library, shelf_of("user ana")
    library.save(theirs, new_key(), work.named("Ana's"))
    assert_same(library.open(KEY).work.project.analysis(), work.project.analysis())
    assert [(each.name, each.size) for each in library.entries(SHELF)] == [("First", (36, 6))]
    assert [each.name for each in library.entries(theirs)] == ["Ana's"]
    assert not library.entries(shelf_of("mine")) and library.open("*") is library.open(new_key()) is None
    library.delete(theirs, KEY)
    assert library.open(KEY)
    library.delete(SHELF, KEY)
    assert not folder(saving).exists()


def test_a_deleted_study_comes_back_until_it_is_erased_or_too_old(saving):
    library, waiting = saving.library, saving.library.folder / SHELF / DELETED / KEY
    library.delete(SHELF, KEY)
    assert library.open(KEY) is None and not library.entries(SHELF)
    assert [each.name for each in library.deleted(SHELF)] == ["First"]
    library.restore(SHELF, KEY)
    assert name_kept(saving) == "First" and not library.deleted(SHELF) and not saving.overtaken

    work = library.open(KEY).work
    library.delete(SHELF, KEY)
    library.save(SHELF, KEY, work.named("Saved again by another Palate"))
    library.restore(SHELF, KEY)
    assert name_kept(saving) == "Saved again by another Palate" and not library.deleted(SHELF)

    library.delete(SHELF, KEY)
    for days, kept in ((DELETED_DAYS - 1, True), (DELETED_DAYS + 1, False)):
        os.utime(waiting, (time.time() - days * 86400,) * 2)
        library.tidy()
        assert waiting.exists() == kept


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_nothing_in_a_library_is_open_to_other_users(tmp_path, work):
    def modes():
        return {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.rglob("*")}

    library, gone = Library(tmp_path), new_key()
    tmp_path.chmod(0o755)
    for key in (KEY, gone):
        library.save(SHELF, key, work)
    library.delete(SHELF, gone)
    assert library.secret() == Library(tmp_path).secret()
    assert modes() == {(True, 0o700), (False, 0o600)}

    for path in tmp_path.rglob("*"):  # as the last release left them
        path.chmod(0o755 if path.is_dir() else 0o644)
    library.tidy()
    assert modes() == {(True, 0o700), (False, 0o600)} and stat.S_IMODE(tmp_path.stat().st_mode) == 0o700

    (tmp_path / "notes.txt").touch()
    for path, mode in ((tmp_path, 0o755), (tmp_path / "notes.txt", 0o644)):
        path.chmod(mode)
        library.tidy()
        assert stat.S_IMODE(path.stat().st_mode) == mode


@pytest.mark.parametrize("refusals", [3, 99])
def test_a_file_that_a_reader_holds_is_tried_again_and_then_named(saving, work, monkeypatch, refusals):
    """As on Windows."""
    left, move = iter(range(refusals)), os.replace

    def held(draft, path):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        move(draft, path)

    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr(atomic, "RETRY_SECONDS", (0,) * 8)
    problem = saved(saving, work.named("Second")).problem
    if refusals == 3:
        assert problem is None and name_kept(saving) == "Second"
    else:
        assert problem.startswith("another program") and name_kept(saving) == "First"


def test_of_many_quick_changes_the_last_is_kept(saving, work):
    for number in range(50):
        saving.request(work.named(str(number)))
    saving.finish()
    assert name_kept(saving) == "49" and not saving.busy and not saving.overtaken


@pytest.mark.parametrize("copies_written", [0, 1])
@pytest.mark.parametrize(("code", "said"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_refused_write_is_told_and_leaves_the_last_save(
    saving, work, monkeypatch, code, said, copies_written
):
    room = iter(range(copies_written))

    def refuse(_):
        if next(room, None) is None:
            raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        assert said in saved(saving, work.named("Second")).problem
    assert name_kept(saving) == "First" and not list(folder(saving).glob(".*"))
    assert saved(saving, work.named("Second")).problem is None and name_kept(saving) == "Second"


def test_a_folder_that_cannot_be_made_or_a_study_past_the_limit_is_told(saving, work, monkeypatch):
    blocked = Autosave(Library(folder(saving) / COPIES[0] / "library"), SHELF, KEY)
    assert "Check the library's folder" in saved(blocked, work).problem
    with monkeypatch.context() as patch:
        patch.setattr(limits, "UNPACKED_BYTES", 1000)
        assert "limit is 1,000" in saved(saving, work.named("Second")).problem
    assert name_kept(saving) == "First"


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("copies_written", [0, 1])
def test_a_kill_during_a_save_leaves_the_last_one(saving, work, copies_written):
    def die_saving():
        room = iter(range(copies_written))
        os.fsync = lambda _: next(room, None) is None and os.kill(os.getpid(), signal.SIGKILL)
        saving.library.save(SHELF, KEY, work.named("Second"), saving.stamp)

    process = multiprocessing.get_context("fork").Process(target=die_saving)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL and list(folder(saving).glob(".*"))
    assert name_kept(saving) == "First"
    assert saved(saving, work.named("Third")).problem is None and name_kept(saving) == "Third"
    assert not list(folder(saving).glob(".*"))


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:5000])])
def test_a_damaged_file_gives_way_to_its_spare(saving, damage):
    damage(folder(saving) / COPIES[0])
    opened = saving.library.open(KEY)
    assert opened.from_spare and opened.work.name == saving.library.entries(SHELF)[0].name == "First"
    saving.library.save(SHELF, KEY, opened.work, opened.stamp)
    assert not saving.library.open(KEY).from_spare


def test_two_damaged_copies_are_named_and_left_alone(saving):
    for name in COPIES:
        (folder(saving) / name).write_bytes(b"PK")
    assert saving.library.entries(SHELF)[0].damaged
    with pytest.raises(InputError, match=f"damaged.*left as they are, in .*{KEY}"):
        saving.library.open(KEY)


def test_two_processes_on_one_study_both_keep_their_work(saving, work):
    other = saved(replace(saving), work.named("Theirs"))
    assert saving.overtaken and not other.overtaken
    for name in ("Mine", "Mine again"):
        assert saved(saving, work.named(name)).problem is None
    assert {each.name for each in saving.library.entries(SHELF)} == {
        "Theirs",
        "Mine again (conflicting copy)",
    }


def test_a_study_that_another_process_holds_is_not_written(saving, work, monkeypatch):
    monkeypatch.setattr(library_module, "LOCK_SECONDS", 0)
    with FileLock(folder(saving) / "lock"):
        assert "another Palate" in saved(saving, work.named("Second")).problem
    assert name_kept(saving) == "First"


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_new_file_is_made_in_its_own_folder_with_the_usual_permissions(tmp_path, monkeypatch):
    """On Windows, a file keeps the permissions of the folder that it was made in."""
    drafts, move = [], os.replace
    monkeypatch.setattr(os, "replace", lambda draft, path: (drafts.append(Path(draft)), move(draft, path)))
    storage.write_atomically(tmp_path / "out.csv", b"1")
    (tmp_path / "plain").touch()
    assert [draft.parent for draft in drafts] == [tmp_path]
    assert (tmp_path / "out.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode
