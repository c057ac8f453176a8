"""The levels C0 to C5 of `runfix validate`."""
