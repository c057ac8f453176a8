"""Supervised commands, their sandboxes and their logs."""
