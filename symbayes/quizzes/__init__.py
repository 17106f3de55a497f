"""Exercises, their draws, and the papers and keys made from them."""
