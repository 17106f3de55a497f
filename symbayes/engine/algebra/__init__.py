"""The algebra that every solver shares: sympy and back, simplest forms, logarithms and signs."""
