from concurrent.futures import ThreadPoolExecutor

import pytest

from symbayes.limits import time_limit


def spin():
    while True:
        try:
            sum(range(1000))
        except Exception:
            continue


def test_limits_nest():
    with pytest.raises(TimeoutError), time_limit(0.2):
        with pytest.raises(TimeoutError), time_limit(0.01):
            spin()
        try:
            with time_limit(60):
                spin()
        except TimeoutError:
            pytest.fail("the inner limit took the outer one's interruption")


def test_limits_hold_outside_the_main_thread():
    def limited():
        with time_limit(0.05):
            spin()

    with ThreadPoolExecutor(1) as pool, pytest.raises(TimeoutError):
        pool.submit(limited).result()
