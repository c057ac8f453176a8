"""The README, and the commands that it gives."""
