"""The rules for a model with continuous unknowns."""
