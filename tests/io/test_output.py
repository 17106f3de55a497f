import errno
import os
from pathlib import Path

import pytest

import symbayes
from symbayes.errors import InputError
from symbayes.io.output import staged, write_file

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
        (stage.path / "b").mkdir()
        for name in ("a.txt", "b/b.txt", "c.txt"):
            (stage.path / name).write_text("new")
        if then:
            raise then


def test_force_replaces_only_what_is_written(folder):
    write_three(folder)
    found = contents(folder)
    del found[".symbayes-written.json"]
    assert found == {
        "replaced": False,
        "replaced/1": False,
        "replaced/1/a.txt": "old",
        "replaced/1/c.txt": "old",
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


@pytest.mark.parametrize("moves_done", range(6))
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


def test_only_edited_files_are_kept_and_each_time_apart(tmp_path, recwarn):
    path = tmp_path / "notes.tex"
    for content in (b"first", b"second"):
        write_file(path, content, force=True)
    assert not recwarn
    for number in "12":
        path.write_text(f"edit {number}")
        with pytest.warns(UserWarning, match=f"notes.tex is kept in .*replaced.{number}"):
            write_file(path, b"third", force=True)
    assert [(tmp_path / "replaced" / n / "notes.tex").read_text() for n in "12"] == ["edit 1", "edit 2"]


def test_one_new_file_comes_alone(tmp_path):
    write_file(tmp_path / "notes.tex", b"new")
    assert contents(tmp_path) == {"notes.tex": "new"}


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_files_get_the_usual_permissions_or_keep_their_own(tmp_path):
    (tmp_path / "usual").mkdir()
    (tmp_path / "usual.txt").touch()
    (tmp_path / "a.txt").touch(0o600)
    with staged(tmp_path, force=True) as stage:
        # On Windows, a file keeps the permissions of the folder that it was made in.
        assert stage.path.parent.stat().st_mode == (tmp_path / "usual").stat().st_mode
        for name in ("a.txt", "b.txt"):
            (stage.path / name).write_text("new")
    assert (tmp_path / "b.txt").stat().st_mode == (tmp_path / "usual.txt").stat().st_mode
    assert (tmp_path / "a.txt").stat().st_mode & 0o777 == 0o600


MODEL = "x[i] ~ Poisson(rate); find mle(rate | x)"
EXERCISE = "---\nmodel: x ~ Bernoulli(1/3)\n---\nHow likely is it? {{ ask('P(x)') }}"
KEY = Path(__file__).parent.parent / "grading" / "key-format-1.json"
INTO_OUT = {"out": "out", "force": True}


def save(result, target):
    result.save(target, "text", force=True)


def with_beside(name, text):
    Path(name).write_text(text)
    return name


# The file that is read, its text, the file that would be written, and the job.
JOBS = {
    "model": ("in.txt", "k ~ Binomial(3, p); find mle(p | k = 1)", "r.txt", lambda: save(symbayes.derive("in.txt"), "out/r.txt")),
    "data": ("in.csv", "x\n3\n5\n", "r.txt", lambda: save(symbayes.derive(MODEL, "in.csv")[0], "out/r.txt")),
    "examples": ("in.csv", "a,b,class\n3,1,spam\n1,3,ham\n", "r.txt", lambda: save(symbayes.classify("in.csv", [1, 0], kind="multinomial"), "out/r.txt")),
    "work": ("in.txt", "1 + 1 = 2", "r.txt", lambda: save(symbayes.check("in.txt"), "out/r.txt")),
    "checker's model": ("in.txt", "k ~ Binomial(3, p)", "r.txt", lambda: save(symbayes.check("1 + 1 = 2", "in.txt"), "out/r.txt")),
    "included work": ("in.tex", "$1 + 1 = 2$", "r.txt", lambda: save(symbayes.check(with_beside("main.tex", "$2 = 2$ \\input{in}")), "out/r.txt")),
    "handout": ("in.md", "Some notes.", "in.md", lambda: symbayes.handout("in.md", formats="md", **INTO_OUT)),
    "handout's exercise": ("in.md", EXERCISE, "notes.md", lambda: symbayes.handout(with_beside("notes.md", '{{ exercise("in.md") }}'), formats="md", **INTO_OUT)),
    "handout's template": ("templates/handout.md", "<< title >>", "notes.md", lambda: symbayes.handout(with_beside("notes.md", "Text."), formats="md", **INTO_OUT)),
    "exercise": ("in.md", EXERCISE, "problems.md", lambda: symbayes.quiz("in.md", formats="md", **INTO_OUT)),
    "roster": ("in.csv", "id,name\n7,Ada\n", "responses.csv", lambda: symbayes.quiz("beta-map", roster="in.csv", formats="md", **INTO_OUT)),
    "responses": ("in.csv", "version,1a\n007,0.5\n", "marks.csv", lambda: symbayes.grade(KEY, "in.csv", **INTO_OUT)),
    "key": ("in.json", KEY.read_text("utf-8"), "mistakes.csv", lambda: symbayes.grade("in.json", with_beside("r.csv", "version,1a\n007,1\n"), **INTO_OUT)),
}  # fmt: skip


@pytest.mark.parametrize("link", [Path.hardlink_to, Path.symlink_to])
@pytest.mark.parametrize("job", JOBS)
def test_no_job_replaces_its_input(job, link, tmp_path, monkeypatch):
    name, text, target, run = JOBS[job]
    monkeypatch.chdir(tmp_path)
    for folder in ("out", "templates"):
        Path(folder).mkdir()
    Path(name).write_text(text, "utf-8")
    link(Path("out", target), Path(name).absolute())
    # Nothing that is cached the first time may hide an input the second.
    for _ in range(2):
        with pytest.raises(InputError, match="is an input"):
            run()
    assert [path.name for path in Path("out").iterdir()] == [target]
    assert Path("out", target).read_text("utf-8") == text


def test_an_input_is_known_by_any_path_and_only_to_its_own_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("work.txt").write_text("1 + 1 = 2")
    verdicts = symbayes.check("work.txt")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(InputError, match="is an input"):
        save(verdicts, tmp_path / "missing" / ".." / "work.txt")
    with pytest.warns(UserWarning, match="is kept"):
        save(symbayes.check("2 + 2 = 4"), tmp_path / "work.txt")


def test_an_exercise_that_new_replaces_is_kept_out_of_the_bank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    symbayes.new_exercise("lamp", out="exercises").write_text(EXERCISE)
    with pytest.warns(UserWarning, match="lamp.md is kept"):
        symbayes.new_exercise("lamp", out="exercises", force=True)
    assert Path("exercises/replaced/1/lamp.md").read_text() == EXERCISE
    assert [one.title for one in symbayes.list_exercises() if one.name == "lamp"] == ["Lamp"]
