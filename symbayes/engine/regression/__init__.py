"""Models with a vector of weights: losses, penalties, ridge, the lasso and Bayesian regression."""
