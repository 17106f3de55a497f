"""What the prose around a formula announces."""

import re

from symbayes.expr.names import LETTERS


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z\\])(?:{words})", re.IGNORECASE)


SOLVING = _any(
    r"set(?:s|ting)?\b|solv|equat(?:e|ing)|vanish|first.order cond|stationary|critical point|requir|"
    r"must (?:have|satisfy|hold)|such that|subject to|constraint|normal equations|to zero|foc\b"
)
SUPPOSING = _any(
    r"let\b|suppos|assum|defined?\b|(?<!is )(?<!are )given\b(?! by)|if\b|iff\b|when\b|whenever|"
    r"provided|choos|"
    r"hypothesis|such that|subject to|constrain|requir|satisf|impos"
)
ANOTHER_CASE = _any(
    r"suppos|assum|instead|if\b|new\b|second (?!deriv|term|order)|another|"
    r"other (?!word|hand|side)|updat|correspond"
)
ANEW = _any(rf"{ANOTHER_CASE.pattern}|now\b|again|becomes|next\b")
INDEPENDENCE = _any(r"independen|i\.?i\.?d|na[iï]ve|uncorrelated|markov|(?:does|do) not depend|only depends")
NO_INDEPENDENCE = _any(r"not (?:\w+ )?independent|without (?:\w+ ){0,2}independen")
RANDOMNESS = _any(
    r"identically|i\.?i\.?d|zero.mean|mean zero|unbiased|standard normal|standardi|follow|"
    r"distributed|indicator"
)
EXCLUSION = _any(r"exclusive|disjoint|partition|exhaustive|(?:add|sum)s? (?:up )?to (?:one|1)|only two")
EVEN_ODDS = _any(
    r"(?:uniform|flat|equal) (?:\w+ )?prior|prior is (?:uniform|flat|constant)|"
    r"equally (?:likely|probable)|equiprobable"
)
STRUCTURE = _any(
    r"symmetric|orthogonal|orthonormal|idempotent|diagonal|projecti|triangular|commut|eigen|centered|centred|"
    r"standardi[sz]ed"
)
DROPPING = _any(r"ignor|drop|omit|up to|discard|(?:without|apart from) (?:the |a )?constant|irrelevant")
MAXIMIZING = _any(r"maxim|mle|map\b|mode\b|arg\s*max")
MOMENTS = _any(r"method.of.moments")
OTHER_ESTIMATE = _any(r"unbiased|moments|posterior mean|bayes estimat|smooth|corrected|least.squares|shrink")
OTHER_PRIOR = _any(r"jeffreys|haldane|(?:uniform|flat|vague|reference|different|another|new|second) prior")
BAYESIAN = _any(r"map\b|posterior|prior")
FREQUENTIST = _any(r"mle?\b|maximum.likelihood")
OTHER_OBJECTIVE = _any(r"lagrang|loss|cost|objective|elbo|lower bound|penal|risk|error|complete.data")
BINARY = _any(r"binary|bernoulli|indicator|zeros? (?:and|or) one|0 (?:and|or) 1|coin|success|one.hot|dummy")
SHARES = _any(r"probabilit|weights|masses|proportions|distribution|(?:sum|add)s? (?:up )?to")
SPECIAL_CASE = _any(
    r"standard (?:normal|uniform|gamma|gaussian)|special case|in this case|null\b|alternative|reduces to|"
    r"(?:uniform|flat|non.?informative|improper) prior|large\b|in the limit|asymptotic|"
    r"without loss|by symmetry|"
    r"equal (?:variance|prior|sample)|balanced|training|test (?:data|set)|left.out"
)
SYSTEM = _any(r"system|simultaneous")
SAMPLE_MOMENT = _any(r"sample (?:(?:co)?variance|standard deviation)")
UNITS = _any(r"(sec|min|hour|day|week|month|year|dollar|cent|bit|nat|dB|[kcm]?m|k?g)(?:ond|ute)?s?\b")
RESTRICTED = _any(r"restrict|constrain|subject to|integer|boundary|at (?:least|most)|discrete|either|one of")
QUOTING = _any(r"only (?:if|when|for)|fails\b")
DENYING = _any(
    r"wrong|mistake|incorrect|is false\b|fallacy|not true|contradict|tempting|whether|not the same|confus"
)
NEW_PROBLEM = re.compile(
    r"^\W*(?:\w+\*?\{)?\s*(?:problem|exercise|question|example|task|q)\s*\d|\\begin\{(?:problem|exercise|question)",
    re.IGNORECASE | re.MULTILINE,
)

NUMBERED = re.compile(r"(?:^|[*#]|[^a-z\s]\s)\d{1,2}[a-z]?[.)](?:\*\*)?(?:\s|$)|\\item|\\(?:sub)*section|#+ ")
PART = re.compile(rf"{NUMBERED.pattern}|(?:^|[\s*#\d])\(?[a-h]\)|\b[Pp]art \w\b")

_SPELT = {character: name for name, character in LETTERS.items()}
_MATH = re.compile(r"\$[^$]*\$|\\\(.*?\\\)")
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)|\\(?:eqref|ref|label|cite|begin|end)\{[^}]*\}")


def words_of(prose: str) -> str:
    """Without formulas, references and the targets of links."""
    return _MATH.sub(" ", _LINK_TARGET.sub(" ", prose))


def last_sentence(prose: str) -> str:
    sentences = re.split(r"(?<=[a-z)\]]{2}[.!?])\s+(?=[A-Z*])", words_of(prose).strip())
    return sentences[-1]


def first_sentence(prose: str) -> str:
    """What is left of the sentence that a formula stands in."""
    rest = words_of(prose).strip()
    return "" if rest[:1].isupper() else re.split(r"[.!?](?:\s|$)", rest)[0]


def names_mentioned(prose: str) -> set[str]:
    """Letters that stand in plain prose as words do: "where k is the number of heads"."""
    words = re.findall(r"[^\W\d]\w*", words_of(prose))
    found = {_SPELT.get(word, word) for word in words} - {"a", "A", "I"}
    return found | set(re.findall(r"\b([aA]) (?:is|be|and|denotes)\b", prose))


def names_explained(after: str) -> set[str]:
    """The names that a closing "where k is ..." speaks of."""
    clause = re.match(r"\W*(?:where|with|here)\b[^.]*", after, re.IGNORECASE)
    letters = (
        re.findall(r"(?:\$\\?|\s)(\w+)\$? (?:is|are|denotes|being|stands)\b", clause[0]) if clause else []
    )
    return {_SPELT.get(word, word) for word in letters}


def has_sentences(prose: str) -> bool:
    return len(re.findall(r"(?<![\\\w])[A-Za-z]{2,}", words_of(prose))) >= 3
