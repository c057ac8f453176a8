"""The environment that the code was written for: era, interpreter, packages, cache."""
