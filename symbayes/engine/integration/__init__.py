"""Integrals of densities: exactly where a rule applies, and otherwise by quadrature."""
