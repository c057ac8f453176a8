"""Derives the facts in `libraries/` by comparing the wheels of successive releases."""
