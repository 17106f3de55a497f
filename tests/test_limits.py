from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

from symbayes import InputError, Refusal, derive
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


@pytest.mark.parametrize("in_a_thread", [False, True])
def test_an_import_is_never_cut_short(tmp_path, monkeypatch, in_a_thread):
    name = f"slow_to_load_{in_a_thread}"
    (tmp_path / f"{name}.py").write_text("total = sum(n for n in range(2_000_000))")
    monkeypatch.syspath_prepend(tmp_path)

    def load():
        with time_limit(0.02):
            return import_module(name).total

    with ThreadPoolExecutor(1) as pool:
        assert (pool.submit(load).result() if in_a_thread else load()) == 1_999_999_000_000


def test_limits_hold_outside_the_main_thread():
    def limited():
        with time_limit(0.05):
            spin()

    with ThreadPoolExecutor(1) as pool, pytest.raises(TimeoutError):
        pool.submit(limited).result()


@pytest.mark.parametrize(
    "model",
    [
        "A ~ Bernoulli(1/9^9^9); find P(A)",
        "A ~ Bernoulli(1/factorial(10^9)); find P(A)",
        "k ~ Binomial(n, p / 9^9^9); find mle(p | k)",
    ],
)
def test_a_huge_number_is_refused_before_it_is_worked_out(model):
    with pytest.raises(Refusal, match="1,000,000 digits"):
        derive(model)


def test_a_long_table_or_text_is_refused_before_it_is_read(tmp_path):
    (table := tmp_path / "long.csv").write_text("x\n" + "1\n" * 101_000)
    with pytest.raises(InputError, match=r"long\.csv: .* 100,000 rows"):
        derive("x[i] ~ Poisson(r); find mle(r | x)", table)
    (text := tmp_path / "long.txt").write_text("a = " + "1 + " * 600_000 + "1")
    with pytest.raises(InputError, match="2 MB"):
        derive(text)
