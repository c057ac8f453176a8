"""Bringing a repository in without touching it: snapshots, private clones and safe git."""
