"""Repairs to the interpreter and the packages."""
