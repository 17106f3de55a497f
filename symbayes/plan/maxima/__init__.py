"""The rules of an MLE or a MAP, and of a likelihood as a function of its parameters."""
