"""Reads a log as it comes, down to the first real fault."""
