"""The reasons for the laws of probability, and for what is read off the model."""

from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import explain_as, explains
from symbayes.narration.discrete.wording import in_notation, label, list_variables
from symbayes.plan.discrete import probability as rules

explain_as(
    {
        rules.FromModel: "from the model",
        rules.SettledByConditions: "the conditions settle it",
        rules.IndependentDraws: "the draws are independent, so their chances multiply",
        rules.WaitingTime: "the last trial is a success, and the other successes may fall anywhere before it",
        rules.ExtremeValue: "no draw goes past it, and some draw reaches it",
        rules.ChainRule: "the chain rule",
        rules.BayesRule: "Bayes' rule",
        rules.ExpandedBayesRule: "Bayes' rule",
        rules.ImpossibleHypothesis: "it is impossible even before the evidence",
    }
)


@explains(rules.FamilyFormula)
def _family_formula(rule: rules.FamilyFormula) -> str:
    return f"the {rule.family} {'density' if rule.is_density else 'formula'}"


@explains(rules.Irrelevance)
def _irrelevance(rule: rules.Irrelevance) -> str:
    return f"{in_notation(rule.dropped)} tells {'nothing more' if rule.keeps_some else 'nothing'} about it"


@explains(rules.IndependentProduct)
def _independent_product(rule: rules.IndependentProduct) -> str:
    return f"independence, given {in_notation(rule.given)}" if rule.given else "independence"


@explains(rules.ImpossibleFactor)
def _impossible_factor(rule: rules.ImpossibleFactor) -> str:
    return f"{math(rule.part)} cannot happen"


@explains(rules.TotalProbability)
def _total_probability(rule: rules.TotalProbability) -> str:
    return f"total probability, over {list_variables(rule.over)}"


@explains(rules.VariableElimination)
def _variable_elimination(rule: rules.VariableElimination) -> str:
    return "sum out the other variables, one at a time" if rule.sums_out else "multiply the chance of each"


@tells(rules.SequentialUpdate)
def _sequential_update(rule: rules.SequentialUpdate, page: DerivationBuilder) -> None:
    heading = f"**Observation {rule.position}:** {label(rule.observation, page.problem.words)}."
    page.note(heading if rule.position == 1 else f"{heading} The last posterior is now the prior.")
    page.tell(*rule.working)
