"""Runs, approvals and the workflows that carry them out."""
