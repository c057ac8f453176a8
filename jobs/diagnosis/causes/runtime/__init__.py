"""The machine, the launch or the code itself is at fault."""
