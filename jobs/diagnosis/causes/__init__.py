"""Rules that turn a case into findings, one family of causes to a module."""
