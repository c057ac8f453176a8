"""The Django project and the ways in. No business rule lives here."""
