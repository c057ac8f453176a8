"""Rule-based edits of the source that keep its formatting."""
