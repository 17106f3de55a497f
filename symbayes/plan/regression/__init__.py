"""The rules of losses and penalties, of least squares and its kin, and of a linear-Gaussian posterior."""
