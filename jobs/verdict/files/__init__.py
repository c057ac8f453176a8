"""Results in the files that a run made or changed."""
