"""Gather a section's definitions and distributions, wherever in it they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from symbayes.checker.knowledge import cues, letters, usage
from symbayes.checker.knowledge.facts import (
    BEFORE_ALL,
    Definition,
    Facts,
    Given,
    Law,
    is_vector_law,
    isolated,
    key_of,
    variable_name,
)
from symbayes.checker.knowledge.modelled import learn_model, restatements
from symbayes.checker.knowledge.steps import EQUALITIES, Section, Step
from symbayes.expr import tree
from symbayes.expr.build import ONE, TWO, ZERO, add, call, rational, sub, terms_of
from symbayes.expr.tree import Apply, Ask, Dist, Index, Name, Node, Relation
from symbayes.model.reading import read_model

_NOISE = ("epsilon", "varepsilon", "eps", "noise")
_USUAL_FUNCTIONS = letters.LIKELIHOODS | letters.LOG_LIKELIHOODS | letters.NEGATIVE_LOG_LIKELIHOODS
_MOMENTS = ("Cov", "cov", "SD", "sd", "mode")


def survey(section: Section, steps: Sequence[Step]) -> Facts:
    facts = Facts()
    if section.model is not None:
        learn_model(facts, section.model)
    usage.learn_names(facts, section, steps)
    readable = [step for step in steps if step.is_readable]
    if model := facts.model or (section.next_model and read_model(section.next_model)):
        facts.restatements.update(restatements(model, readable))
    if facts.model is None:
        facts.declarations.update(step.position for step in steps if _lists_outcomes(step))
    _learn_laws(facts, readable)
    varied = usage.varied(facts, readable)
    for step in readable:
        if step.position not in facts.declarations or _noise_in(step):
            _learn_definition(facts, step, varied)
        if (
            step.place == 0
            and isinstance(step.left, Ask)
            and rational(step.right) is not None
            and not step.chain.displayed
        ):
            facts.later_givens.append(Given(step.left, step.right, step.position))
    _learn_sample_moments(facts)
    usage.learn_shapes(facts, steps)
    usage.learn_domains(facts, steps)
    usage.learn_partitions(facts, readable)
    stated = [entry.bodies[0] for entries in facts.definitions.values() for entry in entries]
    stated += [law.body for law in facts.laws]
    stated += [given.value for given in facts.summaries] + [bound for _, bound in facts.bounds]
    numerals = (part.value for node in stated for part in tree.walk(node) if isinstance(part, tree.Num))
    facts.magnitude = min(max(numerals, default=Fraction(0)), Fraction(10**6))
    return facts


def _learn_sample_moments(facts: Facts) -> None:
    """s_x² and s_xy, where only words define them. They divide by n − 1, or else by n."""
    for name in (
        sorted(facts.names - facts.definitions.keys()) if cues.SAMPLE_MOMENT.search(facts.prose) else ()
    ):
        samples = name.removeprefix("s_")
        if samples in ("x", "y", "xy") and samples != name and {*samples} <= facts.names:
            centred = [sub(Name(x), call("mean", Name(x))) for x in (samples[0], samples[-1])]
            size = call("count", Name(samples[0]))
            moments = [tree.Div(call("dot", *centred), divisor) for divisor in (sub(size, ONE), size)]
            usual, rival = (
                Definition(Name(name), (moment if samples[1:] else call("sqrt", moment),), BEFORE_ALL)
                for moment in moments
            )
            facts.define(usual)
            facts.rival_definitions[name] = [rival]


def _lists_outcomes(step: Step) -> bool:
    """A Choice gives a distribution, however its outcomes are abbreviated."""
    return (
        step.relation == "~"
        and step.place == 0
        and "Choice" in step.side.at.text
        and not isinstance(step.head, Ask)
    )


def law_stated(step: Step) -> tuple[Law, tuple[Node, ...]] | None:
    """The distribution that a step would give a variable, and what it is conditional on."""
    left, right = step.left, step.right
    if (
        isinstance(left, tree.Reduction)
        and isinstance(right, tree.Reduction)
        and left.kind == right.kind == "prod"
    ):
        left, right = left.body, right.body
    elif step.place > 0:
        return None
    given: tuple[Node, ...] = ()
    if isinstance(left, Ask) and left.head in ("p", "P") and len(left.targets) == 1:
        given, left = left.given, left.targets[0]
    elif step.relation != "~":
        return None
    if isinstance(left, tree.Vector) and left.items and all(isinstance(item, Index) for item in left.items):
        left = Index(Name(variable_name(left.items[0]) or ""), (Name("i"),))
    subject, point = left.operands if isinstance(left, Relation) and len(left.operands) == 2 else (left, left)
    name = variable_name(left)
    if name is None or any(isinstance(part, Ask) for part in tree.walk(right)):
        return None
    indices = subject.indices if isinstance(subject, Index) else ()
    if len(indices) > 1 or not all(isinstance(index, Name) for index in indices):
        return None
    index = tree.names_in(*indices)[0] if indices else None
    if isinstance(right, Dist) and right.point in (None, point):
        return Law(name, index, replace(right, point=None), step.position), given
    flat = letters.is_parameter_like(name) and subject == point and not given
    if step.relation not in ("=", ":=", "∝") or not variable_name(point):
        return None
    if not flat and not set(tree.names_in(point)[:1]) & set(tree.names_in(right)):
        return None
    stand_in = variable_name(point) if isinstance(point, Name | tree.Pow) else "(entry)"
    body = tree.replace_parts(right, {point: Name("(entry)")}) if stand_in == "(entry)" else right
    return Law(name, index, body, step.position, stand_in, up_to_a_factor=step.relation == "∝"), given


def is_posterior(facts: Facts, law: Law, given: Sequence[Node]) -> bool:
    """Whether a distribution is conditional on data, and so follows from the others."""
    names = [variable_name(node) or "" for node in given]
    data = [name for name in names if not letters.is_parameter_like(name) and name not in ("m", "M", "X")]
    if letters.is_parameter_like(law.name) or letters.is_prediction(law.name) or law.name == "m":
        return bool(data)
    children = {other.name for other in facts.laws if law.name in tree.names_in(other.body)}
    return bool(children & set(names))


def _learn_laws(facts: Facts, steps: Sequence[Step]) -> None:
    found = [(step, *stated) for step in steps if (stated := law_stated(step))]
    found += [(step, law, ()) for step in steps for law in _joint_prior(step)]
    found += [(step, law, ()) for step in steps for law in _with_noise(step, [law for _, law, _ in found])]

    random = {law.name for step, law, _ in found if step.relation == "~"}
    derived = {
        step.left.text
        for step in steps
        if step.relation in EQUALITIES
        and isinstance(step.left, Name)
        and letters.is_capital(step.left.text)
        and random & set(tree.names_in(step.right)) - {step.left.text}
        and not _noise_in(step)
    }

    def priority(entry: tuple[Step, Law, tuple[Node, ...]]) -> tuple[bool, bool]:
        step, _, given = entry
        return step.relation != "~", not any(map(letters.is_parameter_like, tree.names_in(*given)))

    for step, law, given in sorted(found, key=priority):
        rivals = [other for other in facts.laws if other.name in (law.name, letters.other_case(law.name))]
        if is_posterior(facts, law, given) or any(other.position == BEFORE_ALL for other in rivals):
            continue
        if letters.estimated(law.name) or law.name in derived or (rivals and step.relation != "~"):
            continue
        facts.declarations.add(step.position)
        if law.index and any(is_vector_law(other) and not other.index for other in rivals):
            continue
        if letters.letter(law.name) in _NOISE and any(
            other.point is None and other.name != law.name for _, other, _ in found
        ):
            continue
        if not any(other.body == law.body and other.name == law.name for other in rivals):
            facts.laws.append(law)
        if law.name.endswith("²"):
            root = law.name[:-1]
            facts.partners |= {
                law.name: (root, call("sqrt", Name(law.name))),
                root: (law.name, tree.Pow(Name(root), TWO)),
            }
    facts.laws += list(_of_new_draws(facts))
    facts.laws.sort(key=lambda law: law.position)


def _of_new_draws(facts: Facts) -> Iterator[Law]:
    """x_new is drawn as the xᵢ were."""
    known = {law.name.lower() for law in facts.laws}
    for name in sorted(
        name for name in facts.names if letters.is_prediction(name) and name.lower() not in known
    ):
        for law in facts.laws:
            same = law.name.lower() == letters.letter(name).lower() and not letters.is_parameter_like(name)
            if same and law.index not in tree.names_in(law.body):
                yield replace(law, name=name, index=None)


def _joint_prior(step: Step) -> Iterator[Law]:
    """p(μ, τ) = N(μ; ...) Gam(τ; ...) declares both."""
    match step.left, step.right:
        case Ask("p", targets, given), tree.Mul(factors) if (
            step.place == 0 and len(targets) == len(factors) > 1
        ):
            names = tree.names_in(*given)
            points = [factor.point for factor in factors if isinstance(factor, Dist)]
            if set(points) == set(targets) and all(letters.is_parameter_like(n) or n == "m" for n in names):
                for factor in factors:
                    if isinstance(factor, Dist) and factor.point and (name := variable_name(factor.point)):
                        yield Law(name, None, replace(factor, point=None), step.position)


def _noise_in(step: Step) -> Node | None:
    terms = terms_of(step.right) if step.place == 0 and step.relation == "=" else ()
    noise = [
        term
        for term in terms
        if isinstance(term, Name | Index) and letters.letter(variable_name(term) or "") in _NOISE
    ]
    return noise[0] if len(noise) == 1 and len(terms) > 1 and isinstance(step.left, Name | Index) else None


def _with_noise(step: Step, laws: Sequence[Law]) -> Iterator[Law]:
    """y = m + ε with ε ~ N(0, v) is y ~ N(m, v)."""
    noise = _noise_in(step)
    for law in laws if noise is not None else ():
        if (
            noise
            and law.name == variable_name(noise)
            and isinstance(law.body, Dist)
            and law.body.args[:1] == (ZERO,)
        ):
            mean = add(*(term for term in terms_of(step.right) if term != noise))
            index = tree.names_in(step.left)[1:2]
            body = replace(law.body, args=(mean, *law.body.args[1:]))
            yield Law(variable_name(step.left) or "", index[0] if index else None, body, step.position)
            return


def definable(side: Node) -> Node | None:
    """The name, entry or function that an equation with this side could define."""
    match side:
        case Name() | Index(Name(), (Name(),) | (Name(), Name())):
            return side
        case Apply(Name(name), args, given) if name not in _MOMENTS and all(map(variable_name, args + given)):
            return side
        case tree.Pow(Name() as base, exponent) if exponent == TWO or rational(exponent) == -1:
            return base
        case tree.Div(top, tree.Pow(Name() as base, exponent)) if top == ONE and exponent == TWO:
            return base
        case tree.Call("log", (Apply() | Name() as inner,)) | tree.Neg(tree.Call("log", (Apply() as inner,))):
            return definable(inner) if isinstance(inner, Apply) or inner.text in _USUAL_FUNCTIONS else None
        case tree.Constant("pi" | "e" | "I" as name):
            return Name(name)
    return None


def definition_in(step: Step, mirrored: bool = False) -> Definition | None:
    """What the step says if it is a definition: of its left side or, `mirrored`, of its right."""
    named, value = (step.right, step.left) if mirrored else (step.left, step.right)
    head = definable(named)
    lone = mirrored or all(isinstance(side, Name | Apply) for side in step.earlier[:-1])
    if head is None or not lone or (step.relation not in EQUALITIES and (step.relation != "∝" or mirrored)):
        return None
    values = [value]
    for relation, side in zip(
        step.chain.relations[step.place + 1 :], step.sides[step.place + 2 :], strict=True
    ):
        if mirrored or relation not in EQUALITIES or not side:
            break
        values.append(side[0])
    named = head if isinstance(named, tree.Constant) else named
    bodies = tuple(body for value in values if (body := isolated(named, head, value)) is not None)
    own = variable_name(head.head if isinstance(head, Apply) else head)
    if not bodies or own in tree.names_in(value) or (isinstance(value, Dist) and value.point is None):
        return None
    return Definition(head, bodies, step.position, up_to_a_factor=step.relation == "∝")


def _learn_definition(facts: Facts, step: Step, varied: set[str]) -> None:
    if (noise := _noise_in(step)) and (body := isolated(step.right, noise, step.left)):
        facts.declarations.add(step.position)
        facts.define(Definition(noise, (body,), step.position, reaches_back=True))
        return
    for definition in filter(None, (definition_in(step), definition_in(step, mirrored=True))):
        name = str(key_of(definition.head))
        mirrored = definable(step.left) != definition.head
        if name in facts.definitions:
            facts.rival_definitions.setdefault(name, []).append(definition)
            continue
        if name in facts.reach(definition.bodies[:1], step.position + 10**6):
            continue
        if mirrored and (name in usage.accounted(facts) or not _is_new(facts, step, name)):
            continue
        if _learn_partners(facts, definition) or _is_plain(facts, step, definition, varied):
            close_by = _follows_its_use(step) or not (definition.is_number or name in usage.arguments(facts))
            facts.define(replace(definition, reaches_back=close_by))
            facts.declarations.add(step.position)
            alternatives = [replace(definition, bodies=(node,)) for node in step.sides[step.place + 1][1:]]
            facts.rival_definitions[name] = alternatives if step.left == definition.head else []
        return


def _is_new(facts: Facts, step: Step, name: str) -> bool:
    """Whether the right side names the left, as in Σxᵢ = S, rather than being its value."""
    if (isinstance(step.left, Ask) and step.relation != ":=") or not tree.names_in(step.left):
        return False
    uses = [node for node in facts.nodes if name in tree.names_in(node)]
    return step.relation == ":=" or (
        bool(uses)
        and (uses[0] is step.right or not step.chain.displayed)
        and (len(uses) > 1 or bool(facts.prose.strip()))
    )


def _follows_its_use(step: Step) -> bool:
    """A sentence that begins "With n = 4" or "For n = 4" starts an example."""
    return bool({"where", "with", "since", "here", "for", "Where", "Here"} & set(step.lead.split()))


def _is_plain(facts: Facts, step: Step, definition: Definition, varied: set[str]) -> bool:
    """Whether it can only be a definition. The others may be claims, and wait to be judged in their turn."""
    name = str(key_of(definition.head))
    if name in _USUAL_FUNCTIONS and step.relation != ":=":
        return not facts.laws and (name in letters.LIKELIHOODS or "L" not in facts.definitions)
    if isinstance(definition.head, Apply):
        return True
    if letters.estimated(name):
        return bool(cues.MOMENTS.search(step.words))
    return name not in varied


def _learn_partners(facts: Facts, definition: Definition) -> bool:
    """Two parameters that determine one another, such as a variance and a precision."""
    head, body = definition.head, definition.bodies[0]
    names = tree.names_in(body)
    if (
        not isinstance(head, Name)
        or len(names) != 1
        or not all(map(letters.is_parameter_like, (head.text, *names)))
    ):
        return False
    if (
        letters.estimated(head.text)
        or letters.estimated(names[0])
        or {head.text, *names} & facts.partners.keys()
    ):
        return False
    if isinstance(body, Name) or (inverse := isolated(body, Name(names[0]), head)) is None:
        return False
    facts.partners |= {head.text: (names[0], inverse), names[0]: (head.text, body)}
    return True
