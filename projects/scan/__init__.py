"""Read-only understanding of a repository. Nothing here imports or runs its code."""
