"""Which rows and columns of a table are data, for `derive` and `classify`."""
