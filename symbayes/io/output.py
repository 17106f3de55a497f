"""Writing a set of files so that all of them arrive or nothing changes, and nobody's work is lost.

No input of the running job is ever replaced. Any other file that is not as symbayes wrote it moves to
`replaced/1`, `replaced/2` and so on, in the same folder.
"""

import json
import re
import secrets
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path

from symbayes.errors import InputError, in_prose

_NAME_LENGTH = 50
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)$")
_CHECKSUMS = ".symbayes-written.json"
_BACKUPS = "replaced"
_MOST_NAMED = 6
_ELSEWHERE = "Choose another place with --out."

_inputs: ContextVar[set[Path]] = ContextVar("inputs")


def safe_name(text: str) -> str:
    """A file name on any system. Texts that had to be altered still get different names."""
    name = re.sub(r"[^\w-]+", "_", text).strip("_-")[:_NAME_LENGTH]
    if name and name == text and not _DEVICES.match(name):
        return name
    return f"{name}_{sha256(text.encode()).hexdigest()[:6]}"


@contextmanager
def protecting_inputs(earlier: Iterable[Path] = ()) -> Iterator[None]:
    """Within this, no file that has been read, nor any of `earlier`, is replaced. It decorates every job.

    An inner one starts afresh, so a job reads its own earlier output there.
    """
    token = _inputs.set(set(earlier))
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: Path) -> None:
    """Whatever opens a user's file calls this first."""
    _inputs.get(set()).add(path.absolute())


def noted_inputs() -> frozenset[Path]:
    """What the running job has read. A result that can be saved later keeps this."""
    return frozenset(_inputs.get(()))


def refuse_replacing(paths: Iterable[Path], force: bool = False) -> None:
    """Raise if any of these exists and may not be replaced."""
    inputs = _identities(noted_inputs())
    for path in filter(Path.exists, paths):
        if not path.is_file():
            raise InputError("exists and is not a file", _ELSEWHERE, str(path))
        if _identities([path]) & inputs:
            raise InputError(
                "is an input, and would be replaced by what is made from it", _ELSEWHERE, str(path)
            )
        if not force:
            remedy = "Add --force to replace it, or choose another place with --out."
            raise InputError("already exists", remedy, str(path))


def _identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    """What `samefile` compares, which is the same through any link or spelling of a path."""
    return {(found.st_dev, found.st_ino) for found in map(Path.stat, filter(Path.exists, paths))}


def backups(folder: Path) -> list[Path]:
    """The folders that hold what was replaced in this one, the oldest first."""
    numbered = (path for path in folder.glob(f"{_BACKUPS}/*") if path.name.isdecimal())
    return sorted(numbered, key=lambda path: int(path.name))


def is_backup(path: Path) -> bool:
    return path.parent.name.isdecimal() and path.parent.parent.name == _BACKUPS


@dataclass
class Stage:
    """New files are written under `path`. Files of the folder in `retired` go to `backup`, edited or not.

    Afterwards, `kept` names all that went there.
    """

    path: Path
    backup: Path
    retired: set[Path] = field(default_factory=set)
    kept: list[str] = field(default_factory=list)

    def names(self) -> list[Path]:
        return sorted(path.relative_to(self.path) for path in self.path.rglob("*") if path.is_file())

    def notices(self) -> list[str]:
        """A sentence that says where the old files went, if any did."""
        if not self.kept:
            return []
        names = sorted(self.kept, key=lambda name: "/" in name)
        if len(names) > _MOST_NAMED + 1:
            names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED:,} more files"]
        return [f"The old {in_prose(names)} {'are' if names[1:] else 'is'} kept in {self.backup}."]


def write_file(path: Path, content: bytes, force: bool = False) -> None:
    """Write one file, and warn if an old one was kept."""
    refuse_replacing([path], force)
    # A folder of the user's own gets our checksums only once they replace files in it.
    with staged(path.parent, force, record=force) as stage:
        (stage.path / path.name).write_bytes(content)
    for notice in stage.notices():
        warnings.warn(notice, stacklevel=3)


@contextmanager
def staged(folder: Path, force: bool = False, record: bool = True) -> Iterator[Stage]:
    """A stage whose files move into `folder` if the block ends well. With `record`, so do their checksums."""
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, not a folder", _ELSEWHERE, str(folder))
    try:
        with ExitStack() as undo:
            _make_folder(folder, undo)
            # Inside the folder, so that moving a file is a rename and needs no free space. Not by
            # `mkdtemp`, since on Windows its files would stay closed to everyone but their owner.
            scratch = folder / f".symbayes-{secrets.token_hex(8)}"
            undo.callback(shutil.rmtree, scratch, ignore_errors=True)
            (scratch / "new").mkdir(parents=True)
            number = max((int(path.name) for path in backups(folder)), default=0) + 1
            stage = Stage(scratch / "new", folder / _BACKUPS / str(number))
            yield stage
            refuse_replacing([folder / name for name in stage.names()], force)
            _install(stage, folder, scratch / "old", record, undo)
            undo.pop_all()
        shutil.rmtree(scratch, ignore_errors=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"cannot be written ({error.strerror or error})"
        raise InputError(
            cause, "Nothing was changed. Mend that, or choose another --out.", str(folder)
        ) from None


def _install(stage: Stage, folder: Path, discard: Path, record: bool, undo: ExitStack) -> None:
    old = _read_checksums(folder)
    new = {name.as_posix(): _checksum(stage.path / name) for name in stage.names()}
    inputs = _identities(noted_inputs())
    leaving = {
        path.relative_to(folder).as_posix()
        for path in filter(Path.is_file, stage.retired)
        if not _identities([path]) & inputs
    }
    for name in filter(lambda name: (folder / name).exists(), new):
        # A key that the teacher has closed to others stays closed.
        shutil.copymode(folder / name, stage.path / name)
        if _checksum(folder / name) not in (old.get(name), new[name]):
            leaving.add(name)
    stage.kept = sorted(leaving)
    for name in stage.kept:
        _move(folder / name, stage.backup / name, undo)
    if record:
        remaining = {name: checksum for name, checksum in old.items() if (folder / name).exists()}
        (stage.path / _CHECKSUMS).write_text(json.dumps(remaining | new, indent=0, sort_keys=True), "ascii")
    for relative in stage.names():
        target = folder / relative
        if target.is_symlink() or target.exists():
            _move(target, discard / relative, undo)
        _move(stage.path / relative, target, undo)


def _read_checksums(folder: Path) -> dict[str, str]:
    """Each file's checksum as it was written. With no record to go by, every file counts as edited."""
    try:
        return dict(json.loads((folder / _CHECKSUMS).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if folder.is_dir():
        return
    for path in reversed([folder, *folder.parents]):
        if not path.is_dir():
            path.mkdir()
            undo.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    """Rename a file to a place that is free."""

    def move_back() -> None:
        if target.is_symlink() or target.exists():
            target.replace(source)

    _make_folder(target.parent, undo)
    # Registered first, so that an interrupt just after the move is undone too.
    undo.callback(move_back)
    source.replace(target)
