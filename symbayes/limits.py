"""Limits on size, nesting, magnitude and time that more than one layer enforces."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from symbayes.errors import Refusal

TEXT_BYTES = 2_000_000
TABLE_BYTES = 20_000_000
NESTING = 100
DIGITS = 1_000_000
OBSERVATIONS = 100_000
SECONDS_PER_QUERY = 20.0


def refuse_long_number(digits: float) -> None:
    """One multiplication of such numbers cannot be interrupted, and may fill the memory."""
    if digits > DIGITS:
        cause = f"a number here has more than the limit of {DIGITS:,} digits"
        raise Refusal(cause, "Use smaller powers, factorials or counts.")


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


@contextmanager
def _signalled(seconds: float, expired: type[BaseException]) -> Iterator[None]:
    """By CPU time, so that a busy machine gives the same results as an idle one."""
    outer = signal.getitimer(signal.ITIMER_VIRTUAL)[0] if _nesting.depth > 1 else 0
    if 0 < outer <= seconds:
        yield
        return

    def interrupt(*_: object) -> None:
        raise expired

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
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)
    timer.daemon = True
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
