"""Exact answers, in steps."""
