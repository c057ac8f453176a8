"""A run's repairs, handed back as a patch file or a branch."""
