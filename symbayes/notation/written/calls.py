"""What a word before a bracket means: a function, a probability, a distribution, or a product."""

from dataclasses import replace

from symbayes.notation.names import lettered
from symbayes.notation.spelling import BRACKETLESS, FUNCTION_SPELLINGS, RELATIONS
from symbayes.notation.tokens import Token
from symbayes.notation.tree import (
    FUNCTIONS,
    Apply,
    Ask,
    Call,
    Constant,
    Derivative,
    Dist,
    Div,
    Keyword,
    Limit,
    Name,
    Node,
    Pow,
    Relation,
    names_in,
)
from symbayes.notation.written.events import as_event
from symbayes.notation.written.lexicon import QUANTITIES, USUAL_FUNCTIONS, family_named
from symbayes.notation.written.series import listed_with_dots
from symbayes.notation.written.symbols import SymbolGrammar

_SEPARATORS = RELATIONS | {",", ";", "|", "and", "or", "not", "‖"}
_GREEK_TOO = ("gamma", "beta")
_BY_LETTER = {"psi": "digamma", "sigma": "sigmoid"}
_LOGARITHMS = {"2": "log2", "10": "log10", "e": "log"}


class CallGrammar(SymbolGrammar):
    def starts_operator(self, place: int) -> bool:
        """Whether a sum, an integral or the like begins here."""
        return self.tokens[place].is_sign("∑", "∏", "∫", "∬", "∇")

    def at_function(self) -> bool:
        word = self.token.text
        return self.token.kind == "word" and FUNCTION_SPELLINGS.get(word, word) in BRACKETLESS | {
            "det",
            "logit",
        }

    def word(self) -> Node:
        first = self.position
        if self.at_function() and not (self.token.text == "exp" and self._after_tilde(first)):
            return self._function()
        if self.token.text == "indicator":
            return self._indicator()
        head = self.symbol()
        primes = 0
        while self.peek(primes).is_sign("'"):
            primes += 1
        if isinstance(head, Name) and self.peek(primes).is_sign("(", "[", "\\{"):
            before, self.position = self.position, self.position + primes
            if applied := self._applied(head, first, primes):
                return replace(self._differentiated(applied, primes, first), at=self.since(first))
            self.position = before
        return self.primed(head)

    def _after_tilde(self, first: int) -> bool:
        return self.tokens[first - 1].is_sign("~")

    def _function(self) -> Node:
        """log θ, with or without brackets, a base or a power."""
        first, word = self.position, self.take().text
        name, base, power = FUNCTION_SPELLINGS.get(word, word), None, None
        if name == "log" and self.accept("_"):
            base = (
                self.group()
                if self.token.opens
                else self.primary()
                if self.token.kind != "word"
                else Name(self.take().text)
            )
            typed = "e" if base in (Name("e"), Constant("e")) else str(getattr(base, "value", ""))
            name, base = (_LOGARITHMS[typed], None) if typed in _LOGARITHMS else (name, base)
        if self.accept("^"):
            power = self.exponent()
            if name == "exp":
                return Call(name, (power,), at=self.since(first))
        node: Node = Call(name, (self._argument_of(name),), at=self.since(first))
        node = node if base is None else Div(node, Call("log", (base,)), at=node.at)
        return node if power is None else Pow(node, power, at=node.at)

    def _argument_of(self, name: str) -> Node:
        first = self.position
        if self.at("(", "[", "\\{") or (self.at("{") and name == "exp"):
            after = self.tokens[self.closing_of(first) + 1]
            if not name.startswith("log") or not after.is_sign("^", "!"):
                return self.group()
            if not self.choose((first, "power"), True, "the power is inside the log", "the log is raised"):
                return self.group()
            with self.nested():
                return self.factor()
        with self.nested():
            return self.signed(lambda: self.product(lambda: self._argument_goes_on(name, first)))

    def _argument_goes_on(self, name: str, first: int) -> bool:
        signed = self.at("*", "/")
        after = self.position + signed
        word = self.tokens[after].text
        if FUNCTION_SPELLINGS.get(word, word) in BRACKETLESS - {"exp", "sqrt"} or self.starts_operator(after):
            return False
        apart = signed or (self.plain and self.token.spaced) or (self.token.opens and self.token.spaced)
        raised = self.token.opens and self.tokens[self.closing_of(self.position) + 1].is_sign("^")
        return self.reaches_on(name, first, raised or not apart)

    def _indicator(self) -> Node:
        first = self.position
        self.take()
        if not self.accept("_") and not self.token.opens:
            raise self.error(
                "a bold 1 is read only as an indicator", "Give it a condition in brackets.", first
            )
        condition = self.group()
        return Call("indicator", (condition,), at=self.since(first))

    def _applied(self, head: Name, first: int, primes: int) -> Node | None:
        """The head applied to the bracket that follows, or None if it multiplies it."""
        word, known = head.text, self.vocabulary
        inside = list(self.top_level(self.position))
        signs = {token.text for token in inside if token.kind == "sign"}
        listed = bool(signs & _SEPARATORS)
        additive = any(token.is_sign("+", "-") for token in inside[1:-1]) and not listed
        if distribution := self._distribution(word, first, signs):
            return distribution
        own = word in known.functions and word in _BY_LETTER
        function = FUNCTION_SPELLINGS.get(word) or (None if own else _BY_LETTER.get(word)) or word
        function = (
            "binomial"
            if word == "C" and "," in signs
            else "indicator"
            if word == "I" and signs & RELATIONS
            else function
        )
        count = 1 + sum(token.is_sign(",") for token in inside)
        if function in FUNCTIONS and FUNCTIONS[function] in (count, None) and not signs & {"|", ";"}:
            doubtful = word in (*_GREEK_TOO, *_BY_LETTER) or known.spelling(word)
            free = not known.is_value(word) and (self.plain or word not in _GREEK_TOO)
            if (
                count > 1
                or not doubtful
                or self._is_function(
                    word,
                    free or (len(inside) == 1 and word.isascii() and word not in (*_GREEK_TOO, *_BY_LETTER)),
                )
            ):
                return Call(function, self._arguments()[0])
            return None
        if self.at("[", "\\{") and word not in QUANTITIES and word not in USUAL_FUNCTIONS and not listed:
            return None
        if not listed and not self._takes_argument(word, inside, additive, primes):
            return None
        args, given = self._arguments()
        return self._quantity(head, args, given) if not primes else Apply(head, args, given)

    def _is_function(self, word: str, usually: bool) -> bool:
        return self.choose(
            (self.position, word), usually, f"{word}(…) is a function", f"{word}(…) is a product"
        )

    def _takes_argument(self, word: str, inside: list[Token], additive: bool, primes: int) -> bool:
        known, stem = self.vocabulary, word.split("_")[0]
        is_value = known.is_value(word) or (stem != word and stem not in USUAL_FUNCTIONS | {"p", "P", "E"})
        powered = self.tokens[self.closing_of(self.position) + 1].is_sign("^", "!")
        if (
            word in known.functions
            or stem in USUAL_FUNCTIONS
            or stem in QUANTITIES
            or word in known.densities
        ):
            if stem == "p" and additive:
                return False
            if is_value and (additive or powered or (inside[:1] and inside[0].kind == "number")):
                return self._is_function(word, word in known.functions and not additive)
            return (
                not additive
                or stem in ("E", "Var")
                or self._is_function(word, word in known.functions or len(stem) > 1 or stem in "PfgLJ")
            )
        wordy = lettered(word) is None and not known.spelling(word)
        lone = (
            bool(inside)
            and inside[0].text != "-"
            and inside[0].kind != "number"
            and not any(token.is_sign("+", "-", "*", "/", "frac", "∑", "∏", "(", "sqrt") for token in inside)
            and sum(token.kind == "word" for token in inside)
            <= 1 + any(token.is_sign("_") for token in inside)
        )
        if lone and not powered:
            return self._is_function(word, not is_value or bool(primes) or stem != word)
        return wordy and not self.token.spaced and self._is_function(word, not is_value)

    def _arguments(self) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        opening = self.take()
        with self.nested(bar_ends=True):
            in_norm, self.in_norm = self.in_norm, True
            args = () if self.at("|") else listed_with_dots(self.listed(self.expression))
            given: tuple[Node, ...] = ()
            while self.accept("|", ";", "‖"):
                given += listed_with_dots(self.listed(self.expression))
            self.in_norm = in_norm
        self.close(opening)
        return args, given

    def _quantity(self, head: Name, args: tuple[Node, ...], given: tuple[Node, ...]) -> Node:
        word, known = head.text, self.vocabulary
        stem, _, below = word.partition("_")
        if stem in ("p", "P", "f") and below and word not in QUANTITIES:
            shown = "".join(names_in(*args, *given)).lower()
            if below.replace("_given_", "").replace("_", "").lower() == shown:
                word = "p"
            elif below == "theta":
                word, given = "P" if stem == "P" else "p", (*given, Name(below))
        if word == "pi" or (word == "f" and (given or word in known.densities)):
            density = self.choose(
                word, True, f"{word} is a density", f"{word} is a function that the text names"
            )
            word = "p" if density else word
        if word not in QUANTITIES or (
            word in ("V", "O") and word in known.functions and args and not _is_capital(args[0])
        ):
            return Apply(head, args, given)
        quantity = QUANTITIES[word]
        if quantity not in ("E", "Var", "map", "mle"):
            args = tuple(map(as_event, args))
        return Ask(quantity, args, tuple(map(as_event, given)))

    def _distribution(self, word: str, first: int, signs: set[str]) -> Node | None:
        after_tilde = self._after_tilde(first)
        stem = word if family_named(word) else word.split("_")[0]
        family = "Binomial" if word == "B" and after_tilde else family_named(stem)
        if family is None or (
            word in self.vocabulary.functions and len(word) == 1 and not after_tilde and "," not in signs
        ):
            return None
        has_point = bool(signs & {";", "|"})
        doubtful = (
            len(stem) == 1 or word in (*_GREEK_TOO, "Gamma", "Exp", "norm") or self.vocabulary.spelling(word)
        )
        if not after_tilde and not has_point:
            if doubtful and ("," not in signs or word == "beta"):
                return None
            whole = first == 0 and self.tokens[self.closing_of(self.position) + 1].kind == "end"
            divides = any(
                token.is_sign("/", "frac", "log") for token in self.tokens[max(0, first - 40) : first]
            )
            if word in ("Beta", "binom") and (word == "binom" or (not whole and divides)):
                return None if word == "binom" else Call("beta", self._arguments()[0])
        args, given = self._arguments()
        point, args = (args[0], given) if given and len(args) == 1 else (None, args + given)
        return Dist(family, tuple(map(_as_keyword, args)), point)

    def _differentiated(self, applied: Node, order: int, first: int) -> Node:
        """f′(x) is a derivative, and f′(2) its value at a point."""
        if not order:
            return applied
        if not isinstance(applied, Apply | Call) or not applied.args:
            raise self.error("it is unclear what this prime differentiates by", "Write d/dx.", first)
        point = applied.args[0]
        if isinstance(point, Name):
            return Derivative(applied, point, order)
        variable = Name("argument")
        general = replace(applied, args=(variable, *applied.args[1:]))
        return Limit(Derivative(general, variable, order), variable, point)


def _is_capital(node: Node) -> bool:
    return not isinstance(node, Name) or node.text[0].isupper() or len(node.text) > 1


def _as_keyword(argument: Node) -> Node:
    """`sd = 4` names an argument; in N(μ = 0, σ² = 1) the letters only label them."""
    match argument:
        case Relation((Name("sd" | "sigma"), value), ("=",)):
            return Keyword("sd", value, at=argument.at)
        case Relation((Name(name), value), ("=",)) if lettered(name) is None:
            return Keyword(name, value, at=argument.at)
        case Relation((_, value), ("=",)):
            return value
    return argument
