"""What a person sees, drawn from the same results that `--json` prints."""
