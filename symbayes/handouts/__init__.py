"""Lecture notes from a Markdown file whose formulas, numbers and figures are derived."""
