"""Lists of weights: losses and penalties, least squares and its kin, and the linear-Gaussian posterior."""
