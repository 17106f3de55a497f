"""What each judged step leaves behind for the next ones: values, conditions to solve, and slips."""

from dataclasses import replace

from symbayes.checker import rounding
from symbayes.checker.claims import targets_of
from symbayes.checker.comparing import SHIFT, Claim, Outcome, Result
from symbayes.checker.conditions import without_hats
from symbayes.checker.doubts import Doubter
from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Condition, Definition, Law, isolated, key_of, variable_name
from symbayes.checker.knowledge.steps import EQUALITIES, INEQUALITIES, Step
from symbayes.checker.knowledge.survey import definable, is_posterior
from symbayes.checker.searching import Search, Searcher
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, is_array, real
from symbayes.expr.build import CONST, ZERO, call, number
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Apply, Ask, Dist, Name, Node


def slope_in(step: Step) -> tree.Derivative | None:
    """The first derivative that the chain is working out, if it is one."""
    for side in [*step.earlier, step.right]:
        inner = (
            side.operand
            if isinstance(side, tree.Neg)
            else side.body
            if isinstance(side, tree.Limit)
            else side
        )
        if (
            isinstance(inner, tree.Derivative)
            and (inner.order == 1 or ZERO in (step.left, step.right))
            and variable_name(inner.variable)
        ):
            return inner
    return None


