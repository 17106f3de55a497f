"""Sums and integrals of a joint density over its unknowns, in logarithms."""
