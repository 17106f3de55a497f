"""Naive Bayes, worked by hand: counts, smoothing, likelihood ratios, the posterior and a decision."""
