"""What to run and how to start it, each choice with its evidence."""
