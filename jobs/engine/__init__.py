"""Carries a workflow forward: claims, the journal, permissions and supervised commands."""
