"""Readers for the files in which a repository declares what it needs."""
