"""Questions in which every unknown is discrete, answered by adding up the ways that things can happen."""
