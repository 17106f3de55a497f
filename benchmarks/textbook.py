"""Textbook models, solved by symbayes with steps and checks, and by plain sympy with neither.

Run as `textbook.py symbayes|sympy NUMBER`, it prints the CPU seconds of one model, solved for the first
time in a process that has already solved a different one, so that imports are not counted.
"""

import signal
import sys
import time

import sympy
from sympy import beta, binomial, diff, exp, factorial, gamma, integrate, log, oo, pi, simplify, solve, sqrt

GIVE_UP_SECONDS = 20

t, a, b, s, v, u = sympy.symbols("t a b s v u", positive=True)
n, k = sympy.symbols("n k", positive=True, integer=True)
mu, m, x = sympy.symbols("mu m x", real=True)


def normal(value, mean, variance):
    return exp(-((value - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def posterior(joint, over):
    return simplify(joint / integrate(joint, over))


def mean(joint, over):
    return simplify(integrate(over[0] * joint, over) / integrate(joint, over))


def peak(joint, unknown):
    return [simplify(root) for root in solve(diff(log(joint), unknown), unknown)]


COIN, TOSSES = "theta ~ Beta(a, b); k ~ Binomial(n, theta); ", binomial(n, k) * t**k * (1 - t) ** (n - k)
BETA = t ** (a - 1) * (1 - t) ** (b - 1) / beta(a, b)
GAMMA = b**a / gamma(a) * t ** (a - 1) * exp(-b * t)
COUNTS = "rate ~ Gamma(a, b); x[i] ~ Poisson(rate); "
BELL = "mu ~ Normal(m, u); x ~ Normal(mu, v); "

MODELS = [
    ("k ~ Binomial(n, theta); find mle(theta | k)", lambda: peak(TOSSES, t)),
    (COIN + "find map(theta | k)", lambda: peak(TOSSES * BETA, t)),
    (COIN + "find posterior(theta | k)", lambda: posterior(TOSSES * BETA, (t, 0, 1))),
    (COIN + "find E(theta | k)", lambda: mean(TOSSES * BETA, (t, 0, 1))),
    ("theta ~ Uniform(0, 1); k ~ Binomial(n, theta); find evidence(k)", lambda: simplify(integrate(TOSSES, (t, 0, 1)))),
    (COUNTS + "find posterior(rate | x)", lambda: posterior(t**s * exp(-n * t) * GAMMA, (t, 0, oo))),
    (COUNTS + "find map(rate | x)", lambda: peak(t**s * exp(-n * t) * GAMMA, t)),
    ("rate ~ Gamma(a, b); k ~ Poisson(rate); find evidence(k)", lambda: simplify(integrate(t**k * exp(-t) / factorial(k) * GAMMA, (t, 0, oo)))),
    ("rate ~ Gamma(a, b); x[i] ~ Exponential(rate); find E(rate | x)", lambda: mean(t**n * exp(-s * t) * GAMMA, (t, 0, oo))),
    (BELL + "find posterior(mu | x)", lambda: posterior(normal(x, mu, v) * normal(mu, m, u), (mu, -oo, oo))),
    (BELL + "find E(mu | x)", lambda: mean(normal(x, mu, v) * normal(mu, m, u), (mu, -oo, oo))),
    ("v ~ InverseGamma(a, b); x ~ Normal(0, v); find posterior(v | x)", lambda: posterior(normal(s, 0, v) * b**a / gamma(a) * v ** (-a - 1) * exp(-b / v), (v, 0, oo))),
]  # fmt: skip


def _seconds(who: str, number: int) -> float:
    model, by_hand = MODELS[number]
    if who == "symbayes":
        import symbayes

        symbayes.derive("p ~ Beta(2, 3); g ~ Geometric(p); find E(p | g = 4); find map(p | g = 4)")
    else:
        posterior(t**2 * exp(-t), (t, 0, oo)), peak(t**2 * exp(-t), t)
    signal.signal(signal.SIGPROF, lambda *_: sys.exit(print(GIVE_UP_SECONDS)))
    signal.setitimer(signal.ITIMER_PROF, GIVE_UP_SECONDS)
    start = time.process_time()
    symbayes.derive(model).as_json() if who == "symbayes" else by_hand()
    return time.process_time() - start


if __name__ == "__main__":
    print(_seconds(sys.argv[1], int(sys.argv[2])))
