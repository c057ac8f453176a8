"""The gates that a patch must pass, and the transaction that applies it."""
