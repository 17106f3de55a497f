"""The words of statistics: distributions, functions and quantities in their usual spellings."""

import re

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.forms import CHOICE
from symbayes.expr.names import LETTERS
from symbayes.expr.spelling import FUNCTION_SPELLINGS, words
from symbayes.expr.tree import FUNCTIONS
from symbayes.queries import QUERIES

FAMILY_BY_SPELLING = {
    spelling: name
    for name, family in FAMILIES.items()
    for spelling in (name.lower(), *family.wording.short_names.split(), *family.wording.abbreviations.split())
} | {CHOICE.lower(): CHOICE}

QUANTITIES = {name: name for name in QUERIES} | {
    **dict.fromkeys(["Pr", "Prob", "prob", "pr", "P_cal"], "P"),
    **dict.fromkeys(["var", "V"], "Var"),
    **dict.fromkeys(["O", "Odds"], "odds"),
    "BF": "bayes_factor",
    "MAP": "map",
    "MLE": "mle",
    "p": "p",
}
USUAL_FUNCTIONS = words("f g h F G J L l ell LL NLL Q L_cal LR")
"""Letters that name a function more often than a number."""
CONSTANT_TERMS = words("const constant constants Const cst cte")
INFINITIES = words("inf infinity infty oo")
OPERATORS = words("sum prod product int integral lim arg argmax argmin")
TAGS = words("MAP MLE ML OLS LS map mle ml max min new old post prior")
"""Subscripts that are one word even without braces."""

KNOWN = frozenset(
    {*LETTERS, *FUNCTIONS, *FUNCTION_SPELLINGS, *QUANTITIES, *USUAL_FUNCTIONS, *CONSTANT_TERMS}
    | INFINITIES
    | OPERATORS
    | words("Cov cov SD sd SE se KL TP FP TN FN RSS SSE MSE and or not choose")
)
BIG_OPERATORS = {
    **dict.fromkeys(["∑", "Σ", "sum", "Sigma"], "sum"),
    **dict.fromkeys(["∏", "Π", "prod", "product", "Pi"], "prod"),
}


def family_named(word: str) -> str | None:
    """A single letter names a family only as a capital: N(0, 1), but never n(0, 1)."""
    if len(word) <= 2 and word.islower():
        return None
    return FAMILY_BY_SPELLING.get(re.sub("[-_ .]", "", word).lower())


def is_known(word: str) -> bool:
    return word in KNOWN or (len(word) > 2 and family_named(word) is not None)
