"""The sentence that says what a probability, or odds, means."""

from dataclasses import dataclass

from symbayes.engine.discrete.terms import Term
from symbayes.engine.discrete.weights import numeric
from symbayes.engine.discrete.wording import amount, odds_in_words, percentage, sentence, whole
from symbayes.notation.arithmetic import Value, close, less


@dataclass(frozen=True)
class Closing:
    """`kind` is the query's, or "density". `given` and `that` are the conditions and the event, in words."""

    kind: str
    given: str
    that: str
    cases: str

    def sentence(self, answer: Term, prior: Term | None, counted: tuple[int, int] | None) -> str:
        if (value := numeric(answer.weight)) is None:
            return sentence(self.given, self._in_symbols())
        claim = self._claim(value)
        if counted:
            claim += f" ({whole(counted[0])} of {whole(counted[1])} {self.cases})"
        if prior and self.kind == "P" and (before := numeric(prior.weight)) is not None:
            change = f"{'up' if less(before, value) else 'down'} from {percentage(before)}"
            claim += f", {'unchanged' if close(before, value) else change}"
        return sentence(self.given, claim)

    def _in_symbols(self) -> str:
        if self.kind == "bayes_factor":
            return f"the odds {self.that} are multiplied by this"
        if self.kind in ("odds", "log_odds"):
            return f"these are the {self.kind.replace('_', '-')} {self.that}"
        return f"this is the {'density' if self.kind == 'density' else 'probability'} {self.that}"

    def _claim(self, value: Value) -> str:
        match self.kind:
            case "odds":
                return f"the odds {self.that} are {odds_in_words(value)}"
            case "log_odds":
                side = "more likely than" if value > 0 else "less likely than" if value else "as likely as"
                return f"the log-odds {self.that} are {amount(value)}: it is {side} not"
            case "bayes_factor":
                return f"the odds {self.that} are {amount(value)} times what they were before"
            case "density":
                return f"the density {self.that} is {amount(value)}, which is not itself a probability"
        return f"the probability {self.that} is {percentage(value)}"
