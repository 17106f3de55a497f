"""The rules of a naive Bayes classification."""
