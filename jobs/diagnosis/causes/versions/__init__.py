"""A library or the interpreter is there, but in the wrong version."""
