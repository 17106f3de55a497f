"""Writing a set of files so that either all of them arrive or nothing changes."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from symbayes.errors import InputError

_NAME_LENGTH = 50
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)$")


def safe_name(text: str) -> str:
    """A file name on any system. Texts that had to be altered still get different names."""
    name = re.sub(r"[^\w-]+", "_", text).strip("_-")[:_NAME_LENGTH]
    if name and name == text and not _DEVICES.match(name):
        return name
    return f"{name}_{sha256(text.encode()).hexdigest()[:6]}"


def refuse_existing(paths: Iterable[Path], force: bool = False) -> None:
    for path in paths:
        if path.exists() and not path.is_file():
            raise InputError("exists and is not a file", "Choose another place with --out.", str(path))
        if path.exists() and not force:
            remedy = "Add --force to replace it, or choose another place with --out."
            raise InputError("already exists", remedy, str(path))


def write_file(path: Path, content: bytes, force: bool = False) -> None:
    refuse_existing([path], force)
    with staged(path.parent, force) as stage:
        (stage / path.name).write_bytes(content)


@contextmanager
def staged(folder: Path, force: bool = False) -> Iterator[Path]:
    """An empty folder whose files move into `folder` if the block ends well. No others are touched."""
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, not a folder", "Choose another place with --out.", str(folder))
    try:
        with ExitStack() as undo:
            _make_folder(folder, undo)
            # Inside the folder, so that moving a file is a rename and needs no free space.
            scratch = Path(tempfile.mkdtemp(prefix=".symbayes-", dir=folder))
            undo.callback(shutil.rmtree, scratch, ignore_errors=True)
            new, old = scratch / "new", scratch / "old"
            new.mkdir()
            old.mkdir()
            yield new
            names = sorted(path.relative_to(new) for path in new.rglob("*") if path.is_file())
            refuse_existing([folder / name for name in names], force)
            for number, name in enumerate(names):
                _move_in(new / name, folder / name, old / str(number), undo)
            undo.pop_all()
        shutil.rmtree(scratch, ignore_errors=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"cannot be written ({error.strerror or error})"
        raise InputError(
            cause, "Nothing was changed. Mend that, or choose another --out.", str(folder)
        ) from None


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for path in reversed([folder, *folder.parents]):
        if not path.is_dir():
            path.mkdir()
            undo.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _move_in(source: Path, target: Path, backup: Path, undo: ExitStack) -> None:
    def restore() -> None:
        if backup.is_symlink() or backup.exists():
            backup.replace(target)
        elif not source.exists():
            target.unlink()

    _make_folder(target.parent, undo)
    # Registered first, so that an interrupt between any two of these lines is undone too.
    undo.callback(restore)
    if target.is_symlink() or target.exists():
        target.replace(backup)
    source.replace(target)
