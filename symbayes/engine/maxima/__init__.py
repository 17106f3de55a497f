"""MLE and MAP: take the log, differentiate, solve, and confirm the maximum.

`density` writes the likelihood or posterior, and `opening` its log. `climbing` takes the unknowns one at a
time, by the rule in `peaks`, `kinks` or `ratios` that fits; each returns a `Peak`, or None where it does
not apply. `formulas` puts the numbers in, and `numerical` takes over where there is no closed form.
"""
