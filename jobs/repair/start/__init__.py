"""Repairs to how the code is started. No package and no source line changes."""
