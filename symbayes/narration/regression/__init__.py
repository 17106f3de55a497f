"""Telling losses and penalties, least squares and its kin, and a linear-Gaussian posterior."""
