"""Telling odds, and the odds form of Bayes' rule."""

from symbayes.expr.arithmetic import known, mp, real
from symbayes.expr.build import conjunction
from symbayes.expr.latex import math
from symbayes.expr.length import count_parts
from symbayes.figures import LogOddsLine
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import explain_as, explains
from symbayes.narration.discrete.wording import label
from symbayes.plan.discrete import odds as rules
from symbayes.plan.discrete.terms import Term

_ROOM_FOR_A_LABEL = 11

explain_as(
    {
        rules.OddsDefinition: "the definition of odds",
        rules.PriorOdds: "the prior odds",
        rules.StatedOdds: "the prior odds, as given",
        rules.LikelihoodRatio: "the likelihood ratio, or Bayes factor",
        rules.StatedRatio: "the likelihood ratio, or Bayes factor, as given",
        rules.ProductOfRatios: "likelihood ratios multiply",
        rules.ReweightedOdds: "weight each case by its likelihood ratios",
        rules.ProbabilityFromOdds: "from odds to probability",
        rules.OtherSideRuledOut: "the other side is ruled out",
        rules.LogOfOdds: "the natural logarithm",
        rules.LogOddsForm: "in logs, evidence adds",
    }
)


@explains(rules.OddsForm)
def _odds_form(rule: rules.OddsForm) -> str:
    return f"posterior odds are prior odds times the likelihood {'ratios' if rule.ratios > 1 else 'ratio'}"


def _logarithm(term: Term) -> float:
    return float(mp.log(real(known(term.value))))


@tells(rules.WeightsOfEvidence)
def _weights_of_evidence(rule: rules.WeightsOfEvidence, page: DerivationBuilder) -> None:
    moves = []
    for evidence, ratio in rule.ratios:
        fits = count_parts(conjunction(evidence.written)) <= _ROOM_FOR_A_LABEL
        moves.append((label(evidence, page.problem.words) if fits else "the data", _logarithm(ratio)))
    description = (
        f"Each piece of evidence moves the log-odds of {math(rule.hypothesis)} by the log of its ratio."
    )
    page.add(LogOddsLine(description, _logarithm(rule.prior), tuple(moves)))


@tells(rules.LogRatioByDraw)
def _log_ratio_by_draw(rule: rules.LogRatioByDraw, page: DerivationBuilder) -> None:
    page.start(None, "=", rule.formula, "a product becomes a sum; gather the terms")
