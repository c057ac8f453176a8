"""The browser console: htmx views and Channels consumers."""
