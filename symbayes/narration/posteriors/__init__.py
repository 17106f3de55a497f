"""Telling the rules for a model with continuous unknowns."""
