"""Mathematics as a tree: its evaluator, its printers, and the bridge to sympy."""
