"""MLE and MAP: take the log, differentiate, solve, and confirm the maximum."""
