"""One module per output format, each with its folder in templates/."""
