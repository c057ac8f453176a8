"""Opening a home, and the processes that `runfix web` keeps going."""
