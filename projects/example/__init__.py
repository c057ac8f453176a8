"""The small paper that the empty home page offers."""
