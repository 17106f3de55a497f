"""Telling an MLE or a MAP, and a likelihood as a function of its parameters."""
