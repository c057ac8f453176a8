"""A signed zip of a run, which another installation can verify and run again."""
