"""Formulas, which reach this layer as LaTeX: checked, measured, broken and translated."""
