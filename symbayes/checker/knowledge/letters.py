"""What statisticians usually mean by a letter."""

import re
from functools import lru_cache

from symbayes.expr.names import LETTERS, lettered

_KINDS = {"map": "map", "mle": "mle", "ml": "mle"} | dict.fromkeys(["hat", "star", "opt"], "")
_OTHER_ESTIMATORS = {"ols", "ls", "wls", "gls", "ridge", "lasso", "mom", "mm", "unb", "bayes", "mmse", "pm"}

LIKELIHOODS = frozenset({"L", "Lik", "lik", "Likelihood", "likelihood", "L_n"})
LOG_LIKELIHOODS = frozenset({"ell", "l", "LL", "ll", "logL", "loglik", "ell_n", "l_n"})
NEGATIVE_LOG_LIKELIHOODS = frozenset({"NLL", "nll"})
DATA_SETS = frozenset({"D", "data", "Data"})
ARBITRARY_CONSTANTS = frozenset({"C", "c", "K", "Z", "C_1", "C_2", "c_1", "c_2", "C_prime", "c_prime"})


def letter(name: str) -> str:
    """`mu` of `mu_hat_0` and of `mu0`."""
    return re.split(r"[_\d²]", name)[0]


@lru_cache(maxsize=4096)
def estimated(name: str) -> tuple[str, str] | None:
    """For θ̂ and its like: the parameter, and "mle", "map", "other", or "" if the name does not say."""
    head, *suffixes = name.split("_")
    marks = [suffix.lower() for suffix in suffixes if suffix.lower() in _KINDS.keys() | _OTHER_ESTIMATORS]
    if not marks:
        return None
    base = "_".join([head, *(suffix for suffix in suffixes if suffix.lower() not in marks)])
    return base, max(_KINDS.get(mark, "other") for mark in marks)


def is_parameter_like(name: str) -> bool:
    return letter(name) in LETTERS.keys() - {"epsilon", "ell"} or letter(name) in ("p", "q", "w")


def is_size_like(name: str) -> bool:
    return letter(name) in ("n", "N", "m", "M")


def is_chance_like(name: str) -> bool:
    return letter(name) in ("p", "q", "theta", "pi", "rho")


def is_scale_like(name: str) -> bool:
    return letter(name) in ("sigma", "tau", "lambda", "alpha", "nu", "kappa", "s") or is_size_like(name)


def is_covariance_like(name: str) -> bool:
    return letter(name) in ("Sigma", "Lambda", "Omega", "Psi", "V", "P", "S", "K")


def is_capital(name: str) -> bool:
    return name[:1].isupper()


def other_case(name: str) -> str:
    """x for X and X for x: a random variable and its value."""
    head = letter(name)
    return (head.lower() if is_capital(head) else head.capitalize()) + name[len(head) :]


def is_prediction(name: str) -> bool:
    return bool({"new", "next", "tilde", "star", "future"} & set(name.split("_")))


def is_label(name: str) -> bool:
    """Whether it names one model, hypothesis or class: m₁, H₀, spam."""
    is_word = lettered(name) is None and name.isalpha() and len(name) > 2 and name not in DATA_SETS
    return is_word or is_numbered_case(name)


def is_numbered_case(name: str) -> bool:
    return bool(re.fullmatch(r"[mMH]_\d", name))
