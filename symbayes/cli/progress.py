"""A progress bar, shown only on a terminal and only once a run has proved to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.0
_BETWEEN_UPDATES = 0.1


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    # With no thread of its own, it is safe to fork beside.
    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
    task, due = bar.add_task(description), time.monotonic() + _PATIENCE

    def report(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if time.monotonic() >= due:
            bar.start()
            bar.refresh()
            due = time.monotonic() + _BETWEEN_UPDATES

    try:
        yield report
    finally:
        bar.stop()
