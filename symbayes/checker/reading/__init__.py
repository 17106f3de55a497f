"""Documents as formulas."""
