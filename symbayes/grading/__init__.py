"""Marks for typed answers, from key.json alone."""
