"""The console's pages. Each reads rows or calls one operation."""
