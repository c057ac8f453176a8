from pathlib import Path

from django.db import models

from jobs.diagnosis import facts
from jobs.models.runs import Command, Run
from projects.data import Location
from projects.models import home
from projects.stored import Stored


class Diagnosis(models.Model):
    """Why a command failed, why a pasted log shows a failure, or with neither what will break."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="diagnoses")
    command = models.OneToOneField(Command, null=True, on_delete=models.CASCADE)
    machine_json = models.TextField()
    failure_json = models.TextField(default="null")
    unknowns_json = models.TextField(default="[]")

    machine = Stored[facts.Machine](facts.Machine)
    failure = Stored[facts.Failure | None](facts.Failure | None)
    unknowns = Stored[list[str]](list[str])

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Diagnosis {self.pk}"

    @property
    def log(self) -> Path | None:
        if self.command:
            return self.command.log
        inquiry = self.run.request.inquiry
        return home().root / inquiry.log if inquiry and inquiry.log else None

    @property
    def candidates(self) -> list[facts.Candidate]:
        return [cause.candidate for cause in self.causes.all()]

    @property
    def graph(self) -> facts.Graph:
        return facts.Graph(
            nodes=[node.as_data() for node in self.nodes.all()],
            edges=[edge.as_data() for edge in self.edges.select_related("source", "target")],
        )


class Cause(models.Model):
    """A candidate. The best is stored first."""

    diagnosis = models.ForeignKey(Diagnosis, on_delete=models.CASCADE, related_name="causes")
    kind = models.CharField(max_length=64, db_index=True)
    candidate_json = models.TextField()

    candidate = Stored[facts.Candidate](facts.Candidate)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.kind


class GraphNode(models.Model):
    diagnosis = models.ForeignKey(Diagnosis, on_delete=models.CASCADE, related_name="nodes")
    key = models.TextField()
    kind = models.CharField(max_length=32)
    label = models.TextField()
    detail = models.TextField(blank=True)
    at_json = models.TextField(default="null")
    log_line = models.BigIntegerField(null=True)

    at = Stored[Location | None](Location | None)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.label

    def as_data(self) -> facts.Node:
        fields = {name: getattr(self, name) for name in ("kind", "label", "detail", "at", "log_line")}
        return facts.Node(id=self.key, **fields)


class GraphEdge(models.Model):
    diagnosis = models.ForeignKey(Diagnosis, on_delete=models.CASCADE, related_name="edges")
    source = models.ForeignKey(GraphNode, on_delete=models.CASCADE, related_name="+")
    target = models.ForeignKey(GraphNode, on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=32)
    line = models.BigIntegerField(null=True)
    function = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.source} {self.kind} {self.target}"

    def as_data(self) -> facts.Edge:
        ends = {"source": self.source.key, "target": self.target.key}
        return facts.Edge.model_validate(
            {**ends, "kind": self.kind, "line": self.line, "function": self.function or None}
        )
