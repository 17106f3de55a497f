"""Follow-through: each later answer as a formula in the earlier answers that a student would use for it."""
