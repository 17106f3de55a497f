"""What a blank stands for, and the least and greatest values that it could have."""

from symbayes.distributions.densities import argument_domains
from symbayes.distributions.domains import NOT_NEGATIVE, PROBABILITY, REAL, Domain
from symbayes.expr.build import rational
from symbayes.expr.tree import Mul, Name, Node, Num, names_in
from symbayes.model.ranges import distributions_in, domain_of
from symbayes.model.structure import Model


def role_and_range(
    model: Model, kind: str, target: Node | None
) -> tuple[str | None, float | None, float | None]:
    match kind, target:
        case "P", _:
            return "probability", *ends_of(PROBABILITY)
        case "Var", _:
            return "variance", *ends_of(NOT_NEGATIVE)
        case "odds", _:
            return "odds", *ends_of(NOT_NEGATIVE)
        case "bayes_factor" | "evidence" | "likelihood", _:
            return None, *ends_of(NOT_NEGATIVE)
        case "E", Mul((Num(cases), event)) if all(
            name in model.variables and model.variables[name].yes_no for name in names_in(event)
        ):
            return None, 0, float(cases)
        case "mle" | "map" | "E" | "interval", Name(name):
            uses = (use for dist in distributions_in(model) for use in argument_domains(dist))
            role = next((parameter for parameter, argument, _ in uses if argument == target), None)
            return {"E": "mean", "interval": None}.get(kind, role), *ends_of(domain_of(model, name))
    return None, *ends_of(REAL)


def ends_of(domain: Domain) -> tuple[float | None, float | None]:
    low, high = rational(domain.low), rational(domain.high)
    return None if low is None else float(low), None if high is None else float(high)
