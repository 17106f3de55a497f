"""Steps that are not claims: definitions, distributions, stated values and suppositions."""

from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import replace

from symbayes.checker.claims import targets_of
from symbayes.checker.comparing import SHIFT, Claim, Outcome, Result
from symbayes.checker.knowledge import cues, letters, usage
from symbayes.checker.knowledge.facts import Given, key_of, variable_name
from symbayes.checker.knowledge.steps import EQUALITIES, INEQUALITIES, Step
from symbayes.checker.knowledge.survey import definable, definition_in, is_posterior, law_stated
from symbayes.checker.ledger import Ledger
from symbayes.checker.restating import restated
from symbayes.checker.searching import Search
from symbayes.checker.solving import Solving
from symbayes.distributions.domains import POSITIVE, PROBABILITY
from symbayes.expr import tree
from symbayes.expr.build import ONE, call, rational
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Apply, Ask, Call, Dist, Index, Name, Node

_LIKELIHOODS = letters.LIKELIHOODS | letters.LOG_LIKELIHOODS | letters.NEGATIVE_LOG_LIKELIHOODS


def _has_quantities(node: Node, defined: Container[Hashable] = ()) -> bool:
    return any(
        isinstance(part, Ask)
        or (isinstance(part, Apply) and definable(part) is None and key_of(part) not in defined)
        for part in tree.walk(node)
    )


def _is_statable(node: Node) -> bool:
    """A probability, odds, a moment, or a ratio of two probabilities."""
    parts = tree.children(node) if isinstance(node, tree.Div) else [node]
    return all(isinstance(part, Ask) for part in parts)


