"""Running a notebook afresh, as an experiment."""
