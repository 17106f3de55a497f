"""One function over many inputs, on several cores, with the results in order."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing.synchronize import Event
from threading import Thread
from typing import Any, TypeVar

from symbayes.errors import Refusal

In = TypeVar("In")
Out = TypeVar("Out")

_MOST_PROCESSES = 4
_MOST_ON_WINDOWS = 61
_FORKS = sys.platform == "linux"
_work: list[Callable[[Any], Any]] = []


def usual_processes(guarded: bool = False) -> int:
    """Without fork, a worker runs the main script again, which is safe only if that is `guarded`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_PROCESSES) if _FORKS or guarded else 1


def in_order(work: Callable[[In], Out], inputs: Sequence[In], processes: int) -> Iterator[Out]:
    """The first is done here, so that forked workers inherit all that it derived and cached."""
    yield from map(work, inputs[:1])
    if processes < 2 or len(inputs) <= 2 or multiprocessing.current_process().daemon:
        yield from map(work, inputs[1:])
        return
    if sys.platform == "win32":
        processes = min(processes, _MOST_ON_WINDOWS)
    context = multiprocessing.get_context("fork" if _FORKS else "spawn")
    abandoned = context.Event()
    pool = ProcessPoolExecutor(processes, context, _take_on, (work, abandoned))
    try:
        yield from pool.map(_do, inputs[1:])
    except BrokenExecutor:
        raise Refusal(
            "a worker process was stopped, perhaps for want of memory", "Try --processes 1."
        ) from None
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def _take_on(work: Callable[[Any], Any], abandoned: Event) -> None:
    # Looking for garbage among inherited objects would copy the parent's memory.
    gc.freeze()
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    _work.append(lambda item: None if abandoned.is_set() else work(item))


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _work[0](item)