class Premises:
    def __init__(self, ledger: Ledger, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.ledger, self.searcher, self.doubter = ledger, ledger.searcher, ledger.doubter
        self.facts, self.comparer = ledger.facts, ledger.comparer
        self.solving = Solving(ledger, steps)

    def up_to_a_constant(self, step: Step, search: Search) -> Outcome | None:
        """A likelihood may leave out what does not hold the parameter, and L may be its logarithm."""
        claim = search.decisive.claim
        if claim.relation != "=" or search.decisive.view.abstract:
            return None
        first = step.place == 0 and self._names_a_likelihood(step)
        dropping = cues.DROPPING.search(step.words) and any(
            isinstance(p, Ask | Apply) for p in tree.walk(step.head or ONE)
        )
        if not (first or dropping or search.decisive.trace.doubt == "up to a factor"):
            return None
        targets = targets_of(self.facts, step, claim.left, claim.right)[0]
        for left, relation in self._variants(step, claim.left, first):
            outcome = self.comparer.compare(
                Claim(left, relation, claim.right, targets), self.searcher.view(step)
            )
            if outcome.holds:
                outcome.notes.append(
                    f"It holds up to {'a constant factor' if relation == '∝' else 'an added constant'}."
                )
                if step.place == 0 and definable(step.left):
                    self.ledger.define_head(step)
                return outcome
        return None

    def _names_a_likelihood(self, step: Step) -> bool:
        named = definable(step.left)
        name = named and str(key_of(named))
        return name in _LIKELIHOODS and not self.facts.definition(name, step.position)

    def _variants(self, step: Step, left: Node, first: bool) -> Iterator[tuple[Node, str]]:
        logged = (
            isinstance(left, Call | tree.Neg | tree.Add) or key_of(left) in _LIKELIHOODS - letters.LIKELIHOODS
        )
        yield left, SHIFT if logged else "∝"
        if first and isinstance(left, Apply | Name):
            other = call("exp" if logged else "log", left)
            yield other, "∝" if logged else SHIFT
            if cues.OTHER_OBJECTIVE.search(step.words) or "negative" in step.words:
                yield tree.Neg(left if logged else other), SHIFT

    def assumption(self, step: Step, search: Search) -> str:
        """Why the step is taken as given, which is noted for later steps. Empty if it is a claim."""
        rules = (
            self.solving.condition,
            self._distribution,
            self._stated_value,
            self._definition,
            self._summary,
            self._supposition,
        )
        return next((reason for rule in rules if (reason := rule(step, search))), "")

    def _distribution(self, step: Step, search: Search) -> str:
        """A new prior for a variable that had one, or a distribution where none could be worked out."""
        stated = law_stated(step)
        if stated is None or (self.facts.model and search.decisive.fails):
            return ""
        law, given = stated
        if search.decisive.result is Result.UNKNOWN or search.decisive.view.abstract:
            if (
                self.facts.laws
                and is_posterior(self.facts, law, given)
                and not self.facts.laws_at(step.position).get(law.name)
            ):
                return self._posterior_without_prior(step)
            return "It gives a density that nothing before it fixes." if self._defines_density(step) else ""
        named = isinstance(step.right, Dist) and not is_posterior(self.facts, law, given)
        supposed = (
            named and cues.SUPPOSING.search(step.words) and (given or letters.is_parameter_like(law.name))
        )
        if supposed or (
            not given and letters.is_parameter_like(law.name) and cues.OTHER_PRIOR.search(step.words)
        ):
            self.facts.laws.append(law)
            return f"It gives {unicode(Name(law.name))} another distribution."
        return ""

    def _defines_density(self, step: Step) -> bool:
        if defines := self.ledger.define_head(step):
            self.ledger.declared(step)
        return defines

    def _posterior_without_prior(self, step: Step) -> str:
        self._defines_density(step)
        return "No prior is stated as a distribution, so it is taken to define the posterior."

    def _stated_value(self, step: Step, search: Search) -> str:
        """A number or a plain symbol for a probability that nothing has fixed."""
        outcome, left, value = search.decisive, step.left, step.right
        if step.relation not in EQUALITIES or not _is_statable(left):
            return ""
        last = step.sides[-1][0] if step.sides[-1] else value
        if (
            _is_statable(value)
            and not _has_quantities(last)
            and all(_is_statable(s[0]) for s in step.sides[:-1] if s)
        ):
            value = last
        if _has_quantities(value, self.facts.definitions) or (
            self.facts.model and outcome.trace.modelled and outcome.fails
        ):
            return ""
        if step.place > 0 and not all(map(_is_statable, step.earlier)):
            return ""
        abstract = replace(self.searcher.view(step), abstract=True)
        if not outcome.view.abstract and outcome.result is not Result.UNKNOWN:
            return self._symbol_for(step, left, value)
        self._forget_earlier_parts(step)
        again = any(given.quantity == left for given in self.facts.givens) and rational(value) is not None
        if again and (len(step.sides) == 2 or cues.ANEW.search(step.lead)):
            self.facts.givens[:] = [given for given in self.facts.givens if given.quantity != left]
        elif self.comparer.is_fixed(left, abstract):
            return self._symbol_for(step, left, value)
        elif outcome.result is Result.UNDEFINED or (
            outcome.fails and self._follows_by_independence(step, outcome)
        ):
            return ""
        if set(tree.names_in(left)) & set(tree.names_in(value)) - self.facts.shapes.index_letters:
            return "It gives a formula that nothing before it fixes." if self._defines_density(step) else ""
        if isinstance(value, Name) and isinstance(left, Ask):
            self.facts.domains.setdefault(value.text, PROBABILITY if left.head in ("P", "p") else POSITIVE)
        self.facts.givens.append(Given(left, value, step.position))
        self.ledger.declared(step)
        if (
            isinstance(left, Ask)
            and left.head in ("E", "Var")
            and (left.given or not variable_name(left.targets[0]))
        ):
            self.ledger.take_on_trust(step)
        return f"It gives a value to {unicode(left)}, which nothing has fixed."

    def _forget_earlier_parts(self, step: Step) -> None:
        """A list of numbers that contradicts an earlier part's sets up a problem of its own."""
        own = [given for given in self.facts.givens if self.steps[given.position].part == step.part]
        listed = len(step.sides) == 2 and step.chain.before.strip("$,; ") in ("", "and")
        known = any(given.quantity == step.left for given in self.facts.givens)
        if own and listed and not known and rational(step.right) is not None:
            abstract = replace(self.searcher.view(step), abstract=True)
            if own != self.facts.givens and self.comparer.is_fixed(step.left, abstract):
                self.facts.givens[:] = own

    def _symbol_for(self, step: Step, quantity: Node, value: Node) -> str:
        if (
            not isinstance(value, Name)
            or value.text in usage.accounted(self.facts)
            or self.facts.definition(value.text, step.position)
        ):
            return ""
        if any(value.text in tree.names_in(given.value) for given in self.facts.givens):
            return ""
        definition = definition_in(step, mirrored=True)
        if definition is None:
            return ""
        self.facts.define(definition)
        return f"It gives the name {unicode(value)} to {unicode(quantity)}."

    def _follows_by_independence(self, step: Step, outcome: Outcome) -> bool:
        return bool(
            cues.INDEPENDENCE.search(self.facts.prose) and self.searcher.missing_independence(step, outcome)
        )

    def _definition(self, step: Step, search: Search) -> str:
        definition = definition_in(step)
        if definition is None:
            return ""
        name = str(key_of(definition.head))
        if self.facts.model and variable_name(step.right) in self.facts.model.labels:
            return "It names an outcome."
        if step.relation != ":=" and self._is_claimed(step, search, name):
            return ""
        again = self.facts.definition(name, step.position) is not None
        self.facts.define(definition)
        self.ledger.declared(step)
        return f"It defines {unicode(definition.head)}{' anew' if again else ''}."

    def _is_claimed(self, step: Step, search: Search, name: str) -> bool:
        """Whether `name = ...` says something about a name that has a meaning already."""
        plain, supposed = search.decisive, bool(cues.SUPPOSING.search(step.words))
        estimate = letters.estimated(name)
        if estimate and cues.OTHER_ESTIMATE.search(step.words) and not estimate[1]:
            return False
        is_derived = estimate and not self.searcher.in_force({name})
        if search.solving and not is_derived and self.solving.is_solving(step, search.solving):
            inline_number = not step.chain.displayed and not tree.names_in(step.right) and not estimate
            return not (
                ((supposed or inline_number) and not cues.SOLVING.search(step.words))
                or (inline_number and " at" in f" {step.lead}"[-12:])
            )
        earlier = self.facts.definition(name, step.position)
        if earlier is None:
            if name in _LIKELIHOODS:
                return (
                    plain.fails
                    and not _has_quantities(step.right)
                    and not cues.OTHER_OBJECTIVE.search(step.words)
                    and "posterior" not in step.words
                )
            spoken_of = estimate and (
                estimate[1]
                or self.facts.model
                or not self.doubter.has_sentences
                or cues.MAXIMIZING.search(self.facts.prose)
            )
            return bool(spoken_of and plain.trace.modelled and plain.fails)
        if earlier.position < 0:
            return not (supposed and self.doubter.has_sentences)
        if earlier.is_number and not tree.names_in(step.right) and not estimate:
            return False
        # The first number for a name answers to the stated probabilities. A later one may be another case.
        before = self.steps[: step.position]
        is_first = not any(
            one.is_readable and one.head == step.left and one.comes_to_a_number for one in before
        )
        view = plain.view if plain.view.abstract and is_first else self.searcher.view(step)
        if not tree.names_in(step.right) and self.comparer.varies(step.left, view):
            return False
        return not supposed and not restated(self.facts, self.steps, step)

    def _summary(self, step: Step, search: Search) -> str:
        """A number for the sum or the mean of the data."""
        quantity = _as_summary(step.left)
        if quantity is None or step.relation not in EQUALITIES or tree.names_in(step.right):
            return ""
        if len(self.facts.nodes) <= 2 or not self.comparer.varies(step.left, self.searcher.view(step)):
            return ""
        if rational(step.right) in (0, 1) and not isinstance(step.left, Call):
            return ""
        self.facts.summaries.append(Given(quantity, step.right, step.position))
        self.ledger.declared(step)
        return "It gives a summary of the data."

    def _supposition(self, step: Step, search: Search) -> str:
        names, model = set(tree.names_in(step.left)), self.facts.model
        is_event = model and names and names <= model.variables.keys() and not _has_quantities(step.left)
        if (
            is_event
            and not step.chain.displayed
            and len(step.sides) == 2
            and not tree.names_in(step.right)
            and not all(self.facts.definition(name, 0) for name in names)
        ):
            return "It names an event."
        if not step.chain.displayed and cues.QUOTING.search(cues.first_sentence(step.chain.after)):
            return "The text quotes it, and says when it holds."
        outcome = search.decisive
        if (step.place > 0 and not set(step.chain.relations) <= {*INEQUALITIES}) or not outcome.fails:
            return ""
        if (outcome.trace.modelled and step.relation not in INEQUALITIES) or not tree.names_in(
            step.left, step.right
        ):
            return ""
        if (
            search.solving
            and self.solving.is_solving(step, search.solving)
            and step.relation not in INEQUALITIES
        ):
            return ""
        if (definable(step.left) and step.relation not in INEQUALITIES) or not cues.SUPPOSING.search(
            step.lead[-80:]
        ):
            return ""
        if not any(self.comparer.varies(side, outcome.view) for side in (step.left, step.right)):
            return ""
        if step.relation in INEQUALITIES:
            self.facts.bounds.append(
                (step.position, tree.Relation((step.left, step.right), (step.relation,)))
            )
        elif (
            step.chain.displayed
            and not outcome.view.abstract
            and not self.solving.looks_unlike_an_identity(step, outcome)
        ) or (outcome.view.abstract and self.comparer.is_fixed(step.left, outcome.view)):
            return ""
        elif rules := self.searcher.missing_independence(step, outcome):
            self.facts.independences += rules
        else:
            self.ledger.take_on_trust(step)
        return "The text supposes it."


def _as_summary(node: Node) -> Call | None:
    match node:
        case Call("mean" | "sum" | "max" | "min", (Name(),)):
            return node
        case tree.Reduction("sum", body, Name() as index) if not _has_quantities(body):
            entries: dict[Node, Node] = {
                part: part.base
                for part in tree.walk(body)
                if isinstance(part, Index) and part.indices == (index,)
            }
            whole = tree.replace_parts(body, entries)
            return Call("sum", (whole,)) if len(tree.names_in(whole)) == 1 and len(entries) == 1 else None
    return None
