"""A run, written up for a reader who has no RunFix."""
