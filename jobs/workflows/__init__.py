"""What a run does, as plain functions over a journal."""
