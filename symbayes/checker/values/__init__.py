"""The value of each side of a step, at random points that respect what the document says."""
