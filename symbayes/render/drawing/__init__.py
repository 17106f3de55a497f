"""Figures laid out once, as strokes and labels that any format can draw."""
