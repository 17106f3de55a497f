"""The dialects that people write in: LaTeX, and plain or Unicode text."""
