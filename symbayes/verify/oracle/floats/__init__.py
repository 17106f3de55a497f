"""Trees and densities as functions of floats, at many points at once."""
