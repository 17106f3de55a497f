"""The probability of the data, averaged over the prior."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.engine.integration.exact import Diverges
from symbayes.engine.joint import Joint
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.integrals import Integral, add_integrals, integrate
from symbayes.engine.queries.results import Result, combine
from symbayes.errors import Refusal
from symbayes.expr.build import relation
from symbayes.expr.tree import Ask, Div, Name, names_in
from symbayes.plan.posteriors.averages import MarginalLikelihood


def find_evidence(context: Context) -> Result:
    if context.query.summaries:
        context = _with_summaries_as_events(context)
    joint = context.joint()
    integral = _integrate_joint(context, joint)
    factors = joint.cases[0].factors
    if unnormalized := [f.variable for f in factors if f.is_prior and not context.is_normalized(f)]:
        total = _integrate_priors(context, unnormalized)
        rule = replace(integral.rule, integral=Div(integral.rule.integral, total.rule.integral))
        integral = Integral(combine(Div, integral.amount, total.amount), rule)
    return integral.as_result(MarginalLikelihood, Ask("p", joint.given), context)


def _integrate_joint(context: Context, joint: Joint) -> Integral:
    return add_integrals([integrate(context, x.formula, x.unknowns, x.limits) for x in joint.cases])


def _integrate_priors(context: Context, names: Sequence[str]) -> Integral:
    query = replace(context.query, observed=(), events=(), targets=tuple(map(Name, names)))
    prior = Context(replace(context.problem, query=query), context.with_numbers)
    try:
        return _integrate_joint(prior, prior.joint(names))
    except Diverges:
        raise Refusal(
            "the prior is improper, so the evidence is not defined", "Use a proper prior."
        ) from None


def _with_summaries_as_events(context: Context) -> Context:
    """The problem with each summary as an event on the draws: that their sum is 7, say."""
    query = context.query
    samples = [name for name in names_in(*query.summaries) if name in query.observed]
    if not all(context.model.variables[name].discrete for name in samples):
        remedy = "Give the data as a list, or declare the total as a variable of its own."
        raise Refusal("the evidence is that of the data themselves, which a summary does not fix", remedy)
    stated = tuple(relation(summary, "=", value) for summary, value in query.summaries.items())
    others = tuple(name for name in query.observed if name not in samples)
    asked = replace(query, observed=others, summaries={}, events=(*query.events, *stated))
    return Context(replace(context.problem, query=asked, summaries={}), context.with_numbers)
