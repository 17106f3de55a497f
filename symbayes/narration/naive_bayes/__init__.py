"""A naive Bayes classification, told as it is worked by hand."""
