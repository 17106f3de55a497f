"""Steps that are not claims: definitions, stated values, and equations set up to be solved."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.checker import explaining
from symbayes.checker.claims import targets_of
from symbayes.checker.comparing import SHIFT, Claim, Outcome, Result
from symbayes.checker.conditions import without_hats
from symbayes.checker.knowledge import cues, letters, usage
from symbayes.checker.knowledge.facts import Condition, Given, Independence, key_of, variable_name
from symbayes.checker.knowledge.steps import EQUALITIES, INEQUALITIES, Step
from symbayes.checker.knowledge.survey import definable, definition_in, is_posterior, law_stated
from symbayes.checker.ledger import Ledger, slope_in
from symbayes.checker.searching import Search
from symbayes.families.domains import POSITIVE, PROBABILITY
from symbayes.notation import tree
from symbayes.notation.build import ONE, ZERO, call, rational
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Apply, Ask, Call, Dist, Index, Name, Node

_LIKELIHOODS = letters.LIKELIHOODS | letters.LOG_LIKELIHOODS | letters.NEGATIVE_LOG_LIKELIHOODS
_CONDITION = "It sets a condition to solve."


def _has_quantities(node: Node) -> bool:
    return any(
        isinstance(part, Ask) or (isinstance(part, Apply) and definable(part) is None)
        for part in tree.walk(node)
    )


def _is_statable(node: Node) -> bool:
    """A probability, odds, a moment, or a ratio of two probabilities."""
    parts = tree.children(node) if isinstance(node, tree.Div) else [node]
    return all(isinstance(part, Ask) for part in parts)


class Premises:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.searcher, self.doubter = ledger, ledger.searcher, ledger.doubter
        self.facts, self.comparer = ledger.facts, ledger.comparer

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
            self._condition,
            self._distribution,
            self._stated_value,
            self._definition,
            self._summary,
            self._supposition,
        )
        return next((reason for rule in rules if (reason := rule(step, search))), "")

    def _condition(self, step: Step, search: Search) -> str:
        if step.relation != "=":
            return ""
        line, slope = step.side.line, slope_in(step)
        if (
            slope
            and ZERO in (step.left, step.right)
            and ZERO not in step.earlier[:-1]
            and (step.right == ZERO or step.right == slope)
        ):
            if self._is_bare_claim(step):
                return ""
            self.ledger.add_condition(
                Condition(
                    step.left if step.right == ZERO else slope, ZERO, without_hats(slope.variable), line
                )
            )
            return _CONDITION
        names = self.facts.reach((step.left, step.right), step.position)
        earlier = self.searcher.in_force(names)
        marked = step.side.remark == "set"
        announced = marked or (
            step.place == 0 and cues.SOLVING.search(step.words) and not definable(step.left)
        )
        if (
            not announced
            or search.decisive.view.abstract
            or (search.solving and earlier and not marked and self.is_solving(step, search.solving))
        ):
            return ""
        candidates = [
            name
            for name in tree.names_in(step.left, step.right)
            if name not in self.facts.shapes.index_letters and not self.facts.definition(name, step.position)
        ]
        if not candidates or not (marked or self._looks_unlike_an_identity(step, search.decisive)):
            return ""
        unknown = max(
            candidates,
            key=lambda name: (bool(letters.estimated(name)), letters.is_parameter_like(name), name in "xt"),
        )
        entry = next(
            (
                part
                for part in tree.walk(tree.Vector((step.left, step.right)))
                if isinstance(part, Index) and part.base == Name(unknown)
            ),
            None,
        )
        if entry is None:
            self.ledger.add_condition(Condition(step.left, step.right, without_hats(Name(unknown)), line))
        self.ledger.take_on_trust(step)
        return _CONDITION

    def _is_bare_claim(self, step: Step) -> bool:
        """A derivative by a name that its body does not hold is no condition on that name."""
        slope = slope_in(step)
        return slope is not None and not tree.names_in(slope.body)

    def _looks_unlike_an_identity(self, step: Step, outcome: Outcome) -> bool:
        ours, theirs = (self.facts.reach([side], step.position) for side in (step.left, step.right))
        modelled = outcome.trace.modelled and isinstance(step.left, Ask | Apply) and ours != set()
        return (
            not modelled and not isinstance(step.left, tree.Derivative) and (ours != theirs or len(ours) == 1)
        )

    def is_solving(self, step: Step, outcome: Outcome) -> bool:
        """Whether the step is solving a condition, and is no identity that mentions its unknown."""
        (condition, *_), head = outcome.view.conditions, step.head
        if step.place > 0 and ZERO not in step.earlier:
            return False
        if (
            head is not None
            and any(isinstance(part, Ask | Apply | tree.Derivative) for part in tree.walk(head))
            and ZERO not in (*step.earlier, step.right)
        ):
            return False
        if condition.unwritten:
            return False
        estimate = letters.estimated(variable_name(step.left) or "")
        announced = cues.SOLVING.search(step.words) or step.chain.link in ("implies", "iff")
        return not condition.implied or bool(announced or estimate) or not self.doubter.has_sentences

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
            return "It gives a density that nothing before it fixes." if self.ledger.define_head(step) else ""
        named = isinstance(step.right, Dist) and not is_posterior(self.facts, law, given)
        if named and cues.SUPPOSING.search(step.words) and (given or letters.is_parameter_like(law.name)):
            self.facts.laws.append(law)
            return f"It gives {unicode(Name(law.name))} another distribution."
        return ""

    def _posterior_without_prior(self, step: Step) -> str:
        self.ledger.define_head(step)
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
        if _has_quantities(value) or (self.facts.model and outcome.trace.modelled and outcome.fails):
            return ""
        if step.place > 0 and not all(map(_is_statable, step.earlier)):
            return ""
        abstract = replace(self.searcher.view(step), abstract=True)
        if not outcome.view.abstract and outcome.result is not Result.UNKNOWN:
            return self._symbol_for(step, left, value)
        restated = any(given.quantity == left for given in self.facts.givens) and rational(value) is not None
        if restated and (len(step.sides) == 2 or cues.ANEW.search(step.lead)):
            self.facts.givens[:] = [given for given in self.facts.givens if given.quantity != left]
        elif self.comparer.is_fixed(left, abstract):
            return self._symbol_for(step, left, value)
        elif outcome.result is Result.UNDEFINED or (
            outcome.fails and self._follows_by_independence(step, outcome)
        ):
            return ""
        if set(tree.names_in(left)) & set(tree.names_in(value)) - self.facts.shapes.index_letters:
            return "It gives a formula that nothing before it fixes." if self.ledger.define_head(step) else ""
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
        if search.solving and self.is_solving(step, search.solving):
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
        if not tree.names_in(step.right) and self.comparer.varies(step.left, self.searcher.view(step)):
            return False
        return not supposed and not cues.ANEW.search(step.lead)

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
        if search.solving and self.is_solving(step, search.solving) and step.relation not in INEQUALITIES:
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
            and not self._looks_unlike_an_identity(step, outcome)
        ) or (outcome.view.abstract and self.comparer.is_fixed(step.left, outcome.view)):
            return ""
        elif rules := self.searcher.missing_independence(step, outcome):
            self.facts.independences += rules
        else:
            self.ledger.take_on_trust(step)
        return "The text supposes it."

    def open_question(self, step: Step, outcome: Outcome) -> str:
        """Why a step on a random table cannot be called wrong: its numbers come from outside the formulas."""
        left, right = outcome.claim.left, outcome.claim.right
        if not outcome.view.abstract or not outcome.fails:
            return ""
        quantities = [
            list(usage_of) for usage_of in (self._quantities(step, left), self._quantities(step, right))
        ]
        plain = [side for side, found in zip((left, right), quantities, strict=True) if not found]
        numerals = {
            part.value for side in (left, right) for part in tree.walk(side) if isinstance(part, tree.Num)
        }
        if (not plain and numerals <= {0, 1, 2}) or (
            plain and plain[0] in (ZERO, ONE) and not self.facts.givens
        ):
            return ""
        if not plain and any(ask.head in ("E", "Var") for ask in quantities[0]):
            return ""
        free = [ask for found in quantities for ask in found if not self.comparer.is_fixed(ask, outcome.view)]
        if not free or all(self.comparer.is_fixed(side, outcome.view) for side in (left, right)):
            return ""
        return f"No formula gives the value of {unicode(free[0])}. State it, or state the model."

    def _quantities(self, step: Step, side: Node) -> Iterator[Ask]:
        for part in self.facts.expansion([side], step.position):
            if isinstance(part, Ask):
                yield part
            elif (
                isinstance(part, Apply)
                and definable(part) is None
                and key_of(part) not in self.facts.definitions
            ):
                yield Ask("E", part.args)

    def claims_independence(self, step: Step, rules: tuple[Independence, ...]) -> bool:
        beside = f"{step.words} {step.chain.before[-400:]} {step.side.remark}"
        if cues.NO_INDEPENDENCE.search(beside):
            return False
        return bool(
            cues.INDEPENDENCE.search(beside)
            or (cues.INDEPENDENCE.search(self.facts.prose) and not self.facts.independences)
        )

    def tacit_independence(self, step: Step, outcome: Outcome, rules: tuple[Independence, ...]) -> str:
        """Densities in a model drop conditions that the model's structure makes idle."""
        asks = [
            part
            for side in (outcome.claim.left, outcome.claim.right)
            for part in tree.walk(side)
            if isinstance(part, Ask)
        ]
        names = tree.names_in(*asks)
        (rule, *_) = rules
        idle = bool(rule.given) or (
            len(rule.groups) == 2
            and all(name == "m" or letters.is_parameter_like(name) for group in rule.groups for name in group)
        )
        of_a_model = idle and any(letters.is_parameter_like(name) or name == "m" for name in names)
        if (
            of_a_model and (self.doubter.has_sentences or len(self.facts.nodes) > 2)
        ) or cues.INDEPENDENCE.search(self.facts.prose):
            return f"It holds if {explaining.independence(rules)}. Say so, or state the model."
        return ""


def _as_summary(node: Node) -> Call | None:
    match node:
        case Call("mean" | "sum" | "max" | "min", (Name(),)):
            return node
        case tree.Big("sum", body, Name() as index) if not _has_quantities(body):
            entries: dict[Node, Node] = {
                part: part.base
                for part in tree.walk(body)
                if isinstance(part, Index) and part.indices == (index,)
            }
            whole = tree.replace_parts(body, entries)
            return Call("sum", (whole,)) if len(tree.names_in(whole)) == 1 and len(entries) == 1 else None
    return None
