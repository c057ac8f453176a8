from django.db import models

from jobs.verdict.facts import Pointing
from projects.models import Project
from projects.stored import Stored


class MetricRule(models.Model):
    """Which value a target's name means in a project's later runs."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    name = models.TextField()
    pointing_json = models.TextField()

    pointing = Stored[Pointing](Pointing)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_rule_of_a_name")]

    def __str__(self) -> str:
        return self.name
