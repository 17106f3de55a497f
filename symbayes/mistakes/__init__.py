"""The one catalogue of known mistakes, which distractors, marking and `check` all use."""
