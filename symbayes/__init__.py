"""Quizzes, handouts and derivation checking for Bayes' rule, MLE and MAP."""
