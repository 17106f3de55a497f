"""One module for each thing that symbayes does, as both the command and the library call it."""
