"""Holds the working of the solvers that still write their own prose."""

from symbayes.plan.rule import Rule


class Told(Rule):
    derivation: object
