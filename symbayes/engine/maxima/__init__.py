"""MLE and MAP: take the log, differentiate, solve, and confirm the maximum.

`density` gives the likelihood or posterior, and `logarithm` the objective. `profile_likelihood` takes the
unknowns one at a time, by the method in `stationary`, `kinks` or `ratios` that fits; each returns a `Peak`,
or None where it does not apply. `general` keeps all that for one form. `closed_form` puts a problem's
numbers in, and `numerical` takes over where there is no closed form.
"""
