"""Limits on size, nesting, magnitude and time that more than one layer enforces."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain

from symbayes.errors import TooLarge

TEXT_BYTES = 2_000_000
TABLE_BYTES = 20_000_000
WORKBOOK_BYTES = 200_000_000
WORKBOOK_CELLS = 5_000_000
NESTING = 100
DIGITS = 1_000_000
OBSERVATIONS = 100_000
SECONDS_PER_QUERY = 20.0
_SECONDS_AFTER_AN_IMPORT = 3.0


def refuse_long_number(digits: float) -> None:
    """One multiplication of such numbers cannot be interrupted, and may fill the memory."""
    if digits > DIGITS:
        cause = f"a number here has more than the limit of {DIGITS:,} digits"
        raise TooLarge(cause, "Use smaller powers, factorials or counts.")


class _Nesting(threading.local):
    depth = 0


_nesting = _Nesting()


@cache
def _interrupt_at_depth(depth: int) -> type[BaseException]:
    """Each level has its own. It is not an Exception, which sympy would catch and carry on from."""
    return type(f"Expired{depth}", (BaseException,), {})


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError once the block has run this long. Limits may nest."""
    expired = _interrupt_at_depth(_nesting.depth)
    by_signal = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    _nesting.depth += 1
    try:
        with (_signalled if by_signal else _watched)(seconds, expired):
            yield
    except expired:
        raise TimeoutError from None
    finally:
        _nesting.depth -= 1


def _reprieves(modules: int) -> Iterator[float]:
    """More time while modules are being loaded: an import that is cut short stays broken.

    Without compiled files, importing sympy alone outlasts the shorter limits.
    """
    while modules != (modules := len(sys.modules)):
        yield _SECONDS_AFTER_AN_IMPORT


@contextmanager
def _signalled(seconds: float, expired: type[BaseException]) -> Iterator[None]:
    """By CPU time, so that a busy machine gives the same results as an idle one."""
    outer = signal.getitimer(signal.ITIMER_VIRTUAL)[0] if _nesting.depth > 1 else 0
    if 0 < outer <= seconds:
        yield
        return

    reprieves = _reprieves(len(sys.modules))

    def interrupt(*_: object) -> None:
        if not (more := next(reprieves, 0)):
            raise expired
        signal.setitimer(signal.ITIMER_VIRTUAL, more)

    handler = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        yield
    finally:
        left, _ = signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        if outer:
            signal.setitimer(signal.ITIMER_VIRTUAL, max(outer - (seconds - left), 1e-3))


@contextmanager
def _watched(seconds: float, expired: type[BaseException]) -> Iterator[None]:
    """Where there are no signals: on Windows, and outside the main thread."""
    import ctypes

    arguments = (ctypes.c_ulong(threading.get_ident()), ctypes.py_object(expired))
    done, periods = threading.Event(), chain([seconds], _reprieves(len(sys.modules)))

    def watch() -> None:
        if not any(map(done.wait, periods)):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)

    try:
        threading.Thread(target=watch, daemon=True).start()
        yield
    finally:
        done.set()
