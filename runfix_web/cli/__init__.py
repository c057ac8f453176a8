"""The `runfix` command."""
