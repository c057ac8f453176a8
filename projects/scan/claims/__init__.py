"""The results that a README gives, and whose they are."""
