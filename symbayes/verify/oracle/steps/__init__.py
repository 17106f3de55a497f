"""The tests of a derivation's steps and tables."""
