"""What is asked of any posterior, written once for all the solvers."""
