"""Continuous unknowns: posteriors by matching kernels, and what follows from them by integration.

`queries` answers each kind of query from the primitives of `posterior.Posterior`. Those work on a
`density.PosteriorDensity`, whose formulas are in the symbols of a `context.Context`.
"""
