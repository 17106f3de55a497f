"""Verdicts on the steps of a hand derivation."""
