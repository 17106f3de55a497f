"""Continuous unknowns: posteriors by matching kernels, and what follows from them by integration."""
