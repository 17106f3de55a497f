"""Naive Bayes: counts, smoothing, likelihood ratios, the posterior and a decision."""
