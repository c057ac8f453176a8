"""Which release of which library added, removed or changed what."""
