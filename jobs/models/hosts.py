from django.db import models


class Host(models.Model):
    """A machine on which `runfix web` runs workers."""

    name = models.CharField(max_length=255, unique=True)
    server = models.CharField(max_length=128)
    """The identity of the process that keeps its workers going."""
    answered_at = models.DateTimeField(null=True)
    """When a worker last took a task that does nothing: a live process alone proves little."""

    def __str__(self) -> str:
        return self.name
