"""Limits on size, nesting, magnitude and time that more than one layer enforces."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

FILE_BYTES = 20_000_000
NESTING = 100
DIGITS = 200_000
"""The longest exact number that is kept."""
OBSERVATIONS = 100_000
SECONDS_PER_QUERY = 20.0


class _Interrupt(BaseException):
    """Not an Exception, which sympy would catch and carry on from."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError once the block has run this long. Limits may nest."""

    class Expired(_Interrupt):
        pass

    # Unlike a signal, this works on Windows and outside the main thread.
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(
        seconds, interrupt, (ctypes.c_ulong(threading.get_ident()), ctypes.py_object(Expired))
    )
    timer.daemon = True
    try:
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
    except Expired:
        raise TimeoutError from None
