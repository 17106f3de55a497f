import errno
from pathlib import Path

import pytest

from symbayes.errors import InputError
from symbayes.files.output import staged, write_file

EARLIER = {"a.txt": "old", "c.txt": "old", "mine.txt": "mine"}


@pytest.fixture
def folder(tmp_path):
    for name, text in EARLIER.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")
    }


def write_three(folder, force=True, then=None):
    with staged(folder, force) as stage:
        (stage / "b").mkdir()
        for name in ("a.txt", "b/b.txt", "c.txt"):
            (stage / name).write_text("new")
        if then:
            raise then


def test_force_replaces_only_what_is_written(folder):
    write_three(folder)
    assert contents(folder) == {
        "a.txt": "new",
        "b": False,
        "b/b.txt": "new",
        "c.txt": "new",
        "mine.txt": "mine",
    }


def test_nothing_is_replaced_without_force(folder):
    with pytest.raises(InputError, match="--force"):
        write_three(folder, force=False)
    assert contents(folder) == EARLIER


def test_a_full_disk_is_a_message_and_changes_nothing(folder):
    with pytest.raises(InputError, match="No space left"):
        write_three(folder, then=OSError(errno.ENOSPC, "No space left on device"))
    assert contents(folder) == EARLIER


def test_a_failed_run_leaves_no_new_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write_three(tmp_path / "new" / "quiz", then=KeyboardInterrupt())
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("moves_done", range(5))
def test_an_interrupt_while_files_move_in_is_undone(folder, monkeypatch, moves_done):
    replace, count = Path.replace, iter(range(100))

    def interrupted(source, target):
        if next(count) == moves_done:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_three(folder)
    assert contents(folder) == EARLIER


def test_a_folder_is_never_replaced_by_a_file(folder):
    (folder / "notes").mkdir()
    with pytest.raises(InputError, match="not a file"):
        write_file(folder / "notes", b"", force=True)
