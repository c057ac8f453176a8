"""A file or folder is absent, or is not what the code expects."""
