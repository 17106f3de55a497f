"""Testing claims by numbers: the oracle, test points, and the test of equivalence."""