class Ledger:
    def __init__(self, searcher: Searcher, doubter: Doubter) -> None:
        self.searcher, self.doubter = searcher, doubter
        self.facts, self.comparer = searcher.facts, searcher.comparer
        self.slips: list[tuple[int, Node]] = []
        self.wrong_numbers: dict[Node, tuple[int, Node]] = {}
        """Each number that a wrong step arrived at, with its line and what it should have been."""
        self.solved: dict[str, Step] = {}
        """For each unknown, the latest step that gave its solution."""
        self.objectives: dict[str, Step] = {}
        """For each parameter, the latest step that gave a function of it."""
        self._owed: tuple[int, object, Node] | None = None

    def declared(self, step: Step) -> None:
        self._note_objective(step, None)
        self.comparer.numerals.exact.update(
            x.value for x in rounding.decimals_in([step.right]) if step.relation != "≈"
        )

    def confirmed(self, step: Step, outcome: Outcome) -> None:
        self._note_number(step, outcome)
        self._note_solution(step)
        self._note_slope(step, outcome.trace.slip)
        self._note_objective(step, outcome.trace.slip)
        if outcome.trace.slip is not None:
            self._note_slip(step, outcome.trace.slip)
        elif not isinstance(step.head, Ask):
            self.define_head(step, only_if_new=True)

    def unsettled(self, step: Step, outcome: Outcome) -> None:
        if step.relation in INEQUALITIES:
            return
        self._note_slope(step, None)
        if (
            not self.define_head(step, only_if_new=True)
            and outcome.fails
            and step.place == 0
            and not slope_in(step)
        ):
            self.take_on_trust(step)

    def refuted(self, step: Step, outcome: Outcome) -> None:
        line = step.side.line
        if step.relation in INEQUALITIES:
            return
        self.searcher.has_slips = True
        self._note_solution(step)
        self.slips.append((line, step.right))
        self._note_slope(step, line)
        self._note_slip(step, line)
        self._note_objective(step, line)
        if outcome.view.conditions and not slope_in(step):
            unknown = outcome.view.conditions[0].unknown
            self.searcher.conditions.append(
                Condition(step.head or step.left, step.right, unknown, line, slip=line)
            )
        elif step.place == 0 and not slope_in(step) and not definable(step.left):
            for other in self.searcher.in_force(set(tree.names_in(step.left, step.right)))[:1]:
                if not any(isinstance(part, Ask | Apply) for part in tree.walk(step.left)):
                    self.searcher.conditions.append(
                        Condition(step.left, step.right, other.unknown, line, slip=line)
                    )
        true = outcome.sides[0]
        if not tree.names_in(step.right) and not is_array(true) and not isinstance(true, str):
            self._owed = line, step.chain, number(as_fraction(true))
            self._note_wrong_number(step)

    def _note_solution(self, step: Step) -> None:
        name = (variable_name(step.head) or "").rstrip("²") if step.head else ""
        if step.place == 0 and name and name not in tree.names_in(step.right):
            self.solved[(letters.estimated(name) or [name])[0]] = step

    def _note_wrong_number(self, step: Step) -> None:
        if self._owed and self._owed[1] is step.chain and not tree.names_in(step.right):
            self.wrong_numbers[step.right] = self._owed[0], self._owed[2]

    def _note_number(self, step: Step, outcome: Outcome) -> None:
        self._note_wrong_number(step)
        shown, (true, _) = rounding.lone_number(step.right), outcome.sides
        if shown is None or not rounding.decimals_in([shown]) or is_array(true) or isinstance(true, str):
            return
        error = float(abs(abs(real(true)) - real(shown.value)) / (abs(real(true)) or 1))
        if error > 1e-12:
            self.comparer.numerals.rounded[shown.value] = error
        elif shown.value not in self.comparer.numerals.rounded:
            self.comparer.numerals.exact.add(shown.value)

    def _note_slope(self, step: Step, slip: int | None) -> None:
        """A derivative that has been worked out may be put to zero without a word."""
        if (slope := slope_in(step)) is None or step.relation not in EQUALITIES:
            return
        unknown, conditions = without_hats(slope.variable), self.searcher.conditions
        if ZERO in (*step.earlier, step.right):
            if step.right != ZERO or step.place > 0:
                self.add_condition(
                    Condition(
                        step.left if step.right == ZERO else step.right,
                        ZERO,
                        unknown,
                        step.side.line,
                        slip=slip,
                    )
                )
            return
        if slip is not None and not any(c.left == slope for c in conditions):
            conditions.append(Condition(slope, ZERO, unknown, step.side.line, implied=True))
        inherited = next((c.slip for c in conditions[-1:] if c.left == step.left), None)
        self.add_condition(
            Condition(step.right, ZERO, unknown, step.side.line, implied=True, slip=slip or inherited)
        )

    def _note_objective(self, step: Step, slip: int | None) -> None:
        """A function of the parameters may be maximized without its derivative being written."""
        head = step.head.operand if isinstance(step.head, tree.Neg) else step.head
        head = head.args[0] if isinstance(head, tree.Call) and head.name == "log" else head
        if isinstance(head, Name) and head.text in letters.LIKELIHOODS | letters.LOG_LIKELIHOODS:
            head = Apply(head, tuple(map(Name, tree.names_in(step.right))))
        if (
            not isinstance(head, Ask | Apply)
            or isinstance(step.right, Dist | tree.Integral)
            or any(isinstance(part, tree.Relation) and part.operators != ("=",) for part in tree.walk(head))
            or step.relation not in (*EQUALITIES, "∝")
        ):
            return
        for name in tree.names_in(head):
            if letters.is_parameter_like(name) and name in tree.names_in(step.right):
                conditions, unknown = self.searcher.conditions, Name(name)
                self.objectives[name] = step
                conditions[:] = [
                    c for c in conditions if not (c.unwritten and c.unknown == unknown and c.slip == slip)
                ]
                sides = {slip: step.right} | (
                    {} if any(c.unknown == unknown for c in conditions) or slip is None else {None: step.left}
                )
                for cause, side in sides.items():
                    conditions.insert(
                        0,
                        Condition(
                            tree.Derivative(side, unknown), ZERO, unknown, step.side.line, True, True, cause
                        ),
                    )

    def add_condition(self, condition: Condition) -> None:
        conditions = self.searcher.conditions
        last = conditions[-1] if conditions else None
        if last and last.unknown == condition.unknown and last.left == condition.left:
            condition = replace(condition, slip=condition.slip or last.slip)
            conditions.pop()
        conditions.append(condition)

    def take_on_trust(self, step: Step) -> None:
        """An equation that is no identity narrows what follows."""
        sides = (step.left, step.right)
        names = [name for name in tree.names_in(*sides) if name not in self.facts.shapes.index_letters]
        self.doubter.premises.append((step.side.line, set(names)))

    def define_head(self, step: Step, only_if_new: bool = False, slip: int | None = None) -> bool:
        """Let the chain's first side, if it names something, have this step's value from now on."""
        head, relations = step.head, step.chain.relations[: step.place + 1]
        if head is None or not set(relations) <= {*EQUALITIES, "∝", "~"}:
            return False
        inner = head.args[0] if isinstance(head, tree.Call) and head.name == "log" else head
        named = inner if isinstance(inner, Ask) else definable(head)
        if named is None or (isinstance(step.right, Dist) and step.right.point is None):
            return False
        if only_if_new and (key_of(named) in self.facts.definitions or self._has_a_value(step, named)):
            return False
        if (
            isinstance(named, Ask)
            and slip is None
            and any(isinstance(part, Ask) for part in tree.walk(step.right))
        ):
            return False
        if (
            isinstance(named, Ask)
            and slip is None
            and not set(tree.names_in(named)) & set(tree.names_in(step.right))
        ):
            return False
        body = isolated(head, named, step.right)
        if body is None or named in tree.walk(body):
            return False
        loose = "∝" in relations or CONST in tree.walk(step.right)
        self.facts.define(
            Definition(
                named, (body,), step.position, loose and (named != head or "∝" in relations), slip=slip
            )
        )
        if isinstance(named, Ask) and slip is not None:
            self._note_law(named, body, loose, step.position, slip)
        return True

    def _has_a_value(self, step: Step, named: Node) -> bool:
        if not isinstance(named, Ask):
            return (
                isinstance(named, Name | tree.Index)
                and not letters.estimated(variable_name(named) or "")
                and not self._is_unknown(named)
            )
        return (
            self.comparer.compare(Claim(named, "=", named), self.searcher.view(step)).result
            is not Result.UNKNOWN
        )

    def _is_unknown(self, named: Node) -> bool:
        name = variable_name(named) or ""
        return name in letters.LIKELIHOODS | letters.LOG_LIKELIHOODS or bool(self.searcher.in_force({name}))

    def _note_slip(self, step: Step, line: int) -> None:
        if self.define_head(step, slip=line) and isinstance(step.head, Apply):
            self._note_likelihood(step, step.head, line)

    def _note_likelihood(self, step: Step, head: Apply, line: int) -> None:
        """A mistaken L or ℓ is a mistaken density for the data."""
        name, laws = variable_name(head.head), self.facts.laws_at(step.position)
        data = [law for law in laws.values() if not letters.is_parameter_like(law.name)]
        if len(data) == 1 and name in letters.LIKELIHOODS | letters.LOG_LIKELIHOODS:
            body = step.right if name in letters.LIKELIHOODS else call("exp", step.right)
            self.facts.laws.append(Law(data[0].name, None, body, step.position, data[0].name, slip=line))

    def _note_law(self, ask: Ask, body: Node, loose: bool, position: int, line: int) -> None:
        names = [variable_name(target) or "" for target in ask.targets]
        unknowns = [name for name in names if letters.is_parameter_like(name)]
        if (
            ask.head not in ("p", "P", "posterior")
            or len(unknowns or names) != 1
            or not set(names) & set(tree.names_in(body))
        ):
            return
        (name,) = unknowns or names
        law = Law(name, None, body, position, name, loose or len(names) > 1, slip=line)
        taken = {*names, *tree.names_in(*ask.given)} - {name}
        if len(names) > 1 or is_posterior(self.facts, law, ask.given):
            law = replace(
                law,
                replaces=frozenset(
                    taken | {other.name for other in self.facts.laws if taken & letters.DATA_SETS} - {name}
                ),
            )
        if isinstance(ask.targets[0], Name | tree.Pow | tree.Relation):
            self.facts.laws.append(law)

    def carried(self, step: Step, search: Search) -> Outcome | None:
        """The outcome if the step only goes on from an earlier wrong line."""
        for claim, line in self._carried_claims(step, search.decisive.claim):
            for view in dict.fromkeys([search.decisive.view, self.searcher.view(step)]):
                try:
                    outcome = self.comparer.compare(claim, view)
                except Undefined:
                    continue
                if outcome.holds:
                    outcome.trace.slip = line
                    return outcome
        return None

    def _carried_claims(self, step: Step, claim: Claim) -> list[tuple[Claim, int]]:
        found = []
        used = {node: entry for node, entry in self.wrong_numbers.items() if node in tree.walk(claim.right)}
        if used and claim.right not in used:
            mended = tree.replace_parts(claim.right, {node: true for node, (_, true) in used.items()})
            found.append((replace(claim, right=mended), min(line for line, _ in used.values())))
        if (
            step.place == 0
            and any(isinstance(part, Ask | Apply) for part in tree.walk(step.left))
            and tree.names_in(claim.right)
        ):
            targets = targets_of(self.facts, step, claim.left, claim.right)[0]
            for line, slipped in self.slips[-2:]:
                if claim.relation in ("∝", SHIFT):
                    found.append((Claim(slipped, "∝", claim.right, targets), line))
                    found.append((Claim(call("log", slipped), SHIFT, claim.right, targets), line))
        return found
