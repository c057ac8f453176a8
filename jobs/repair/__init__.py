"""From a diagnosed failure to the least invasive change that may cure it."""
