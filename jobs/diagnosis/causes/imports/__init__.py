"""A module, package, library or program is absent, is the wrong one, or will not install."""
