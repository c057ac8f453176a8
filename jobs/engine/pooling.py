"""Keeps the judged attempt's comparisons speaking for all seeds, those yet to run included."""

from jobs.models import Attempt, Run
from jobs.verdict.facts import SeedRun
from jobs.verdict.seeds import Sample, pooled


def pool_seeds(run: Run) -> None:
    first = run.judged_attempt
    if not (first and first.plan.seeding and first.assessment and first.assessment.outcome == "completed"):
        return
    seeding, repeats = first.plan.seeding, list(run.attempts.filter(repeat=True))
    made = [first, *repeats]
    seeds = [seeding.first, *(each.seed for each in repeats), *seeding.others[len(repeats) :]]
    samples = [
        _sample(place + 1, seed, made[place] if place < len(made) else None, first.assessed_for)
        for place, seed in enumerate(seeds)
    ]
    first.assessment = pooled(first.assessment, samples, varied=seeding.way != "none")
    first.save(update_fields=["assessment_json"])


def _sample(place: int, seed: int | None, attempt: Attempt | None, asked: str) -> Sample:
    label = f"run {place}" if seed is None else f"seed {seed}"
    assessment = attempt.assessment if attempt and attempt.assessed_for == asked else None
    run = SeedRun(label=label, seed=seed, attempt=attempt.number if attempt else None)
    if assessment and assessment.outcome == "completed":
        return Sample(run.model_copy(update={"state": "completed"}), assessment)
    failed = (assessment and assessment.outcome != "cancelled") or (attempt and attempt.diagnosis_id)
    return Sample(run.model_copy(update={"state": "failed"}) if failed else run)
